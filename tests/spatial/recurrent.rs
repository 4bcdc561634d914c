//! RNN, GRU and LSTM. The activation Affine changes nothing, which keeps the values whole.

use tachy::Input;

use crate::common::{Model, check, cpu, random};

#[test]
fn directions_layouts_and_lengths() {
    check(
        "
    14 RNN f32[3,1,1]{1,2,3} f32[1,1,1]{1} f32[1,1,1]{10} activations=Relu, -> f32[3,1,1,1]{1,12,123} f32[1,1,1]{123}
    14 RNN f32[2,1,1]{1,2} f32[2,1,1]{1} f32[2,1,1]{10} activations=Relu,Affine activation_alpha=[2.0]
            activation_beta=[1.0] direction=bidirectional -> f32[2,2,1,1]{1,103,12,5} f32[2,1,1]{12,103}
    14 RNN f32[2,2,1]{1,2,3,4} f32[1,1,1]{1} f32[1,1,1]{10} f32[1,2]{100,200} _ f32[2,1,1]{0,100} layout=1
            activations=Relu, -> f32[2,2,1,1]{301,3312,1303,13334} f32[2,1,1]{3312,13334}
    7 RNN f32[2,3,1]{1,2,3,4,5,6} f32[1,1,1]{1} f32[1,1,1]{10} _ i32[3]{2,1,0} f32[1,3,1]{7} direction=reverse
            activations=Relu, -> f32[2,1,3,1]{741,72,0,74,0,0} f32[1,3,1]{741,72,7}
    14 RNN f16[2,1,1]{9,-9} f16[1,1,1]{1} f16[1,1,1]{1} clip=2.0 activations=Affine, -> f16[2,1,1,1]{2,-2}
    14 RNN f32[0,1,1] f32[1,1,1] f32[1,1,1] _ _ f32[1,1,1]{5} -> f32[0,1,1,1] f32[1,1,1]{5}
    14 RNN f32[2,0,1] f32[1,1,1] f32[1,1,1] -> f32[2,1,0,1] f32[1,0,1]
    14 RNN f32[1,1,1] f32[1,1,1] f32[1,1,1] _ i32[1]{2} -> ! out of range
    14 RNN f32[1,1,1] f32[1,1,1] f32[1,1,1] _ i32[1]{-1} -> ! out of range
    14 RNN f32[1,1,2] f32[1,1,1] f32[1,1,1] -> ! W has shape
    14 RNN f32[1,1,1] f32[1,1,1] f32[1,1,1] hidden_size=2 -> ! hidden_size
    14 RNN f32[1,1,1] f32[1,1,1] f32[1,1,1] activations=Gelu, -> ! unknown",
    );
}

#[test]
fn gates() {
    check(
        "
    14 GRU f32[1,1,1]{1} f32[1,3,1]{1,2,3} f32[1,3,1]{1,1,2} f32[1,6]{0,0,0,0,0,5} _ f32[1,1,1]{2}
            activations=Affine,Affine -> f32[1,1,1,1]{-42}
    14 GRU f32[1,1,1]{1} f32[1,3,1]{1,2,3} f32[1,3,1]{1,1,2} f32[1,6]{0,0,0,0,0,5} _ f32[1,1,1]{2}
            activations=Affine,Affine linear_before_reset=1 -> f32[1,1,1,1]{-72}
    14 LSTM f32[1,1,1]{1} f32[1,4,1]{1,2,3,4} f32[1,4,1]{1} _ _ f32[1,1,1]{1} f32[1,1,1]{10} f32[1,3]{1,2,3}
            activations=Affine,Affine,Affine -> f32[1,1,1,1]{321200} f32[1,1,1]{321200} f32[1,1,1]{400}
    14 LSTM f32[1,1,1]{1} f32[1,4,1]{2,3,9,4} f32[1,4,1] _ _ _ f32[1,1,1]{10} input_forget=1
            activations=Affine,Affine,Affine -> f32[1,1,1,1]{-6} f32[1,1,1]{-6} f32[1,1,1]{-2}
    14 LSTM f32[1,1,1] f32[1,3,1] f32[1,3,1] -> ! shape",
    );
}

#[test]
fn each_step_of_a_sequence_costs_the_same_few_kernels() {
    let model = Model::new(14).inputs("x").weight("w", &random(&[1, 128, 8], 1)).weight("r", &random(&[1, 128, 32], 2));
    let mut executor = model.nodes("y = LSTM x w r").outputs("y").executor(&cpu(), &Default::default()).unwrap();
    let mut kernels = |steps| executor.plan(&[Input::new::<f32>(&[steps, 2, 8], &[])]).unwrap().steps.len();
    assert_eq!(kernels(200) - kernels(100), 4 * 100);
}

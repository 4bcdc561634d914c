//! ConvTranspose and Col2Im.

use fastrand::Rng;
use tachy::Tensor;

use crate::common::{Model, assert_close, check, cpu, handles, random};

#[test]
fn by_hand() {
    check(
        "
    11 ConvTranspose f32[1,4,1,1]{1,2,3,4} f32[4,2,1,1]{1,2,3,4,5,6,7,8} [10.0,20,30,40] group=2
            -> f32[1,4,1,1]{17,30,73,90}
    11 ConvTranspose f32[1,1,2]{1,10} f32[1,1,3]{1,2,3} strides=[2] -> f32[1,1,5]{1,2,13,20,30}
    11 ConvTranspose f32[1,1,2]{inf,1} f32[1,1,3]{1,2,3} strides=[2] -> f32[1,1,5]{inf,inf,inf,2,3}
    11 ConvTranspose f32[1,1,2]{1,10} f32[1,1,3]{1,2,3} strides=[2] auto_pad=SAME_UPPER -> f32[1,1,4]{1,2,13,20}
    11 ConvTranspose f32[1,1,2]{1,10} f32[1,1,3]{1,2,3} strides=[2] auto_pad=SAME_LOWER -> f32[1,1,4]{2,13,20,30}
    11 ConvTranspose f32[1,1,2]{1,10} f32[1,1,3]{1,2,3} strides=[2] output_shape=[2] -> f32[1,1,2]{13,20}
    11 ConvTranspose f32[1,1,2]{1,10} f32[1,1,1]{2} [1.0] strides=[3] auto_pad=SAME_UPPER -> f32[1,1,6]{3,1,1,21,1,1}
    11 ConvTranspose f16[1,2,1]{1,10} f16[2,2,1]{1,2,3,4} group=2 -> f16[1,4,1]{1,2,30,40}
    11 ConvTranspose f16[1,2,1]{1,10} f16[2,1,3]{1,2,3,4,5,6} strides=[2] -> f16[1,1,3]{41,52,63}
    11 ConvTranspose f32[0,1,2] f32[1,3,2] strides=[2] -> f32[0,3,4]
    11 ConvTranspose f32[1,0,1] f32[0,1,2] [7.0] strides=[2] -> f32[1,1,2]{7}
    11 ConvTranspose f32[1,2,2] f32[1,1,2] -> ! does not fit
    11 ConvTranspose f32[1,1,2] f32[1,1,2] pads=[2,2] -> ! would have size -1
    11 ConvTranspose f32[1,1,1,1] f32[1,1,1,1] strides=[1000,1000] -> ! strides
    18 Col2Im i32[1,2,3]{1,2,3,10,20,30} [4] [2] -> i32[1,1,4]{1,12,23,30}
    18 Col2Im bool[1,2,2]{0,1,1,0} [3] [2] -> bool[1,1,3]{0,1,0}
    18 Col2Im f32[1,2,2] [4] [2] -> ! does not hold",
    );
}

/// The attributes of a window over two axes, and the sizes of its blocks' grid and of the image.
struct Window {
    attributes: String,
    taps: [usize; 2],
    blocks: [usize; 2],
    image: [usize; 2],
    /// Each block, tap and the pixel that they add to.
    sums: Vec<[usize; 3]>,
}

fn window(rng: &mut Rng) -> Window {
    let [taps, strides, blocks] = [6, 4, 9].map(|most| [(); 2].map(|()| rng.usize(1..=most)));
    let dilations = [(); 2].map(|()| rng.choice([1, 1, 2, 3]).unwrap());
    let full = [0, 1].map(|axis| (blocks[axis] - 1) * strides[axis] + (taps[axis] - 1) * dilations[axis] + 1);
    let pads = [0, 1, 0, 1].map(|axis| rng.usize(..full[axis].div_ceil(2).min(5)));
    let image = [0, 1].map(|axis| full[axis] - pads[axis] - pads[2 + axis]);
    let along = |axis: usize, block: usize, tap: usize| {
        (block * strides[axis] + tap * dilations[axis]).checked_sub(pads[axis]).filter(|&at| at < image[axis])
    };
    let pairs = (0..blocks[0] * blocks[1]).flat_map(|block| (0..taps[0] * taps[1]).map(move |tap| (block, tap)));
    let sums = pairs.filter_map(|(block, tap)| {
        let (row, column) = (along(0, block / blocks[1], tap / taps[1])?, along(1, block % blocks[1], tap % taps[1])?);
        Some([block, tap, row * image[1] + column])
    });
    let attributes = format!("strides={strides:?};dilations={dilations:?};pads={pads:?}").replace(' ', "");
    Window { attributes: attributes.replace(';', " "), taps, blocks, image, sums: sums.collect() }
}

#[test]
fn any_transposed_convolution_is_its_defining_sum() {
    let mut rng = Rng::with_seed(1);
    for round in 0..80 {
        let Window { attributes, taps, blocks, image, sums } = window(&mut rng);
        let [groups, inputs, outputs] = [[1, 1, 3], [1, 2, 16], [1, 3, 17]].map(|sizes| rng.choice(sizes).unwrap());
        let x = random(&[1, groups * inputs, blocks[0], blocks[1]], round);
        let w = random(&[groups * inputs, outputs, taps[0], taps[1]], 100);
        let (values, weights) = (x.values::<f32>().unwrap(), w.values::<f32>().unwrap());
        let [pixels, blocks, taps] = [image, blocks, taps].map(|sizes| sizes[0] * sizes[1]);
        let mut expected = vec![0.0; groups * outputs * pixels];
        for (pair, weights) in weights.chunks(taps).enumerate() {
            let (input, output) = (pair / outputs, pair / outputs / inputs * outputs + pair % outputs);
            for &[block, tap, pixel] in &sums {
                expected[output * pixels + pixel] += values[input * blocks + block] * weights[tap];
            }
        }
        let expected = Tensor::from_slice(&[1, groups * outputs, image[0], image[1]], &expected).unwrap();
        let node = format!("y = ConvTranspose x w group={groups} {attributes}");
        let (model, x) = (Model::new(17).inputs("x").weight("w", &w).nodes(&node).outputs("y"), [x]);
        for handle in if round < 8 { handles() } else { vec![cpu()] } {
            assert_close(&model.run(&handle, &x).unwrap()[0], &expected, 1e-4, &node);
        }
    }
}

#[test]
fn any_col2im_is_its_defining_sum() {
    let mut rng = Rng::with_seed(2);
    for round in 0..60 {
        let Window { attributes, taps, blocks, image: [height, width], sums } = window(&mut rng);
        let x = random(&[1, taps[0] * taps[1], blocks[0] * blocks[1]], round);
        let mut expected = vec![0.0; height * width];
        for [block, tap, pixel] in sums {
            expected[pixel] += x.values::<f32>().unwrap()[tap * x.dims()[2] + block];
        }
        let expected = Tensor::from_slice(&[1, 1, height, width], &expected).unwrap();
        let node = format!("y = Col2Im x [{height},{width}] [{},{}] {attributes}", taps[0], taps[1]);
        let (model, x) = (Model::new(18).inputs("x").nodes(&node).outputs("y"), [x]);
        for handle in if round < 2 { handles() } else { vec![cpu()] } {
            assert_close(&model.run(&handle, &x).unwrap()[0], &expected, 1e-5, &node);
        }
    }
}

#[test]
fn phases_of_three_by_three_taps_keep_their_own_weights() {
    let model = Model::new(17).inputs("x").weight("w", &random(&[32, 16, 6, 6], 1));
    let (model, x) = (model.nodes("y = ConvTranspose x w strides=[2,2]").outputs("y"), random(&[1, 32, 24, 24], 2));
    let [plain, optimized] = [false, true].map(|optimize| {
        let mut executor = model.executor(&cpu(), &tachy::ExecutorOptions { optimize, ..Default::default() }).unwrap();
        executor.predict(&[(&x).into()]).unwrap().outputs.remove(0)
    });
    assert_close(&optimized, &plain, 1e-3, "ConvTranspose");
}

//! Operators against literal values, on each device.

mod common;

use common::{Model, assert_close, handles, tensor};

#[test]
fn a_small_model_runs() {
    let model = Model::new(17).inputs("x:f32[n,2]").nodes("a = Mul x 2.0; b = Clip a _ 5.0; y = Reshape b [-1]");
    let model = model.outputs("y");
    for handle in handles() {
        let outputs = model.run(&handle, &[tensor("f32[2,2]")]).unwrap();
        assert_close(&outputs[0], &tensor("[0.0,2,4,5]"), 0.0, &handle.device().name);
    }
}

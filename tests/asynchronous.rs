//! Asynchronous predictions from Rust. `c_tests/engine` has the rest.

mod common;

use std::sync::{Arc, mpsc};

use common::{Model, handles, tensor};
use tachy::{DType, ExecutorOptions, Handle, Input, SharedExecutor, Status};

fn negation(handle: &Handle) -> SharedExecutor {
    let model = Model::new(17).inputs("x").nodes("y = Neg x").outputs("y");
    model.executor(handle, &ExecutorOptions::default()).unwrap().into()
}

#[test]
fn a_device_buffer_may_change_as_soon_as_the_call_returns() {
    for handle in handles() {
        let (executor, mut buffer) = (negation(&handle), handle.allocate(4).unwrap());
        let started = Vec::from_iter((0..8).map(|value: i32| {
            buffer.write(0, &value.to_le_bytes()).unwrap();
            executor.predict_async(&[Input::on_device(DType::I32, &[1], &buffer)], |_| {}).unwrap()
        }));
        let values = started.iter().map(|pending| pending.wait().unwrap().outputs[0].values::<i32>().unwrap()[0]);
        assert!(values.eq((-7..=0).rev()));
    }
}

#[test]
fn a_callback_may_panic_or_drop_the_last_reference_to_its_executor() {
    for handle in handles() {
        let (executor, x) = (Arc::new(negation(&handle)), tensor("[1.0]"));
        let (open, gate) = mpsc::channel();
        let last = executor.clone();
        let panicking = executor.predict_async(&[(&x).into()], |_| std::panic::resume_unwind(Box::new(()))).unwrap();
        let dropping =
            executor.predict_async(&[(&x).into()], move |_| gate.recv().map(|()| drop(last)).unwrap()).unwrap();
        let behind = executor.predict_async(&[(&x).into()], |_| {}).unwrap();
        drop(executor);
        open.send(()).unwrap();
        assert_eq!(behind.wait().unwrap_err().status(), Status::Cancelled);
        assert!(panicking.poll().is_ok() && dropping.poll().is_ok());
    }
}

#[test]
fn a_long_tensor_is_described_by_its_ends_and_range() {
    let mut values = Vec::from_iter((0..12).map(|index| index as f32 / 10.0));
    (values[5], values[6]) = (f32::NAN, -3.0);
    let described = tachy::Tensor::from_slice(&[3, 4], &values).unwrap().to_string();
    assert_eq!(described, "f32[3, 4] = [0.0, 0.1, 0.2, 0.3, ..., 0.8, 0.9, 1.0, 1.1] from -3.0 to 1.1 with 1 NaN");
    assert_eq!(tachy::Tensor::from_slice(&[], &[u64::MAX]).unwrap().to_string(), format!("u64[] = [{}]", u64::MAX));
    assert_eq!(tachy::Tensor::zeros(DType::F16, &[0, 2]).unwrap().to_string(), "f16[0, 2] = []");
}

//! Control flow, sequences, a model's own functions, and shapes that depend on computed values.

#[path = "../common/mod.rs"]
mod common;
mod control;
mod dynamic;
mod executor;
mod functions;
mod random;
mod text;

use common::{Model, assert_close, handles};
use tachy::{Executor, ExecutorOptions, Handle, Input, PlanReport, Result, Status, StepReport, Tensor};
use text::*;

fn predict(executor: &mut Executor, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
    Ok(executor.predict(&Vec::from_iter(inputs.iter().map(Input::from)))?.outputs)
}

fn plan(model: &Model, handle: &Handle, inputs: &str) -> PlanReport {
    let mut executor = model.executor(handle, &ExecutorOptions::default()).unwrap();
    executor.plan(&Vec::from_iter(tensors(inputs).iter().map(Input::from))).unwrap()
}

fn host_steps(plan: &PlanReport) -> Vec<&str> {
    plan.steps.iter().filter(|step| step.strategy == StepReport::HOST).map(|step| &step.kernel[..]).collect()
}

/// On each device, with control flow resolved ahead where it can be, and with all of it steered by the host.
fn executors(model: &Model) -> impl Iterator<Item = Result<Executor>> {
    let settings = handles().into_iter().flat_map(|handle| [(handle.clone(), true), (handle, false)]);
    settings.map(|(handle, optimize)| model.executor(&handle, &ExecutorOptions { optimize, ..Default::default() }))
}

/// One executor takes all cases, twice over. Each is the inputs, and the outputs that they give.
#[track_caller]
fn check(model: &Model, cases: &[(&str, &str)]) {
    for (setting, executor) in executors(model).enumerate() {
        let mut executor = executor.unwrap();
        for (inputs, expected) in cases.iter().chain(cases) {
            let subject = format!("setting {setting}, on {inputs}");
            let (found, expected) = (predict(&mut executor, &tensors(inputs)).expect(&subject), tensors(expected));
            assert_eq!(found.len(), expected.len(), "{subject}");
            found.iter().zip(&expected).for_each(|(found, expected)| assert_close(found, expected, 1e-5, &subject));
        }
    }
}

/// At load or in a prediction.
#[track_caller]
fn refuse(model: &Model, inputs: &str, status: Status, parts: &[&str]) {
    for executor in executors(model) {
        assert_fails(executor.and_then(|mut executor| predict(&mut executor, &tensors(inputs))), status, parts);
    }
}

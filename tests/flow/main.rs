//! Control flow, sequences, a model's own functions, and shapes that depend on computed values.

#[path = "../common/mod.rs"]
mod common;
mod control;
mod dynamic;
mod executor;
mod functions;
mod random;

use common::{Model, assert_close, handles, proto, tensor};
use tachy::{Executor, ExecutorOptions, Handle, Input, PlanReport, Result, Status, StepReport, Tensor};

/// `inputs -> outputs | nodes`, where nodes are as for [`Model::nodes`], with these additions:
///
/// - an attribute may be a graph of this same form in parentheses, or `$name` for a function's attribute;
/// - an operator may be `domain.Name`, or `domain.Name:overload`.
fn graph(text: &str) -> proto::Graph {
    let (ports, nodes) = text.split_once('|').expect(text);
    let (inputs, outputs) = ports.split_once("->").expect(text);
    let (mut outer, mut subgraphs, mut depth) = (String::new(), Vec::<String>::new(), 0);
    for letter in nodes.chars() {
        depth -= usize::from(letter == ')');
        match (letter, subgraphs.last_mut()) {
            (_, Some(subgraph)) if depth > 0 => subgraph.push(letter),
            ('(', _) => subgraphs.push(String::new()),
            (')', _) => outer.push('@'),
            _ => outer.push(letter),
        }
        depth += usize::from(letter == '(');
    }
    let (mut model, mut subgraphs) = (Model::new(0).inputs(inputs).nodes(&outer).outputs(outputs), subgraphs.iter());
    for node in &mut model.graph().node {
        let spelling = std::mem::take(&mut node.op_type);
        let (operator, overload) = spelling.split_once(':').unwrap_or((&spelling, ""));
        let (domain, op_type) = operator.rsplit_once('.').unwrap_or(("", operator));
        (node.domain, node.op_type, node.overload) = (domain.into(), op_type.into(), overload.into());
        for attribute in &mut node.attribute {
            match &attribute.s[..] {
                b"@" => attribute.g = Some(graph(subgraphs.next().unwrap()).into()),
                [b'$', name @ ..] => attribute.ref_attr_name = String::from_utf8_lossy(name).into(),
                _ => {}
            }
        }
    }
    model.0.graph.unwrap()
}

fn model_in(opset: i64, text: &str) -> Model {
    Model(proto::Model { graph: Some(graph(text)), ..Model::new(opset).0 })
}

fn model(text: &str) -> Model {
    model_in(21, text)
}

fn tensors(list: &str) -> Vec<Tensor> {
    list.split_whitespace().map(tensor).collect()
}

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

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, status: Status, parts: &[&str]) {
    let error = outcome.err().expect("it must fail");
    assert!(error.status() == status && parts.iter().all(|part| error.message().contains(part)), "{error:?}");
}

/// At load or in a prediction.
#[track_caller]
fn refuse(model: &Model, inputs: &str, status: Status, parts: &[&str]) {
    for executor in executors(model) {
        assert_fails(executor.and_then(|mut executor| predict(&mut executor, &tensors(inputs))), status, parts);
    }
}

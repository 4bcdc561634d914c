//! ONNX files, from loading to running. A weight that the file also lists as an input is taken out, and fed.

mod mutate;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use mutate::{integer, mutate};
use prost::Message;
use tachy::{Executor, ExecutorOptions, Input, Precision, Program, SharedExecutor, Tensor};

use crate::REPOSITORY;
use crate::common::{Model, proto};

const MAX_SEED_BYTES: usize = 6000;

pub fn run(input: &[u8]) {
    let Ok(mut model) = proto::Model::decode(input) else {
        return drop(Program::from_bytes(&crate::cpu(), input, None));
    };
    let proto::Graph { initializer, input: ports, .. } = model.graph.get_or_insert_default();
    let fed = initializer.extract_if(.., |weight| ports.iter().any(|port| port.name == weight.name));
    let fed = Vec::from_iter(fed.filter_map(|weight| Tensor::from_onnx_bytes(&weight.encode_to_vec()).ok()));
    let inputs = Vec::from_iter(fed.iter().map(|(name, tensor)| Input::from(tensor).named(name)));
    // The version, which Tachy ignores, chooses the settings.
    let setting = model.ir_version;
    let handle = crate::cpu().with_precision(if setting == 1 { Precision::F16 } else { Precision::F32 });
    let options = ExecutorOptions { optimize: setting != 2, band_bytes: (setting == 0).then_some(64), ..Default::default() };
    let Ok(program) = Program::from_bytes(&handle, &model.encode_to_vec(), None) else { return };
    let mut executor = Executor::new(&handle, &program, &options).unwrap();
    if !input.windows(4).any(|word| word == b"Loop" || word == b"Scan") {
        return drop(executor.predict(&inputs));
    }
    // A loop may take long, as long as it can be cancelled.
    let executor = SharedExecutor::from(executor);
    let Ok(pending) = executor.predict_async(&inputs, |_| ()) else { return };
    let _ = pending.wait_for(Duration::from_millis(20));
    pending.cancel();
    let _ = pending.wait();
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let inside = folder.read_dir().into_iter().flatten().flat_map(|entry| files(&entry.unwrap().path()));
    inside.chain(folder.is_file().then(|| folder.into())).collect()
}

/// One of ONNX's node tests, with its inputs and without their declared shapes.
fn node_test(path: &Path) -> Option<proto::Model> {
    let mut model = proto::Model::decode(&fs::read(path).ok()?[..]).ok()?;
    let graph = model.graph.as_mut()?;
    for (index, port) in graph.input.iter().enumerate() {
        let bytes = fs::read(path.with_file_name(format!("input_{index:02}.pb"))).ok()?;
        graph.initializer.push(proto::Tensor { name: port.name.clone(), ..proto::Tensor::decode(&bytes[..]).ok()? });
    }
    graph.input.iter_mut().chain(&mut graph.output).for_each(|port| port.value_type = None);
    Some(model)
}

/// A line of Tachy's own tests that is a case, as tests/common/cases.rs describes them.
fn own_case(line: &str) -> Option<proto::Model> {
    let (opset, rest) = line.trim().split_once(' ')?;
    let (opset, (nodes, expected)) = (opset.parse().ok()?, rest.split_once(" -> ").filter(|it| !it.1.starts_with('!'))?);
    let outputs = String::from_iter((0..expected.split(' ').count()).map(|index| format!("y{index} ")));
    let nodes = if nodes.contains(" = ") { nodes.into() } else { format!("{outputs}= {nodes}") };
    let mut model = std::panic::catch_unwind(|| Model::new(opset).nodes(&nodes).outputs(&outputs)).ok()?;
    for node in model.graph().node.iter_mut().filter(|node| !node.op_type.starts_with(char::is_uppercase)) {
        node.op_type = format!("com.microsoft.{}", node.op_type.trim_start_matches(|c: char| !c.is_uppercase()));
    }
    let first = model.graph().initializer.first()?.name.clone();
    Some(model.inputs(&first).0)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let under = |folder: &str| files(&Path::new(REPOSITORY).join(folder));
    let text = |folder| String::from_iter(under(folder).iter().filter_map(|path| fs::read_to_string(path).ok()));
    let tests = under(".tools/onnx-node-tests");
    let tests = tests.iter().filter(|path| path.ends_with("model.onnx")).filter_map(|path| node_test(path));
    let cases = text("tests").replace("\n            ", " ");
    let models = Vec::from_iter(tests.chain(cases.lines().filter_map(own_case)));
    let seeds = models.iter().map(Message::encode_to_vec).filter(|seed| seed.len() <= MAX_SEED_BYTES).collect();
    mutate::save_vocabulary(models, &text("src/ops"));
    seeds
}

//! libFuzzer's targets in one program. `FUZZ_TARGET` picks one; it works in the current folder, as tools/fuzz arranges.
//!
//! A panic does not end the run. The first input that reaches each place goes to `findings/`, beside its message.
#![no_main]
#![allow(dead_code, unused_imports, reason = "only a part of the included modules is used")]

mod archives;
mod logs;
mod onnx;
mod traces;

#[path = "../../tests/common/mod.rs"]
mod common;

/// The command's modules find each other at the root of the crate.
#[path = "../../src/bin/tachy"]
mod command {
    pub mod bench;
    pub mod device;
    pub mod files;
    pub mod inputs;
    pub mod pipeline_cache;
    pub mod replay;
    pub mod report;
    pub mod step;
    pub mod timing;
    pub mod trace;
}

/// The library keeps these to itself.
#[path = "../../src"]
mod library {
    pub mod error;
    pub mod settings;
    #[path = "vulkan/tuning.rs"]
    pub mod tuning;
}

use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use tachy::{Handle, HandleOptions, Resources};

use self::command::*;
use self::library::{error, settings};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Where a target puts its input for what reads only files.
const INPUT_FILE: &str = "input";

struct Target {
    run: fn(&[u8]),
    seeds: fn() -> Vec<Vec<u8>>,
    /// A change that knows the format. Without one, libFuzzer changes bytes.
    mutate: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
}

static TARGET: LazyLock<Target> = LazyLock::new(|| match env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
    "onnx" => Target { run: onnx::run, seeds: onnx::seeds, mutate: onnx::mutate },
    "tza" => Target { run: archives::run, seeds: archives::seeds, mutate: |_, _| None },
    "trace" => Target { run: traces::run_own, seeds: traces::own_seeds, mutate: |_, _| None },
    "whisper" => Target { run: traces::run_whisper, seeds: traces::whisper_seeds, mutate: |_, _| None },
    "replay" => Target { run: logs::replay, seeds: logs::replay_seeds, mutate: logs::mutate },
    "tuning" => Target { run: logs::tuning, seeds: logs::tuning_seeds, mutate: logs::mutate },
    "calls" => Target { run: calls, seeds: call_seeds, mutate: |_, _| None },
    other => panic!("FUZZ_TARGET is {other:?}"),
});

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

unsafe extern "C" {
    fn make_calls(choices: *const u8, count: usize);
}

fn calls(choices: &[u8]) {
    // SAFETY: it reads that many bytes.
    unsafe { make_calls(choices.as_ptr(), choices.len()) }
}

fn call_seeds() -> Vec<Vec<u8>> {
    let models = [
        "y = MatMul x f32[3,2]; z = Softmax y",
        "y = Concat s x axis=0; z = ReduceSum y",
        "y = NonZero x; z = Reshape s [-1]",
        "r = Reshape x [1,3,-1,1]; y = Conv r f32[3,3,1,1]; z = Identity s",
    ];
    for (index, nodes) in models.into_iter().enumerate() {
        let model = common::Model::new(17).inputs("x:f32[n,3] s:f32[m,3]").nodes(nodes).outputs("y z");
        fs::write(format!("{index}.onnx"), model.bytes()).unwrap();
    }
    let picture = common::Model::new(17).inputs("x:f32[1,3,4,4]").nodes("y = Relu x").outputs("y:f32[1,3,4,4]");
    fs::write("4.onnx", picture.bytes()).unwrap();
    fs::write("weights.tza", &archives::seeds()[0]).unwrap();
    let mut rng = Rng::with_seed(1);
    (0..200).map(|_| (0..600).map(|_| if rng.bool() { rng.u8(..) } else { 0 }).collect()).collect()
}

/// One thread keeps the coverage repeatable. Under the cap, what libFuzzer sees allocated is beyond the handle's count.
fn cpu() -> Handle {
    static HANDLE: LazyLock<Handle> = LazyLock::new(|| {
        let options = HandleOptions { device: Some("cpu".into()), threads: Some(1) };
        Handle::with_resources(&options, &Resources { memory_cap_bytes: Some(1 << 20), ..Resources::default() }).unwrap()
    });
    HANDLE.clone()
}

fn record(info: &panic::PanicHookInfo) {
    eprintln!("{info}");
    let place = info.location().map_or(String::new(), |place| format!("{}-{}", place.file(), place.line()));
    let path = format!("findings/panic-{}", place.rsplit("src/").next().unwrap_or_default().replace('/', "-"));
    let input = INPUT.lock().unwrap();
    if fs::metadata(&path).map_or(true, |known| known.len() > input.len() as u64) {
        let _ = fs::write(format!("{path}.txt"), format!("{info}\n")).and(fs::write(path, &*input));
    }
}

fn start() {
    if Path::new("corpus").read_dir().is_ok_and(|mut files| files.next().is_none()) {
        // Some seeds are tried without knowing that they are well formed.
        panic::set_hook(Box::new(|_| ()));
        (TARGET.seeds)().iter().zip(0..).for_each(|(seed, index)| fs::write(format!("corpus/{index}"), seed).unwrap());
    }
    // The first call into C installs a hook that hides panics, which this one must replace.
    calls(&[]);
    panic::set_hook(Box::new(record));
}

fuzz_target!(init: start(), |input: &[u8]| {
    input.clone_into(&mut INPUT.lock().unwrap());
    drop(panic::catch_unwind(|| (TARGET.run)(input)));
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match (TARGET.mutate)(&data[..size], &mut Rng::with_seed(seed.into())).filter(|new| new.len() <= max_size) {
        Some(new) => {
            data[..new.len()].copy_from_slice(&new);
            new.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

//! The text formats: bench logs and profiles through replay, and tuning files.

use std::fs;

use fastrand::Rng;
use tachy::blas::{Problem, Trial};

use crate::library::tuning::TuningFile;
use crate::{INPUT_FILE, REPOSITORY, replay};

fn calls(text: &[u8]) -> anyhow::Result<Vec<Problem>> {
    fs::write(INPUT_FILE, text).unwrap();
    replay::calls(INPUT_FILE.as_ref(), text.starts_with(b"-"))
}

/// Runs the first call against the reference, if it is small.
pub fn replay(input: &[u8]) {
    let Some(problem) = calls(input).into_iter().flatten().next() else { return };
    let _ = (problem.columns(), problem.bytes());
    let trial = Trial { cold_iters: 0, iters: 1, verify: true, host_bytes: if problem.flops() < 1e5 { 1 << 17 } else { 0 } };
    let _ = problem.run(&crate::cpu(), &trial);
}

/// An entry of a profile and a bench line for each function in the header.
pub fn replay_seeds() -> Vec<Vec<u8>> {
    let header = fs::read_to_string(format!("{REPOSITORY}/include/tachy_blas.h")).unwrap();
    let mut seeds = vec![
        b"A=\"b c\" time ./rocblas-bench -f asum \\\n -n 8 2>&1 | tee 'a;b' && $B -f nrm2 $'\\x01' # c\n".to_vec(),
        b"tachy bench m.onnx --shape=x=5x3 --device cpu\n".to_vec(),
        b"- tachy_function: &a \"tachy_predict\"\n  model: *a\n  shapes: [\"x=5x3\"]\n  threads: 2\n".to_vec(),
    ];
    for (name, _) in header.lines().filter_map(|line| line.strip_prefix("tachy_status ")?.split_once('(')) {
        let entry = format!(
            "- {{ tachy_function: {name}, M: 5, N: 7, K: 3, kl: 2, ku: 1, lda: 8, ldb: 8, ldc: 8, ldd: 8, incx: 1, \
             stride_a: 64, stride_b: 64, stride_c: 64, stride_d: 64, stride_x: 8, stride_y: 8, batch_count: 2 }}"
        );
        for problem in calls(entry.as_bytes()).into_iter().flatten() {
            seeds.extend([format!("tachy bench {problem}").into(), entry.clone().into()]);
        }
    }
    seeds
}

/// What is read is written, and reads the same again.
pub fn tuning(input: &[u8]) {
    let Ok(written) = TuningFile::parse(input).map(|file| file.to_string()) else { return };
    assert_eq!(TuningFile::parse(written.as_bytes()).unwrap().to_string(), written);
}

pub fn tuning_seeds() -> Vec<Vec<u8>> {
    vec![b"tachy-tuning 1\n# A note.\ndevice 10de-2330-1 Some GPU\ngemm f32 64 64 64 : 64x64 4x4\n".to_vec()]
}

/// Puts a value near a limit in place of a number or a letter.
pub fn mutate(input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let text = str::from_utf8(input).ok().filter(|_| rng.bool())?;
    let mut words = Vec::from_iter(text.split(' ').map(String::from));
    let is_value = |word: &&mut String| word.len() == 1 || word.trim_end_matches(',').parse::<f64>().is_ok();
    let word = rng.choice(Vec::from_iter(words.iter_mut().filter(is_value)))?;
    let value = match rng.u8(..8) {
        0 => rng.choice(["N", "T", "C", "L", "R", "U", "nan", "-inf", "1e308", "0.5"])?.into(),
        _ => crate::onnx::integer(rng).to_string(),
    };
    *word = value + if word.ends_with(',') { "," } else { "" };
    Some(words.join(" ").into())
}

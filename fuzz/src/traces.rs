//! Tachy's traces and Const-me/Whisper's, through `tachy trace`.

use std::fs;
use std::io::Cursor;

use clap::Parser;
use tachy::Traced;
use tachy::trace::Options;

use crate::common::tensor;
use crate::files::whisper;
use crate::{INPUT_FILE, trace};

const REFERENCE: &str = "reference";
const HEADER_BYTES: usize = 12;
const FRAME_BYTES: usize = 32;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    trace: trace::Args,
}

fn run_command(file: &[u8]) {
    fs::write(INPUT_FILE, file).unwrap();
    let lines = [
        "show input",
        "show input a",
        "compare input reference",
        "compare reference input",
        "compare input input",
        "compare input reference --html page.html",
        "export input -o exported.bin",
    ];
    let line = lines[file.len() % lines.len()];
    let _ = Line::parse_from(["trace"].into_iter().chain(line.split(' '))).trace.report(file.len() % 2 == 0);
}

/// Mends the position and the checksums of each frame, unless the last byte says not to.
pub fn run_own(input: &[u8]) {
    let (mut file, mut at) = (input.to_vec(), HEADER_BYTES);
    while input.last() != Some(&0xff) && let Some(frame) = file.get(at..at + FRAME_BYTES) {
        let [_, payload_bytes, description_bytes, _]: [u64; 4] = bytemuck::pod_read_unaligned(frame);
        let start = at + FRAME_BYTES;
        let middle = file.len().min(start + description_bytes as u32 as usize);
        let end = file.len().min(middle.saturating_add(payload_bytes as usize));
        file[at..at + 8].copy_from_slice(&at.to_le_bytes());
        for (field, covered) in [(20, start..middle), (24, middle..end), (28, at..at + 28)] {
            let crc = crc32fast::hash(&file[covered]);
            file[at + field..][..4].copy_from_slice(&crc.to_le_bytes());
        }
        at = end;
    }
    run_command(&file);
}

pub fn run_whisper(input: &[u8]) {
    if whisper::recognises(input) {
        run_command(input);
    }
}

pub fn own_seeds() -> Vec<Vec<u8>> {
    let record = |statistics_only| {
        let handle = crate::cpu();
        handle.create_trace(REFERENCE, &Options { statistics_only, ..Options::default() }).unwrap();
        handle.trace("a", Traced::new(&[2, 2], &[1i64, 2, 3, 4]).strided(0, &[1, 2])).unwrap();
        let model = crate::common::Model::new(17).inputs("a").nodes("y = Conv a f32[2,2,1,1]; z = Relu y").outputs("z");
        model.run(&handle, &[tensor("f32[1,2,2,1]")]).unwrap();
        handle.close_trace().unwrap();
        fs::read(REFERENCE).unwrap()
    };
    vec![record(true), record(false)]
}

pub fn whisper_seeds() -> Vec<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let tensors = [("a", "f32[2,3]"), ("b[ %i ]", "f16[3]"), ("a", "u32[2,1,2,2]")];
    whisper::write(&mut file, tensors.into_iter().map(|(name, text)| Ok((name, tensor(text))))).unwrap();
    fs::write(REFERENCE, file.get_ref()).unwrap();
    vec![file.into_inner()]
}

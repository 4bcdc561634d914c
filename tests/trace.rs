//! Writing and reading traces, and comparing tensors.

mod common;

use std::path::{Path, PathBuf};

use common::{cpu, handles, open, random, tensor};
use tachy::trace::{Difference, Ending, Options, Patterns, Reader, Statistics, Tolerance};
use tachy::{DType, Handle, Status, Tensor, Traced};
use tempfile::TempDir;

fn new_path() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.trace");
    (folder, path)
}

/// The tensors that can be read, and whether any damage was reported.
fn read(path: &Path) -> (Vec<(String, Vec<u8>)>, bool) {
    let reader = Reader::open(path).unwrap();
    let intact = reader.records.iter().filter_map(|r| Some((r.name.clone(), reader.read(r).ok()?.bytes().to_vec())));
    let intact: Vec<_> = intact.collect();
    let is_damaged = !reader.damage.is_empty() || intact.len() < reader.records.len();
    (intact, is_damaged)
}

/// Dimensions, the first element, strides, and how many elements the memory needs.
fn random_layout(rng: &mut fastrand::Rng) -> (Vec<usize>, usize, Vec<isize>, usize) {
    let dims: Vec<usize> =
        (0..rng.usize(0..5)).map(|axis| [0, 1, 2, 2, 3, 3, 5, 35][rng.usize(..8 - axis % 2)]).collect();
    let mut order: Vec<_> = (0..dims.len()).collect();
    rng.shuffle(&mut order);
    let (mut strides, mut first, mut span) = (vec![0; dims.len()], rng.usize(..3), 1);
    let is_dense = rng.bool();
    for axis in order {
        let step = if is_dense { span } else { [0, span, span + 1, 2 * span][rng.usize(..4)] };
        let is_reversed = !is_dense && rng.bool();
        strides[axis] = if is_reversed { -(step as isize) } else { step as isize };
        first += if is_reversed { step * dims[axis].saturating_sub(1) } else { 0 };
        span += step * dims[axis].saturating_sub(1);
    }
    (dims, first, strides, span + 2)
}

#[test]
fn every_type_and_layout_comes_back_in_row_major_order() {
    let ((_folder, path), mut rng) = (new_path(), fastrand::Rng::with_seed(4));
    for handle in handles() {
        // Tests share the Vulkan handle, and would share its trace.
        let handle = open(&handle.device().id, 1).unwrap();
        handle.create_trace(&path, &Options::default()).unwrap();
        let mut expected = Vec::new();
        for dtype in DType::ALL.into_iter().cycle().take(260) {
            let ((dims, first, strides, count), size) = (random_layout(&mut rng), dtype.size());
            let bytes: Vec<_> = (0..count * size).map(|_| rng.u8(..)).collect();
            let mut buffer = handle.allocate(bytes.len()).unwrap();
            buffer.write(0, &bytes).unwrap();
            handle.trace("x", Traced::on_device(dtype, &dims, &buffer).strided(first, &strides)).unwrap();
            let element = |index: usize| {
                let step =
                    |(rest, at), (size, stride): (&usize, &isize)| (rest / size, at + (rest % size) as isize * stride);
                let (_, at) = dims.iter().zip(&strides).rfold((index, first as isize), step);
                &bytes[at as usize * size..][..size]
            };
            let values: Vec<u8> = (0..dims.iter().product()).flat_map(element).copied().collect();
            expected.push((dtype, dims, values));
        }
        handle.close_trace().unwrap();
        let reader = Reader::open(&path).unwrap();
        let tensors = reader.records.iter().map(|record| reader.read(record).unwrap());
        assert!(tensors.map(|found| (found.dtype(), found.dims().to_vec(), found.bytes().to_vec())).eq(expected));
        let [source] = &reader.sources[..] else { panic!("one handle wrote it") };
        assert!(source.properties.contains(&("driver".into(), handle.device().driver.clone())));
        assert_eq!((&source.ending, &reader.damage[..]), (&Ending::Closed, &[][..]));
    }
}

/// Made from docs/trace-format.md, not by the writer. Every later version must read it.
#[test]
fn version_1_stays_readable() {
    let mut file = b"\x89TACHY\r\n\x01\0\0\0".to_vec();
    let records: [(&[u8], &[u8]); 4] = [
        (b"\x0a\x0a\x08\x01\x12\x06\x0a\x01k\x12\x01v", b""),
        (b"\x7a\x03new", b"a kind of record from a later version"),
        (b"\x12\x19\x08\x01\x12\x01x\x1a\x02u8\x22\x02\x02\x03\x2a\x02\x01\x00\x32\x01k\x3a\x01n\x78\x01", b"adbecf"),
        (b"\x1a\x02\x08\x01", b""),
    ];
    for (description, payload) in records {
        let mut frame = [file.len() as u64, payload.len() as u64].map(u64::to_le_bytes).concat();
        let words = [description.len() as u32, crc32fast::hash(description), crc32fast::hash(payload)];
        frame.extend(words.map(u32::to_le_bytes).concat());
        file.extend([&frame, &crc32fast::hash(&frame).to_le_bytes()[..], description, payload].concat());
    }
    let (_folder, path) = new_path();
    std::fs::write(&path, &file).unwrap();
    assert_eq!(read(&path), (vec![("x".into(), b"abcdef".into())], false));
    let Reader { sources, records, .. } = Reader::open(&path).unwrap();
    assert_eq!((&sources[0].properties[..], &sources[0].ending), (&[("k".into(), "v".into())][..], &Ending::Closed));
    assert_eq!((&records[0].dims[..], &*records[0].kernel, &*records[0].nodes[0]), (&[2, 3][..], "k", "n"));

    file[8] = 2;
    std::fs::write(&path, &file).unwrap();
    assert_eq!(Reader::open(&path).err().unwrap().status(), Status::NotImplemented);
}

#[test]
fn damage_anywhere_loses_only_its_own_record() {
    let ((_folder, path), handle) = (new_path(), cpu());
    handle.create_trace(&path, &Options::default()).unwrap();
    let mut ends = Vec::new();
    for name in ["a", "b", "c"] {
        // The tensors hold records themselves, which must not be taken for the file's.
        let so_far = std::fs::read(&path).unwrap();
        let values = &so_far[so_far.len().saturating_sub(150)..];
        handle.trace(name, Traced::new(&[values.len()], values)).unwrap();
        ends.push(so_far.len()..std::fs::metadata(&path).unwrap().len() as usize);
    }
    handle.close_trace().unwrap();
    let (whole, (all, _)) = (std::fs::read(&path).unwrap(), read(&path));
    for at in 12..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x40;
        std::fs::write(&path, changed).unwrap();
        let others = all.iter().zip(&ends).filter(|(_, bytes)| !bytes.contains(&at)).map(|(one, _)| one.clone());
        assert_eq!(read(&path), (others.collect(), true), "byte {at}");

        std::fs::write(&path, &whole[..at]).unwrap();
        let finished = ends.iter().filter(|bytes| bytes.end <= at).count();
        assert_eq!(read(&path).0, all[..finished], "{at} bytes");
        assert!(Reader::open(&path).unwrap().sources.iter().all(|source| source.ending == Ending::Unclosed));
    }
}

#[test]
fn threads_and_handles_share_a_file() {
    let (_folder, path) = new_path();
    let handles = [cpu(), cpu(), cpu()];
    handles.iter().for_each(|handle| handle.create_trace(&path, &Options::default()).unwrap());
    let write = |handle: &Handle, value: u8| {
        (0..50).for_each(|_| handle.trace("x", Traced::new(&[999], &[value; 999])).unwrap())
    };
    std::thread::scope(|scope| {
        (0..6).for_each(|thread| {
            drop(scope.spawn({
                let handle = &handles[thread % 3];
                move || write(handle, thread as u8 % 3 + 1)
            }))
        })
    });
    drop(handles);
    let reader = Reader::open(&path).unwrap();
    assert_eq!(reader.records.len(), 300);
    assert!(reader.records.iter().all(|record| reader.read(record).unwrap().bytes() == [record.source as u8; 999]));
    assert!(reader.sources.iter().map(|source| &source.ending).eq(&[const { Ending::Closed }; 3]));
}

#[test]
fn the_cap_ends_a_trace_at_a_whole_record() {
    let ((_folder, path), handle) = (new_path(), cpu());
    handle.create_trace(&path, &Options { max_bytes: Some(10_000), ..Options::default() }).unwrap();
    for count in [1000, 1000, 1000, 1] {
        handle.trace("x", Traced::from(&random(&[count], 1))).unwrap();
    }
    assert!(!handle.is_tracing() && handle.close_trace().is_ok());
    let reader = Reader::open(&path).unwrap();
    assert!(reader.records.len() == 2 && std::fs::metadata(&path).unwrap().len() <= 10_000);
    assert_eq!(reader.sources[0].ending, Ending::Stopped("it reached its size cap".into()));
}

#[test]
fn statistics_leave_out_and_count_what_is_not_finite() {
    let ((_folder, path), handle) = (new_path(), cpu());
    handle.create_trace(&path, &Options { statistics_only: true, ..Options::default() }).unwrap();
    handle.trace("x", Traced::from(&tensor("f32[1000,7]{-65520,65519,1,8,nan,inf,-inf}"))).unwrap();
    let found = Reader::open(&path).unwrap().records[0].statistics.unwrap();
    let rms = ((65520f64.powi(2) + 65519f64.powi(2) + 65.0) / 4.0).sqrt();
    let expected =
        Statistics { min: -65520.0, max: 65519.0, mean: 2.0, rms, nans: 1000, infinities: 2000, f16_overflows: 1000 };
    assert_eq!(found, expected);
    assert!(std::fs::metadata(&path).unwrap().len() < 2000);

    let passes =
        |other| Difference::between_statistics(&other, &found, Tolerance::for_types(DType::F32, DType::F32)).passes();
    assert!(passes(Statistics { mean: 2.0001, ..found }));
    assert!(!passes(Statistics { mean: 2.1, ..found }) && !passes(Statistics { nans: 999, ..found }));
}

#[test]
fn statistics_of_equal_values_agree_in_any_layout() {
    let [a, b] = ["f32[3]{1e10,1e-10,-1e10}", "f32[3]{1e10,-1e10,1e-10}"].map(|text| Statistics::of(&tensor(text)));
    let exact = Tolerance { absolute: 0.0, relative: 0.0 };
    assert!(a.mean != b.mean && Difference::between_statistics(&a, &b, exact).passes());
    assert!(!Difference::between_statistics(&Statistics { max: a.max + 1.0, ..a }, &b, exact).passes());
}

fn difference(actual: &str, expected: &str) -> Difference {
    let [actual, expected]: [Tensor; 2] = [actual, expected].map(tensor);
    Difference::between(&actual, &expected, Tolerance::for_types(actual.dtype(), expected.dtype())).unwrap()
}

#[test]
fn errors_are_measured_against_the_element_or_the_scale() {
    let found = difference("f32[1,2,2]{0,0.5,0,5}", "f32[2,2]{0,0,0,4}");
    assert_eq!((found.max_absolute, found.max_relative, found.mean_squared), (1.0, 0.25, 0.3125));
    let worst = found.worst.unwrap();
    assert_eq!((found.out_of_tolerance, worst.coordinates, worst.actual, worst.expected), (2, vec![0, 0, 1], 0.5, 0.0));

    let found = difference("f32[6]{9,nan,nan,inf,inf,inf}", "f32[6]{1,nan,2,inf,-inf,3}");
    assert_eq!((found.nan_mismatches, found.infinity_mismatches, found.out_of_tolerance), (1, 2, 4));
    assert_eq!((found.max_absolute, found.worst.unwrap().coordinates), (8.0, vec![2]));
    assert!(
        Difference::between(&tensor("f32[2,1]"), &tensor("f32[1,2]"), Tolerance::for_types(DType::U8, DType::U8))
            .is_err()
    );
}

#[test]
fn default_tolerances_pass_rounding_and_nothing_else() {
    let cases = [
        ("f32[2]{1e-7,1}", "f32[2]{-1e-7,1.00001}", true),
        ("f32[2]{-0,1e-40}", "f32[2]{0,0}", true),
        ("f16[2]{0.1,3.3}", "f32[2]{0.1,3.3}", true),
        ("i32[2]{-1,7}", "i64[2]{-1,7}", true),
        ("f32[2]{1e-20,2e-20}", "f32[2]{1e-20,2.1e-20}", false),
        ("f32[3]{0.5,-3e38,-10000}", "f32[3]{0.51,-3e38,-10000}", false),
        ("f64[2]{1,1e300}", "f64[2]{1.000001,1e300}", false),
        ("i64[1]{9007199254740993}", "i64[1]{9007199254740992}", false),
    ];
    for (actual, expected, passes) in cases {
        assert_eq!(difference(actual, expected).passes(), passes, "{actual} against {expected}");
    }
}

#[test]
fn patterns_include_and_exclude_whole_names() {
    let cases = [
        ("conv", "conv", "conv1"),
        ("a*a", "aa", "a"),
        ("*b*b*", "abcb", "abc"),
        ("x, layer[*].in", "layer[3].in", "layer3.in"),
        ("conv*,!*bias", "conv.weight", "conv.bias"),
        ("!*bias", "é", "bias"),
    ];
    for (text, inside, outside) in cases {
        let patterns = Patterns::from(text);
        assert!(patterns.matches(inside) && !patterns.matches(outside), "{text}");
    }
}

use num_complex::Complex64;

use super::Problem;
use super::verify::Tally;
use crate::blas::call::Call;
use crate::blas::logging::Described;
use crate::blas::schema::{Choice, Function, Kind, Parameter, Type};
use crate::blas::table::ROUTINES;
use crate::log::Layer;

/// A valid call in which no two arguments are alike, and none has its default.
fn unusual(function: Function, types: &[Type], scalar: Complex64) -> Described {
    let (mut call, mut types) = (Call::new(function), types.iter());
    for (parameter, number) in function.parameters().into_iter().zip(2..) {
        let value = match parameter {
            Parameter::Choice(choice) => {
                let refused = function.precision.types.and_then(|types| function.routine.refused_operation(types[0]));
                let second = choice.first() + 1;
                i64::from(second) + i64::from(choice == Choice::TransB || refused == Some(second))
            }
            Parameter::Pointer(_) => continue,
            Parameter::Type(_) | Parameter::ComputeType => *types.next().unwrap() as i64,
            Parameter::Step(_) => 20 + number,
            Parameter::Stride(_) => (1 << 33) + number,
            _ => number,
        };
        call.set(parameter, value);
    }
    let scalar = |index: usize| {
        let format = call.type_of(index).unwrap().format();
        let mut bytes = [0; 16];
        format.encode(scalar / (1 + 2 * index) as f64, &mut bytes);
        format.decode(&bytes)
    };
    let shown = |index: usize| index < function.routine.data.len() && function.shows_value(index);
    Described { call, scalars: std::array::from_fn(|index| shown(index).then(|| scalar(index))), atomics_allowed: true }
}

fn every_call(scalar: Complex64) -> impl Iterator<Item = Described> {
    Function::all(ROUTINES).flat_map(move |function| {
        let rows = if function.is_extended() { function.routine.stated_types } else { &[&[] as &[Type]] };
        rows.iter().map(move |types| unusual(function, types, scalar))
    })
}

#[track_caller]
fn assert_same_call(read: &Call, written: &Call, line: &str) {
    assert_eq!(read.function.name(), written.function.name(), "{line}");
    for parameter in written.function.parameters() {
        assert_eq!(read.get(parameter), written.get(parameter), "{parameter:?} of {line}");
    }
}

#[test]
fn every_bench_line_reads_back_as_the_same_call() {
    let scalars = [Complex64::new(100.0 / 3.0, -0.1), Complex64::new(-1e-30, 1e30), Complex64::new(f64::INFINITY, 0.0)];
    for written in scalars.into_iter().flat_map(every_call) {
        let line = written.bench_arguments();
        let words: Vec<_> = line.split(' ').collect();
        let read = Problem::new(words.chunks(2).map(|pair| (pair[0].trim_start_matches('-'), pair[1]))).unwrap();
        assert_same_call(&read.described.call, &written.call, &line);
        assert!(read.notices.is_empty(), "{line}");
        if written.call.function.routine.kind != Kind::Rot {
            assert_eq!(read.described.scalars, written.scalars, "{line}");
        }
    }
}

#[test]
fn every_profile_entry_reads_back_as_the_same_call() {
    for written in every_call(Complex64::ONE) {
        let line = written.line(Layer::Profile);
        let pairs = line.split(", ").map(|pair| pair.split_once(": ").unwrap());
        let read = Problem::new(pairs.map(|(key, value)| (key, value.trim_matches(['"', '\''])))).unwrap();
        assert_same_call(&read.described.call, &written.call, &line);
    }
}

#[test]
fn only_rounding_passes_verification() {
    let differs = |known: Type, got: f64, wanted: f64| {
        let (format, mut tally) = (known.format(), Tally { scale: 1.0, ..Tally::default() });
        let [got, wanted] = [got, wanted].map(|value| {
            let mut bytes = [0; 16];
            format.encode(value.into(), &mut bytes);
            bytes
        });
        tally.add(format, &got, &wanted);
        tally.differences == 1
    };
    for (known, near, far) in [(Type::F32, 1e-6, 1e-5), (Type::C64, 1e-15, 1e-13), (Type::F16, 1e-3, 2e-3)] {
        assert!(!differs(known, 1.0 + near, 1.0) && differs(known, 1.0 + far, 1.0), "{known:?}");
        assert!(
            differs(known, f64::NAN, 1.0) && differs(known, 1.0, f64::INFINITY) && !differs(known, f64::NAN, f64::NAN)
        );
    }
    assert!(differs(Type::I32, 1e9 + 1.0, 1e9));
}

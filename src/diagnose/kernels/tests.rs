//! Tests the checker itself, on a back end that runs the reference and can plant faults.
#![expect(unsafe_code, reason = "a back end touches raw memory")]

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::{cases, check, time};
use crate::error::{Result, error};
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Array, Linear, LinearOp};
use crate::kernel::{
    Backend, Body, DeviceInfo, DeviceKind, Kernel, LinearPlan, Location, Matrix, Memory, Op, Schedule, reference,
};
use crate::tensor::{DType, HostMemory};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    WritePastOutput,
    WriteInGap,
    WritePastScratch,
    DroppedTerm,
    UnwrittenElement,
    Unrepeatable,
    IgnoredIndex,
    WrongStep,
    StickyError,
    Refusal,
    PlainSum,
    /// Computes nothing, and claims a billion operations a second.
    Idle,
}

struct Faulty(Fault, DeviceInfo);

fn backend(fault: Fault) -> Faulty {
    let name = || "reference".to_string();
    Faulty(fault, DeviceInfo { id: name(), name: name(), kind: DeviceKind::Cpu, driver: name(), memory_bytes: 0 })
}

impl Backend for Faulty {
    fn info(&self) -> &DeviceInfo {
        &self.1
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(Block(HostMemory::zeroed(bytes)?)))
    }

    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>> {
        if self.0 == Fault::Refusal {
            return Err(error!(NotImplemented, "not here"));
        }
        Ok(Box::new(Steps { fault: self.0, kernels: kernels.to_vec(), runs: 0 }))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn plan_linear(&self, _: &Linear) -> Result<LinearPlan> {
        self.prepare(&[]).map(|_| LinearPlan { workspace_bytes: 100, strategy: "plain", tile: [1, 1], workers: 1 })
    }

    unsafe fn enqueue(&self, linear: &Linear, workspace: u64) -> Result<()> {
        let mut linear = *linear;
        // SAFETY: the caller vouches for the arrays, and the planted write stays within the checker's guard.
        unsafe {
            match (self.0, &mut linear.op) {
                (Fault::WritePastScratch, _) => *host_pointer::<u8>(workspace + 100) ^= 1,
                (Fault::DroppedTerm, LinearOp::Product { k, .. }) => *k -= 1,
                (Fault::DroppedTerm | Fault::UnwrittenElement, _) => linear.m -= 1,
                (Fault::PlainSum, LinearOp::Dot { x, y, out }) => {
                    let get = |array: &Array, row| array.format.read(array.address(0, row, 0)).re as f32;
                    let sum = (0..linear.m).fold(0.0, |sum, row| sum + get(x, row) * get(y, row));
                    out.format.write(out.address(0, 0, 0), f64::from(sum).into());
                    return Ok(());
                }
                _ => {}
            }
            reference::linear::run(&linear);
        }
        Ok(())
    }
}

struct Block(HostMemory);

impl Memory for Block {
    fn location(&self) -> Location {
        Location::Host(self.0.start())
    }

    unsafe fn write(&self, offset_bytes: usize, source: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { self.0.start().add(offset_bytes).copy_from(source.as_ptr(), source.len()) };
        Ok(())
    }

    unsafe fn read(&self, offset_bytes: usize, target: &mut [u8]) -> Result<()> {
        target.copy_from_slice(&self.0[offset_bytes..][..target.len()]);
        Ok(())
    }

    unsafe fn copy_from(&self, _: usize, _: &dyn Memory, _: usize, _: usize) -> Result<bool> {
        Ok(false)
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}

struct Steps {
    fault: Fault,
    kernels: Vec<Kernel>,
    runs: usize,
}

impl Schedule for Steps {
    fn scratch_bytes(&self) -> usize {
        100
    }

    fn strategy(&self, _: usize) -> String {
        format!("{:?}", self.fault)
    }

    unsafe fn run_steps(&mut self, _: std::ops::Range<usize>, _: &[Location], _: Location) -> Result<()> {
        unreachable!()
    }

    unsafe fn run(&mut self, buffers: &[Location], scratch: Location, times: Option<&mut [Duration]>) -> Result<()> {
        if self.fault == Fault::Idle {
            times.unwrap()[0] = Duration::from_nanos(self.kernels[0].flops());
            return Ok(());
        }
        self.runs += 1;
        for (step, mut kernel) in self.kernels.iter().cloned().enumerate() {
            let (out, last) = (buffers[kernel.out.buffer], kernel.depth().saturating_sub(1));
            let (first, size) = (out.add(kernel.out.offset * kernel.out.dtype.size()), kernel.out.dtype.size());
            let flipped = match (self.fault, &mut kernel.body) {
                (Fault::WritePastOutput, _) => Some(out.add(kernel.out.byte_range().end)),
                (Fault::WriteInGap, _) => Some(out.add((kernel.out.offset - 1) * size)),
                (Fault::WritePastScratch, _) => Some(scratch.add(self.scratch_bytes())),
                (Fault::Unrepeatable, _) => (self.runs == 2).then_some(first),
                (Fault::StickyError, _) if self.runs == 3 => return Err(reference::bad_index(0, 0)),
                (Fault::DroppedTerm, Body::Reduce { x, .. }) => {
                    *x.dims.last_mut().unwrap() -= 1;
                    None
                }
                (Fault::DroppedTerm, Body::Gemm { a, b: Matrix::Strided(b) }) => {
                    (*a, *b) = (a.narrow(a.rank() - 1, 0, last), b.narrow(b.rank() - 2, 0, last));
                    None
                }
                _ => None,
            };
            let Location::Host(first) = first else { unreachable!() };
            // SAFETY: the caller vouches for the views, and the planted writes stay within the checker's guards.
            unsafe {
                let before = std::slice::from_raw_parts(first, size).to_vec();
                match (reference::run(&kernel, buffers), self.fault) {
                    (_, Fault::UnwrittenElement) => first.copy_from(before.as_ptr(), size),
                    (Ok(()), _) | (_, Fault::IgnoredIndex) => {}
                    (Err(error), fault) => return Err(error.at_step(step + usize::from(fault == Fault::WrongStep))),
                }
                if let Some(Location::Host(byte)) = flipped {
                    *byte ^= 1;
                }
            }
        }
        Ok(())
    }
}

#[test]
fn the_reference_passes_every_case() {
    let report = check(&backend(Fault::None), "", 1, 1).unwrap();
    assert_eq!(report.to_string(), format!("{} passed, 0 failed, 0 skipped", cases::all().len()));
}

#[test]
fn planted_faults_fail_every_case_they_touch() {
    for (fault, filter, words) in [
        (Fault::WritePastOutput, "map op f32", "guard after"),
        (Fault::WriteInGap, "map copy u16 Dense to Padded", "stray write put"),
        (Fault::WritePastScratch, "normalize Softmax f32 len=1 ", "scratch memory"),
        (Fault::DroppedTerm, "reduce Sum f32 long", "are wrong"),
        (Fault::DroppedTerm, "reduce Mean f32 long", "are wrong"),
        (Fault::DroppedTerm, "gemm strided f32 size", "are wrong"),
        (Fault::DroppedTerm, "gemm strided f32 epilogue", "are wrong"),
        (Fault::UnwrittenElement, "map op", "never written"),
        (Fault::Unrepeatable, "map op f32", "second run"),
        (Fault::IgnoredIndex, "gather out of range", "succeeded"),
        (Fault::WrongStep, "gather out of range", "names step"),
        (Fault::StickyError, "gather out of range", "good indices"),
    ] {
        let report = check(&backend(fault), filter, 1, 1).unwrap();
        assert!(report.passed == 0 && !report.failed.is_empty(), "{fault:?} in {filter}: {report}");
        for failure in report.failed {
            assert!(failure.fault.contains(words) && failure.strategy == format!("{fault:?}"), "{failure:?}");
        }
    }
}

#[test]
fn planted_faults_fail_the_linear_cases_they_touch() {
    for (fault, filter, words) in [
        (Fault::WritePastScratch, "linear scale special", "scratch memory"),
        (Fault::UnwrittenElement, "linear copy f16", "never written"),
        (Fault::DroppedTerm, "linear fold Sum f32_r batch=3 m=1", "are wrong"),
        (Fault::DroppedTerm, "linear product k=1100", "are wrong"),
        (Fault::PlainSum, "linear dot of equal terms to f32_r", "are wrong"),
    ] {
        let report = check(&backend(fault), filter, 1, 1).unwrap();
        assert!(report.passed == 0 && !report.failed.is_empty(), "{fault:?} in {filter}: {report}");
        assert!(report.failed.iter().all(|failure| failure.fault.contains(words)), "{report}");
    }
    let report = check(&backend(Fault::Refusal), "linear scale special", 1, 1).unwrap();
    assert_eq!((report.passed, report.failed.len(), report.skipped.len()), (0, 0, 30));
}

#[test]
fn a_refusal_is_a_counted_skip() {
    let report = check(&backend(Fault::Refusal), "map op f32 Sqrt", 1, 1).unwrap();
    assert_eq!(report.to_string(), "skipped map op f32 Sqrt: not here\n0 passed, 0 failed, 1 skipped");
}

#[test]
fn a_family_selects_its_own_cases_alone() {
    let families = "map reduce gemm conv depthwise pool normalize gather scatter scan sort resample sampling fft attention \
        quantized chain linear";
    let mut seen = HashSet::new();
    for name in cases::all().into_iter().map(|recipe| recipe.name) {
        let matching: Vec<_> = families.split(' ').filter(|family| name.contains(family)).collect();
        assert!(matching.len() == 1 && name.starts_with(matching[0]), "{name}");
        assert!(seen.insert(name.clone()), "{name} is listed twice");
    }
}

#[test]
fn cases_keep_the_contracts_of_their_kernels() {
    for recipe in cases::all() {
        for kernel in recipe.build(2).kernels {
            let (name, expr, out) = (&recipe.name, &kernel.expr, &kernel.out);
            assert!(!out.is_empty() && out.axes().all(|(size, stride)| size == 1 || stride != 0), "{name}");
            assert!(expr.is_within_limits() && expr.clone().finish(expr.result()) == *expr, "{name}");
            assert!(expr.operands.iter().all(|view| view.dims == out.dims), "{name}");
            if let Body::Conv { x, .. } | Body::Window { x, .. } = &kernel.body {
                assert!(x.has_unit_stride(), "{name}");
            }
        }
    }
}

#[test]
fn cases_reach_every_operation_and_cast() {
    let (mut operations, mut casts) = (HashSet::new(), HashSet::new());
    for recipe in cases::all().iter().filter(|recipe| ["map op", "map cast"].iter().any(|f| recipe.name.contains(f))) {
        for Kernel { expr, .. } in recipe.build(1).kernels {
            for instruction in expr.code.iter().filter(|instruction| instruction.op.arity() > 0) {
                let from = expr.dtype(*instruction.args().last().unwrap());
                operations.insert((instruction.op, from));
                casts.extend((instruction.op == Op::Cast).then_some((from, instruction.dtype)));
            }
        }
    }
    // Booleans take 7 operations, the 8 integer types 20 each and the 4 float types 31 each.
    assert_eq!(operations.len(), 7 + 8 * 20 + 4 * 31);
    assert_eq!(casts.len(), DType::ALL.len() * (DType::ALL.len() - 1));
}

#[test]
fn timing_skips_what_smaller_shapes_predict_to_be_slow() {
    let timings = time(&backend(Fault::Idle), "batch=1 b=strided").unwrap();
    let [small, large, ..] = &timings[..] else { panic!("{timings:?}") };
    assert_eq!((small.median, small.bytes), (Some(Duration::from_nanos(2 << 24)), 4 * (4096 * 4096 + 2 * 4096)));
    assert_eq!((large.name.as_str(), large.median), ("gemm m=1024 n=1024 k=1024 batch=1 b=strided", None));
    assert!(large.to_string().contains("skipped"));
}

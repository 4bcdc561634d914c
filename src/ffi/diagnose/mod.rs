//! Checking and timing each step of a network.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::time::Duration;

use super::boundary::{Out, c_string, guard, read_options, required_text, write_info};
use super::executor::{EXECUTORS, ExecutorObject, tachy_executor};
use super::numbers::nth;
use super::objects::Table;
use super::tensor::{read_inputs, tachy_tensor};
use crate::diagnose::{CheckOptions, ModelCheck, Repro, StepTime, Verdict, check_model, profile_model};
use crate::error::{Result, Status};
use crate::executor::{Executor, Input, StepReport};
use crate::trace::Difference;

/// What a `tachy_report` stands for.
pub struct tachy_report_s;
/// What a check or a profile found out about each step of a plan. It never changes, and may outlive its executor.
pub type tachy_report = *mut tachy_report_s;

static REPORTS: Table<tachy_report_s, ReportObject> = Table::new("report");

struct ReportObject {
    texts: Vec<StepTexts>,
    check: Option<ModelCheck>,
    overflowing_nodes: CString,
    times: Vec<StepTime>,
}

/// The strings of a step, kept for C to point at.
struct StepTexts {
    kernel: CString,
    strategy: CString,
    message: CString,
    _nodes: Vec<CString>,
    node_addresses: Vec<usize>,
    work: [u64; 2],
}

impl StepTexts {
    fn new(step: &StepReport, message: &str) -> Self {
        let nodes = Vec::from_iter(step.nodes.iter().map(|name| c_string(name)));
        Self {
            kernel: c_string(&step.kernel),
            strategy: c_string(&step.strategy),
            message: c_string(message),
            node_addresses: nodes.iter().map(|name| name.as_ptr().expose_provenance()).collect(),
            _nodes: nodes,
            work: [step.flops, step.bytes],
        }
    }
}

/// How to check a model. Zero every field that you do not set.
#[repr(C)]
pub struct tachy_check_options {
    /// `sizeof(tachy_check_options)`.
    pub struct_size: usize,
    /// How many of each step's elements the reference judges, in each of three lists. If 0, from 8 to 256.
    pub samples: usize,
}

/// What a check says of a step.
#[repr(C)]
pub enum tachy_verdict {
    /// The report is a profile.
    Unchecked = 0,
    /// Rounding explains its errors.
    Passed = 1,
    /// It is your own shader or callback, which has no reference.
    Skipped = 2,
    /// It gave a wrong value, wrote where it must not, or ended in an error.
    Faulty = 3,
}

/// A report as a whole.
#[repr(C)]
pub struct tachy_report_info {
    /// Set it to `sizeof(tachy_report_info)` before the call.
    pub struct_size: usize,
    /// The number of steps.
    pub step_count: usize,
    /// The index of the first faulty step, or -1.
    pub first_fault: i64,
    /// 1 if this is a check and nothing is at fault or overflows, else 0.
    pub passed: i32,
    /// 1 if the steps, each right alone, give other bits in one run than in turn, else 0.
    pub interference: i32,
    /// In a check, the largest absolute difference between the outputs of a whole prediction and the CPU's.
    pub drift: f64,
    /// The nodes whose tensors overflow in half precision, as `keep_f32` takes them; empty if none does. It lives as
    /// long as the report.
    pub overflowing_nodes: *const c_char,
}

/// One step of a report. The strings are UTF-8, and live as long as the report.
#[repr(C)]
pub struct tachy_step_info {
    /// Set it to `sizeof(tachy_step_info)` before the call.
    pub struct_size: usize,
    /// What it computes, such as "gemm f32[128, 1536] k=384 + add,gelu".
    pub kernel: *const c_char,
    /// How the device computes it.
    pub strategy: *const c_char,
    /// The names of the ONNX nodes whose work it does.
    pub nodes: *const *const c_char,
    /// The length of `nodes`.
    pub node_count: usize,
    /// Arithmetic operations of the direct method, a multiply-add counting as two.
    pub flops: u64,
    /// The size of what it reads and writes, with each element counted once.
    pub bytes: u64,
    /// In a check, whether it is right.
    pub verdict: tachy_verdict,
    /// What is wrong with it, if it is faulty; else empty.
    pub message: *const c_char,
    /// In a check, the largest absolute difference between its output and the CPU's.
    pub max_absolute: f64,
    /// In a profile, its median time in milliseconds.
    pub median_ms: f64,
    /// In a profile, its part of the time of all steps, from 0 to 1.
    pub share: f64,
    /// In a profile, billions of operations a second.
    pub gflops: f64,
    /// In a profile, billions of bytes a second.
    pub gbytes_per_s: f64,
}

/// # Safety
/// `inputs` holds `count` tensors that are as their fields say.
unsafe fn with_executor<T>(
    object: &ExecutorObject,
    inputs: *const tachy_tensor,
    count: usize,
    then: impl FnOnce(&mut Executor, &[Input]) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller vouches for the tensors, and `then` cannot keep them.
    let inputs = unsafe { read_inputs(inputs, count) }?.collect::<Result<Vec<_>>>()?;
    object.executor.with(|executor| then(executor, &inputs))
}

/// Runs each step of the executor's plan alone, on the inputs that the CPU computes for it, and judges its output.
/// End the report with `tachy_destroy_report`.
///
/// A fault is a finding, so the call still succeeds. It takes its turn on the executor, for many times as long as a
/// prediction. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_check_model(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    options: *const tachy_check_options,
    report: *mut tachy_report,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `report` to be written.
        let out = unsafe { Out::cleared(report, "report") };
        // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
        let (object, out, samples) = (EXECUTORS.get(executor)?, out?, unsafe { read_options(options) }?.samples);
        let options = CheckOptions { samples: (samples > 0).then_some(samples) };
        // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
        let check = unsafe {
            with_executor(&object, inputs, input_count, |executor, inputs| check_model(executor, inputs, &options))
        }?;
        let texts = check.steps.iter().map(|checked| match &checked.verdict {
            Verdict::Passed | Verdict::Skipped => StepTexts::new(&checked.step, ""),
            Verdict::Faulty(message) => StepTexts::new(&checked.step, message),
        });
        let (texts, overflowing_nodes) = (texts.collect(), c_string(&check.overflowing_nodes()));
        out.set(REPORTS.insert(ReportObject { texts, overflowing_nodes, check: Some(check), times: Vec::new() }))
    })
}

/// Times each step of the executor's plan, in `runs` predictions after one to warm up. End the report with
/// `tachy_destroy_report`.
///
/// On Vulkan the times are the device's timestamps. It takes its turn on the executor. If `runs` is 0, it is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_profile_model(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    runs: usize,
    report: *mut tachy_report,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `report` to be written.
        let out = unsafe { Out::cleared(report, "report") };
        let (object, out) = (EXECUTORS.get(executor)?, out?);
        let profile = |executor: &mut Executor, inputs: &[Input]| profile_model(executor, inputs, runs, Duration::ZERO);
        // SAFETY: the caller lends `input_count` tensors, with their names and data, for the call.
        let times = unsafe { with_executor(&object, inputs, input_count, profile) }?;
        let texts = times.iter().map(|timed| StepTexts::new(&timed.step, "")).collect();
        out.set(REPORTS.insert(ReportObject { texts, overflowing_nodes: CString::default(), check: None, times }))
    })
}

/// Writes one step of the executor's plan as a small ONNX model, with its inputs and expected outputs.
///
/// `folder` is UTF-8, and must be new or empty. Nothing runs on the device. It takes its turn on the executor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_write_repro(
    executor: tachy_executor,
    inputs: *const tachy_tensor,
    input_count: usize,
    step: usize,
    folder: *const c_char,
) -> Status {
    // SAFETY: `folder` is a C string, and the caller lends `input_count` tensors for the call.
    guard(|| unsafe {
        let (object, folder) = (EXECUTORS.get(executor)?, Path::new(required_text(folder, "folder")?));
        Repro::check_folder(folder)?;
        with_executor(&object, inputs, input_count, |executor, inputs| Repro::new(executor, inputs, step))?.save(folder)
    })
}

/// Describes a report as a whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_report_summary(report: tachy_report, info: *mut tachy_report_info) -> Status {
    guard(|| {
        let object = REPORTS.get(report)?;
        let check = object.check.as_ref();
        let summary = |struct_size| tachy_report_info {
            struct_size,
            step_count: object.texts.len(),
            first_fault: check.and_then(ModelCheck::first_fault).map_or(-1, |step| step as i64),
            passed: check.is_some_and(ModelCheck::passes).into(),
            interference: check.is_some_and(|check| check.interference).into(),
            drift: largest(check.iter().flat_map(|check| &check.drift)),
            overflowing_nodes: object.overflowing_nodes.as_ptr(),
        };
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, |size| Ok(summary(size))) }
    })
}

fn largest<'a>(differences: impl Iterator<Item = &'a Difference>) -> f64 {
    differences.map(|difference| difference.max_absolute).fold(0.0, f64::max)
}

/// Describes step `index` of a report. The figures that the other kind of report has are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_report_step(report: tachy_report, index: usize, info: *mut tachy_step_info) -> Status {
    guard(|| {
        let object = REPORTS.get(report)?;
        let texts = nth(&object.texts, index, "step")?;
        let checked = object.check.as_ref().map(|check| &check.steps[index]);
        let timed = |figure: fn(&StepTime) -> f64| object.times.get(index).map_or(0.0, figure);
        let step = |struct_size| tachy_step_info {
            struct_size,
            kernel: texts.kernel.as_ptr(),
            strategy: texts.strategy.as_ptr(),
            nodes: texts.node_addresses.as_ptr().cast(),
            node_count: texts.node_addresses.len(),
            flops: texts.work[0],
            bytes: texts.work[1],
            verdict: match checked.map(|checked| &checked.verdict) {
                None => tachy_verdict::Unchecked,
                Some(Verdict::Passed) => tachy_verdict::Passed,
                Some(Verdict::Skipped) => tachy_verdict::Skipped,
                Some(Verdict::Faulty(_)) => tachy_verdict::Faulty,
            },
            message: texts.message.as_ptr(),
            max_absolute: largest(checked.iter().flat_map(|checked| &checked.difference)),
            median_ms: timed(|time| time.median_ms),
            share: timed(|time| time.share),
            gflops: timed(|time| time.gflops),
            gbytes_per_s: timed(|time| time.gbytes_per_s),
        };
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, |size| Ok(step(size))) }
    })
}

/// Destroys a report, and with it the strings that it gave.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_report(report: tachy_report) -> Status {
    guard(|| REPORTS.remove(report))
}

//! Plants faults in a back end, and expects `check_model` to find each where it was planted.
#![expect(unsafe_code, reason = "wraps a back end")]

mod networks;
mod strategies;
mod tracing;

use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::error::Error;
use crate::executor::stages::{CustomStage, PixelOptions, StageCall};
use crate::executor::{ExecutorOptions, Program};
use crate::handle::HandleOptions;
use crate::kernel::linear::Linear;
use crate::kernel::{Backend, DeviceInfo, Expr, Kernel, LinearPlan, Location, Memory, Op, Schedule};
use crate::tensor::{DType, Number};

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// Every element is 0.1% too large.
    Scaled,
    /// One element, this far through the output, has this value.
    Element(f64, f64),
    Unwritten,
    /// The element after the last is written too.
    Overrun,
    /// One element is wrong, but only when the steps run together.
    Race,
    Fails(Status),
}

enum Target {
    Step(usize),
    /// Every kernel of this form.
    Form(String),
}

struct Faulty {
    inner: Arc<dyn Backend>,
    fault: Fault,
    /// With the form of the last kernel that was hit.
    target: Mutex<(Target, String)>,
}

/// All that a back end knows of a kernel, but where its tensors lie.
fn form(kernel: &Kernel) -> String {
    let mut kernel = kernel.clone();
    for view in kernel.views_mut() {
        view.strides = view.axes().map(|(size, stride)| if size == 1 { 0 } else { stride }).collect();
        (view.buffer, view.offset) = (0, 0);
    }
    format!("{kernel:?}")
}

impl Faulty {
    fn handle(sound: &Handle, fault: Fault, step: usize) -> (Handle, Arc<Self>) {
        let target = Mutex::new((Target::Step(step), String::new()));
        let (mut handle, faulty) = (sound.clone(), Arc::new(Self { inner: sound.backend.clone(), fault, target }));
        handle.backend = faulty.clone();
        (handle, faulty)
    }

    fn aim_at_form(&self) {
        let (target, last) = &mut *self.target.lock().unwrap();
        *target = Target::Form(last.clone());
    }

    /// What runs in place of `kernel`.
    fn spoil(&self, kernel: &Kernel) -> Vec<Kernel> {
        let out = &kernel.out;
        let poke = |offset: usize, value: f64| {
            let mut expr = Expr::default();
            expr.constant(out.dtype, Number::Float(value));
            Kernel::map(expr, View { offset, ..View::dense(out.buffer, out.dtype, &[1]) })
        };
        match self.fault {
            Fault::Scaled => {
                let mut scaled = kernel.clone();
                scaled.expr.apply_constant(Op::Mul, kernel.expr.result(), 1.001);
                vec![scaled]
            }
            Fault::Element(at, value) => {
                vec![kernel.clone(), poke(out.position((at * out.len() as f64) as usize), value)]
            }
            Fault::Unwritten => vec![poke(out.position(0), 0.0)],
            Fault::Overrun => vec![kernel.clone(), poke(out.byte_range().end / out.dtype.size(), 7.0)],
            Fault::Race => vec![kernel.clone(), poke(out.position(0), 1000.0)],
            Fault::Fails(_) => vec![kernel.clone()],
        }
    }
}

impl Backend for Faulty {
    fn info(&self) -> &DeviceInfo {
        self.inner.info()
    }

    fn allocate(&self, bytes: usize) -> Result<Arc<dyn Memory>> {
        self.inner.allocate(bytes)
    }

    fn prepare(&self, kernels: &[Kernel]) -> Result<Box<dyn Schedule>> {
        let (mut spoiled, mut steps, (target, last)) = (Vec::new(), Vec::new(), &mut *self.target.lock().unwrap());
        for (index, kernel) in kernels.iter().enumerate() {
            let is_target = match target {
                Target::Step(step) => *step == index,
                Target::Form(wanted) => *wanted == form(kernel),
            };
            let start = spoiled.len();
            if is_target {
                *last = form(kernel);
            }
            spoiled.extend(if is_target { self.spoil(kernel) } else { vec![kernel.clone()] });
            steps.push((start..spoiled.len(), is_target.then_some(self.fault)));
        }
        Ok(Box::new(Spoiled { inner: self.inner.prepare(&spoiled)?, steps }))
    }

    fn synchronize(&self) -> Result<()> {
        self.inner.synchronize()
    }

    fn plan_linear(&self, linear: &Linear) -> Result<LinearPlan> {
        self.inner.plan_linear(linear)
    }

    unsafe fn enqueue(&self, linear: &Linear, workspace: u64) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.inner.enqueue(linear, workspace) }
    }
}

struct Spoiled {
    inner: Box<dyn Schedule>,
    /// The inner steps of each step, and its fault.
    steps: Vec<(Range<usize>, Option<Fault>)>,
}

impl Schedule for Spoiled {
    fn scratch_bytes(&self) -> usize {
        self.inner.scratch_bytes()
    }

    fn strategy(&self, step: usize) -> String {
        self.inner.strategy(self.steps[step].0.start)
    }

    unsafe fn run(&mut self, buffers: &[Location], scratch: Location, _: Option<&mut [Duration]>) -> Result<()> {
        // SAFETY: passed on.
        unsafe { self.inner.run(buffers, scratch, None) }
    }

    unsafe fn run_steps(&mut self, steps: Range<usize>, buffers: &[Location], scratch: Location) -> Result<()> {
        self.steps[steps].iter().try_for_each(|(inner, fault)| {
            let inner = match fault {
                Some(Fault::Fails(status)) => return Err(Error::new(*status, "planted")),
                Some(Fault::Race) => inner.start..inner.start + 1,
                _ => inner.clone(),
            };
            // SAFETY: passed on.
            unsafe { self.inner.run_steps(inner, buffers, scratch) }
        })
    }
}

fn handles() -> Vec<Handle> {
    let devices = ["cpu"].into_iter().chain(crate::vulkan::tests::is_available().then_some("vulkan"));
    devices.map(|name| Handle::new(&HandleOptions { device: Some(name.into()), threads: Some(1) }).unwrap()).collect()
}

struct Subject {
    program: Program,
    inputs: Vec<Tensor>,
}

impl Subject {
    fn of(handle: &Handle, repro: Repro) -> Self {
        let program = Program::from_bytes(handle, &repro.model, None).unwrap();
        Self { program, inputs: repro.inputs.into_iter().map(|(_, tensor)| tensor).collect() }
    }

    fn with<T>(&self, handle: &Handle, call: impl FnOnce(&mut Executor, &[Input]) -> Result<T>) -> Result<T> {
        let mut executor = Executor::new(handle, &self.program, &ExecutorOptions::default())?;
        call(&mut executor, &Vec::from_iter(self.inputs.iter().map(Input::from)))
    }

    fn check(&self, handle: &Handle) -> Result<ModelCheck> {
        self.with(handle, |executor, inputs| check_model(executor, inputs, &CheckOptions::default()))
    }

    fn repro(&self, handle: &Handle, step: usize) -> Repro {
        self.with(handle, |executor, inputs| Repro::new(executor, inputs, step)).unwrap()
    }
}

fn faults(check: &ModelCheck) -> Vec<(usize, &str)> {
    let messages = check.steps.iter().enumerate().filter_map(|(index, step)| match &step.verdict {
        Verdict::Faulty(message) => Some((index, message.as_str())),
        _ => None,
    });
    messages.collect()
}

fn finds_twenty_planted_faults(network: fn(&Handle) -> Subject) {
    for sound in handles() {
        let subject = network(&sound);
        let clean = subject.check(&sound).unwrap();
        assert!(clean.passes() && clean.drift.iter().all(Difference::passes), "{clean:#?}");
        let (mut rng, mut steps) = (fastrand::Rng::with_seed(4), Vec::from_iter(0..clean.steps.len()));
        assert!(steps.len() >= 20, "{clean:#?}");
        rng.shuffle(&mut steps);
        for (number, &step) in steps[..20].iter().enumerate() {
            let kinds =
                [Fault::Element(rng.f64(), 0.37), Fault::Scaled, Fault::Element(rng.f64(), f64::NAN), Fault::Unwritten];
            let (handle, faulty) = Faulty::handle(&sound, kinds[number % kinds.len()], step);
            let check = subject.check(&handle).unwrap();
            let context = format!("{:?} in step {step}, {:?}", faulty.fault, clean.steps[step].step);
            let [(found, message)] = faults(&check)[..] else { panic!("{context}: {:?}", faults(&check)) };
            assert_eq!((found, check.first_fault(), check.passes()), (step, Some(step), false), "{context}");

            let small = Subject::of(&sound, subject.repro(&handle, step));
            faulty.aim_at_form();
            let again = small.check(&handle).unwrap();
            let same = faults(&again).into_iter().find(|(_, repeated)| *repeated == message);
            let (index, _) = same.unwrap_or_else(|| panic!("{context}: {message}\n{again:#?}"));
            let (first, second) = (&check.steps[step].step, &again.steps[index].step);
            assert_eq!((&first.kernel, &first.strategy), (&second.kernel, &second.strategy), "{context}");
        }
    }
}

#[test]
fn finds_faults_in_a_convolutional_network() {
    finds_twenty_planted_faults(networks::convolutional);
}

#[test]
fn finds_faults_in_a_transformer() {
    finds_twenty_planted_faults(networks::transformer);
}

#[test]
fn each_repro_plans_its_kernel_and_gives_its_expected_outputs() {
    let cpu = handles().swap_remove(0);
    for network in [networks::convolutional, networks::transformer, networks::awkward] {
        let subject = network(&cpu);
        let kernels = |subject: &Subject| {
            subject.with(&cpu, |executor, inputs| {
                let mut forms = Vec::new();
                executor.inspect(inputs, &mut |inspection| {
                    forms.extend(inspection.plan().kernels.iter().map(form));
                    Ok(())
                })?;
                Ok(forms)
            })
        };
        for (step, kernel) in kernels(&subject).unwrap().into_iter().enumerate() {
            let mut repro = subject.repro(&cpu, step);
            let (expected, description) = (std::mem::take(&mut repro.outputs), repro.description.clone());
            let small = Subject::of(&cpu, repro);
            assert!(kernels(&small).unwrap().contains(&kernel), "{description}{kernel}\n{:#?}", kernels(&small));
            let outputs = small.with(&cpu, |executor, inputs| executor.predict(inputs)).unwrap().outputs;
            assert_eq!(outputs.len(), expected.len());
            for (output, (name, expected)) in outputs.iter().zip(&expected) {
                assert!(compare(output, expected).unwrap().passes(), "{name} of {description}");
            }
        }
    }
}

#[test]
fn unpacked_weights_give_the_same_bits() {
    let cpu = handles().swap_remove(0);
    for dtype in [DType::F32, DType::F16] {
        let subject = networks::one_convolution(&cpu, dtype);
        let predict = |subject: &Subject| {
            subject.with(&cpu, |executor, inputs| executor.predict(inputs)).unwrap().outputs.remove(0)
        };
        assert_eq!(predict(&Subject::of(&cpu, subject.repro(&cpu, 1))).bytes(), predict(&subject).bytes());
    }
}

#[test]
fn rounding_that_a_model_magnifies_is_drift_and_no_fault() {
    for handle in handles() {
        let check = networks::awkward(&handle).check(&handle).unwrap();
        assert!(check.passes(), "{:?}", faults(&check));
        // Only a device that rounds just as the witness does shows none.
        assert!(
            !check.drift[0].passes()
                || check.steps.iter().all(|step| step.difference.as_ref().unwrap().worst.is_none())
        );
    }
}

#[test]
fn finds_stray_writes_races_and_errors() {
    for sound in handles() {
        let subject = networks::convolutional(&sound);
        let check = |fault: Fault| subject.check(&Faulty::handle(&sound, fault, 0).0);
        let overrun = check(Fault::Overrun).unwrap();
        assert!(matches!(faults(&overrun)[..], [(0, text)] if text.starts_with("it wrote outside its output")));
        let race = check(Fault::Race).unwrap();
        assert!(race.interference && !race.passes() && race.first_fault().is_none());
        assert_eq!(faults(&check(Fault::Fails(Status::InternalError)).unwrap()), [(0, "it failed: planted")]);
        let lost = check(Fault::Fails(Status::DeviceLost)).unwrap_err();
        assert_eq!(lost.to_string(), "step 0: node \"stem\" (Conv): planted");
        assert_eq!(lost.status(), Status::DeviceLost);
    }
}

#[test]
fn names_the_wrong_element_in_onnx_axis_order() {
    let sound = handles().swap_remove(0);
    // The last element of the first row of pixels, in a tensor that is stored channels-last.
    let (handle, _) = Faulty::handle(&sound, Fault::Element(1.0 / 12.0 - 1e-9, 5000.0), 1);
    let check = networks::convolutional(&sound).check(&handle).unwrap();
    let message = faults(&check)[0].1;
    assert!(message.starts_with("element [0, 19, 0, 11] of \"stem.relu\" should be "), "{message}");
    assert!(message.contains(" but is 5000.0; 1 of "), "{message}");
    assert_eq!(check.steps[1].step.nodes, ["stem", "stem.norm", "stem.relu"]);
}

#[test]
fn built_in_stages_are_judged_and_the_callers_own_are_skipped() {
    let stage = CustomStage {
        spirv: Some(include_bytes!(concat!(env!("OUT_DIR"), "/tone_map.spv"))),
        callback: Some(Arc::new(|call: StageCall| {
            call.output.bytes.copy_from_slice(call.input.bytes);
            Ok(())
        })),
        parameter_bytes: 4,
        ..CustomStage::default()
    };
    for handle in handles() {
        let network = networks::convolutional(&handle).program;
        let toned = network.with_stage_before(&network.inputs()[0], &stage).unwrap();
        let program = toned.with_pixel_input(&toned.inputs()[0], &PixelOptions::default()).unwrap();
        let (dims, mut rng) = ([31, 17, 4], fastrand::Rng::with_seed(1));
        let pixels = Tensor::from_slice(&dims, &Vec::from_iter((0..31 * 17 * 4).map(|_| rng.u8(..)))).unwrap();
        let inputs = vec![pixels, Tensor::from_slice(&[4], &2f32.to_le_bytes()).unwrap()];
        let check = Subject { program, inputs }.check(&handle).unwrap();
        let verdict =
            |family: &str| &check.steps.iter().find(|step| step.step.kernel.starts_with(family)).unwrap().verdict;
        assert_eq!([verdict("resample"), verdict("custom")], [&Verdict::Passed, &Verdict::Skipped]);
        assert!(check.passes() && check.drift.iter().all(Difference::passes), "{check:#?}");
    }
}

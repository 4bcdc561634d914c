//! Plans whose steps are not one kernel on whole tensors: Winograd's method, and bands.

use super::*;
use crate::diagnose::profile_model;

#[test]
fn winograds_rounding_passes_and_its_faults_do_not() {
    let sound = handles().swap_remove(0);
    let subject = networks::unet(&sound);
    let many = CheckOptions { samples: Some(500) };
    let clean = subject.with(&sound, |executor, inputs| check_model(executor, inputs, &many)).unwrap();
    assert!(clean.passes(), "{:?}", faults(&clean));
    let steps = clean.steps.iter().enumerate().filter(|(_, checked)| checked.step.strategy.contains("winograd"));
    assert!(steps.clone().count() >= 4, "{clean:#?}");
    for (step, _) in steps {
        let (handle, faulty) = Faulty::handle(&sound, Fault::Scaled, step);
        assert!(matches!(faults(&subject.check(&handle).unwrap())[..], [(found, _)] if found == step), "step {step}");
        let small = Subject::of(&sound, subject.repro(&handle, step));
        faulty.aim_at_form();
        assert_eq!(faults(&small.check(&handle).unwrap()).len(), 1, "the repro of step {step}");
    }
}

#[test]
fn each_band_is_a_step_and_its_repro_has_whole_tensors() {
    for sound in handles() {
        let Subject { program, inputs } = networks::unet(&sound);
        let options = ExecutorOptions { band_bytes: Some(1), ..ExecutorOptions::default() };
        let executor = |handle: &Handle| Executor::new(handle, &program, &options).unwrap();
        let (inputs, few) = ([(&inputs[0]).into()], CheckOptions { samples: Some(2) });
        let clean = check_model(&mut executor(&sound), &inputs, &few).unwrap();
        assert!(clean.passes(), "{:?}", faults(&clean));
        assert_eq!(profile_model(&mut executor(&sound), &inputs, 1, Duration::ZERO).unwrap().len(), clean.steps.len());

        let is_band = |step: &StepReport| step.kernel.starts_with("conv") && step.nodes.contains(&"second".into());
        let bands = Vec::from_iter((0..clean.steps.len()).filter(|&step| is_band(&clean.steps[step].step)));
        assert!(bands.len() > 2, "{clean:#?}");
        let (handle, _) = Faulty::handle(&sound, Fault::Element(0.5, f64::NAN), bands[1]);
        let check = check_model(&mut executor(&handle), &inputs, &few).unwrap();
        assert!(matches!(faults(&check)[..], [(found, _)] if found == bands[1]), "{:?}", faults(&check));

        let repro = Repro::new(&executor(&sound), &inputs, bands[1]).unwrap();
        assert_eq!((repro.inputs[0].0.as_str(), repro.inputs[0].1.dims()), ("first.relu.stored", &[1, 96, 16, 32][..]));
        assert!(Subject::of(&sound, repro).check(&sound).unwrap().passes());
        let seam = clean.steps.iter().position(|checked| checked.step.nodes.is_empty()).unwrap();
        assert!(
            Repro::new(&executor(&sound), &inputs, seam).is_err_and(|error| error.message().contains("only copies"))
        );
    }
}

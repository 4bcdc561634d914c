//! What the engine's tests in C cannot arrange: low limits, and another driver.
#![expect(unsafe_code, reason = "running kernels touches raw memory")]

use super::{constrain, with_device};
use crate::kernel::{Backend, Expr, Kernel, Op, View};
use crate::tensor::DType;
use crate::vulkan::dispatches::submissions;
use crate::vulkan::{Part, RecordedSchedule};

#[test]
fn a_slot_submits_long_work_in_pieces() {
    const LEN: usize = 100_000;
    let add = |from: usize| {
        let mut expr = Expr::copy_of(View::dense(from, DType::I32, &[LEN]));
        expr.apply_constant(Op::Add, 0, 1.0);
        Kernel::map(expr, View::dense(from + 1, DType::I32, &[LEN]))
    };
    with_device(constrain, |backend| {
        let prepared = backend.prepare(&[add(0), add(1)]).unwrap();
        let schedule: &RecordedSchedule = prepared.as_any().unwrap().downcast_ref().unwrap();
        let memories = [(); 3].map(|()| backend.allocate(4 * LEN).unwrap());
        let buffers = memories.each_ref().map(|memory| memory.location());
        let mut slot = schedule.slot(&[buffers[1]; 3], buffers[1], 0..3).unwrap();
        assert!(submissions(slot.script().of(1..2)).count() > 2);
        let mut values = Vec::from_iter(0..LEN as i32);
        // SAFETY: each buffer holds LEN elements, and every submission is waited for.
        unsafe {
            memories[0].write(0, bytemuck::cast_slice(&values)).unwrap();
            for steps in [0..1, 1..2] {
                slot.submit(&Part { steps, buffers: &buffers, images: &[] }).and_then(|()| slot.wait()).unwrap();
            }
            memories[2].read(0, bytemuck::cast_slice_mut(&mut values)).unwrap();
        }
        assert!(values.into_iter().eq(2..LEN as i32 + 2));
    });
}

#[test]
fn the_cache_of_another_device_or_driver_is_stale() {
    with_device(
        |_| {},
        |backend| {
            for word in 0..backend.device.adapter.cache_origin.len() {
                let mut other = backend.device.adapter.cache_origin;
                other[word] ^= 1;
                let error = backend.load_pipeline_cache(&backend.device.pipelines.cache.save(&other).unwrap());
                assert!(error.unwrap_err().message().contains("stale"));
            }
        },
    );
}

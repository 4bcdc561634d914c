//! What the integration tests share: the devices to test on, and small models written as text.
#![allow(dead_code, unused_imports, reason = "each test file uses a part")]

mod cases;
mod literal;
mod model;
#[path = "../../src/program/proto.rs"]
pub mod proto;

use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use cases::{check, check_on};
pub use literal::{random, tensor};
pub use model::{Model, is_literal, stored};
use tachy::{Handle, HandleOptions, Result, Tensor};

pub fn open(device: &str, threads: usize) -> Result<Handle> {
    Handle::new(&HandleOptions { device: Some(device.into()), threads: Some(threads) })
}

pub fn cpu() -> Handle {
    open("cpu", 2).unwrap()
}

/// Without a Vulkan device this shows a skip, or fails if `CI` or `TACHY_REQUIRE_VULKAN` is set.
pub fn vulkan() -> Option<Handle> {
    // Kept open, so that tests share compiled shaders.
    static DEVICE: LazyLock<Result<Handle>> = LazyLock::new(|| open("vulkan", 2));
    static SKIPS: AtomicUsize = AtomicUsize::new(0);
    if let Err(error) = &*DEVICE {
        let required = ["CI", "TACHY_REQUIRE_VULKAN"].iter().any(|name| std::env::var_os(name).is_some());
        assert!(!required, "Vulkan is required: {error}");
        // The test harness would hide `eprintln`.
        let count = SKIPS.fetch_add(1, Ordering::Relaxed) + 1;
        let _ = writeln!(std::io::stderr(), "SKIPPED on Vulkan ({count} so far): {error}");
    }
    DEVICE.clone().ok()
}

/// A handle for each device to test on, the CPU first.
pub fn handles() -> Vec<Handle> {
    [cpu()].into_iter().chain(vulkan()).collect()
}

/// Types and shapes must be equal. So must values, within `tolerance` times the larger of 1 and the expected size.
#[track_caller]
pub fn assert_close(actual: &Tensor, expected: &Tensor, tolerance: f64, subject: &str) {
    assert_eq!((actual.dtype(), actual.dims()), (expected.dtype(), expected.dims()), "{subject}");
    let close = |(a, e): (f64, f64)| {
        a == e || (a.is_nan() && e.is_nan()) || (e.is_finite() && (a - e).abs() <= tolerance * e.abs().max(1.0))
    };
    let agree = match actual.dtype().is_float() {
        true => actual.iter_f64().zip(expected.iter_f64()).all(close),
        false => actual.bytes() == expected.bytes(),
    };
    let start = |tensor: &Tensor| tensor.iter_f64().take(64).collect::<Vec<_>>();
    assert!(agree, "{subject}\n     got {:?}\nexpected {:?}", start(actual), start(expected));
}

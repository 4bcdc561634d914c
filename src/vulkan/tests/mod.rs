//! The back end against the reference, as the device is and with its limits lowered and its features off.

mod linear;
mod lowering;
mod running;
mod slots;
mod staging;

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::diagnose::kernels::assert_conforms;
use crate::error::Status;

/// Whether a test that needs Vulkan can run. Having no device is a counted skip, but a failure where one is required.
pub(crate) fn is_available() -> bool {
    static SKIPS: AtomicUsize = AtomicUsize::new(0);
    let Err(error) = devices() else { return true };
    let required = ["CI", "TACHY_REQUIRE_VULKAN"].iter().any(|name| std::env::var_os(name).is_some());
    assert!(!required && error.status() == Status::DeviceUnavailable, "{error}");
    let (count, test) = (SKIPS.fetch_add(1, Ordering::Relaxed) + 1, std::thread::current());
    // The test harness would swallow `eprintln!`.
    writeln!(std::io::stderr(), "Vulkan skip {count}, {}: {error}", test.name().unwrap_or("a test")).unwrap();
    false
}

fn with_device(restrict: impl FnOnce(&mut Capabilities), test: impl FnOnce(&VulkanBackend)) {
    if is_available() {
        test(&open_with(0, restrict).unwrap());
        // Closing the device reports whatever was left alive.
        validation::check_validation().unwrap();
    }
}

/// Tiles as on a large GPU, with every limit low enough for small cases to meet it, and no optional feature but times.
fn constrain(capabilities: &mut Capabilities) {
    let least = Capabilities::least(DeviceKind::DiscreteGpu);
    *capabilities = Capabilities {
        max_groups: 7,
        staging_bytes: 1 << 16,
        parameter_bytes: 1 << 12,
        workspace_bytes: 1 << 14,
        submission_work: 1 << 22,
        max_steps: 8,
        timestamp_bits: capabilities.timestamp_bits,
        ..least
    };
}

#[test]
fn matrices_conform_with_the_tiles_of_a_large_gpu() {
    let large = |capabilities: &mut Capabilities| capabilities.limit("cores=132").unwrap();
    with_device(large, |backend| assert_conforms(backend, "gemm packed f16"));
}

macro_rules! conformance {
    ($($family:ident: $($constrained:literal),+;)+) => {
        mod conforms {
            $(#[test]
            fn $family() {
                super::with_device(|_| {}, |backend| super::assert_conforms(backend, stringify!($family)));
            })+
        }
        mod conforms_when_constrained {
            $(#[test]
            fn $family() {
                super::with_device(super::constrain, |backend| {
                    $(super::assert_conforms(backend, $constrained);)+
                });
            })+
        }
    };
}

// Every distinct kernel costs a compilation, so the second round leaves out cases that the limits do not affect.
conformance! {
    map: "map copy", "map fused";
    reduce: "reduce";
    gemm: "gemm packed", "gemm strided f32 random";
    conv: "conv";
    depthwise: "depthwise";
    pool: "pool";
    normalize: "normalize";
    gather: "gather";
    resample: "resample pixels u8";
    scatter: "scatter";
    scan: "scan";
    sort: "sort";
    sampling: "sampling";
    fft: "fft";
    attention: "attention";
    quantized: "quantized";
    chain: "chain";
}

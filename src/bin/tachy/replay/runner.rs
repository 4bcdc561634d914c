//! Times one call of a workload.

use anyhow::Result;
use serde::Serialize;
use tachy::Handle;
use tachy::blas::{Measurement, Trial};

use super::work::Job;
use crate::device::{DeviceArgs, Setup};
use crate::timing::giga_rate;

#[derive(Serialize)]
pub struct Timing {
    /// Of one call.
    pub us: f64,
    pub gflops: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gbytes_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verified>,
}

#[derive(Serialize)]
pub struct Verified {
    pub differences: usize,
    pub compared: usize,
    pub sampled: bool,
    pub norm_error: f64,
    pub reference_us: f64,
}

pub struct Runner {
    handle: Handle,
    asked: DeviceArgs,
    host_bytes: u64,
}

impl Runner {
    pub fn new(asked: &DeviceArgs) -> Result<Self> {
        // rocblas-bench numbers its GPUs, and 0 is its default.
        let device = asked.device.clone().and_then(|name| match name.parse::<u32>() {
            Ok(number) => (number > 0).then(|| format!("vulkan:{number}")),
            Err(_) => Some(name),
        });
        let asked = DeviceArgs { device, ..*asked };
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let limits = [system.available_memory(), system.cgroup_limits().map_or(0, |limits| limits.total_memory)];
        let host_bytes = limits.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX);
        Ok(Self { handle: asked.open()?, asked, host_bytes })
    }

    pub fn setup(&self) -> Setup {
        (&self.handle).into()
    }

    /// A model runs where its line says, unless the command line says.
    pub fn device<'a>(&'a self, job: &'a Job) -> &'a str {
        match job {
            Job::Model(_, model) if self.asked.device.is_none() => model.device.target.device.as_ref(),
            _ => None,
        }
        .unwrap_or(&self.handle.device().id)
    }

    pub fn run(&self, job: &Job) -> Result<Timing> {
        match job {
            Job::Routine(problem, repeats) => {
                let ([cold_iters, iters], verify) = (repeats.counts(), repeats.verify > Some(0));
                let trial = Trial { cold_iters, iters, verify, host_bytes: self.host_bytes };
                let Measurement { elapsed, verification } = problem.run(&self.handle, &trial)?;
                let us = elapsed.as_secs_f64() * 1e6 / f64::from(iters);
                let verification = verification.map(|found| Verified {
                    differences: found.differences,
                    compared: found.compared,
                    sampled: found.sampled,
                    norm_error: found.norm_error,
                    reference_us: found.reference_time.as_secs_f64() * 1e6,
                });
                let gbytes_per_s = problem.bytes().map(|bytes| giga_rate(bytes, us / 1e3));
                Ok(Timing { us, gflops: giga_rate(problem.flops(), us / 1e3), gbytes_per_s, verification })
            }
            Job::Model(_, model) => {
                let mut model = model.clone();
                model.device.target = DeviceArgs {
                    device: Some(self.device(job).into()),
                    threads: self.asked.threads.or(model.device.target.threads),
                };
                let (ms, flops) = match model.load_only {
                    true => (model.load()?.0.load_ms, 0),
                    false => model.execute().map(|bench| (bench.median_ms, bench.flops))?,
                };
                Ok(Timing { us: ms * 1e3, gflops: giga_rate(flops as f64, ms), gbytes_per_s: None, verification: None })
            }
        }
    }
}

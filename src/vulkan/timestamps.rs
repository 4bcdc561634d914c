//! The device's clock, read between the steps of a run.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::commands::Recorder;
use super::device::Device;
use super::instance::failed;
use crate::error::{Result, error};

pub struct Timestamps {
    pool: vk::QueryPool,
    ticks: Vec<u64>,
    device: Arc<Device>,
}

impl Timestamps {
    pub fn new(device: &Arc<Device>, count: usize) -> Result<Self> {
        if device.adapter.capabilities.timestamp_bits == 0 {
            return Err(error!(NotImplemented, "{} has no timestamps to time steps with", device.adapter.info.name));
        }
        let create = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count as u32);
        // SAFETY: the device is alive.
        let pool = unsafe { device.raw.create_query_pool(&create, None) }.map_err(failed("vkCreateQueryPool"))?;
        Ok(Self { pool, ticks: vec![0; count], device: device.clone() })
    }

    pub fn record(&self, recorder: &Recorder, index: usize) {
        assert!(index < self.ticks.len());
        // SAFETY: the pool has this query.
        unsafe { recorder.timestamp(self.pool, index as u32) }
    }

    /// The time from each timestamp to the next. A finished run has written them all.
    pub fn read_intervals(&mut self, times: &mut [Duration]) -> Result<()> {
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: there is one u64 for each query.
        let read = unsafe { self.device.raw.get_query_pool_results(self.pool, 0, &mut self.ticks, flags) };
        read.map_err(self.device.failed("vkGetQueryPoolResults"))?;
        let adapter = &self.device.adapter;
        for (time, pair) in times.iter_mut().zip(self.ticks.windows(2)) {
            let ticks = pair[1].wrapping_sub(pair[0]) & (u64::MAX >> (64 - adapter.capabilities.timestamp_bits));
            *time = Duration::from_nanos((ticks as f64 * adapter.nanoseconds_per_tick) as u64);
        }
        Ok(())
    }
}

impl Drop for Timestamps {
    fn drop(&mut self) {
        if !self.device.is_abandoned() {
            // SAFETY: no work that uses it is pending.
            unsafe { self.device.raw.destroy_query_pool(self.pool, None) }
        }
    }
}

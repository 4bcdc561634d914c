//! The options that choose a device, and how reports describe one.

use std::fmt;

use serde::Serialize;
use tachy::{DeviceInfo, DeviceKind, Handle, HandleOptions, Precision};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// auto, cpu, vulkan or vulkan:N [default: TACHY_DEVICE, else auto]
    #[arg(long)]
    pub device: Option<String>,
    /// CPU threads [default: TACHY_THREADS, else one for each processor]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}

impl DeviceArgs {
    pub fn open(&self) -> tachy::Result<Handle> {
        self.open_named(self.device.as_deref())
    }

    pub fn open_named(&self, device: Option<&str>) -> tachy::Result<Handle> {
        Handle::new(&HandleOptions { device: device.map(Into::into), threads: self.threads })
            .inspect(crate::pipeline_cache::load)
    }
}

/// The device, and how a model is loaded for it.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Device")]
pub struct ModelDeviceArgs {
    #[command(flatten)]
    pub target: DeviceArgs,
    /// With f16, the weights of f32 matrix products are rounded, and on Vulkan all that products read; sums stay f32
    #[arg(long, value_name = "f32|f16", default_value = "f32")]
    precision: Precision,
    /// Nodes that f16 leaves alone: their names or their outputs', between commas, with * for any text
    #[arg(long, value_name = "NAMES")]
    keep_f32: Vec<String>,
}

impl ModelDeviceArgs {
    pub fn open(&self) -> tachy::Result<Handle> {
        self.open_named(self.target.device.as_deref())
    }

    pub fn keeps_f32(&self) -> bool {
        !self.keep_f32.is_empty()
    }

    pub fn open_named(&self, device: Option<&str>) -> tachy::Result<Handle> {
        if self.keeps_f32() && self.precision != Precision::F16 {
            crate::report::complain("warning", "--keep-f32 does nothing without --precision f16");
        }
        Ok(self.target.open_named(device)?.with_precision(self.precision).with_keep_f32(&self.keep_f32.join(",")))
    }
}

#[derive(Serialize)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub kind: &'static str,
    pub driver: String,
    pub memory_bytes: u64,
}

impl Device {
    pub const SOFTWARE: &str = "software";
}

impl From<&DeviceInfo> for Device {
    fn from(info: &DeviceInfo) -> Self {
        let DeviceInfo { id, name, kind, driver, memory_bytes } = info.clone();
        let kind = match kind {
            DeviceKind::Cpu => "cpu",
            DeviceKind::DiscreteGpu => "discrete-gpu",
            DeviceKind::IntegratedGpu => "integrated-gpu",
            DeviceKind::OtherGpu => "other-gpu",
            DeviceKind::Software => Self::SOFTWARE,
        };
        Self { id, name, kind, driver, memory_bytes }
    }
}

/// Where a report's figures come from.
#[derive(Serialize)]
pub struct Setup {
    pub device: Device,
    threads: usize,
}

impl From<&Handle> for Setup {
    fn from(handle: &Handle) -> Self {
        Self { device: handle.device().into(), threads: handle.threads() }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { device: Device { id, name, kind, driver, .. }, threads } = self;
        match *kind {
            "cpu" => write!(f, "{id} ({driver}, {threads} thread{})", if *threads == 1 { "" } else { "s" }),
            Device::SOFTWARE => write!(f, "{id} ({name}: a software driver, not a GPU)"),
            _ => write!(f, "{id} ({name})"),
        }
    }
}

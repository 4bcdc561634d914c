//! `tachy devices`.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use tachy::{Handle, HandleOptions};

use crate::device::Device;
use crate::report::{Report, quantity, table};

/// List the devices, and say which one `auto` takes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tachy devices
  tachy devices --json")]
pub struct Args {}

#[derive(Serialize)]
pub struct Devices {
    devices: Vec<Device>,
    auto: String,
    no_vulkan: Option<String>,
}

impl Args {
    pub fn execute(&self) -> Result<Devices> {
        let auto = Handle::new(&HandleOptions { device: Some("auto".into()), threads: Some(1) })?;
        Ok(Devices {
            devices: tachy::devices()?.iter().map(Device::from).collect(),
            auto: auto.device().id.clone(),
            no_vulkan: tachy::vulkan_devices().err().map(|error| error.to_string()),
        })
    }
}

impl Report for Devices {}

impl fmt::Display for Devices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |Device { id, name, kind, driver, memory_bytes }: &Device| {
            let memory = if *memory_bytes == 0 { String::new() } else { quantity(*memory_bytes, "B") };
            [id.clone(), kind.to_string(), memory, name.clone(), driver.clone()]
        };
        table(f, ["device", "kind", ">memory", "name", "driver"], self.devices.iter().map(row))?;
        writeln!(f, "\nauto takes {}.", self.auto)?;
        if self.devices.iter().any(|device| device.kind == Device::SOFTWARE) {
            writeln!(f, "A software driver is slow, so it is used only when --device asks for it.")?;
        }
        self.no_vulkan.iter().try_for_each(|reason| writeln!(f, "No Vulkan device: {reason}"))
    }
}

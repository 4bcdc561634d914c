use crate::{
    error::{Result, error},
    kernel::*,
};
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Err(error!(DeviceUnavailable, "no"))
}
pub fn open(_: usize) -> Result<std::sync::Arc<dyn Backend>> {
    Err(error!(DeviceUnavailable, "no"))
}

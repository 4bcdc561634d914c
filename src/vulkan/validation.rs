//! The validation layer. What it finds is kept, and fails the next call that checks.
#![expect(unsafe_code, reason = "the layer calls it")]

use std::ffi::{CStr, c_void};

use ash::vk;

use crate::error::{Result, error};
use crate::process::OwnLock;
use crate::settings;

pub const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The first validation error that no call has reported. It outlives its instance, so a fault in closing one shows too.
static VALIDATION_ERROR: OwnLock<Option<String>> = OwnLock::new(None);

pub fn wants_validation() -> Result<bool> {
    match settings::variable("TACHY_VULKAN_VALIDATE").as_deref() {
        None | Some("0") => Ok(false),
        Some("1") => Ok(true),
        Some(other) => Err(error!(InvalidValue, "TACHY_VULKAN_VALIDATE is {other:?}, but must be 0 or 1")),
    }
}

/// Fails if the validation layer has found an error since the last check.
pub fn check_validation() -> Result<()> {
    VALIDATION_ERROR.lock().take().map_or(Ok(()), |message| Err(error!(InternalError, "Vulkan validation: {message}")))
}

/// # Safety
/// `data` is what a layer gives to a messenger.
pub unsafe extern "system" fn keep_validation_error(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: promised by the caller. The message is null or a C string.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    VALIDATION_ERROR.lock().get_or_insert_with(|| message.to_string_lossy().into_owned());
    vk::FALSE
}

//! Archives of named tensors.

use std::ffi::{CString, c_char, c_void};

use crate::error::{Result, Status};
use crate::ffi::boundary::{Out, array, c_string, guard, required_text};
use crate::ffi::numbers::nth;
use crate::ffi::objects::Table;
use crate::ffi::tensor::tachy_tensor;
use crate::weights::Weights;

/// What a `tachy_weights` stands for.
pub struct tachy_weights_s;
/// The tensors of a safetensors or TZA archive, by name. It never changes.
pub type tachy_weights = *mut tachy_weights_s;

/// Tells the owner of a shared buffer that Tachy has let go of it.
pub type tachy_release_callback = Option<unsafe extern "C" fn(user: *mut c_void)>;

pub(super) static WEIGHTS: Table<tachy_weights_s, WeightsObject> = Table::new("map of weights");

pub(super) struct WeightsObject {
    pub weights: Weights<'static>,
    /// Sorted by name, with the name and the layout for C to point at.
    texts: Vec<(String, CString, CString)>,
}

impl WeightsObject {
    fn new(weights: Weights<'static>) -> Self {
        let layout = |name| c_string(weights.get(name).map_or("", |weight| weight.layout));
        Self { texts: weights.names().map(|name| (name.into(), c_string(name), layout(name))).collect(), weights }
    }
}

struct SharedBuffer {
    bytes: &'static [u8],
    release: unsafe extern "C" fn(*mut c_void),
    user: *mut c_void,
}

// SAFETY: the header says that any thread may call `release`.
unsafe impl Send for SharedBuffer {}

impl AsRef<[u8]> for SharedBuffer {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

impl Drop for SharedBuffer {
    fn drop(&mut self) {
        // SAFETY: the header has the owner expect one call with `user`, and nothing reads `bytes` after this.
        unsafe { (self.release)(self.user) }
    }
}

/// # Safety
/// `weights` is null or can be written.
unsafe fn load(weights: *mut tachy_weights, how: impl FnOnce() -> Result<Weights<'static>>) -> Status {
    // SAFETY: the caller gives `weights` to be written.
    guard(|| unsafe { Out::cleared(weights, "weights") }?.set(WEIGHTS.insert(WeightsObject::new(how()?))))
}

/// Reads a safetensors or TZA file into memory. End the map with `tachy_destroy_weights`.
///
/// `path` is UTF-8. Afterwards the file is never read again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_load_weights(path: *const c_char, weights: *mut tachy_weights) -> Status {
    // SAFETY: `path` is a C string, and the caller gives `weights` to be written.
    unsafe { load(weights, || Weights::load(required_text(path, "path")?)) }
}

/// Parses a safetensors or TZA archive in host memory, in place. End the map with `tachy_destroy_weights`.
///
/// If `release` is null, the map borrows `data`, which must stay as it is until the map is destroyed; builders copy
/// the tensors that they take. Otherwise the map shares `data` with those builders, and nothing is copied. Then
/// `release(user)` is called exactly once, on the thread that destroys the last of them, or before this call
/// returns if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_load_weights_from_memory(
    data: *const c_void,
    bytes: usize,
    release: tachy_release_callback,
    user: *mut c_void,
    weights: *mut tachy_weights,
) -> Status {
    let owner = release.map(|release| SharedBuffer { bytes: &[], release, user });
    // SAFETY: the caller gives `weights` to be written, and `data` holds `bytes`. They are not static, but stay as they
    // are until the map is destroyed, or with an owner until that is dropped.
    unsafe {
        load(weights, || {
            let bytes = array(data.cast(), bytes, "data")?;
            let Some(mut owner) = owner else { return Weights::borrowed(bytes) };
            owner.bytes = bytes;
            Weights::shared(owner)
        })
    }
}

/// Destroys a map of weights. Builders and programs that took tensors from it stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_weights(weights: tachy_weights) -> Status {
    guard(|| WEIGHTS.remove(weights))
}

/// Counts the tensors of a map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_weights_count(weights: tachy_weights, count: *mut usize) -> Status {
    // SAFETY: the caller gives `count` to be written.
    guard(|| WEIGHTS.get(weights).and_then(|object| unsafe { Out::new(count, "count") }?.set(object.texts.len())))
}

/// Gives the name of tensor `index`, in sorted order. It lives as long as the map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_weights_name(weights: tachy_weights, index: usize, name: *mut *const c_char) -> Status {
    guard(|| {
        // SAFETY: the caller gives `name` to be written.
        let (object, out) = (WEIGHTS.get(weights)?, unsafe { Out::new(name, "name") }?);
        out.set(nth(&object.texts, index, "weight")?.1.as_ptr())
    })
}

/// Describes the tensor called `name`. Its values are in the archive's buffer, read-only and perhaps not aligned.
///
/// `layout`, which may be null, receives a letter for each axis, such as "oihw", with x where the archive does not
/// say. The strings and the values live as long as the map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_weights_find(
    weights: tachy_weights,
    name: *const c_char,
    tensor: *mut tachy_tensor,
    layout: *mut *const c_char,
) -> Status {
    guard(|| {
        let object = WEIGHTS.get(weights)?;
        // SAFETY: `name` is a C string, and the caller gives `tensor` to be written.
        let (name, out) = unsafe { (required_text(name, "name")?, Out::new(tensor, "tensor")?) };
        let weight = object.weights.get(name)?;
        let (_, name, letters) = &object.texts[object.texts.partition_point(|(known, ..)| known.as_str() < name)];
        if !layout.is_null() {
            // SAFETY: it is not null, so the caller gives it to be written.
            unsafe { layout.write(letters.as_ptr()) };
        }
        out.set(tachy_tensor::new(name, weight.dtype, weight.dims, weight.bytes().as_ptr()))
    })
}

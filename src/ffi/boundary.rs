//! What every export does: fix the floating-point mode, catch panics, keep the error message, and check pointers.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::cpu::{DefaultFloatMode, is_worker_thread};
use crate::error::{Error, Result, Status, error};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static INSIDE_CALL: Cell<bool> = const { Cell::new(false) };
}

pub fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    guard_status(|| call().map(|()| Status::Success))
}

/// For a call that can succeed in more than one way.
pub fn guard_status(call: impl FnOnce() -> Result<Status>) -> Status {
    let mut call = Some(call);
    guarded(&mut || call.take().expect("it is called once")())
}

/// Not generic, since each export would have a copy.
#[inline(never)]
fn guarded(call: &mut dyn FnMut() -> Result<Status>) -> Status {
    let _mode = DefaultFloatMode::enter();
    silence_our_panics();
    let outer = INSIDE_CALL.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(panic_error(payload)));
    INSIDE_CALL.set(outer);
    outcome.unwrap_or_else(|error| remember(&error))
}

pub fn panic_error(payload: Box<dyn Any + Send>) -> Error {
    Error::from_panic(&*payload)
}

/// An enum that C gave. It may hold any integer, which as a Rust enum would be undefined behaviour.
#[inline(always)]
pub fn enum_code<T>(value: &MaybeUninit<T>) -> i32 {
    const { assert!(size_of::<T>() == size_of::<i32>()) };
    // SAFETY: a C enum is an `int`, and C has given it some value.
    unsafe { value.as_ptr().cast::<i32>().read() }
}

pub fn remember(error: &Error) -> Status {
    // A thread that is ending has no storage left, and then only the status remains.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(error.message())));
    error.status()
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The default hook prints. Panics of a Rust host that shares our runtime still reach its own hook.
fn silence_our_panics() {
    // Not a `Once`, which a forked child could wait for without end. An unwinding thread may not change the hook.
    static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
    if IS_CLAIMED.load(Relaxed) || std::thread::panicking() || IS_CLAIMED.swap(true, Relaxed) {
        return;
    }
    let host_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !INSIDE_CALL.get() && !is_worker_thread() {
            host_hook(info);
        }
    }));
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).expect("no NUL is left")
}

pub fn null_argument(name: &str) -> Error {
    error!(InvalidPointer, "argument `{name}` is null")
}

/// Somewhere for a call to put an answer. It is checked before the work starts, and never read.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `pointer` is null or can be written.
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        if pointer.is_null() { Err(null_argument(name)) } else { Ok(Self(pointer)) }
    }

    pub fn set(&self, value: T) -> Result<()> {
        // SAFETY: `new` refused null, and was promised that any other pointer can be written.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<T> Out<*mut T> {
    /// For a new object: the caller sees null unless the call succeeds.
    ///
    /// # Safety
    /// As for `new`.
    pub unsafe fn cleared(pointer: *mut *mut T, name: &str) -> Result<Self> {
        // SAFETY: `new` asks for the same promise.
        let out = unsafe { Self::new(pointer, name)? };
        out.set(std::ptr::null_mut()).map(|()| out)
    }
}

/// # Safety
/// `pointer` is null or a C string that lives for `'a`.
pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: it is not null, so it is a C string for `'a`.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    text.map(|text| text.to_str().map_err(|_| error!(InvalidValue, "`{name}` is not UTF-8: {text:?}"))).transpose()
}

/// # Safety
/// As for `optional_text`.
pub unsafe fn required_text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: `optional_text` asks for the same promise.
    unsafe { optional_text(pointer, name) }?.ok_or_else(|| null_argument(name))
}

/// # Safety
/// `pointer` is null or holds `count` elements for `'a`.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null_argument(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(error!(InvalidSize, "`{name}` cannot be {count} long"))
        }
        // SAFETY: it is not null, so it holds `count` elements, and their size fits an `isize`.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

/// The size that a struct which may grow states in its first field.
///
/// # Safety
/// `pointer` points to such a struct.
unsafe fn stated_size<T>(pointer: *const T, name: &str) -> Result<usize> {
    // SAFETY: every version of such a struct starts with a `size_t`.
    let size = unsafe { pointer.cast::<usize>().read() };
    if !(size_of::<T>()..=4096).contains(&size) {
        return Err(error!(InvalidValue, "`{name}->struct_size` is {size}; set it to the size of the struct"));
    }
    Ok(size)
}

/// Reads an options struct. Null means all zeros, and a newer caller's extra fields must be zero too.
///
/// # Safety
/// `pointer` is null or holds as many bytes as it states, and all zeros is a valid `T`.
pub unsafe fn read_options<T>(pointer: *const T) -> Result<T> {
    // SAFETY: `read_struct` asks for the same promise.
    unsafe { read_struct(pointer, "options") }
}

/// # Safety
/// As for `read_options`.
pub unsafe fn read_struct<T>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: zeros are a valid `T`. Otherwise only the stated bytes are read, which `stated_size` finds to hold a `T`.
    unsafe {
        if pointer.is_null() {
            return Ok(std::mem::zeroed());
        }
        let unknown = stated_size(pointer, name)? - size_of::<T>();
        if array(pointer.add(1).cast::<u8>(), unknown, name)?.iter().any(|&byte| byte != 0) {
            return Err(error!(NotImplemented, "`{name}` sets a field that this version of Tachy does not have"));
        }
        Ok(pointer.read())
    }
}

/// Fills a struct that may grow with `make(its stated size)`, and zeroes a newer caller's extra fields.
///
/// # Safety
/// `pointer` is null or holds as many bytes as it states.
pub unsafe fn write_info<T>(pointer: *mut T, make: impl FnOnce(usize) -> Result<T>) -> Result<()> {
    // SAFETY: `Out::new` refuses null, and only the stated bytes are written, which `stated_size` finds to hold a `T`.
    unsafe {
        let out = Out::new(pointer, "info")?;
        let size = stated_size(pointer, "info")?;
        let info = make(size)?;
        pointer.cast::<u8>().write_bytes(0, size);
        out.set(info)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("tile {} is wrong", 3)), Status::InternalError);
        // SAFETY: the message lives until the next failure on this thread.
        assert_eq!(unsafe { CStr::from_ptr(last_error()) }, c"a fault in Tachy: tile 3 is wrong");
    }
}

//! Reports an illegal argument to the program's handler, or else to ours, which prints a line and returns.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::AtomicI32;

use tachy::ProcessHandle;

/// The reference's CBLAS exports these two, and programs built against it may refer to them.
#[unsafe(no_mangle)]
static RowMajorStrg: AtomicI32 = AtomicI32::new(0);
#[unsafe(no_mangle)]
static CBLAS_CallFromC: AtomicI32 = AtomicI32::new(0);

pub fn complain(message: std::fmt::Arguments) {
    // A closed stderr is no reason to fail.
    let _ = ProcessHandle::write_to_standard_error(format!("tachy: {message}\n").as_bytes());
}

fn print(routine: &[u8], position: i32) {
    let routine = routine.trim_ascii().escape_ascii();
    complain(format_args!("parameter {position} of {routine} has an illegal value"));
}

/// A routine's name, up to a NUL if it has one. Callers in C often end it so, and pass no length or a wrong one.
///
/// # Safety
/// For `'a`, `start` is null, or holds `most` letters, or fewer and a NUL.
unsafe fn name<'a>(start: *const u8, most: usize) -> &'a [u8] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: the letters are read one by one, up to the first NUL or `most`, and the slice has only those.
    unsafe { std::slice::from_raw_parts(start, (0..most).find(|&index| *start.add(index) == 0).unwrap_or(most)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn xerbla_(routine: *const u8, position: &i32, len: usize) {
    // Older callers give the length as an int, and leave the rest of its register as it was.
    // SAFETY: a Fortran string has its length, and a C string its NUL.
    print(unsafe { name(routine, (len as u32).min(32) as usize) }, *position);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn xerbla_array_(routine: *const u8, len: &i32, position: &i32) {
    // SAFETY: the array has that length.
    refuse_fortran(unsafe { name(routine, (*len).clamp(0, 32) as usize) }, *position);
}

/// C declares it with a format and its arguments, which add nothing here.
#[unsafe(no_mangle)]
unsafe extern "C" fn cblas_xerbla(position: i32, routine: *const c_char) {
    // SAFETY: the name is null or a C string.
    print(unsafe { name(routine.cast(), usize::MAX) }, position);
}

/// The definition that the dynamic linker prefers. A plain reference could be bound to ours when this is compiled.
#[cfg(unix)]
fn preferred(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|address| !address.is_null())
}

/// The program's own definition, if it exports one.
#[cfg(windows)]
fn preferred(name: &CStr) -> Option<*mut c_void> {
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

    // SAFETY: the name is a C string, and null stands for the program.
    unsafe { GetProcAddress(GetModuleHandleA(std::ptr::null()), name.as_ptr().cast()) }
        .map(|found| found as *mut c_void)
}

#[cold]
pub fn refuse_fortran(routine: &[u8], position: i32) {
    type Handler = unsafe extern "C" fn(*const u8, &i32, usize);
    // SAFETY: that is its signature wherever it is defined.
    unsafe {
        let handler = preferred(c"xerbla_")
            .map_or(xerbla_ as Handler, |address| std::mem::transmute::<*mut c_void, Handler>(address));
        handler(routine.as_ptr(), &position, routine.len());
    }
}

#[cold]
pub fn refuse_c(routine: &CStr, position: i32) {
    type Handler = unsafe extern "C" fn(i32, *const c_char, *const c_char, ...);
    // SAFETY: those are their types wherever they are defined.
    unsafe {
        // While it is set, a handler written for the reference takes the position as that in the transposed call.
        if let Some(is_transposed) = preferred(c"RowMajorStrg") {
            AtomicI32::from_ptr(is_transposed.cast()).store(0, std::sync::atomic::Ordering::Relaxed);
        }
        match preferred(c"cblas_xerbla") {
            Some(address) => {
                std::mem::transmute::<*mut c_void, Handler>(address)(position, routine.as_ptr(), c"".as_ptr())
            }
            None => print(routine.to_bytes(), position),
        }
    }
}

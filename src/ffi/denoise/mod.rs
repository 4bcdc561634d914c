//! The denoise filter.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::{Mutex, TryLockError};

use super::boundary::{Out, array, enum_code, guard, null_argument, optional_text, read_options, write_info};
use super::handle::{HANDLES, tachy_handle};
use super::numbers::chosen;
use super::objects::Table;
use super::program::{PROGRAMS, ProgramObject, tachy_program};
use super::tensor::tachy_datatype;
use crate::denoise::{Denoiser, Format, Mode, Options, Progress, Quality};
use crate::error::{Result, Status, error};
use crate::tensor::DType;
use crate::weights::Weights;

/// What a `tachy_denoiser` stands for.
pub struct tachy_denoiser_s;
/// A filter for images of one size and format, on one device. Any thread may use it, but a call is refused while
/// another is using it.
pub type tachy_denoiser = *mut tachy_denoiser_s;

static DENOISERS: Table<tachy_denoiser_s, Mutex<Denoiser>> = Table::new("denoiser");

/// What the colour image holds.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_denoise_mode {
    /// Linear values with no upper limit.
    hdr = 0,
    /// Linear values from 0 to 1.
    ldr = 1,
    /// sRGB-encoded values from 0 to 1. It also describes an albedo that is denoised alone.
    srgb = 2,
    /// A baked lightmap, linear with no upper limit. It takes no guides.
    lightmap = 3,
    /// The normalised coefficients of a directional lightmap, from -1 to 1. It takes no guides.
    directional_lightmap = 4,
}

/// Which size of network is taken from a folder of archives.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_denoise_quality {
    /// The large one, where there is one.
    high = 0,
    /// The base one.
    balanced = 1,
    /// The small one, where there is one.
    fast = 2,
}

/// How an image lies in memory. All zeros means that there is none.
#[repr(C)]
pub struct tachy_image_format {
    /// `tachy_datatype_f32_r` or `tachy_datatype_f16_r`.
    pub datatype: MaybeUninit<tachy_datatype>,
    /// 1 to 4. The fourth is alpha, which the output takes from the main image.
    pub channels: usize,
    /// From one pixel to the next, or 0 if they are packed.
    pub pixel_stride_bytes: usize,
    /// From one row to the next, or 0 if they are packed.
    pub row_stride_bytes: usize,
}

/// How to create a denoiser. Zero every field that you do not set.
///
/// The main image is the first there is of colour, albedo and normal. The others guide it.
#[repr(C)]
pub struct tachy_denoise_options {
    /// `sizeof(tachy_denoise_options)`.
    pub struct_size: usize,
    /// An archive of Open Image Denoise's weights, or a folder of them under their own names, in UTF-8.
    pub weights_path: *const c_char,
    /// In place of a path, the contents of an archive.
    pub weights: *const c_void,
    /// The size of `weights`.
    pub weights_bytes: usize,
    /// The width of every image, in pixels.
    pub width: usize,
    /// The height of every image, in pixels.
    pub height: usize,
    /// The noisy image.
    pub color: tachy_image_format,
    /// The colour of the surfaces, from 0 to 1.
    pub albedo: tachy_image_format,
    /// Their normals, from -1 to 1.
    pub normal: tachy_image_format,
    /// If all zeros, the main image's. It must have as many channels as that.
    pub output: tachy_image_format,
    /// What the colour image holds.
    pub mode: MaybeUninit<tachy_denoise_mode>,
    /// Which size of network is taken from a folder.
    pub quality: MaybeUninit<tachy_denoise_quality>,
    /// If not 0, albedo and normal are free of noise, which selects a network that keeps more of their detail.
    pub clean_guides: c_int,
    /// Multiplies the main image, and divides the output. If 0, autoexposure where there is no upper limit, else 1.
    pub input_scale: f32,
    /// The most working memory, beyond which the image is done in tiles. If 0, 1 GiB.
    pub max_memory_bytes: usize,
    /// "f32" or "f16", for the network on a Vulkan device. If null, "f16". The CPU always takes f32.
    pub precision: *const c_char,
}

/// What a denoiser has chosen.
#[repr(C)]
pub struct tachy_denoiser_info {
    /// Set it to `sizeof(tachy_denoiser_info)` before the call.
    pub struct_size: usize,
    /// The tiles from top to bottom.
    pub tile_rows: usize,
    /// The tiles from left to right.
    pub tile_columns: usize,
    /// The memory on the device that the cap counts: all but the weights, the images and copies of them.
    pub working_bytes: usize,
}

/// Told the share of the work that is done, from 0 to 1, on the thread that called. It cancels the run by giving 0.
pub type tachy_progress_callback = Option<unsafe extern "C" fn(user: *mut c_void, share: f64) -> c_int>;

fn format(given: &tachy_image_format, name: &str) -> Result<Option<Format>> {
    let &tachy_image_format { channels, pixel_stride_bytes, row_stride_bytes, .. } = given;
    let dtype = match enum_code(&given.datatype) {
        0 if [channels, pixel_stride_bytes, row_stride_bytes] == [0; 3] => return Ok(None),
        code if code == tachy_datatype::f32_r as i32 => DType::F32,
        code if code == tachy_datatype::f16_r as i32 => DType::F16,
        code => return Err(error!(InvalidValue, "`options->{name}.datatype` is {code}, but must be f32_r or f16_r")),
    };
    Ok(Some(Format { dtype, channels, pixel_stride_bytes, row_stride_bytes }))
}

/// # Safety
/// The precision is null or a C string.
unsafe fn convert(given: &tachy_denoise_options) -> Result<Options> {
    use Mode::*;
    Ok(Options {
        // SAFETY: `precision` is null or a C string.
        precision: unsafe { optional_text(given.precision, "options->precision") }?.map(str::parse).transpose()?,
        width: given.width,
        height: given.height,
        color: format(&given.color, "color")?,
        albedo: format(&given.albedo, "albedo")?,
        normal: format(&given.normal, "normal")?,
        output: format(&given.output, "output")?,
        mode: chosen(&given.mode, &[Hdr, Ldr, Srgb, Lightmap, DirectionalLightmap], "denoise mode")?,
        quality: chosen(&given.quality, &[Quality::High, Quality::Balanced, Quality::Fast], "denoise quality")?,
        clean_guides: given.clean_guides != 0,
        input_scale: Some(given.input_scale).filter(|&scale| scale != 0.0),
        max_memory_bytes: Some(given.max_memory_bytes).filter(|&bytes| bytes > 0),
    })
}

/// It does not wait for its turn, since the call in progress may be the one whose callback this is.
fn with<T>(denoiser: tachy_denoiser, work: impl FnOnce(&mut Denoiser) -> Result<T>) -> Result<T> {
    match DENOISERS.get(denoiser)?.try_lock() {
        Ok(mut denoiser) => work(&mut denoiser),
        Err(TryLockError::WouldBlock) => Err(error!(InvalidValue, "another call is using the denoiser")),
        Err(_) => Err(error!(InternalError, "an earlier fault has left this denoiser unusable; create a new one")),
    }
}

/// Creates a denoiser on a handle's device. End it with `tachy_destroy_denoiser`.
///
/// The weights are never read again afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_create_denoiser(
    handle: tachy_handle,
    options: *const tachy_denoise_options,
    denoiser: *mut tachy_denoiser,
) -> Status {
    guard(|| {
        // SAFETY: the caller gives `denoiser` to be written.
        let (handle, out) = (HANDLES.get(handle), unsafe { Out::cleared(denoiser, "denoiser") });
        let (handle, out) = (handle?, out?);
        if options.is_null() {
            return Err(null_argument("options"));
        }
        // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
        let given = unsafe { read_options(options) }?;
        let (options, path) =
            // SAFETY: `precision` and `weights_path` are null or C strings.
            (unsafe { convert(&given) }?, unsafe { optional_text(given.weights_path, "weights_path") }?);
        // SAFETY: `weights` holds `weights_bytes` during the call, and the denoiser keeps no reference to them.
        let created = match (path, unsafe { array(given.weights.cast(), given.weights_bytes, "options->weights") }?) {
            (Some(path), []) => Denoiser::load(&handle, path, &options)?,
            (None, archive @ [_, ..]) => Denoiser::new(&handle, &Weights::borrowed(archive)?, &options)?,
            _ => return Err(error!(InvalidValue, "set either `weights_path`, or `weights` and `weights_bytes`")),
        };
        out.set(DENOISERS.insert_at(handle.home(), created.into()))
    })
}

/// Denoises, and waits. The images that the denoiser was created without must be null, and `progress` may be.
///
/// Each image is in host memory or in any device's. The output may overlap the inputs, and the bytes between its values
/// keep their contents. If `progress` cancels the run, the status is `cancelled` and the values are unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_denoise(
    denoiser: tachy_denoiser,
    color: *const c_void,
    albedo: *const c_void,
    normal: *const c_void,
    output: *mut c_void,
    progress: tachy_progress_callback,
    user: *mut c_void,
) -> Status {
    let starts = [color.cast_mut(), albedo.cast_mut(), normal.cast_mut(), output].map(<*mut c_void>::cast);
    // SAFETY: the callback takes `user`, and runs only during this call and on its thread.
    let mut report = progress.map(|progress| move |share| unsafe { progress(user, share) } != 0);
    let report = report.as_mut().map(|report| report as Progress);
    // SAFETY: the caller lends each image, in the format that the denoiser was created with.
    guard(|| with(denoiser, |denoiser| unsafe { denoiser.run_on(starts, report) }))
}

/// Gives the whole filter as a program, to predict with asynchronously, record or check. The images must be packed.
///
/// Its inputs are those of "color", "albedo" and "normal" that there are, and its output is "output". Each is
/// `[height, width, channels]`. End it with `tachy_destroy_program`; it may outlive the denoiser.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_denoiser_program(denoiser: tachy_denoiser, program: *mut tachy_program) -> Status {
    guard(|| {
        // SAFETY: the caller gives `program` to be written.
        let out = unsafe { Out::cleared(program, "program") };
        with(denoiser, |denoiser| out?.set(PROGRAMS.insert(ProgramObject::new(denoiser.program()?.clone()))))
    })
}

/// Tells how a denoiser cuts the image, and the memory that it works in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_get_denoiser_info(denoiser: tachy_denoiser, info: *mut tachy_denoiser_info) -> Status {
    guard(|| {
        let ([tile_rows, tile_columns], working_bytes) =
            with(denoiser, |denoiser| Ok((denoiser.tiles(), denoiser.working_bytes())))?;
        let describe = |struct_size| Ok(tachy_denoiser_info { struct_size, tile_rows, tile_columns, working_bytes });
        // SAFETY: the caller gives `info` to be written, with the size that it states.
        unsafe { write_info(info, describe) }
    })
}

/// Destroys a denoiser. A call that is using it goes on to its end.
#[unsafe(no_mangle)]
pub extern "C" fn tachy_destroy_denoiser(denoiser: tachy_denoiser) -> Status {
    guard(|| DENOISERS.remove(denoiser))
}

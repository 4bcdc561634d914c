//! The built-in stages.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::derive;
use crate::error::{Result, Status};
use crate::executor::stages::{Filter, Fit, PixelFormat, PixelLayout, PixelOptions, Placement, Role};
use crate::ffi::boundary::{guard, optional_text, read_options, write_info};
use crate::ffi::numbers::chosen;
use crate::ffi::program::tachy_program;

/// The channels of a pixel, in memory order. Integers span 0 to 1; floats are taken as they are.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_pixel_format {
    /// Four `uint8_t`.
    rgba8 = 0,
    /// Four `uint8_t`, blue first.
    bgra8 = 1,
    /// Three `uint8_t`.
    rgb8 = 2,
    /// Four `uint16_t`.
    rgba16 = 3,
    /// Four halves.
    rgba16f = 4,
    /// Four `float`.
    rgba32f = 5,
}

/// The axes of the network's tensor. N may be left out.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_pixel_layout {
    /// Whichever has 1 or 3 channels; NCHW if both do.
    auto = 0,
    /// Channels first.
    nchw = 1,
    /// Channels last.
    nhwc = 2,
}

/// How a picture is made to fit a tensor.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_pixel_fit {
    /// Each axis is scaled on its own.
    stretch = 0,
    /// It keeps its proportions, and the centre is cut out.
    crop = 1,
    /// It keeps its proportions, and is centred between two bars.
    letterbox = 2,
}

/// How the pixels of a resized picture are made.
#[repr(C)]
#[expect(dead_code, reason = "Rust reads it as an integer")]
pub enum tachy_pixel_filter {
    /// Linear, and wider when shrinking: torchvision's default, and Pillow's BILINEAR.
    bilinear = 0,
    /// Cubic with a = -0.5, and wider when shrinking: Pillow's default.
    bicubic = 1,
    /// The pixel under the centre, as Pillow's NEAREST.
    nearest = 2,
    /// Linear over two pixels each way, which aliases when shrinking: OpenCV's INTER_LINEAR.
    plain_bilinear = 3,
}

/// A built-in stage. The tensor holds `(pixel - mean) / std`, or if it is u8, pixels from 0 to 255. Zero is each
/// field's default.
#[repr(C)]
pub struct tachy_pixel_options {
    /// Set it to `sizeof(tachy_pixel_options)`.
    pub struct_size: usize,
    /// The caller's pixels. Alpha is ignored in an input, and 1 in an output.
    pub format: MaybeUninit<tachy_pixel_format>,
    /// The network's tensor. One channel is the luma of BT.601.
    pub layout: MaybeUninit<tachy_pixel_layout>,
    /// How the picture lies in the tensor. An output undoes it.
    pub fit: MaybeUninit<tachy_pixel_fit>,
    /// How it is resized.
    pub filter: MaybeUninit<tachy_pixel_filter>,
    /// Not 0 if the tensor's channels are blue, green and red. `mean`, `std` and `pad` are in the tensor's order.
    pub bgr: i32,
    /// On the scale from 0 to 1, as are `std` and `pad`.
    pub mean: [f32; 3],
    /// All zeros mean ones.
    pub std: [f32; 3],
    /// The colour of what the picture, or for an output the tensor, does not cover.
    pub pad: [f32; 3],
    /// The width of the stage's result; by default the model's if it fixes one, else no change.
    pub width: usize,
    /// Its height. Give both or neither.
    pub height: usize,
    /// For an output, in place of those two: the name of an input, [height, width, channels], whose size it takes.
    pub size_of: *const c_char,
    /// For a crop, what the picture's shorter side is resized to; by default just enough to cover the tensor.
    pub short_side: usize,
}

/// The rectangle of a tensor that the whole resized picture takes. A place in the tensor, counted from the top left
/// corner of its first pixel, is at `((tensor_x - x) * scale_x, (tensor_y - y) * scale_y)` in the picture.
#[repr(C)]
pub struct tachy_placement {
    /// Set it to `sizeof(tachy_placement)` before the call.
    pub struct_size: usize,
    /// Its left edge, which a crop may put outside the tensor.
    pub x: i64,
    /// Its top edge.
    pub y: i64,
    /// Its width.
    pub width: u64,
    /// Its height.
    pub height: u64,
    /// The picture's pixels across one of the tensor's.
    pub scale_x: f64,
    /// The picture's pixels down one of the tensor's.
    pub scale_y: f64,
}

/// # Safety
/// `options` is null or is as its fields say.
unsafe fn read(options: *const tachy_pixel_options) -> Result<PixelOptions> {
    use PixelFormat::*;
    // SAFETY: `options` has the size that it states, and all zeros is valid in every field.
    let given = unsafe { read_options(options) }?;
    let filters = [Filter::Bilinear, Filter::Bicubic, Filter::Nearest, Filter::PlainBilinear];
    Ok(PixelOptions {
        format: chosen(&given.format, &[Rgba8, Bgra8, Rgb8, Rgba16, Rgba16F, Rgba32F], "pixel format")?,
        layout: chosen(&given.layout, &[PixelLayout::Auto, PixelLayout::Nchw, PixelLayout::Nhwc], "pixel layout")?,
        bgr: given.bgr != 0,
        fit: chosen(&given.fit, &[Fit::Stretch, Fit::Crop, Fit::Letterbox], "pixel fit")?,
        filter: chosen(&given.filter, &filters, "pixel filter")?,
        size: Some([given.width, given.height]).filter(|size| *size != [0; 2]),
        // SAFETY: `size_of` is null or a C string.
        size_of: unsafe { optional_text(given.size_of, "size_of") }?.map(String::from),
        short_side: Some(given.short_side).filter(|&side| side != 0),
        mean: given.mean,
        std: if given.std == [0.0; 3] { [1.0; 3] } else { given.std },
        pad: given.pad,
    })
}

/// Derives a program that takes pixels of any size in place of the input `name`, or of the first if that is null.
///
/// The new input is NAME.pixels, a tensor [height, width, channels] of the format's type. `options` may be null.
/// End `derived` with `tachy_destroy_program`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_add_pixel_input(
    program: tachy_program,
    name: *const c_char,
    options: *const tachy_pixel_options,
    derived: *mut tachy_program,
) -> Status {
    // SAFETY: `name` is null or a C string, `options` is as its fields say, and `derived` can be written.
    unsafe {
        derive(program, (Role::Input, name), derived, |program, port| program.with_pixel_input(port, &read(options)?))
    }
}

/// Derives a program that gives pixels in place of the output `name`, or of the first if that is null.
///
/// The new output is NAME.pixels, and undoes what an input's stage with these options does. `options` may be null.
/// End `derived` with `tachy_destroy_program`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_add_pixel_output(
    program: tachy_program,
    name: *const c_char,
    options: *const tachy_pixel_options,
    derived: *mut tachy_program,
) -> Status {
    // SAFETY: `name` is null or a C string, `options` is as its fields say, and `derived` can be written.
    unsafe {
        derive(program, (Role::Output, name), derived, |program, port| program.with_pixel_output(port, &read(options)?))
    }
}

/// Says where `options`, which may be null, put a picture in a tensor, so that boxes and points can be mapped back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tachy_place_picture(
    options: *const tachy_pixel_options,
    picture_width: usize,
    picture_height: usize,
    tensor_width: usize,
    tensor_height: usize,
    info: *mut tachy_placement,
) -> Status {
    // SAFETY: `info` has the size that it states, and `options` is null or as its fields say.
    guard(|| unsafe {
        write_info(info, |struct_size| {
            let Placement { offset: [x, y], size: [width, height], scale: [scale_x, scale_y] } =
                read(options)?.place([picture_width, picture_height], [tensor_width, tensor_height])?;
            Ok(tachy_placement { struct_size, x, y, width, height, scale_x, scale_y })
        })
    })
}

//! PNG and JPEG files.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

/// The picture as a viewer shows it: turned as its EXIF data say.
pub fn read(bytes: &[u8]) -> Result<DynamicImage> {
    decode(bytes).context("cannot decode the picture")
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    // The decoder would paint the missing part grey and report nothing.
    ensure!(reader.format() != Some(ImageFormat::Jpeg) || jpeg_ends(bytes), "the JPEG file is truncated");
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether an end marker follows the header segments, in which a thumbnail may have one of its own.
fn jpeg_ends(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = &bytes[2..];
    while let &[0xff, marker, high, low, ..] = rest
        && !matches!(marker, START_OF_SCAN | 0xff)
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == END_OF_IMAGE)
}

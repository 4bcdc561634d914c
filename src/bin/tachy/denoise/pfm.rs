//! Portable float maps: a text header, and then the rows from the bottom up.

use anyhow::{Context, Result, bail, ensure};

use super::picture::{Picture, Stored};

pub fn read(bytes: &[u8]) -> Result<Picture> {
    let mut rest = bytes;
    let mut word = || {
        let start = rest.trim_ascii_start();
        let word;
        (word, rest) = start.split_at(start.iter().position(u8::is_ascii_whitespace)?);
        str::from_utf8(word).ok()
    };
    let channels = match word() {
        Some("PF") => 3,
        Some("Pf") => 1,
        _ => bail!("this is not a PFM file"),
    };
    let mut header = || Some(([word()?.parse().ok()?, word()?.parse().ok()?], word()?.parse::<f32>().ok()?));
    let header = header().filter(|(size, scale): &([usize; 2], _)| !size.contains(&0) && scale.is_normal());
    let ([width, height], scale) = header.context("the PFM header is damaged")?;
    let size = width.saturating_mul(height).saturating_mul(4 * channels);
    // The values may start with bytes that look like white space, so only the first newline ends the header.
    let line_end = rest.iter().position(|byte| !b" \t\r".contains(byte)).filter(|&at| rest[at] == b'\n');
    let data = &rest[line_end.filter(|at| rest.len() - at > size).unwrap_or(0) + 1..];
    let sizes = format!("{width}x{height} pixels take {size} bytes, not {}", data.len());
    ensure!(data.len() >= size, "it is truncated: {sizes}");
    ensure!(data[size..].trim_ascii().is_empty(), "it is too long, as after a conversion of line ends: {sizes}");
    let decode = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let rows = data[..size].as_chunks().0.rchunks(width * channels);
    let values = rows.flatten().map(|&bytes| decode(bytes) * scale.abs()).collect();
    Ok(Picture { width, height, channels, values, alpha: None, stored: Stored::Pfm })
}

pub fn encode(Picture { width, height, channels, values, .. }: &Picture) -> Vec<u8> {
    let header = format!("{}\n{width} {height}\n-1.0\n", if *channels == 3 { "PF" } else { "Pf" });
    header.bytes().chain(values.rchunks(width * channels).flatten().flat_map(|value| value.to_le_bytes())).collect()
}

//! The debug traces of Const-me/Whisper: a header, the values, the names, and last a table of items.

use std::ffi::CStr;
use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use tachy::{DType, Tensor};

use super::{Stored, read_at};

const MAGIC: u32 = 0xe6b4_a12d;
const AXES: usize = 4;
const BUFFER: u8 = 1;
const TENSOR: u8 = 2;
/// By their codes.
pub const TYPES: [DType; 3] = [DType::F16, DType::F32, DType::U32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    version: u16,
    item_bytes: u16,
    items: u32,
    unused: u32,
    payload_bytes: u64,
    strings: u32,
    /// With their table of offsets.
    string_bytes: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    /// From the end of the header.
    payload_offset: u64,
    payload_bytes: u64,
    /// The innermost axis first. A buffer has its length in the first two, as one number.
    sizes: [u32; AXES],
    strides: [u32; AXES],
    arguments: [u32; 4],
    kind: u8,
    dtype: u8,
    argument_count: u8,
    unused: u8,
    string: u32,
}

const HEADER_BYTES: u64 = size_of::<Header>() as u64;

pub fn recognises(start: &[u8]) -> bool {
    start.starts_with(&MAGIC.to_le_bytes())
}

/// The shape that a tensor has in this format, where the outer axes become one.
pub fn folded(dims: &[usize]) -> Vec<usize> {
    let (outer, inner) = dims.split_at(dims.len().saturating_sub(AXES - 1));
    (!outer.is_empty()).then(|| outer.iter().product()).into_iter().chain(inner.iter().copied()).collect()
}

pub fn open<'a>(mut file: impl Read + Seek + 'a) -> Result<Stored<'a>> {
    let header: Header = pod_read_unaligned(&read_at(&mut file, 0, HEADER_BYTES)?);
    let is_known = header.version == 0 && usize::from(header.item_bytes) == size_of::<Item>();
    ensure!(is_known, "the Whisper trace has an unknown version");
    let start = HEADER_BYTES.saturating_add(header.payload_bytes);
    let strings = read_at(&mut file, start, header.string_bytes.into())?;
    let table = read_at(&mut file, start + strings.len() as u64, u64::from(header.items) * size_of::<Item>() as u64)?;
    let items: Vec<Item> = table.chunks_exact(size_of::<Item>()).map(pod_read_unaligned).collect();
    let name = |item: &Item| {
        let (offsets, text) = strings.split_at_checked(4 * header.strings as usize)?;
        let offset = u32::from_le_bytes(*offsets.as_chunks().0.get(item.string as usize)?);
        let template = CStr::from_bytes_until_nul(text.get(offset as usize..)?).ok()?;
        Some(expand(&template.to_string_lossy(), &item.arguments))
    };
    let names = items.iter().map(name).collect::<Option<_>>().context("the Whisper trace's names are damaged")?;
    Ok(Stored { names, read: Box::new(move |index| read_item(&mut file, &items[index])) })
}

fn read_item(file: &mut (impl Read + Seek), item: &Item) -> Result<Tensor> {
    let dtype = *TYPES.get(usize::from(item.dtype)).context("its element type is unknown")?;
    let bytes = read_at(file, HEADER_BYTES.saturating_add(item.payload_offset), item.payload_bytes)?;
    match item.kind {
        BUFFER => Ok(Tensor::from_bytes(dtype, &[bytes.len() / dtype.size()], &bytes)?),
        TENSOR => {
            let size = |&size: &u32| if bytes.is_empty() { size } else { size.max(1) } as usize;
            let sizes = item.sizes.each_ref().map(size);
            let rank = sizes.iter().rposition(|&size| size != 1).map_or(0, |outermost| outermost + 1);
            let dims: Vec<_> = sizes[..rank].iter().rev().copied().collect();
            let strides: Vec<_> = item.strides[..rank].iter().rev().map(|&stride| stride as isize).collect();
            let count = dims.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
            ensure!(count <= bytes.len() / dtype.size(), "{dtype}{dims:?} does not fit in {} bytes", bytes.len());
            // Whisper copies one run of memory, whatever the strides.
            tachy::trace::from_strided(dtype, &dims, &strides, &bytes).context("it is a view that was saved in part")
        }
        other => bail!("its kind, {other}, is unknown"),
    }
}

/// A name is a printf template. Only whole numbers are filled in, and all else stays text.
fn expand(template: &str, arguments: &[u32]) -> String {
    let (mut name, mut rest, mut arguments) = (String::new(), template, arguments.iter());
    while let Some((text, after)) = rest.split_once('%') {
        let (width, conversion) = after.split_at(after.bytes().take(3).take_while(u8::is_ascii_digit).count());
        let number = match conversion.bytes().next() {
            Some(b'd' | b'i') => arguments.next().map(|&number| (number as i32).to_string()),
            Some(b'u') => arguments.next().map(u32::to_string),
            Some(b'x') => arguments.next().map(|number| format!("{number:x}")),
            Some(b'X') => arguments.next().map(|number| format!("{number:X}")),
            _ => None,
        };
        name += text;
        if let Some(number) = number {
            let padding = width.parse().unwrap_or(0usize).saturating_sub(number.len());
            name += &(if width.starts_with('0') { "0" } else { " " }.repeat(padding) + &number);
            rest = &conversion[1..];
        } else {
            name.push('%');
            rest = after.strip_prefix('%').unwrap_or(after);
        }
    }
    name + rest
}

/// A tensor with one axis becomes a buffer. Types that the format lacks become f32.
pub fn write<'a>(mut file: impl Write + Seek, tensors: impl Iterator<Item = Result<(&'a str, Tensor)>>) -> Result<()> {
    let (mut items, mut offsets, mut text) = (Vec::new(), Vec::<u32>::new(), String::new());
    let mut header = Header { magic: MAGIC, item_bytes: size_of::<Item>() as u16, ..Header::zeroed() };
    file.write_all(bytes_of(&header))?;
    for named in tensors {
        let (name, tensor) = named?;
        let tensor = if TYPES.contains(&tensor.dtype()) { tensor } else { tensor.cast(DType::F32)? };
        let too_large = || format!("{name:?} is too large for a Whisper trace");
        let mut item = Item {
            payload_offset: header.payload_bytes,
            payload_bytes: u32::try_from(tensor.bytes().len()).with_context(too_large)?.into(),
            kind: if tensor.dims().len() == 1 { BUFFER } else { TENSOR },
            dtype: TYPES.iter().take_while(|&&dtype| dtype != tensor.dtype()).count() as u8,
            string: offsets.len().try_into()?,
            ..Item::zeroed()
        };
        let (mut dims, mut stride) = (folded(tensor.dims()), 1u32);
        for axis in 0..if item.kind == BUFFER { 1 } else { AXES } {
            item.sizes[axis] = dims.pop().unwrap_or(1).try_into().with_context(too_large)?;
            item.strides[axis] = if item.kind == BUFFER { 0 } else { stride };
            stride = stride.saturating_mul(item.sizes[axis]);
        }
        file.write_all(tensor.bytes())?;
        header.payload_bytes += item.payload_bytes;
        offsets.push(text.len().try_into()?);
        text += &(name.replace('%', "%%").replace('\0', "\\0") + "\0");
        items.push(item);
    }
    (header.items, header.strings) = (items.len().try_into()?, offsets.len().try_into()?);
    header.string_bytes = (size_of_val(&offsets[..]) + text.len()).try_into()?;
    [cast_slice(&offsets), text.as_bytes(), cast_slice(&items)].iter().try_for_each(|part| file.write_all(part))?;
    file.seek(SeekFrom::Start(0))?;
    Ok(file.write_all(bytes_of(&header))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_takes_only_whole_numbers() {
        let arguments = [3, u32::MAX, 255, 7];
        assert_eq!(expand("enc.layer[ %i ].in", &arguments), "enc.layer[ 3 ].in");
        assert_eq!(expand("%03u %d %x %2i %d", &arguments), "003 -1 ff  7 %d");
        assert_eq!(expand("100%% %s%n %9999999d %é%", &arguments), "100% %s%n %9999999d %é%");
    }
}

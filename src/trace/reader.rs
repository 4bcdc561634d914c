//! Reads a trace one tensor at a time. Whatever is damaged, the intact records before and after it are found.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

use prost::Message;

use super::Statistics;
use super::format::{self, ALL_SOURCES, Description, FRAME_BYTES, Frame, HEADER_BYTES, MAGIC, VERSION};
use super::gather::gather;
use crate::error::{Result, error};
use crate::kernel::{View, inverse_permutation};
use crate::sync::lock;
use crate::tensor::{DType, Dims, Tensor, check_byte_count, element_count};

/// An open trace. It holds the description of each record, and reads values when they are asked for.
pub struct Reader {
    /// The handles that wrote to it.
    pub sources: Vec<Source>,
    /// The tensors, in the order in which they were written.
    pub records: Vec<Record>,
    /// Says of each stretch that cannot be read where it is. Damage to values is found only by [`Reader::read`].
    pub damage: Vec<String>,
    file: Mutex<File>,
}

/// A handle that wrote to a trace.
#[derive(Clone, Debug)]
pub struct Source {
    /// What its records carry.
    pub id: u32,
    /// The library's version, the device, the driver and the settings.
    pub properties: Vec<(String, String)>,
    /// How its recording ended.
    pub ending: Ending,
}

/// How a recording ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing is missing.
    Closed,
    /// It stopped early, for this reason.
    Stopped(String),
    /// The process still runs, died, ran out of disk space, or ended without closing the trace.
    Unclosed,
}

/// A tensor in a trace.
#[derive(Clone, Debug)]
pub struct Record {
    /// The [`Source::id`] of who wrote it.
    pub source: u32,
    /// Names may repeat.
    pub name: String,
    /// The element type.
    pub dtype: DType,
    /// The size of each axis, outermost first.
    pub dims: Vec<usize>,
    /// What computed it; empty for the caller's own tensors.
    pub kernel: String,
    /// The ONNX nodes that the kernel computed.
    pub nodes: Vec<String>,
    /// Present if, and only if, the values are not.
    pub statistics: Option<Statistics>,
    order: Dims,
    frame: Frame,
}

/// Whether a file that starts with these bytes is a trace.
pub fn is_trace(start: &[u8]) -> bool {
    start.starts_with(&MAGIC)
}

impl Reader {
    /// Errors do not name the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let unreadable = |cause| error!(IoError, "cannot read the trace: {cause}");
        let file = File::open(path).map_err(unreadable)?;
        let mut stream = BufReader::new(file.try_clone().map_err(unreadable)?);
        let mut header = [0; HEADER_BYTES];
        if stream.read_exact(&mut header).is_err() || !is_trace(&header) {
            return Err(error!(InvalidValue, "this is not a Tachy trace"));
        }
        let version: u32 = bytemuck::pod_read_unaligned(&header[MAGIC.len()..]);
        if version != VERSION {
            return Err(error!(NotImplemented, "the trace has format {version}, and this Tachy reads only {VERSION}"));
        }
        let length = file.metadata().map_err(unreadable)?.len();
        let mut reader = Self { sources: Vec::new(), records: Vec::new(), damage: Vec::new(), file: file.into() };
        reader.scan(stream, length).map_err(unreadable)?;
        Ok(reader)
    }

    fn scan(&mut self, mut stream: BufReader<File>, length: u64) -> io::Result<()> {
        let (mut position, mut endings) = (HEADER_BYTES as u64, HashMap::new());
        while position < length {
            let Some(frame) = next_frame(&mut stream, position, length)?.filter(|frame| frame.end() <= length) else {
                self.note_damage(format!("the trace breaks off at byte {position} of {length}"));
                break;
            };
            if frame.position > position {
                self.note_damage(format!("bytes {position} to {} are damaged", frame.position - 1));
            }
            let mut description = vec![0; (frame.description_bytes as usize).min(format::MAX_DESCRIPTION_BYTES)];
            stream.read_exact(&mut description)?;
            if let Err(error) = self.add(frame, &description, &mut endings) {
                self.note_damage(format!("the record at byte {} is unreadable: {error}", frame.position));
            }
            position = frame.end();
            stream.seek_relative((position - frame.position) as i64 - (FRAME_BYTES + description.len()) as i64)?;
        }
        for source in &mut self.sources {
            source.ending = endings.get(&source.id).or(endings.get(&ALL_SOURCES)).cloned().unwrap_or(Ending::Unclosed);
        }
        Ok(())
    }

    fn add(&mut self, frame: Frame, description: &[u8], endings: &mut HashMap<u32, Ending>) -> Result<()> {
        if crc32fast::hash(description) != frame.description_crc {
            return Err(error!(IoError, "its description fails its checksum"));
        }
        let Description { source, tensor, end } =
            Description::decode(description).map_err(|cause| error!(IoError, "{cause}"))?;
        if let Some(format::Source { id, properties }) = source {
            let properties = properties.into_iter().map(|property| (property.key, property.value)).collect();
            self.sources.push(Source { id, properties, ending: Ending::Unclosed });
        }
        if let Some(format::End { source, reason }) = end {
            endings.insert(source, if reason.is_empty() { Ending::Closed } else { Ending::Stopped(reason) });
        }
        self.records.extend(tensor.map(|tensor| Record::new(tensor, frame)).transpose()?);
        Ok(())
    }

    fn note_damage(&mut self, what: String) {
        self.damage.push(match self.records.last() {
            Some(last) => format!("{what}, after tensor {} ({:?})", self.records.len(), last.name),
            None => format!("{what}, before any tensor"),
        });
    }

    /// The values of one of this trace's records, in row-major order, checked against their checksum.
    pub fn read(&self, record: &Record) -> Result<Tensor> {
        if record.statistics.is_some() {
            return Err(error!(InvalidValue, "the trace holds only its statistics"));
        }
        let position = record.frame.payload_position();
        let dims: Dims = record.order.iter().map(|&axis| record.dims[axis]).collect();
        let mut stored = Tensor::zeros(record.dtype, &dims)?;
        let mut file = lock(&self.file);
        let read = file.seek(SeekFrom::Start(position)).and_then(|_| file.read_exact(stored.bytes_mut()));
        drop(file);
        read.map_err(|cause| error!(IoError, "cannot read its values at byte {position}: {cause}"))?;
        if crc32fast::hash(stored.bytes()) != record.frame.payload_crc {
            return Err(error!(IoError, "its values at byte {position} fail their checksum"));
        }
        if record.order.is_sorted() {
            return Ok(stored);
        }
        gather(&View::dense(0, record.dtype, &dims).permute(&inverse_permutation(&record.order)), stored.bytes())
    }
}

/// The first intact frame at or after `position`, where `stream` is. It leaves the stream just behind the frame.
fn next_frame(stream: &mut impl Read, position: u64, length: u64) -> io::Result<Option<Frame>> {
    let (mut bytes, mut held) = ([0; FRAME_BYTES], 0);
    for position in position..length.saturating_sub(FRAME_BYTES as u64 - 1) {
        stream.read_exact(&mut bytes[held..])?;
        if let Some(frame) = Frame::decode(bytes, position) {
            return Ok(Some(frame));
        }
        bytes.copy_within(1.., 0);
        held = FRAME_BYTES - 1;
    }
    Ok(None)
}

impl Record {
    fn new(tensor: format::Tensor, frame: Frame) -> Result<Self> {
        let format::Tensor { source, name, dtype, dims, order, kernel, nodes, statistics } = tensor;
        let known = DType::ALL.into_iter().find(|known| known.name() == dtype);
        let dtype = known.ok_or_else(|| error!(NotImplemented, "this Tachy does not know the type {dtype:?}"))?;
        let size = |size: u64| usize::try_from(size).unwrap_or(usize::MAX);
        let dims: Vec<_> = dims.into_iter().map(size).collect();
        element_count(&dims)?;
        if statistics.is_none() {
            check_byte_count(dtype, &dims, size(frame.payload_bytes))?;
        }
        let order: Dims = if order.is_empty() {
            (0..dims.len()).collect()
        } else {
            order.iter().map(|&axis| axis as usize).collect()
        };
        if order.len() != dims.len() || !(0..dims.len()).all(|axis| order.contains(&axis)) {
            return Err(error!(InvalidValue, "its order of axes does not fit its shape"));
        }
        Ok(Self { source, name, dtype, dims, kernel, nodes, statistics, order, frame })
    }
}

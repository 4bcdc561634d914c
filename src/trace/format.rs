//! The bytes of a trace, as docs/trace-format.md specifies them. Fields may be added, but never changed or reused.

use prost::Message;

use super::Statistics;

pub const MAGIC: [u8; 8] = *b"\x89TACHY\r\n";
pub const VERSION: u32 = 1;
/// The magic and the version.
pub const HEADER_BYTES: usize = 12;
pub const FRAME_BYTES: usize = 32;
pub const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
/// In an [`End`], it stands for every source.
pub const ALL_SOURCES: u32 = 0;

/// What starts a record. Its own position tells it from the bytes of a tensor, so a reader can find it after damage.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Frame {
    pub position: u64,
    pub payload_bytes: u64,
    pub description_bytes: u32,
    pub description_crc: u32,
    pub payload_crc: u32,
    crc: u32,
}

const _: () = assert!(cfg!(target_endian = "little") && size_of::<Frame>() == FRAME_BYTES);

impl Frame {
    pub fn new(description: &[u8], payload: &[u8]) -> Self {
        Self {
            position: 0,
            payload_bytes: payload.len() as u64,
            description_bytes: description.len() as u32,
            description_crc: crc32fast::hash(description),
            payload_crc: crc32fast::hash(payload),
            crc: 0,
        }
    }

    pub fn encode(mut self, position: u64) -> [u8; FRAME_BYTES] {
        self.position = position;
        self.crc = crc32fast::hash(&bytemuck::bytes_of(&self)[..FRAME_BYTES - 4]);
        bytemuck::cast(self)
    }

    /// `None` unless `bytes` are an intact frame that was written at `position`.
    pub fn decode(bytes: [u8; FRAME_BYTES], position: u64) -> Option<Self> {
        let frame: Self = bytemuck::cast(bytes);
        (frame.position == position && frame.encode(position) == bytes).then_some(frame)
    }

    pub fn payload_position(&self) -> u64 {
        self.position + FRAME_BYTES as u64 + u64::from(self.description_bytes)
    }

    pub fn end(&self) -> u64 {
        self.payload_position().saturating_add(self.payload_bytes)
    }
}

/// One field is set. A record with none that the reader knows is from a later version, and is skipped.
#[derive(Message)]
pub struct Description {
    #[prost(message, tag = "1")]
    pub source: Option<Source>,
    #[prost(message, tag = "2")]
    pub tensor: Option<Tensor>,
    #[prost(message, tag = "3")]
    pub end: Option<End>,
}

#[derive(Message)]
pub struct Source {
    #[prost(uint32, tag = "1")]
    pub id: u32,
    #[prost(message, repeated, tag = "2")]
    pub properties: Vec<Property>,
}

#[derive(Message)]
pub struct Property {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Tensor {
    #[prost(uint32, tag = "1")]
    pub source: u32,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(string, tag = "3")]
    pub dtype: String,
    #[prost(uint64, repeated, tag = "4")]
    pub dims: Vec<u64>,
    /// The axes as the payload lays them out, outermost first. Empty means row-major.
    #[prost(uint32, repeated, tag = "5")]
    pub order: Vec<u32>,
    #[prost(string, tag = "6")]
    pub kernel: String,
    #[prost(string, repeated, tag = "7")]
    pub nodes: Vec<String>,
    /// In place of a payload.
    #[prost(message, tag = "8")]
    pub statistics: Option<Statistics>,
}

#[derive(Message)]
pub struct End {
    #[prost(uint32, tag = "1")]
    pub source: u32,
    /// Why it stopped early; empty if it was closed.
    #[prost(string, tag = "2")]
    pub reason: String,
}

impl End {
    pub fn describe(source: u32, reason: &str) -> Description {
        Description { end: Some(Self { source, reason: reason.into() }), ..Description::default() }
    }
}

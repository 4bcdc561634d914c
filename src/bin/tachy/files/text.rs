//! Text files: UTF-8, or UTF-16 with a byte-order mark, with any system's line ends.

pub struct Text {
    /// Each line ends in a plain newline.
    pub lines: String,
    /// Whether some bytes were no characters, and have become U+FFFD.
    pub is_malformed: bool,
}

pub fn decode(bytes: &[u8]) -> Text {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    Text { lines: text.replace("\r\n", "\n").replace('\r', "\n"), is_malformed }
}

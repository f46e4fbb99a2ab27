//! The helper's messages. It is C, so it cannot speak the protocol of irmut's forked children.
//! `helper/message.c` has the layout.

use std::io::{self, Read, Write};

const WORD: usize = size_of::<u32>();

/// A message in the making.
pub(super) struct Message(Vec<u8>);

impl Message {
    pub fn new() -> Self {
        Self(vec![0; WORD])
    }

    pub fn with(mut self, field: impl AsRef<[u8]>) -> Self {
        let field = field.as_ref();
        self.0.extend_from_slice(&(field.len() as u32).to_ne_bytes());
        self.0.extend_from_slice(field);
        self.0.push(0);
        self
    }

    pub fn with_number(self, number: u128) -> Self {
        self.with(number.to_string())
    }

    pub fn with_words(self, words: &[u32]) -> Self {
        self.with(words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())
    }

    pub fn send(mut self, mut to: impl Write) -> io::Result<()> {
        let size = u32::try_from(self.0.len() - WORD).map_err(io::Error::other)?;
        self.0[..WORD].copy_from_slice(&size.to_ne_bytes());
        to.write_all(&self.0)
    }
}

/// A message that has arrived. Past its last field, all are empty.
pub(super) struct Fields {
    bytes: Vec<u8>,
    taken: usize,
}

impl Fields {
    pub fn receive(mut from: impl Read) -> io::Result<Self> {
        let mut size = [0; WORD];
        from.read_exact(&mut size)?;
        let mut bytes = vec![0; u32::from_ne_bytes(size) as usize];
        from.read_exact(&mut bytes)?;
        Ok(Self { bytes, taken: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.taken >= self.bytes.len()
    }

    pub fn bytes(&mut self) -> &[u8] {
        let Some((size, rest)) = self.bytes.get(self.taken..).and_then(<[u8]>::split_first_chunk) else {
            return &[];
        };
        let size = u32::from_ne_bytes(*size) as usize;
        self.taken += WORD + size + 1;
        rest.get(..size).unwrap_or_default()
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn number(&mut self) -> u64 {
        self.text().parse().unwrap_or(0)
    }

    pub fn words(&mut self) -> Vec<u32> {
        self.bytes().as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
    }
}

//! Writing version 3 of the GGUF format.

use std::borrow::Cow;
use std::io::{self, Write};

const ALIGNMENT: usize = 32;

pub(super) enum Field {
    Flag(bool),
    Number(u32),
    Real(f32),
    Text(String),
    Integers(Vec<i32>),
    Texts(Vec<String>),
}

/// ggml's numbers for the types that checkpoints use.
#[derive(Clone, Copy)]
pub(super) enum Element {
    F32 = 0,
    F16 = 1,
    Bf16 = 30,
}

pub(super) struct Tensor<'a> {
    pub(super) name: String,
    /// Outermost first.
    pub(super) shape: Vec<usize>,
    pub(super) element: Element,
    pub(super) data: Cow<'a, [u8]>,
}

pub(super) fn write(mut file: impl Write, fields: &[(&str, Field)], tensors: &[Tensor<'_>]) -> io::Result<()> {
    let mut header = Header(b"GGUF".to_vec());
    header.word(3).size(tensors.len()).size(fields.len());
    for (key, field) in fields {
        header.text(key).field(field);
    }
    let mut offset = 0;
    for Tensor { name, shape, element, data } in tensors {
        header.text(name).word(shape.len() as u32);
        shape.iter().rev().fold(&mut header, |header, length| header.size(*length)).word(*element as u32).size(offset);
        offset += data.len().next_multiple_of(ALIGNMENT);
    }
    for section in [&header.0[..]].into_iter().chain(tensors.iter().map(|tensor| &*tensor.data)) {
        file.write_all(section)?;
        file.write_all(&[0; ALIGNMENT][..section.len().next_multiple_of(ALIGNMENT) - section.len()])?;
    }
    file.flush()
}

struct Header(Vec<u8>);

impl Header {
    fn field(&mut self, field: &Field) -> &mut Self {
        const UINT32: u32 = 4;
        const INT32: u32 = 5;
        const FLOAT32: u32 = 6;
        const BOOL: u32 = 7;
        const STRING: u32 = 8;
        const ARRAY: u32 = 9;
        match field {
            Field::Flag(flag) => self.word(BOOL).bytes(&[u8::from(*flag)]),
            Field::Number(number) => self.word(UINT32).word(*number),
            Field::Real(real) => self.word(FLOAT32).word(real.to_bits()),
            Field::Text(text) => self.word(STRING).text(text),
            Field::Integers(items) => items
                .iter()
                .fold(self.word(ARRAY).word(INT32).size(items.len()), |header, item| header.bytes(&item.to_le_bytes())),
            Field::Texts(items) => {
                items.iter().fold(self.word(ARRAY).word(STRING).size(items.len()), |header, item| header.text(item))
            }
        }
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.size(text.len()).bytes(text.as_bytes())
    }

    fn size(&mut self, size: usize) -> &mut Self {
        self.bytes(&(size as u64).to_le_bytes())
    }

    fn word(&mut self, word: u32) -> &mut Self {
        self.bytes(&word.to_le_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

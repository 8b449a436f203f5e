//! QUIC's variable-length integers (RFC 9000 §16), which frame Binary HTTP, OHTTP chunks and token batches.

/// Takes a length from the front of `input`. Where too few bytes are there, it takes nothing.
pub(crate) fn take(input: &mut &[u8]) -> Option<usize> {
    let first = *input.first()?;
    let (bytes, rest) = input.split_at_checked(1 << (first >> 6))?;
    let value = bytes[1..].iter().fold(u64::from(first & 0x3f), |value, &byte| value << 8 | u64::from(byte));
    *input = rest;
    Some(usize::try_from(value).unwrap_or(usize::MAX))
}

/// Takes a length, and then that many bytes.
pub(crate) fn take_prefixed<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take(input)?;
    input.split_off(..length)
}

/// Appends `value` in its shortest form.
pub(crate) fn put(output: &mut Vec<u8>, value: usize) {
    let (tag, width) = match value {
        ..0x40 => (0, 1),
        0x40..0x4000 => (1, 2),
        0x4000..0x4000_0000 => (2, 4),
        _ => (3, 8),
    };
    let tagged: u64 = value as u64 | tag << (8 * width - 2);
    output.extend_from_slice(&tagged.to_be_bytes()[8 - width..]);
}

/// Appends the length of `bytes`, and then the bytes.
pub(crate) fn put_prefixed(output: &mut Vec<u8>, bytes: &[u8]) {
    put(output, bytes.len());
    output.extend_from_slice(bytes);
}

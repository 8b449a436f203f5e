use crate::kind::Kind;
use crate::matcher::BitFilter;
use crate::script::fold;

/// Every run of four and of eight bytes in a text, folded as the restorer folds them. A placeholder with a run that is
/// not among them occurs nowhere in the text, so restoring cannot touch anything that was not masked.
pub(super) struct Seen(BitFilter);

impl Seen {
    pub(super) fn of(text: &str) -> Self {
        let mut filter = BitFilter::for_items(text.len());
        for window in windows(text) {
            filter.insert(window);
            filter.insert(last_four(window));
        }
        Self(filter)
    }

    pub(super) fn may_contain(&self, kind: Kind, fake: &str) -> bool {
        match fake.len() {
            // Addresses are all alike, and are kept apart by their subnets instead.
            _ if kind == Kind::Ip => false,
            ..4 => true,
            4..8 => windows(fake).skip(3).all(|window| self.0.contains(last_four(window))),
            _ => windows(fake).skip(7).all(|window| self.0.contains(window)),
        }
    }
}

/// For each byte, the eight bytes that end with it.
fn windows(text: &str) -> impl Iterator<Item = u64> {
    let bytes = text.chars().filter(|&c| c != '\\').flat_map(|c| {
        let mut buffer = [0; 4];
        let len = fold(c).encode_utf8(&mut buffer).len();
        buffer.into_iter().take(len)
    });
    bytes.scan(0, |window: &mut u64, byte| {
        *window = *window << 8 | u64::from(byte);
        Some(*window)
    })
}

fn last_four(window: u64) -> u64 {
    window & 0xFFFF_FFFF
}

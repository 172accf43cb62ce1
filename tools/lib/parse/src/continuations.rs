//! Within brackets, Python lets a line be indented less than its block. Its grammar may end the block there.

/// The source with a backslash at each line end within brackets, in place of a space from the next line's indent.
/// Every word keeps its line and its place.
pub fn make_explicit(source: &str) -> Vec<u8> {
    let (mut bytes, mut at, mut depth) = (source.as_bytes().to_vec(), 0, 0usize);
    while let Some(rest) = source.as_bytes().get(at..).filter(|it| !it.is_empty()) {
        at += match rest {
            [b'#', ..] => rest
                .iter()
                .position(|it| *it == b'\n')
                .map_or(rest.len(), |end| end + 1),
            [b'\\', b'\r', ..] => 3,
            [b'\\', ..] => 2,
            [b'\'' | b'"', ..] => string_length(rest),
            [b'\n', b' ', ..] | [b'\r', b'\n', b' ', ..] if depth > 0 => {
                let length = if rest[0] == b'\r' { 3 } else { 2 };
                bytes[at..at + length].rotate_right(1);
                bytes[at] = b'\\';
                length
            }
            [byte, ..] => {
                depth = (depth + usize::from(b"([{".contains(byte)))
                    .saturating_sub(usize::from(b")]}".contains(byte)));
                1
            }
            [] => 1,
        };
    }
    bytes
}

fn string_length(rest: &[u8]) -> usize {
    let fence = if rest.starts_with(&[rest[0]; 3]) {
        &rest[..3]
    } else {
        &rest[..1]
    };
    let mut at = fence.len();
    while at < rest.len() && !rest[at..].starts_with(fence) {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    at + fence.len()
}

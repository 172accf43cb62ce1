//! The messages that a program prints. Their words are common ones, and tell only in their order, so they are also
//! indexed in pairs.

/// Calls `emit` for each two words in a row, spelled as one name.
pub fn each_pair(text: &str, mut emit: impl FnMut(&str)) {
    let words = text
        .split(' ')
        .map(|it| it.trim_matches(|c: char| c.is_ascii_punctuation()));
    let is_word =
        |it: &str| (2..20).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphabetic());
    for (first, second) in words
        .clone()
        .zip(words.skip(1))
        .filter(|it| is_word(it.0) && is_word(it.1))
    {
        emit(&format!("{first}_{second}"));
    }
}

/// What stands between quotation marks on a line of code.
pub fn quoted_in(line: &str) -> impl Iterator<Item = &str> {
    let mark = line.chars().find(|it| ['"', '\''].contains(it));
    let is_doc = line.contains("\"\"\"") || okf_outline::kinds::is_comment(line);
    let pieces = mark
        .filter(|_| !is_doc)
        .zip(line.rfind(mark.unwrap_or('"')));
    pieces
        .into_iter()
        .flat_map(|(mark, end)| line[..end].split(mark).skip(1).step_by(2))
}

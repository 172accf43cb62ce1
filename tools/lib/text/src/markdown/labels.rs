//! Labels in prose, such as `**Status:** Unresolved`, by which other tools mark a contradiction.

/// Whether a text opens with a word, in any case.
pub fn starts_with_word(text: &str, word: &str) -> bool {
    text.get(..word.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(word))
        && !text[word.len()..].starts_with(char::is_alphanumeric)
}

/// The places in a text where `label` stands before a colon, each with what follows, emphasis aside.
pub fn labelled<'a>(text: &'a str, label: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    memchr::memchr_iter(b':', text.as_bytes()).filter_map(move |colon| {
        let start = text[..colon]
            .trim_end_matches(['*', '_'])
            .len()
            .checked_sub(label.len())?;
        let is_label = text
            .get(start..start + label.len())?
            .eq_ignore_ascii_case(label)
            && !text[..start].ends_with(char::is_alphanumeric);
        is_label.then(|| {
            (
                start,
                text[colon + 1..].trim_start_matches(['*', '_', ' ', '\t', '\u{a0}']),
            )
        })
    })
}

/// The places in a text that read as `Status: Unresolved`.
pub fn unresolved_marks(text: &str) -> impl Iterator<Item = usize> {
    labelled(text, "status")
        .filter(|(_, value)| starts_with_word(value, "unresolved"))
        .map(|(at, _)| at)
}

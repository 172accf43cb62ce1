//! A text as the tables see it: runs of digits, words and signs, whatever their case, width and spacing.

use std::ops::Range;

use super::cldr;
use crate::text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Digits,
    Word,
    /// One character of Chinese, Japanese or Korean, where a word has no edges that can be seen.
    Syllable,
    Sign,
}

pub(super) struct Atom {
    pub span: Range<usize>,
    pub kind: Kind,
    /// Folded, with ASCII for the digits and signs that have a twin there.
    pub text: String,
    /// Whether no space stands before it.
    pub is_glued: bool,
}

impl Atom {
    /// Whether it is a syllable of a script that has no spaces, as Korean has.
    pub fn is_unspaced(&self) -> bool {
        self.text.starts_with(|c| text::is_unspaced(c) || c == '〇')
    }

    pub fn is_letters(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Syllable)
    }
}

fn kind_of(c: char) -> Kind {
    match c {
        _ if cldr::digit(c).is_some() => Kind::Digits,
        _ if text::is_syllable(c) || c == '〇' => Kind::Syllable,
        'º' | 'ª' => Kind::Sign,
        _ if text::is_word_char(c) && !c.is_numeric() => Kind::Word,
        _ => Kind::Sign,
    }
}

fn plain_sign(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        '’' => '\'',
        '٫' => '.',
        '٬' => ',',
        '٪' => '%',
        '￥' => '¥',
        _ => c,
    }
}

pub(super) fn of(text: &str) -> Vec<Atom> {
    let (mut all, mut end) = (Vec::<Atom>::new(), 0);
    for (at, c) in text.char_indices() {
        // A phrase may go on in the next line, but not in the next paragraph.
        if c.is_whitespace() && !(c == '\n' && text[end..at].contains('\n')) {
            continue;
        }
        let (kind, is_glued) = (kind_of(c), at == end && at > 0);
        end = at + c.len_utf8();
        match all.last_mut() {
            Some(last)
                if is_glued && last.kind == kind && matches!(kind, Kind::Digits | Kind::Word) =>
            {
                last.span.end = end
            }
            _ => all.push(Atom {
                span: at..end,
                kind,
                text: String::new(),
                is_glued,
            }),
        }
    }
    for atom in &mut all {
        let written = &text[atom.span.clone()];
        atom.text = match atom.kind {
            Kind::Digits => written.chars().filter_map(cldr::digit).collect(),
            Kind::Word => text::fold(written),
            Kind::Syllable => written.to_owned(),
            Kind::Sign => written.chars().map(plain_sign).collect(),
        };
    }
    all
}

/// Whether a word starts or ends before the atom at this place.
pub(super) fn is_edge(atoms: &[Atom], at: usize) -> bool {
    match (at.checked_sub(1).map(|it| &atoms[it]), atoms.get(at)) {
        (Some(before), Some(after)) => !after.is_glued || before.kind != after.kind,
        _ => true,
    }
}

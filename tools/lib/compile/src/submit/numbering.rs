//! What the numbers in a reply stand for.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use okf_bundle::Page;
use okf_text::{paths, text};

use crate::briefed::{Briefed, Numbered};
use crate::reply::{Kind, Part, numbers};
use crate::wiki::Wiki;

/// The statements that have numbers in the brief that a reply answers.
#[derive(Clone, Copy)]
pub struct Numbers<'a>(pub &'a [Briefed]);

impl<'a> Numbers<'a> {
    pub fn get(self, number: usize) -> Result<&'a Numbered> {
        let of = |brief: &'a Briefed| brief.numbered.get(number.checked_sub(1)?);
        let last = self
            .0
            .last()
            .context("only a brief gives numbers, so give --task the id on its first line")?;
        ensure!(
            self.0.iter().all(|brief| of(brief) == of(last)),
            "this task has had several briefs, so give --task the id on the first line of yours"
        );
        of(last).with_context(|| format!("the brief has no statement {{{number}}}"))
    }

    /// The ids of the pages that a part writes.
    pub fn pages_of(self, part: &'a Part) -> Vec<&'a str> {
        match &part.kind {
            Kind::ByNumber { numbers, .. } => {
                let known = numbers.iter().filter_map(|it| self.get(*it).ok());
                known.map(|it| paths::id(&it.file)).collect()
            }
            Kind::Move { from, into } => vec![from, into],
            kind => Vec::from_iter(kind.page()),
        }
    }

    /// A text less the numbers that were copied with the sentences of the brief.
    pub fn stripped(self, wiki: &Wiki, text: &str) -> String {
        let page = Page::plain(text.to_owned());
        let is_copied = |(span, number): &(Range<usize>, usize)| {
            let stands_apart = text[..span.start]
                .chars()
                .next_back()
                .is_none_or(|c| c.is_whitespace() || ".]".contains(c));
            let mut marks = page.body().markers.iter();
            let is_prose = !page.body().hidden.contains(span.start)
                && !marks.any(|it| it.span.contains(&span.start));
            let is_own = |it: &Numbered| {
                wiki.bundle
                    .read(&it.file)
                    .text
                    .contains(&text[span.clone()])
            };
            stands_apart && is_prose && self.get(*number).is_ok_and(|it| !is_own(it))
        };
        let with_space =
            |(span, _): (Range<usize>, usize)| match text[..span.start].strip_suffix(' ') {
                Some(before) => (before.len()..span.end, String::new()),
                None => (span, String::new()),
            };
        text::splice(
            text,
            numbers::braced_in(text)
                .filter(is_copied)
                .map(with_space)
                .collect(),
        )
    }
}

//! Finding a pinned block in a file by its hashes alone. Lines count from 0 here.

use std::ops::Range;

use crate::Source;
use crate::source::Form;
use crate::version::{Block, CONTEXT};

/// A line of up to so many bytes may stand in another document by chance.
const SHORT: usize = 80;

/// A place where the block stands unchanged.
#[derive(Clone, Copy)]
pub struct Copy {
    pub start: usize,
    /// On how many sides, of two, its context is what it was.
    pub context: usize,
}

impl Block {
    pub fn len(&self) -> usize {
        self.shape.selected_line_count
    }

    /// The lines that it takes if it starts at this one.
    pub fn at(&self, start: usize) -> Range<usize> {
        start..start + self.len()
    }

    /// Every place where the block stands, those with the most context first.
    pub fn copies(&self, source: &Source) -> Vec<Copy> {
        let mut by_form = source.forms().map(|form| self.copies_in(form));
        let mut copies = by_form.find(|found| !found.is_empty()).unwrap_or_default();
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.context));
        copies
    }

    /// Whether a copy in another document is this very block: it is long, or has its neighbours with it.
    pub fn is_telling(&self, source: &Source, copy: Copy) -> bool {
        let (shape, span) = (&self.shape, self.at(copy.start));
        let has_neighbours = |form: &Form| {
            (shape.preceding_context_line_count > 0 && self.is_preceded(form, span.start))
                || (shape.following_context_line_count > 0 && self.is_followed(form, span.end))
        };
        let text = source
            .text(Some((span.start + 1, span.end)))
            .unwrap_or_default();
        text.len() > SHORT || self.len() > 1 || source.forms().any(has_neighbours)
    }

    /// Whether it starts at this line, from 1, with all its context. Telling that needs no index of the lines.
    pub fn is_in_place(&self, form: &Form, line: usize) -> bool {
        let span = line
            .checked_sub(1)
            .and_then(|start| Some(start..start.checked_add(self.len())?));
        span.is_some_and(|it| {
            form.has(it.clone(), &self.hash)
                && self.is_preceded(form, it.start)
                && self.is_followed(form, it.end)
        })
    }

    /// The copies in one spelling of a source, from the top down.
    fn copies_in(&self, form: &Form) -> Vec<Copy> {
        let shape = &self.shape;
        // A block of one line at the end of its file may have had no line end, which the index would miss.
        let is_last_line = self.len() == 1 && shape.following_context_line_count == 0;
        let starts: Vec<usize> = if is_last_line {
            (0..form.len()).collect()
        } else {
            form.runs(1, &shape.first_selected_line_hash).to_vec()
        };
        let copy_at = |start: usize| {
            let end = start + self.len();
            let ends_right = form.has(end - 1..end, &shape.last_selected_line_hash);
            (ends_right && form.has(start..end, &self.hash)).then(|| {
                let sides = [self.is_preceded(form, start), self.is_followed(form, end)];
                let context = sides.into_iter().map(usize::from).sum();
                Copy { start, context }
            })
        };
        starts.into_iter().filter_map(copy_at).collect()
    }

    fn is_preceded(&self, form: &Form, start: usize) -> bool {
        match self.shape.preceding_context_line_count {
            0 => start == 0,
            length => {
                start >= length
                    && form.has(start - length..start, &self.shape.preceding_context_hash)
            }
        }
    }

    fn is_followed(&self, form: &Form, end: usize) -> bool {
        match self.shape.following_context_line_count {
            0 => end == form.len(),
            length => form.has(end..end + length, &self.shape.following_context_hash),
        }
    }

    /// The lines after the preceding context, and those at which the following one starts.
    fn borders(&self, form: &Form) -> (Vec<usize>, Vec<usize>) {
        let shape = &self.shape;
        let starts = match shape.preceding_context_line_count {
            0 => vec![0],
            length => {
                let contexts = form.runs(length, &shape.preceding_context_hash);
                contexts.iter().map(|at| at + length).collect()
            }
        };
        let ends = match shape.following_context_line_count {
            0 => vec![form.len()],
            length => form.runs(length, &shape.following_context_hash).to_vec(),
        };
        (starts, ends)
    }

    /// The one span between the two contexts. It is empty if the block was cut out.
    pub fn between_contexts(&self, source: &Source) -> Option<Range<usize>> {
        source.forms().find_map(|form| {
            let (starts, ends) = self.borders(form);
            let mut spans = starts.iter().flat_map(|&start| {
                let later = &ends[ends.partition_point(|end| *end <= start)..];
                later.iter().map(move |&end| start..end)
            });
            let gap = starts.iter().find(|at| ends.binary_search(at).is_ok());
            match (spans.next(), spans.next()) {
                (Some(only), None) => Some(only),
                _ => gap.map(|&at| at..at),
            }
        })
    }

    /// Where an edited block most likely is, going by a first line, a last line or a context that stands only once.
    pub fn likeliest(&self, source: &Source) -> Option<Range<usize>> {
        let shape = &self.shape;
        let only = |places: &[usize]| match places {
            [only] => Some(*only),
            _ => None,
        };
        source.forms().find_map(|form| {
            let (starts, ends) = self.borders(form);
            let first = only(form.runs(1, &shape.first_selected_line_hash));
            let last = only(form.runs(1, &shape.last_selected_line_hash)).map(|at| at + 1);
            let below = only(&starts).filter(|_| shape.preceding_context_line_count == CONTEXT);
            let above = only(&ends).filter(|_| shape.following_context_line_count == CONTEXT);
            let span = match (first.or(below), last.or(above)) {
                (Some(start), Some(end)) if start < end && end - start <= 3 * self.len() + 10 => {
                    start..end
                }
                (Some(start), _) if first.is_some() || last.is_none() => {
                    start..form.len().min(start + self.len())
                }
                (_, end) => end?.saturating_sub(self.len())..end?,
            };
            (!span.is_empty()).then_some(span)
        })
    }

    /// Whether a span begins or ends as the block did, and so looks like an edit of it.
    pub fn resembles(&self, source: &Source, span: &Range<usize>) -> bool {
        let first = &self.shape.first_selected_line_hash;
        let last = &self.shape.last_selected_line_hash;
        !span.is_empty()
            && source.forms().any(|form| {
                form.has(span.start..span.start + 1, first)
                    || form.has(span.end - 1..span.end, last)
            })
    }
}

/// What a diff says became of some lines.
pub struct Trace {
    /// Where they are now. Empty if they were only deleted.
    pub span: Range<usize>,
    /// Whether much the same text stands there, line for line: they were edited, and not replaced by something else.
    pub is_edit: bool,
}

/// Follows some lines of an old text into a new one.
pub fn follow_diff(old: &Source, lines: Range<usize>, new: &Source) -> Trace {
    let (old, new) = (old.whole_text(), new.whole_text());
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut span = None::<Range<usize>>;
    let mut is_line_for_line = false;
    for operation in similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new) {
        let (from, to) = (operation.old_range(), operation.new_range());
        let (start, end) = (from.start.max(lines.start), from.end.min(lines.end));
        if start < end && !to.is_empty() {
            is_line_for_line |= from.len() == to.len();
            // Where as many lines came as went, each stands for its twin; otherwise for all of the new ones.
            let here = if from.len() == to.len() {
                to.start + start - from.start..to.start + end - from.start
            } else {
                to
            };
            span = Some(span.map_or(here.start, |span| span.start)..here.end);
        }
    }
    let span = span.unwrap_or(0..0);
    let [was, now] =
        [old.get(lines), new.get(span.clone())].map(|lines| lines.unwrap_or_default().concat());
    Trace {
        is_edit: is_line_for_line && strsim::sorensen_dice(&was, &now) >= 0.6,
        span,
    }
}

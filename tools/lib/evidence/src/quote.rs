//! Finding a quotation in a text, forgiving white space and typography and nothing else.

use okf_bundle::text;

use crate::Lines;

/// A text prepared for finding quotations in it.
pub struct Quotable {
    bare: String,
    /// Where each line ends in `bare`.
    line_ends: Vec<usize>,
}

/// Drops what copying changes: case, spaces, the shape of quotes and dashes, and emphasis marks.
fn bare(line: &str) -> String {
    let same = |c: char| match c {
        '‘' | '’' | '‚' | '“' | '”' | '„' | '«' | '»' | '"' | '′' => Some('\''),
        '‐'..='―' | '−' => Some('-'),
        '*' | '_' | '`' | '\\' | '\u{ad}' | '\u{200b}' | '\u{feff}' => None,
        _ => Some(c).filter(|c| !c.is_whitespace()),
    };
    text::fold(&line.replace('…', "...")).chars().filter_map(same).collect::<String>().replace("--", "-")
}

impl Quotable {
    /// Prepares a text.
    pub fn new(text: &str) -> Quotable {
        let mut quotable = Quotable { bare: String::new(), line_ends: Vec::new() };
        for line in text.lines() {
            quotable.bare += &bare(line.trim_start_matches(['>', ' ']));
            quotable.line_ends.push(quotable.bare.len());
        }
        quotable
    }

    /// Every place where a quotation stands, by lines from 1.
    pub fn find(&self, quote: &str) -> Vec<Lines> {
        let quote = bare(quote);
        let quote = quote.trim_matches(['\'', '.']);
        if !quote.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        let line = |offset: usize| self.line_ends.partition_point(|end| *end <= offset) + 1;
        let is_digit = |c: char| c.is_ascii_digit();
        // `30` does not stand in `300`, nor in `30.5`.
        let cuts_number = |start: usize, end: usize| {
            let (before, after) = (&self.bare[..start], &self.bare[end..]);
            (quote.starts_with(is_digit) && before.ends_with(is_digit) && line(start - 1) == line(start))
                || (quote.ends_with(is_digit)
                    && after.strip_prefix(['.', ',']).unwrap_or(after).starts_with(is_digit)
                    && line(end + usize::from(!after.starts_with(is_digit))) == line(end - 1))
        };
        let places = self.bare.match_indices(quote).map(|(start, found)| (start, start + found.len()));
        places
            .filter(|(start, end)| !cuts_number(*start, *end))
            .map(|(start, end)| (line(start), line(end - 1)))
            .collect()
    }
}

impl Quotable {
    /// A page as it is written, and as it reads: without its citation marks and the destinations of its links.
    pub fn of_page(page: &okf_bundle::Page) -> [Quotable; 2] {
        let links = page.body().links.iter().filter(|link| !page.text[link.span.clone()].contains('\n'));
        let marks = page.body().markers.iter().map(|marker| (marker.span.clone(), String::new()));
        let edits = links.map(|link| (link.span.clone(), link.text.clone())).chain(marks).collect();
        [Quotable::new(&page.text), Quotable::new(&text::splice(&page.text, edits))]
    }
}

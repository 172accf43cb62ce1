//! Plain text as Markdown, line for line: the headings, lists and listings that a reader sees in it.

use crate::markdown::escape;
use crate::text;

/// Each line of the result stands for the same line of the text. A chunk is converted without `with_headings`.
pub fn as_markdown(text: &str, with_headings: bool) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let is_blank = |line: &&str| line.trim().is_empty() || is_rule(line);
    let paragraphs: Vec<&[&str]> = lines
        .chunk_by(|a, b| is_blank(a) == is_blank(b))
        .flat_map(split_at_headings)
        .collect();
    let written: Vec<&[&str]> = paragraphs
        .iter()
        .copied()
        .filter(|it| !is_blank(&it[0]))
        .collect();
    let (mut markdown, mut number) = (String::with_capacity(text.len() + text.len() / 8), 0);
    for paragraph in paragraphs {
        if is_blank(&paragraph[0]) {
            markdown += &"\n".repeat(paragraph.len());
            continue;
        }
        let is_headed = with_headings && opens_with_heading(&written, number);
        let rest = &paragraph[usize::from(is_headed)..];
        if is_headed {
            markdown += &(escape::heading(
                if number == 0 { 1 } else { 2 },
                paragraph[0].trim_start_matches(['#', ' ']),
            ) + "\n");
        }
        let is_listing = is_listing(rest);
        let bullet = if has_a_line_for_each_point(rest) {
            "- "
        } else {
            ""
        };
        markdown.extend(rest.iter().map(|line| {
            if is_listing {
                format!("    {line}\n")
            } else {
                prose_line(line, bullet) + "\n"
            }
        }));
        number += 1;
    }
    markdown
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end().ends_with(['.', '?', '!', '。'])
}

/// Text that is not wrapped may have no blank line before a heading.
fn split_at_headings<'a>(lines: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let is_heading = |at: &usize| ends_sentence(lines[at - 1]) && heads(lines[*at], lines[at + 1]);
    let cuts: Vec<usize> = [0]
        .into_iter()
        .chain((1..lines.len() - 1).filter(is_heading))
        .chain([lines.len()])
        .collect();
    cuts.windows(2)
        .map(|pair| &lines[pair[0]..pair[1]])
        .collect()
}

/// Whether a line heads the next: it was not wrapped, though the next one's first word would have fitted.
fn heads(first: &str, second: &str) -> bool {
    let is_set_off = second.len() > 2 * first.len()
        && first.split(' ').count() <= 6
        && !second.trim_start().starts_with(char::is_lowercase);
    is_set_off && item(first).is_none() && looks_like_heading(first, false)
}

/// Whether the lines are notes that would run together: none goes on in lower case, and a short one has no full stop.
fn has_a_line_for_each_point(lines: &[&str]) -> bool {
    let starts_anew = |line: &&str| {
        item(line).is_some() || line.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
    };
    let is_open = |pair: &[&str]| {
        pair[0].len() < 56
            && !ends_sentence(pair[0])
            && !pair[0].ends_with([',', ':'])
            && item(pair[1]).is_none()
    };
    lines.iter().all(starts_anew) && lines.windows(2).any(is_open)
}

fn is_rule(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().chars().all(|c| "=-_~*─".contains(c))
}

/// The marker of a list item as Markdown has it, and the item's text.
fn item(line: &str) -> Option<(String, &str)> {
    let (marker, rest) = line.trim_start().split_once([' ', '\t'])?;
    let number = marker
        .strip_suffix(['.', ')'])
        .filter(|it| it.len() <= 3 && it.parse::<u16>().is_ok());
    let is_bullet = marker.chars().count() == 1 && "-*+•◦▪‣·–".contains(marker);
    number
        .map(|number| format!("{number}. "))
        .or(is_bullet.then(|| "- ".to_owned()))
        .map(|marker| (marker, rest.trim()))
}

fn prose_line(line: &str, bullet: &str) -> String {
    let (marker, words) = item(line).unwrap_or((bullet.to_owned(), line.trim()));
    // People who write plain text still put code between backticks.
    let pieces: Vec<&str> = if words.matches('`').count().is_multiple_of(2) && !words.contains("``")
    {
        words.split('`').collect()
    } else {
        vec![words]
    };
    let inline: String = pieces
        .iter()
        .enumerate()
        .map(|(at, piece)| {
            if at % 2 == 1 {
                escape::code(piece)
            } else {
                escape::inline(piece)
            }
        })
        .collect();
    marker + &escape::line_start(&inline)
}

/// Whether a paragraph is a command, a file or a table, whose lines must stay as they are.
fn is_listing(lines: &[&str]) -> bool {
    let is_code = |line: &&&str| {
        let (bare, first) = (
            line.trim(),
            line.split_whitespace().next().unwrap_or_default(),
        );
        let is_sentence = ends_sentence(bare) && bare.split(' ').count() > 5;
        let has_signs = first.contains('=')
            || matches!(first, "$" | "fi" | "done" | "}")
            || bare.contains(['├', '└', '│'])
            || bare.contains(" --");
        let ends_as_code = bare.ends_with(['{', '\\'])
            || ["; do", "; then", ");"]
                .iter()
                .any(|end| bare.ends_with(end));
        item(line).is_none()
            && (bare.contains('\t')
                || (!is_sentence && (has_signs || ends_as_code || line.starts_with("    "))))
    };
    lines.iter().filter(is_code).count() * 2 >= lines.len().max(1)
}

fn looks_like_heading(line: &str, is_title: bool) -> bool {
    let line = line.trim();
    let (words, letters) = (line.split(' ').count(), line.chars().count());
    let is_short = if line.contains(text::is_unspaced) {
        letters <= 30
    } else {
        words <= if is_title { 18 } else { 11 } && letters <= 120
    };
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c));
    let starts_well =
        unnumbered.starts_with(|c: char| c.is_alphabetic() && (is_title || !c.is_lowercase()));
    let is_byline =
        line.contains(['·', '|', '\t', '=', '@']) || line.contains("  ") || line.contains("://");
    is_short
        && starts_well
        && !is_byline
        && !line.ends_with(['.', ',', ';', ':', '!', '。', '，', '：', '"', '”'])
        && !is_listing(&[line])
}

fn opens_with_heading(paragraphs: &[&[&str]], at: usize) -> bool {
    let stands_alone =
        |at: usize| matches!(paragraphs.get(at), Some([only]) if looks_like_heading(only, at == 0));
    let is_announced = at > 0
        && paragraphs[at - 1]
            .last()
            .is_some_and(|line| line.trim_end().ends_with(':'));
    match paragraphs[at] {
        [first, ..] if first.starts_with('#') && first.trim_start_matches('#').starts_with(' ') => {
            !is_announced
        }
        _ if is_announced => false,
        // Three short lines in a row are a list, and a last line heads nothing.
        [_] => {
            stands_alone(at)
                && at + 1 < paragraphs.len()
                && (at == 0
                    || !(stands_alone(at + 1)
                        && (stands_alone(at + 2) || (at > 1 && stands_alone(at - 1)))))
        }
        [first, second, ..] => heads(first, second),
        [] => false,
    }
}

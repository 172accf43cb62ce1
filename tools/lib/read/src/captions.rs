//! WebVTT and SubRip captions, as the sentences that were spoken.

use anyhow::{Result, ensure};
use okf_ingest::source::convert::Converted;
use okf_text::markdown::{self, escape};

use crate::draft::Draft;

/// Captions that a machine made have no full stops, so a paragraph also ends past this many bytes.
const LONGEST: usize = 400;

struct Cue {
    start: String,
    speaker: Option<String>,
    lines: Vec<String>,
    /// Whether its words are timed one by one, as in captions that roll and so show each line twice.
    rolls: bool,
}

fn cues(text: &str) -> Vec<Cue> {
    let lines: Vec<&str> = text.lines().collect();
    let timings: Vec<usize> = (0..lines.len())
        .filter(|at| {
            lines[*at].contains("-->")
                && lines[*at]
                    .trim_start()
                    .starts_with(|c: char| c.is_ascii_digit())
        })
        .collect();
    let mut cues = Vec::new();
    for (index, &at) in timings.iter().enumerate() {
        let until = timings.get(index + 1).copied().unwrap_or(lines.len());
        let mut said: Vec<&str> = lines[at + 1..until]
            .iter()
            .copied()
            .take_while(|line| !line.is_empty())
            .collect();
        // With no blank line between two cues, the number of the next follows at once.
        said.pop_if(|last| {
            until < lines.len() && lines[until - 1] == *last && last.trim().parse::<u32>().is_ok()
        });
        let markup = said.join("\n");
        let voice = markup
            .split_once("<v")
            .and_then(|(_, rest)| rest.split_once('>')?.0.split_once(' '));
        cues.push(Cue {
            start: lines[at]
                .trim()
                .split(['.', ',', ' '])
                .next()
                .unwrap_or_default()
                .to_owned(),
            speaker: voice.map(|(_, name)| name.trim().to_owned()),
            lines: said
                .iter()
                .map(|line| without_tags(line))
                .filter(|line| !line.is_empty())
                .collect(),
            rolls: markup.contains("><c>"),
        });
    }
    cues
}

fn without_tags(line: &str) -> String {
    let mut bare = String::new();
    for (index, piece) in line.split('<').enumerate() {
        match piece.split_once('>') {
            _ if index == 0 => bare += piece,
            Some((_, after)) if !piece.starts_with(' ') => bare += after,
            _ => bare.extend(["<", piece]),
        }
    }
    // The entities of captions are those of HTML, which Markdown has too.
    let as_markdown = escape::inline(&bare).replace("\\&", "&");
    markdown::plain_text(&as_markdown)
}

pub fn read(text: &str) -> Result<Converted> {
    let cues = cues(text);
    ensure!(
        !cues.is_empty(),
        "no line of it gives the time of a caption"
    );
    let rolls = cues.iter().any(|cue| cue.rolls);
    let mut draft = Draft::default();
    let mut paragraph = String::new();
    let mut speaker = None;
    let mut last_line = "";
    for cue in &cues {
        for line in &cue.lines {
            if std::mem::replace(&mut last_line, line) == line && rolls {
                continue;
            }
            let is_new_speaker = cue.speaker.is_some() && cue.speaker != speaker;
            if is_new_speaker
                || paragraph.ends_with(['.', '?', '!', '。'])
                || paragraph.len() > LONGEST
            {
                draft.add(&escape::line_start(&std::mem::take(&mut paragraph)));
            }
            if paragraph.is_empty() {
                draft.start(&cue.start);
                speaker.clone_from(&cue.speaker);
                paragraph = speaker
                    .as_ref()
                    .map_or(String::new(), |name| format!("{}:", escape::inline(name)));
            }
            paragraph = format!("{paragraph} {}", escape::inline(line))
                .trim_start()
                .to_owned();
        }
    }
    draft.add(&escape::line_start(&paragraph));
    Ok(draft.converted)
}

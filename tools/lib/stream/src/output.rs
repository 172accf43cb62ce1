//! Printing records: filtered, mapped, limited, and as JSON, text or paths.

use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::jq::Filter;
use crate::terminal::{self, Table};
use crate::{Exit, Record, note, parallel, trouble};

/// Which records are printed, and how.
#[derive(Clone, Default)]
pub struct OutputOptions {
    /// A jq filter that chooses the records.
    pub filter: Option<String>,
    /// A jq filter whose results are printed in their place.
    pub map: Option<String>,
    pub limit: Option<usize>,
    /// Whether printing anything is a refusal.
    pub fail: bool,
    /// `json`, `text`, `paths` or a tool's own; by default text on a terminal, and else JSON.
    pub format: Option<String>,
}

impl OutputOptions {
    /// Compiles `--where`.
    pub fn compile_filter(&self) -> Result<Option<Filter>> {
        self.filter
            .as_deref()
            .map(Filter::compile)
            .transpose()
            .context("--where")
    }
}

struct Shape {
    filter: Option<Filter>,
    map: Option<Filter>,
}

/// The records that one piece of work gave, filtered and serialised on its own thread.
pub struct Records<'a> {
    shape: &'a Shape,
    lines: Vec<u8>,
}

impl Records<'_> {
    /// Adds a record.
    pub fn push(&mut self, record: &impl Serialize) {
        const USUAL_BYTES: usize = 512;
        self.lines.reserve(USUAL_BYTES);
        let start = self.lines.len();
        if let Err(error) = self.append(record, start) {
            let path = serde_json::from_slice::<Record>(&self.lines[start..])
                .ok()
                .and_then(|it| it.text("path"));
            trouble(format!(
                "{}{error:#}",
                path.map_or(String::new(), |path| path + ": ")
            ));
            self.lines.truncate(start);
        }
    }

    /// Adds a record that keeps the other keys of the one that came in.
    pub fn push_onto(&mut self, incoming: Option<&Record>, record: &impl Serialize) {
        match incoming {
            Some(incoming) => self.push(&incoming.clone().with(record)),
            None => self.push(record),
        }
    }

    fn append(&mut self, record: &impl Serialize, start: usize) -> Result<()> {
        serde_json::to_writer(&mut self.lines, record)?;
        self.lines.push(b'\n');
        if let Some(filter) = &self.shape.filter
            && !filter.accepts(&self.lines[start..]).context("--where")?
        {
            self.lines.truncate(start);
        } else if let Some(map) = &self.shape.map {
            let results = map.results(&self.lines[start..]).context("--map")?;
            self.lines.truncate(start);
            self.lines.extend(
                results
                    .iter()
                    .flat_map(|result| result.bytes().chain(*b"\n")),
            );
        }
        Ok(())
    }
}

enum Format {
    Json,
    Text(Table),
    Paths(HashSet<String>),
    /// A tool's own format, which it renders from all the records at once.
    Own(Vec<Record>),
}

/// Standard output. After a closed pipe or `--limit` it drops what it is given, so that a gate still judges it all.
pub struct Output {
    shape: Shape,
    sink: Sink,
    fail: bool,
    /// How many of the printed records `--fail` does not count.
    asides: usize,
}

struct Sink {
    stdout: BufWriter<io::Stdout>,
    format: Format,
    limit: Option<usize>,
    printed: usize,
    cut: bool,
    closed: bool,
    is_terminal: bool,
}

impl Output {
    /// Fails if a filter does not compile.
    pub fn new(options: &OutputOptions) -> Result<Output> {
        let map = options
            .map
            .as_deref()
            .map(Filter::compile)
            .transpose()
            .context("--map")?;
        let format = match options
            .format
            .as_deref()
            .unwrap_or(if io::stdout().is_terminal() {
                "text"
            } else {
                "json"
            }) {
            "json" => Format::Json,
            "text" => Format::Text(Table::default()),
            "paths" => Format::Paths(HashSet::new()),
            _ => Format::Own(Vec::new()),
        };
        let stdout = BufWriter::with_capacity(1 << 16, io::stdout());
        let sink = Sink {
            stdout,
            format,
            limit: options.limit,
            printed: 0,
            cut: false,
            closed: false,
            is_terminal: io::stdout().is_terminal(),
        };
        Ok(Output {
            shape: Shape {
                filter: options.compile_filter()?,
                map,
            },
            sink,
            fail: options.fail,
            asides: 0,
        })
    }

    /// Prints a text that is no record, such as Markdown, and nothing else.
    pub fn only_text(text: &str) -> Result<Exit> {
        let mut output = Output::new(&OutputOptions::default())?;
        output.write_text(text);
        output.finish()
    }

    /// Whether whole records are shown to a person.
    pub fn is_text(&self) -> bool {
        matches!(self.sink.format, Format::Text(_)) && self.shape.map.is_none()
    }

    /// Whether nothing more will be printed.
    pub fn is_done(&self) -> bool {
        self.sink.closed || self.sink.cut
    }

    /// As `is_done`, and also once the limit is reached, for a tool to which finding one more record costs much.
    pub fn is_full(&self) -> bool {
        self.is_done() || self.sink.limit == Some(self.sink.printed)
    }

    /// Prints one record.
    pub fn print(&mut self, record: &impl Serialize) {
        let mut records = Records {
            shape: &self.shape,
            lines: Vec::new(),
        };
        records.push(record);
        self.sink.write_lines(&records.lines);
    }

    /// Prints a record that is no cause for `--fail`.
    pub fn print_aside(&mut self, record: &impl Serialize) {
        let before = self.sink.printed;
        self.print(record);
        self.asides += self.sink.printed - before;
    }

    /// Prints `text` in place of a record, if the filter and the limit let the record through.
    /// The caller has made the text safe for a terminal.
    pub fn print_as(&mut self, record: &impl Serialize, text: &str) {
        let mut records = Records {
            shape: &self.shape,
            lines: Vec::new(),
        };
        records.push(record);
        if !records.lines.is_empty() && self.sink.admit() {
            self.sink.write(text.as_bytes());
        }
    }

    /// Prints text that is no record. A terminal gets no control characters from it.
    pub fn write_text(&mut self, text: &str) {
        let shown = if io::stdout().is_terminal() {
            terminal::printable(text)
        } else {
            text.into()
        };
        self.sink.write(shown.as_bytes());
    }

    /// Works on the items in parallel and prints their records in order, until nobody reads any more.
    pub fn each<T: Send>(
        &mut self,
        batches: impl Iterator<Item = Vec<T>>,
        work: impl Fn(T, &mut Records) + Sync,
    ) {
        const MOST_ITEMS: usize = 512;
        const MOST_BYTES: usize = 4 << 20;
        let mut step = 8;
        for batch in batches {
            let mut items = batch.into_iter();
            while items.len() > 0 && !self.is_done() {
                let results = parallel::map(items.by_ref().take(step).collect(), |item| {
                    let mut records = Records {
                        shape: &self.shape,
                        lines: Vec::new(),
                    };
                    work(item, &mut records);
                    records.lines
                });
                // Steps start small, so that `| head -1` returns at once, and shrink again where records are large.
                let bytes_each = results.iter().map(Vec::len).sum::<usize>() / results.len() + 1;
                step = (MOST_BYTES / bytes_each).clamp(2, MOST_ITEMS.min(step * 2));
                results
                    .iter()
                    .for_each(|lines| self.sink.write_lines(lines));
                if matches!(self.sink.format, Format::Json) {
                    self.flush();
                }
            }
            self.flush();
            if self.is_done() {
                return;
            }
        }
    }

    /// The records printed so far under a format of the tool's own.
    pub fn take_for_own_format(&mut self) -> Vec<Record> {
        if let Format::Own(records) = &mut self.sink.format {
            std::mem::take(records)
        } else {
            Vec::new()
        }
    }

    /// Hands what is buffered to the reader.
    pub fn flush(&mut self) {
        if let Format::Text(table) = &mut self.sink.format {
            let text = table.take();
            self.sink.write(text.as_bytes());
        }
        let result = self.sink.stdout.flush();
        self.sink.check(result);
    }

    /// Flushes, and answers `--fail`.
    pub fn finish(mut self) -> Result<Exit> {
        self.flush();
        if self.sink.cut {
            note(format!(
                "stopped at --limit {}; there is more",
                self.sink.printed
            ));
        }
        Ok(Exit::Done.refuse_if(self.fail && (self.sink.printed > self.asides || self.sink.cut)))
    }
}

impl Sink {
    fn admit(&mut self) -> bool {
        self.cut |= self.limit == Some(self.printed);
        self.printed += usize::from(!self.cut);
        !self.cut
    }

    fn write_lines(&mut self, lines: &[u8]) {
        if matches!(self.format, Format::Json) && !self.is_terminal && self.limit.is_none() {
            self.printed += memchr::memchr_iter(b'\n', lines).count();
            return self.write(lines);
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', lines) {
            let line = &lines[start..=end];
            start = end + 1;
            if !self.admit() {
                return;
            }
            match &mut self.format {
                Format::Json if self.is_terminal => {
                    self.write(terminal::printable_json(&String::from_utf8_lossy(line)).as_bytes())
                }
                Format::Json => self.write(line),
                Format::Text(table) => table.add(line),
                Format::Own(records) => records.extend(serde_json::from_slice(line)),
                Format::Paths(seen) => {
                    let new: String = paths(line)
                        .into_iter()
                        .filter(|path| seen.insert(path.clone()))
                        .collect();
                    self.write(new.as_bytes());
                }
            }
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if !self.closed {
            let result = self.stdout.write_all(bytes);
            self.check(result);
        }
    }

    fn check(&mut self, result: io::Result<()>) {
        if let Err(error) = result {
            if !self.closed && error.kind() != io::ErrorKind::BrokenPipe {
                trouble(format!("cannot print: {error}"));
            }
            self.closed = true;
        }
    }
}

/// The files that a record is about, a line each. A name with a control character is quoted, as input reads it.
fn paths(line: &[u8]) -> Vec<String> {
    let paths = match serde_json::from_slice::<Record>(line) {
        Ok(record) => {
            let records = record
                .get::<Vec<Record>>("edits")
                .unwrap_or_else(|| vec![record]);
            records
                .iter()
                .filter_map(|record| record.text("path"))
                .collect()
        }
        Err(_) => Vec::from_iter(serde_json::from_slice::<String>(line)),
    };
    let quoted = |path: String| {
        let is_plain = !path.contains(char::is_control) && terminal::printable(&path) == path;
        if is_plain {
            path
        } else {
            terminal::printable_json(&serde_json::json!(path).to_string())
        }
    };
    paths.into_iter().map(|path| quoted(path) + "\n").collect()
}

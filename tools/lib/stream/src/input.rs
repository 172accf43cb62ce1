//! Lines from stdin or from files: each a JSON record or a bare path.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::ByteSlice;
use okf_text::limits;
use serde::de::DeserializeOwned;

use crate::json::nests_too_deeply;
use crate::{Record, trouble};

/// What one line of input held.
pub enum Item {
    Record(Record),
    Path(String),
}

/// A file and line of the input, for messages.
#[derive(Clone)]
pub struct Origin(Arc<str>, usize);

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.0, self.1)
    }
}

/// Input in batches. A batch ends where reading on might block, which is when output should be flushed.
pub struct Lines {
    readers: VecDeque<(Origin, BufReader<Box<dyn Read + Send>>)>,
}

/// A file that an operand or a line of stdin names.
pub struct Named {
    pub path: PathBuf,
    /// A list on stdin may name files that have been deleted.
    pub is_from_stdin: bool,
    pub record: Option<Record>,
}

/// The files that these operands name, where `-` stands for those on stdin.
pub fn paths(operands: &[PathBuf]) -> Result<Vec<Named>> {
    let mut named = Vec::new();
    for operand in operands {
        if operand != Path::new("-") {
            named.push(Named {
                path: operand.clone(),
                is_from_stdin: false,
                record: None,
            });
            continue;
        }
        for (origin, item) in Lines::open(std::slice::from_ref(operand))?.flatten() {
            let (path, record) = match item {
                Item::Path(path) => (Some(path), None),
                Item::Record(record) => (record.text("path"), Some(record)),
            };
            match path {
                Some(path) => named.push(Named {
                    path: path.into(),
                    is_from_stdin: true,
                    record,
                }),
                None => trouble(format!("{origin}: the record has no `path`")),
            }
        }
    }
    Ok(named)
}

/// As `paths`, where no operand at all means stdin.
pub fn paths_or_stdin(operands: &[PathBuf], hint: &str) -> Result<Vec<Named>> {
    if operands.is_empty() {
        require_stdin(hint).and_then(|()| paths(&["-".into()]))
    } else {
        paths(operands)
    }
}

/// Fails if stdin is a terminal or `/dev/null`, so that no check passes on nothing.
pub fn require_stdin(hint: &str) -> Result<()> {
    ensure!(has_stdin()?, "no input: {hint} (see --help)");
    Ok(())
}

/// Whether stdin is a pipe or a file.
pub fn has_stdin() -> Result<bool> {
    let stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok(!stdin.metadata()?.file_type().is_char_device())
}

impl Lines {
    /// Reads `files` in turn; none, or `-`, is stdin.
    pub fn open(files: &[PathBuf]) -> Result<Lines> {
        let stdin = [PathBuf::from("-")];
        if files.is_empty() {
            require_stdin("name an operand, or pipe records in")?;
        }
        let open = |path: &PathBuf| -> Result<_> {
            let (name, reader): (String, Box<dyn Read + Send>) = if *path == stdin[0] {
                ("stdin".into(), Box::new(io::stdin()))
            } else {
                (
                    path.display().to_string(),
                    Box::new(File::open(path).with_context(|| path.display().to_string())?),
                )
            };
            Ok((
                Origin(name.into(), 0),
                BufReader::with_capacity(1 << 17, reader),
            ))
        };
        Ok(Lines {
            readers: if files.is_empty() { &stdin } else { files }
                .iter()
                .map(open)
                .collect::<Result<_>>()?,
        })
    }

    /// Batches of records. A bare path is a bad line here.
    pub fn record_batches(self) -> impl Iterator<Item = Vec<(Origin, Record)>> + Send {
        let record = |(origin, item)| match item {
            Item::Record(record) => Some((origin, record)),
            Item::Path(_) => {
                trouble(format!("{origin}: expected a JSON record, one to a line"));
                None
            }
        };
        self.map(move |batch| batch.into_iter().filter_map(record).collect())
    }

    /// All records, one by one.
    pub fn records(self) -> impl Iterator<Item = (Origin, Record)> + Send {
        self.record_batches().flatten()
    }

    /// All records as one type. Those of another shape, and those that failed upstream, are trouble.
    pub fn typed<T: DeserializeOwned>(self, kind: &str) -> impl Iterator<Item = (Record, T)> {
        self.records().filter_map(move |(origin, record)| {
            let typed = record.error().map_or_else(
                || record.parse(kind),
                |error| Err(anyhow!("failed earlier: {error}")),
            );
            typed
                .map_err(|error| trouble(format!("{origin}: {error:#}")))
                .ok()
                .map(|typed| (record, typed))
        })
    }
}

impl Iterator for Lines {
    type Item = Vec<(Origin, Item)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (origin, reader) = self.readers.front_mut()?;
        let (mut batch, mut line) = (Vec::new(), Vec::new());
        loop {
            origin.1 += 1;
            match read_line(reader, &mut line) {
                Ok(0) => break,
                Ok(_) => match parse(&line) {
                    Ok(item) => batch.extend(item.map(|item| (origin.clone(), item))),
                    Err(error) => trouble(format!("{origin}: {error:#}")),
                },
                Err(error) => {
                    trouble(format!("{origin}: {error:#}"));
                    break;
                }
            }
            if memchr::memchr(b'\n', reader.buffer()).is_none() {
                return Some(batch);
            }
        }
        self.readers.pop_front();
        Some(batch)
    }
}

/// An overlong line ends its input: it may have no end.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> Result<usize> {
    line.clear();
    let length = reader
        .take(limits::LINE.bytes as u64 + 1)
        .read_until(b'\n', line)?;
    limits::LINE.check(length - usize::from(line.ends_with(b"\n")))?;
    Ok(length)
}

fn parse(line: &[u8]) -> Result<Option<Item>> {
    let line = line
        .to_str()
        .ok()
        .filter(|line| !line.contains('\0'))
        .context("not UTF-8 text")?;
    let line = line
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n']);
    let bare = line.trim();
    if bare.is_empty() {
        return Ok(None);
    }
    if bare.starts_with(['{', '[']) && !Path::new(bare).exists() && !bare.ends_with(".md") {
        ensure!(!nests_too_deeply(bare), limits::too_deep());
        return match serde_json::from_str(bare) {
            Ok(record) => Ok(Some(Item::Record(record))),
            Err(error) => bail!("not a JSON record, one to a line: {error}"),
        };
    }
    let path = if bare.len() < line.len() && Path::new(line).exists() {
        line
    } else {
        bare
    };
    Ok(Some(Item::Path(
        unquote(path).unwrap_or_else(|| path.to_owned()),
    )))
}

/// Reads a path in quotes: a JSON string, or git's spelling with octal escapes.
fn unquote(path: &str) -> Option<String> {
    let mut rest = path.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    if let Ok(text) = serde_json::from_str(path) {
        return Some(text);
    }
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match rest {
            [] => return String::from_utf8(bytes).ok(),
            [b'\\', b'0'..=b'3', _, _, ..] => {
                (u8::from_str_radix(rest[1..4].to_str().ok()?, 8).ok()?, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', byte, ..] => (*byte, 2),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

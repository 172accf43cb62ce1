//! `okf-code`: the definitions and imports of source code, read by its grammar, and ranked by what refers to them.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("pot.py"), "class Pot:\n    def pour(self): ...\n")?;
//! let repository = okf_parse::read(&[folder.path().into()], false)?;
//! assert_eq!(repository.files[0].symbols[1].name, "Pot.pour");
//! # anyhow::Ok(())
//! ```

mod continuations;
mod definition;
mod docs;
mod find;
mod graph;
mod imports;
mod language;
mod macros;
pub mod records;
mod tags;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use okf_bundle::files;
use okf_cache::{Fact, Shelf};
use okf_outline::tokens::Tokens;
use okf_outline::{File, Import, Repository};
use okf_stream::{note, parallel, trouble};
use okf_text::{limits, paths, text};

use graph::Referring;
use imports::Resolver;
use language::Language;
use tags::Tags;

fn read_file(path: &Path, file: &str) -> Result<Tags> {
    let bytes = files::read(path, limits::CODE)?;
    anyhow::ensure!(
        !bytes.starts_with(&[0xff, 0xfe]) && !bytes.starts_with(&[0xfe, 0xff]),
        "not UTF-8; save the file as UTF-8"
    );
    // Only comments and strings are ever in another encoding, and they do not change what is defined.
    let source = String::from_utf8_lossy(&bytes);
    // A signature or a doc may hold one. Masking keeps the lines, and the quotes around a string.
    let source = &okf_text::secrets::mask(source.trim_start_matches('\u{feff}'));
    anyhow::ensure!(
        source.contains('\n') || !source.trim_end().contains('\r'),
        "lines end in a bare carriage return; save the file with LF or CRLF"
    );
    let is_generated = find::is_generated(source);
    let tags = Language::of(file)
        .filter(|_| !is_generated)
        .map(|language| tags::read(language, source).map(|(tags, _)| tags))
        .transpose()?;
    Ok(Tags {
        bytes: bytes.len(),
        is_generated,
        ..tags.unwrap_or_default()
    })
}

/// Reads the code that some operands name or hold. With `says_skipped`, the files that give no symbols are named on stderr.
pub fn read(operands: &[PathBuf], says_skipped: bool) -> Result<Repository> {
    let current = std::env::current_dir()?;
    let find::Found {
        top,
        code,
        all,
        vendored,
    } = find::find(&current, operands);
    let (way, is_absolute) = (
        paths::between(&current, &top),
        operands.first().is_some_and(|it| it.is_absolute()),
    );
    let shown = |file: &str| match way.as_str() {
        _ if is_absolute => paths::normalise(&top.join(file)).display().to_string(),
        "." => file.to_owned(),
        _ => paths::between(&current, &paths::normalise(&top.join(file))),
    };
    let code: Vec<&str> = code.iter().map(String::as_str).collect();
    let tags = Shelf::open_costly(&top, "code", &code).map(|at| {
        let read = read_file(&top.join(code[at]), code[at])
            .map_err(|error| trouble(format!("{}: {error:#}", shown(code[at]))));
        Fact {
            lasts: read.is_ok(),
            value: read.ok(),
        }
    });
    let read = code
        .into_iter()
        .zip(tags)
        .filter_map(|(file, tags)| Some((file, tags?)));
    let (generated, mut read): (Vec<_>, Vec<_>) = read.partition(|(_, tags)| tags.is_generated);
    if says_skipped {
        for folder in &vendored {
            note(format!(
                "{}: skipped, it is vendored; name it to have it read",
                shown(folder)
            ));
        }
        generated
            .iter()
            .for_each(|(file, _)| note(format!("{}: skipped, it is generated", shown(file))));
        let others: Vec<String> = read
            .iter()
            .filter(|(file, _)| Language::of(file).is_none())
            .map(|(file, _)| shown(file))
            .collect();
        if !others.is_empty() {
            let count = text::count(others.len(), "file");
            note(format!(
                "no grammar for the language of {count}, which can be cited by lines: {}",
                others.join(", ")
            ));
        }
    }
    read.sort_by_cached_key(|(file, _)| shown(file));
    let places: BTreeMap<&str, usize> = read.iter().map(|(file, _)| *file).zip(0..).collect();
    let resolver = Resolver::new(&top, &all);
    let linked = parallel::map(read, |(file, tags)| {
        link(file, tags, &resolver, &places, &shown)
    });
    let (mut files, referring): (Vec<File>, Vec<Referring>) = linked.into_iter().unzip();
    graph::connect(&mut files, &referring);
    Ok(Repository { files })
}

/// The other side of [`Repository::read`].
pub fn answer(request: impl std::io::Read) -> Result<String> {
    Ok(serde_json::to_string(&read(
        &serde_json::from_reader::<_, Vec<PathBuf>>(request)?,
        false,
    )?)?)
}

/// The other side of [`Tokens::read`].
pub fn answer_with_tokens(request: impl std::io::Read) -> Result<String> {
    let (path, text): (String, String) = serde_json::from_reader(request)?;
    let (source, mut found) = (text.trim_start_matches('\u{feff}'), Tokens::default());
    if let Some(language) = Language::of(&path) {
        limits::CODE.check(source.len())?;
        let (tags, tree) = tags::read(language, source)?;
        found = tokens::read(language, source, &tree);
        (found.outline.symbols, found.outline.has_grammar) = (tags.symbols, true);
        found.outline.path.clone_from(&path);
    }
    Ok(serde_json::to_string(&found)?)
}

/// Resolves the imports of a file.
fn link(
    file: &str,
    tags: Tags,
    resolver: &Resolver,
    places: &BTreeMap<&str, usize>,
    shown: &(dyn Fn(&str) -> String + Sync),
) -> (File, Referring) {
    let language = Language::of(file);
    let place = |other: &&str| places.get(other).copied();
    let package = language.filter(|it| matches!(it, Language::Go | Language::Java));
    let package = package.map_or(Vec::new(), |it| resolver.beside(paths::folder(file), it));
    let mut referring = Referring {
        names: tags.references,
        imported: Default::default(),
        visible: package.iter().filter_map(place).collect(),
    };
    let mut imports = Vec::<Import>::new();
    for written in tags.imports {
        let mut targets =
            language.map_or(Vec::new(), |it| resolver.resolve(it, file, &written.name));
        targets.retain(|it| *it != file);
        match targets.as_slice() {
            [only] => referring.imported.extend(place(only)),
            several => referring.visible.extend(several.iter().filter_map(place)),
        }
        // The name after the last dot or colon may be a symbol.
        let last = written
            .name
            .rsplit(['.', ':'])
            .next()
            .filter(|_| !targets.is_empty())
            .map(tags::hash);
        if let Some((at, name)) = last.and_then(|name| {
            Some((
                referring
                    .names
                    .binary_search_by_key(&name, |it| it.0)
                    .err()?,
                name,
            ))
        }) {
            referring.names.insert(at, (name, 1));
        }
        let targets: Vec<Option<String>> = if targets.is_empty() {
            vec![None]
        } else {
            targets.into_iter().map(|it| Some(shown(it))).collect()
        };
        for target in targets.into_iter().filter(|_| !written.is_implied) {
            if !imports
                .iter()
                .rev()
                .take_while(|it| it.line == written.line)
                .any(|it| it.target.is_some() && it.target == target)
            {
                imports.push(Import {
                    line: written.line,
                    name: written.name.clone(),
                    target,
                });
            }
        }
    }
    let Tags {
        bytes,
        doc,
        doc_lines,
        symbols,
        ..
    } = tags;
    (
        File {
            path: shown(file),
            bytes,
            has_grammar: language.is_some(),
            doc,
            doc_lines,
            symbols,
            imports,
            uses: Vec::new(),
            rank: 0.0,
        },
        referring,
    )
}

//! Which page each table has, and which pages have lost their tables.

mod columns;
mod write;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use okf_bundle::table::{self, Catalogued};
use okf_bundle::{Bundle, Ledger, PageRef, Root};
use okf_edit::{Change, Plan, Stamp, front};
use okf_sql::Dialect;
use okf_stream::{note, parallel, trouble};
use okf_text::{paths, text};

use crate::model::{ByName, Database, Name, Table, is_default, schema_of};
use write::Writer;

const FOLDER: &str = "tables";
const LONGEST_FILE_NAME: usize = 100;

/// The page of a table, as the wiki has it.
struct Known {
    file: String,
    name: Name,
    engine: Option<Dialect>,
    /// In lower case.
    columns: HashSet<String>,
    /// None for a page that a person made.
    catalogued: Option<Catalogued>,
}

/// The pages of tables that a wiki has, and will have.
struct Shelf {
    known: Vec<Known>,
    positions: ByName<usize>,
    /// Those that a table of this run has taken.
    claimed: HashSet<usize>,
    /// Every file, in lower case.
    files: HashSet<String>,
}

/// What an input has in common with a known database.
#[derive(Default)]
struct Overlap {
    /// The tables of that database.
    known: usize,
    /// Those that the input has too.
    named: usize,
    /// Those of them that have much the same columns there.
    alike: usize,
}

fn file_word(name: &str) -> String {
    let kept = name
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let kept = kept[..kept.floor_char_boundary(LONGEST_FILE_NAME)].trim_matches('-');
    if matches!(kept, "" | "index" | "log" | "readme") {
        format!("table-{kept}")
    } else {
        kept.to_owned()
    }
}

impl Shelf {
    fn read(root: &Arc<Root>) -> Result<Shelf> {
        let bundle = Bundle::open(root);
        let known = parallel::map(bundle.concepts(), |file| -> Result<Option<Known>> {
            let page = bundle.read(file);
            if let Some(error) = page
                .error
                .as_ref()
                .filter(|_| paths::is_within(file, FOLDER))
            {
                // Its table would get a second page.
                anyhow::bail!("{}: {}", root.show(file), error.message);
            }
            let Some(name) = table::name(file, &page) else {
                return Ok(None);
            };
            let engine = page
                .concept_type()
                .and_then(|it| Dialect::named(it.split(' ').next()?));
            Ok(Some(Known {
                file: file.to_owned(),
                name,
                engine,
                columns: table::listings(&page)
                    .iter()
                    .flat_map(|it| &it.columns)
                    .map(|it| it.name.to_lowercase())
                    .collect(),
                catalogued: Ledger::load(&Bundle::unlisted(root), file)?.table,
            }))
        });
        let known: Vec<Known> = known
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        let mut positions = ByName::default();
        known
            .iter()
            .enumerate()
            .for_each(|(at, page)| positions.insert(&page.name, at));
        Ok(Shelf {
            known,
            positions,
            claimed: HashSet::new(),
            files: bundle.files.iter().map(|it| it.to_lowercase()).collect(),
        })
    }

    /// The pages that may be those of a table.
    fn candidates(&self, database: &Database, table: &Table) -> impl Iterator<Item = usize> {
        let fits = |at: &usize| {
            !self.claimed.contains(at)
                && self.known[*at]
                    .engine
                    .zip(database.engine)
                    .is_none_or(|(a, b)| a == b)
        };
        self.positions.all(&table.name).into_iter().filter(fits)
    }

    /// The name by which the wiki knows a database, and whether the input is all of it.
    ///
    /// A dump may have a new name each time, or none, so the tables tell too. It is a known database if half the tables of
    /// one of the two are much the same in the other, and all of that database if it has half of those that are known.
    fn identify(&self, database: &Database) -> (String, bool) {
        let own = database
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let mut overlaps = BTreeMap::<&str, Overlap>::new();
        for catalogued in self.known.iter().filter_map(|it| it.catalogued.as_ref()) {
            overlaps.entry(&catalogued.database).or_default().known +=
                usize::from(!catalogued.gone);
        }
        for table in &database.tables {
            for page in self.candidates(database, table).map(|at| &self.known[at]) {
                let Some(overlap) = page
                    .catalogued
                    .as_ref()
                    .and_then(|it| overlaps.get_mut(it.database.as_str()))
                else {
                    continue;
                };
                let shared = table
                    .columns
                    .iter()
                    .filter(|it| page.columns.contains(&it.name.to_lowercase()))
                    .count();
                overlap.named += 1;
                overlap.alike +=
                    usize::from(shared * 2 >= page.columns.len().min(table.columns.len()));
            }
        }
        let is_named = |name: &str| {
            name == own && database.path.is_file() && !database.path.starts_with("/dev")
        };
        let is_same = |name: &str, it: &Overlap| {
            (is_named(name) && (it.named > 0 || it.known <= 1))
                || (it.alike > 0 && it.alike * 2 >= it.known.min(database.tables.len()))
        };
        match overlaps
            .iter()
            .filter(|(name, it)| is_same(name, it))
            .max_by_key(|(name, it)| (is_named(name), it.alike))
        {
            Some((name, it)) => (
                (*name).to_owned(),
                is_named(name) || it.named * 2 >= it.known,
            ),
            None => {
                let mut names = std::iter::once(own.to_string())
                    .chain((2..).map(|number| format!("{own}-{number}")));
                (
                    names
                        .find(|it| !overlaps.contains_key(it.as_str()))
                        .unwrap_or_default(),
                    true,
                )
            }
        }
    }

    /// The page of each table: the one that it has, or a new one.
    fn place(&mut self, database: &Database, known_as: &str) -> Vec<String> {
        let schemas: HashSet<_> = database
            .tables
            .iter()
            .map(|it| schema_of(&it.name))
            .collect();
        let mut files = vec![String::new(); database.tables.len()];
        // A page that names no schema goes to the table of the default one.
        let mut order: Vec<usize> = (0..files.len()).collect();
        order.sort_by_key(|at| !is_default(&database.tables[*at].name));
        for at in order {
            let table = &database.tables[at];
            let is_its = |at: &usize| {
                self.known[*at]
                    .catalogued
                    .as_ref()
                    .is_none_or(|it| it.database == known_as)
            };
            let found = self.candidates(database, table).find(is_its);
            self.claimed.extend(found);
            files[at] = found
                .map(|at| self.known[at].file.clone())
                .unwrap_or_else(|| {
                    let schema = schema_of(&table.name)
                        .filter(|_| schemas.len() > 1 && !is_default(&table.name));
                    let id = [
                        Some(FOLDER.to_owned()),
                        schema.map(file_word),
                        Some(file_word(table.own_name())),
                    ]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("/");
                    let mut names = std::iter::once(format!("{id}.md"))
                        .chain((2..).map(|number| format!("{id}-{number}.md")));
                    names
                        .find(|it| self.files.insert(it.clone()))
                        .unwrap_or_default()
                });
        }
        files
    }

    /// The pages of a database whose tables it no longer has.
    fn lost<'a>(&'a self, database: &Database, known_as: &'a str) -> impl Iterator<Item = &'a str> {
        let unread: HashSet<String> = database.unread.iter().map(|it| it.to_lowercase()).collect();
        let is_columns_only = database.is_columns_only;
        let is_lost = move |(at, page): &(usize, &Known)| {
            let is_unread = page
                .name
                .last()
                .is_some_and(|it| unread.contains(&it.to_lowercase()));
            !self.claimed.contains(at)
                && !is_unread
                && page.catalogued.as_ref().is_some_and(|it| {
                    it.database == known_as && !it.gone && !(it.materialized && is_columns_only)
                })
        };
        self.known
            .iter()
            .enumerate()
            .filter(is_lost)
            .map(|(_, page)| page.file.as_str())
    }
}

/// Deprecates the page of a table that is gone, unless a person has done so.
fn retire(plan: &mut Plan, file: &str) -> Result<bool> {
    let page = plan.page(file)?;
    if page.is_deprecated() {
        return Ok(false);
    }
    plan.write(file, front::set(&page.text, "status", "deprecated")?)?;
    plan.edit_ledger(file, |ledger| {
        ledger.table.iter_mut().for_each(|it| it.gone = true)
    })?;
    Ok(true)
}

/// The change that brings the pages of a wiki into line with some databases. It leaves the pages that `chooses` refuses.
pub fn catalogue(
    root: &Arc<Root>,
    databases: &[Database],
    stamp: &Stamp,
    chooses: &dyn Fn(&PageRef) -> bool,
) -> Result<Option<Change>> {
    let (mut shelf, mut plan) = (Shelf::read(root)?, Plan::new(root));
    let (mut written, mut retired, mut wholes) = (0, 0, Vec::new());
    for database in databases {
        let sharded: Vec<String> = shelf
            .known
            .iter()
            .filter_map(|it| Some(it.name.last()?.strip_suffix('*')?.to_owned()))
            .collect();
        // The page of `events_*` stands for the table of each day.
        let is_shard = |table: &Table| {
            sharded.iter().any(|it| {
                table
                    .own_name()
                    .strip_prefix(it)
                    .is_some_and(|day| day.parse::<u64>().is_ok())
            })
        };
        let (known_as, is_whole) = shelf.identify(database);
        let files = shelf.place(database, &known_as);
        let mut pages = ByName::default();
        database
            .tables
            .iter()
            .zip(&files)
            .for_each(|(table, file)| pages.insert(&table.name, file.as_str()));
        shelf
            .known
            .iter()
            .for_each(|page| pages.insert(&page.name, page.file.as_str()));
        let writer = Writer {
            database,
            known_as: &known_as,
            pages: &pages,
            stamp,
        };
        for (table, file) in database
            .tables
            .iter()
            .zip(&files)
            .filter(|(table, file)| !is_shard(table) && chooses(&root.page(*file)))
        {
            match writer
                .write(&mut plan, table, file)
                .with_context(|| root.show(file))
            {
                Ok(has_changed) => written += usize::from(has_changed),
                Err(error) => trouble(format!("{error:#}")),
            }
        }
        wholes.extend(is_whole.then_some((database, known_as)));
    }
    for (database, known_as) in &wholes {
        for file in shelf
            .lost(database, known_as)
            .filter(|file| chooses(&root.page(*file)))
        {
            if database.is_cut_short {
                note(format!(
                    "{}: it is cut short, so no page is deprecated",
                    database.path.display()
                ));
                break;
            }
            retired += usize::from(retire(&mut plan, file)?);
        }
    }
    let gone = if retired > 0 {
        format!(", and deprecate {retired}")
    } else {
        String::new()
    };
    Ok(plan.into_change(format!("catalogue {}{gone}", text::count(written, "table"))))
}

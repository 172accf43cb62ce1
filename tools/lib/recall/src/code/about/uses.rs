//! The callers and the tests of a file or a symbol. There are no types, so a symbol is known by its name.

use okf_bundle::Root;
use okf_bundle::resource::overlap;
use okf_evidence::Checker;
use okf_outline::{File, Repository, Symbol, kinds, own_name, users};
use okf_stream::parallel;
use okf_text::{identifiers, paths};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// So many of the names that a file uses are listed.
const MOST_NAMES: usize = 5;
/// The methods that are called by the name of their type.
const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "constructor"];

/// A `use` record.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "use")]
pub struct Use {
    pub path: String,
    #[serde(rename = "test")]
    pub is_test: bool,
    /// Where a symbol is used: the one around that, and the line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Whether it may as well be a use of a namesake.
    #[serde(rename = "unsure", skip_serializing_if = "std::ops::Not::not")]
    pub is_unsure: bool,
    /// What is used of a file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

fn shown(root: &Root, file: &str) -> String {
    root.show_path(&root.project.join(file))
}

pub fn of_file(repository: &Repository, place: usize, root: &Root) -> Vec<Use> {
    let record = |user: users::User| Use {
        path: shown(root, user.path),
        is_test: kinds::is_test(user.path),
        symbol: None,
        line: None,
        is_unsure: false,
        names: user
            .names
            .into_iter()
            .take(MOST_NAMES)
            .map(str::to_owned)
            .collect(),
    };
    let stem = kinds::stem(&repository.files[place].path);
    // A test that is only named after a caller is too far off for a list that is taken at its word.
    let is_near = |it: &users::User| {
        !it.names.is_empty() || !kinds::is_test(it.path) || kinds::tested_name(it.path) == stem
    };
    users::of(repository, &[place])
        .into_iter()
        .filter(is_near)
        .map(record)
        .collect()
}

/// Each symbol that names one, in any file of its language. The surest come first.
pub fn of_symbol(
    repository: &Repository,
    place: usize,
    symbol: &Symbol,
    root: &Root,
    checker: &Checker,
) -> Vec<Use> {
    let sought = Sought::new(repository, &repository.files[place], symbol);
    let uses_home = |file: &File| file.uses.iter().any(|it| it.file == place);
    let is_door_to_home =
        |at: usize| repository.files[at].is_door() && uses_home(&repository.files[at]);
    let reaches = |file: &&File| {
        file.path == sought.home.path
            || uses_home(file)
            || file.uses.iter().any(|it| is_door_to_home(it.file))
            || kinds::share_package(&file.path, &sought.home.path)
    };
    let mut found = Vec::new();
    let read = |file: &File| {
        let source = checker.source(root, &root.project.join(&file.path)).ok()?;
        source.mentions(sought.name).then(|| source.text(None))?
    };
    let files = Vec::from_iter(
        repository
            .files
            .iter()
            .filter(|it| kinds::are_akin(&it.path, &sought.home.path)),
    );
    for (file, text) in files.iter().zip(parallel::map(files.clone(), read)) {
        let Some(text) = text else { continue };
        let mut lines = sought.lines_in(file, &text, reaches(file));
        lines.sort_by_key(|(sureness, line, _)| (*sureness, *line));
        let mut seen = FxHashSet::default();
        lines.retain(|(.., user)| seen.insert(user.map(|it| &it.name)));
        found.extend(lines.into_iter().map(|(sureness, line, user)| {
            let record = Use {
                path: shown(root, &file.path),
                is_test: file.is_test() || user.is_some_and(|it| it.is_test),
                symbol: user.map(|it| it.name.clone()),
                line: Some(line),
                is_unsure: sureness == Sureness::Possible,
                names: Vec::new(),
            };
            ((sureness, kinds::is_aside(&file.path)), record)
        }));
    }
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|(_, it)| it).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sureness {
    Likely,
    /// Other types have a member of that name, and nothing tells whose this is.
    Possible,
}

/// A symbol as its users spell it.
struct Sought<'a> {
    home: &'a File,
    symbol: &'a Symbol,
    name: &'a str,
    /// The type that it is a member of, if any.
    owner: Option<&'a str>,
    /// Whether another file has a function or a type of that name.
    has_twin: bool,
    /// The other types that have a member of that name.
    rivals: FxHashSet<&'a str>,
}

/// Whether a variable is called after a type, as `ctx` is after `Context`.
fn is_called_after(variable: &str, owner: &str) -> bool {
    let variable = variable
        .rsplit('_')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let mut letters = owner.chars().flat_map(char::to_lowercase);
    variable.len() > 2 && variable.chars().all(|own| letters.any(|it| it == own))
}

impl<'a> Sought<'a> {
    fn new(repository: &'a Repository, home: &'a File, symbol: &'a Symbol) -> Sought<'a> {
        let (outer, name) = match symbol.split_name() {
            (outer, own) if CONSTRUCTORS.contains(&own) => ("", own_name(outer)),
            parts => parts,
        };
        let is_module = home
            .symbols
            .iter()
            .any(|it| it.name == outer && it.sort == "module");
        let owner = Some(own_name(outer)).filter(|it| !it.is_empty() && !is_module);
        let namesakes = repository
            .files
            .iter()
            .flat_map(|it| &it.symbols)
            .map(Symbol::split_name);
        let rivals = namesakes.filter(|it| it.1 == name).map(|it| own_name(it.0));
        let is_twin = |it: &Symbol| it.name == name && it.sort != "declaration";
        let mut others = repository.files.iter().filter(|it| it.path != home.path);
        Sought {
            has_twin: others.any(|it| it.symbols.iter().any(is_twin)),
            rivals: rivals
                .filter(|it| !it.is_empty() && Some(*it) != owner)
                .collect(),
            home,
            symbol,
            name,
            owner,
        }
    }

    /// The lines of a file that may use it, each with the symbol around it.
    fn lines_in<'f>(
        &self,
        file: &'f File,
        text: &str,
        is_in_reach: bool,
    ) -> Vec<(Sureness, usize, Option<&'f Symbol>)> {
        let is_home = file.path == self.home.path;
        // A file's own function hides one of the same name.
        let hides = |it: &Symbol| it.name == self.name && it.sort != "declaration";
        // Imports are not all resolved, so a file that speaks of the module or its folder may well use it.
        let modules = [
            kinds::stem(&self.home.path),
            paths::name(paths::folder(&self.home.path)),
        ];
        let is_in_reach = is_in_reach || modules.iter().any(|it| identifiers::has_name(text, it));
        let is_hidden = self.owner.is_none() && !is_home && file.symbols.iter().any(hides);
        if is_hidden || (!is_in_reach && (self.has_twin || !identifiers::is_code(self.name))) {
            return Vec::new();
        }
        let knows_owner = self.owner.is_some_and(|it| identifiers::has_name(text, it));
        let of_line = |(number, line): (usize, &str)| {
            let user = file.around((number, number));
            let defines = |it: &Symbol| {
                it.lines.0 <= number && number <= it.head_end && it.is_called(self.name)
            };
            let is_no_use = match user {
                _ if kinds::is_comment(line) || file.symbols.iter().any(defines) => true,
                Some(user) if is_home && user.name == self.symbol.name => true,
                // A long value is most often a text.
                Some(user)
                    if user.is_value()
                        && number > user.lines.0
                        && !line.contains(['(', ',', '.']) =>
                {
                    true
                }
                Some(user) => user
                    .docstring
                    .is_some_and(|it| overlap(it, (number, number))),
                None => {
                    file.imports.iter().any(|it| it.line == number) || !line.contains(['(', '='])
                }
            };
            let sureness = self.sureness(line, user, file).filter(|_| !is_no_use)?;
            (sureness == Sureness::Likely || knows_owner).then_some((sureness, number, user))
        };
        let naming = (1..)
            .zip(text.lines())
            .filter(|(_, line)| identifiers::has_name(line, self.name));
        naming.filter_map(of_line).collect()
    }

    /// None if the line has the name only as something else's.
    fn sureness(&self, line: &str, user: Option<&Symbol>, file: &File) -> Option<Sureness> {
        let Some(owner) = self.owner else {
            // The `f` of `f"…"` is no name.
            let is_prefix = |name: &str| {
                line[name.as_ptr().addr() - line.as_ptr().addr() + name.len()..]
                    .starts_with(['"', '\''])
            };
            let mut places = identifiers::names(line).filter(|it| *it == self.name);
            return places.any(|it| !is_prefix(it)).then_some(Sureness::Likely);
        };
        let of_place = |name: &str| {
            let before = &line[..name.as_ptr().addr() - line.as_ptr().addr()];
            let receiver = match before.ends_with(['.', ':', '>']) {
                true => identifiers::names(before).last().unwrap_or_default(),
                false => kinds::has_bare_members(&file.path).then_some("this")?,
            };
            let is_of = |owner: &str| match receiver {
                "self" | "this" | "cls" | "Self" => {
                    user.is_some_and(|it| own_name(it.split_name().0) == owner)
                }
                _ => is_called_after(receiver, owner),
            };
            let is_heir = || {
                let class = user.and_then(|user| {
                    file.symbols
                        .iter()
                        .find(|it| it.name == user.split_name().0)
                });
                class.is_some_and(|it| identifiers::has_name(&it.signature, owner))
            };
            match self.rivals.is_empty() || is_of(owner) {
                true => Some(Sureness::Likely),
                false if receiver == "super" => is_heir().then_some(Sureness::Likely),
                false => (!self.rivals.iter().any(|it| is_of(it))).then_some(Sureness::Possible),
            }
        };
        identifiers::names(line)
            .filter(|it| *it == self.name)
            .filter_map(of_place)
            .min()
    }
}

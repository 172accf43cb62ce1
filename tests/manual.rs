//! The manual is true: its examples run, and its roff pages are those of today's tools.

use std::fs;
use std::path::{Path, PathBuf};

use crate::scratch::{CHECKOUT, Scratch};
use crate::scripted_server::{Server, response};

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let listing = fs::read_dir(Path::new(CHECKOUT).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    listing
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

/// The names of the tools, in order.
pub fn tools() -> Vec<String> {
    let mut names = Vec::from_iter(files_in("tools", "rs").iter().map(|path| stem(path)));
    names.sort();
    names
}

fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(CHECKOUT).join(file)).unwrap()
}

/// The shop, where an example that names a model can reach none but ours.
fn shop() -> Scratch {
    Scratch::shop().with_model("", &Server::start(&[response("404 Not Found", "")]).url)
}

#[test]
fn roff_pages_match_their_sources() {
    let it = Scratch::new();
    let commands = tools().into_iter().map(|tool| {
        (
            format!("man1/{tool}.1"),
            it.text(&format!("{tool} --generate man")),
        )
    });
    let topics = files_in("man", "md").into_iter().map(|path| {
        let (page, markdown) = (stem(&path), read(&path));
        let (name, section) = page.rsplit_once('.').unwrap();
        (
            format!("man{section}/{page}"),
            mandown::convert(&markdown, name, section.parse().unwrap()),
        )
    });
    for (file, roff) in commands.chain(topics) {
        let path = Path::new(CHECKOUT).join("man").join(&file);
        if std::env::var_os("OKF_WRITE_MAN").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &roff).unwrap();
        }
        assert!(
            fs::read_to_string(path).is_ok_and(|kept| kept == roff),
            "man/{file} is out of date: run make man"
        );
    }
}

#[test]
fn help_fits_a_screen_and_its_examples_run() {
    for tool in tools() {
        let it = shop();
        let help = it.text(&format!("{tool} --help"));
        assert!(
            help.lines().count() <= 50 && help.lines().all(|line| line.chars().count() <= 120),
            "{help}"
        );
        let examples = help.split_once("Examples:\n").unwrap().1;
        it.ok(examples);
    }
}

/// Runs the `sh` blocks of a document in turn, and compares its `console` blocks with what is printed.
pub fn follow(it: &Scratch, document: &Path) {
    let mut setting = String::new();
    for block in read(document).split("```").skip(1).step_by(2) {
        if let Some(script) = block.strip_prefix("sh\n") {
            it.ok(&format!("{setting}{script}"));
        }
        for exchange in block
            .strip_prefix("console")
            .into_iter()
            .flat_map(|session| session.split("\n$ ").skip(1))
        {
            let exchange = exchange.replace("|\n", "| ");
            let (command, shown) = exchange.split_once('\n').unwrap_or((&exchange, ""));
            let printed = it.text(&format!("exec 2>&1; {setting}{command}"));
            if command.starts_with("cd ") {
                setting += &format!("{command}\n");
            }
            assert_eq!(
                printed.trim_end(),
                shown.trim_end(),
                "{}: {command}",
                document.display()
            );
        }
    }
}

#[test]
fn the_documents_examples_run() {
    for document in files_in("man", "md")
        .into_iter()
        .chain(["README.md".into()])
    {
        follow(&shop(), &document);
    }
}

#[test]
fn every_tool_and_rule_has_its_entry() {
    tools()
        .iter()
        .for_each(|tool| assert!(read("README.md").contains(&format!("`{tool}`")), "{tool}"));
    let manual = read("man/okf-rules.7.md");
    for rule in okf_checks::rules::ALL {
        assert!(
            manual.contains(&format!(
                "**{}** ({})",
                rule.name,
                serde_json::json!(rule.severity).as_str().unwrap()
            )),
            "{}",
            rule.name
        );
    }
}

#[test]
fn the_shop_is_what_its_sources_make() {
    let rows = |database: rusqlite::Connection| -> String {
        let all = "SELECT group_concat(concat_ws(' ', order_id, placed_on, fiscal_year, status, net_cents, cost_cents)) FROM orders";
        database.query_row(all, [], |row| row.get(0)).unwrap()
    };
    let (it, rebuilt) = (
        Scratch::shop(),
        rusqlite::Connection::open_in_memory().unwrap(),
    );
    rebuilt.execute_batch(&it.read("shop.sql")).unwrap();
    assert_eq!(
        rows(rusqlite::Connection::open(it.path("shop.db")).unwrap()),
        rows(rebuilt)
    );
    it.ok("make check; okf-init new; cmp Makefile new/Makefile");
}

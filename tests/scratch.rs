//! A scratch folder in which shell commands run, with the tools on the PATH and none of the user's settings.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// The import, as `make ingest` runs it.
pub const IMPORT: &str = "okf-chunk --root wiki sources | okf-ground | okf-draft --whole -w";
/// The same with a page for each section.
pub const BY_SECTION: &str = "okf-chunk --root wiki sources | okf-ground | okf-draft | okf-apply";
/// What makes root mind the permissions of files, for the command that follows it.
pub const AS_A_USER: &str =
    "$([ \"$(id -u)\" != 0 ] || echo setpriv --bounding-set -dac_override,-dac_read_search)";
pub const DUMMY_KEY: &str = "dummy-key-for-tests";
pub const NONE: [&str; 0] = [];

pub struct Scratch {
    home: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A page of type Note, with further frontmatter lines.
pub fn note(front: &str, body: &str) -> String {
    format!(
        "---\ntype: Note\n{front}{}---\n{body}",
        if front.is_empty() { "" } else { "\n" }
    )
}

/// The settings of a property test that gives the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

pub fn seeded_rng() -> TestRng {
    TestRng::deterministic_rng(RngAlgorithm::ChaCha)
}

pub fn pick<T: Copy>(rng: &mut TestRng, among: &[T]) -> T {
    among[rng.random_range(0..among.len())]
}

pub fn tools_folder() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_okf-ls")).parent().unwrap()
}

impl Scratch {
    pub fn new() -> Scratch {
        let home = tempfile::Builder::new().prefix("okf").tempdir().unwrap();
        fs::create_dir(home.path().join("project")).unwrap();
        Scratch {
            home,
            variables: Vec::new(),
        }
    }

    /// A marked `wiki/` with these pages, each a Note with this body.
    pub fn wiki(pages: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch::new();
        scratch.write("wiki/okf.yaml", "root: true\n");
        pages
            .iter()
            .for_each(|(id, body)| scratch.page(id, "", body));
        scratch
    }

    /// The example, committed.
    pub fn shop() -> Scratch {
        let scratch = Scratch::new();
        scratch.ok("cp -R \"$CHECKOUT/examples/shop/.\" .");
        scratch.commit();
        scratch
    }

    pub fn with(mut self, name: &str, value: &str) -> Scratch {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Points `okf-llm` at a server of the test's own, with a key that opens nothing.
    pub fn with_model(self, model: &str, url: &str) -> Scratch {
        let keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY"];
        keys.iter().fold(
            self.with("OKF_MODEL", model).with("OKF_BASE_URL", url),
            |it, name| it.with(name, DUMMY_KEY),
        )
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.home.path().join("project").join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn page(&self, id: &str, front: &str, body: &str) {
        self.write(&format!("wiki/{id}.md"), note(front, body));
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        self.has(file, old);
        self.write(file, self.read(file).replace(old, new));
    }

    #[track_caller]
    pub fn has(&self, file: &str, text: &str) {
        assert!(
            self.read(file).contains(text),
            "no {text:?} in {file}:\n{}",
            self.read(file)
        );
    }

    #[track_caller]
    pub fn lacks(&self, file: &str, text: &str) {
        assert!(
            !self.read(file).contains(text),
            "{text:?} in {file}:\n{}",
            self.read(file)
        );
    }

    /// Every file below a folder, less git's and the journal.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let file = format!("{folder}/{}", entry.file_name().to_string_lossy());
            if !entry.path().is_dir() {
                files.insert(
                    file,
                    String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned(),
                );
            } else if !file.ends_with("/.git") && !file.ends_with("/.okf-state") {
                files.extend(self.tree(&file));
            }
        }
        files
    }

    pub fn commit(&self) {
        self.ok("git init -q && git add -A && git commit -q --allow-empty --no-verify -m 'Save'");
    }

    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command
            .args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command.env_clear().env(
            "PATH",
            format!(
                "{}:{}",
                tools_folder().display(),
                std::env::var("PATH").unwrap()
            ),
        );
        command
            .env("HOME", self.home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("CHECKOUT", CHECKOUT);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "tester")
                .env(format!("GIT_{role}_EMAIL"), "t@example.invalid");
        }
        command
            .env("OKF_NOW", "2026-07-01T12:00:00Z")
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        let output = self.command(script).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        };
        assert!(!ran.err.contains("panicked"), "{script}\n{}", ran.err);
        ran
    }

    /// Runs a script that must end with `code` and say `message` on stderr. Gives what it printed.
    #[track_caller]
    pub fn exits(&self, code: i32, script: &str, message: &str) -> Vec<String> {
        let ran = self.run(script);
        assert!(
            ran.code == code && ran.err.contains(message),
            "{script}\nexit {}\n{}{}",
            ran.code,
            ran.out,
            ran.err
        );
        ran.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| line.to_owned()))
            .collect()
    }

    /// The lines that a script prints, with JSON strings unquoted.
    #[track_caller]
    pub fn ok(&self, script: &str) -> Vec<String> {
        self.exits(0, script, "")
    }

    #[track_caller]
    pub fn text(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!(ran.code, 0, "{script}\n{}", ran.err);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Vec<serde_json::Value> {
        self.text(script)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Fails on a lint error, a broken link, or a claim that is not fresh or has lost its sentence.
    #[track_caller]
    pub fn assert_sound(&self) {
        self.ok("okf-lint wiki; okf-links --broken --fail wiki");
        self.ok("okf-claims --where '.state != \"fresh\" or .problem' --fail wiki");
    }
}

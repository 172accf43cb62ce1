//! What `make dist` made, installed as a user with no Rust would.

use std::path::Path;

use super::setting;
use crate::manual::{follow, tools};
use crate::scratch::Scratch;

const MB: u64 = 1_000_000;

/// Runs a script that installs into `top`, and then has only those tools and the system's on the PATH.
fn installed(script: &str) -> Scratch {
    let it = Scratch::new().with("DIST", &setting("DIST"));
    let it = it.with("PYTHON", &setting("PYTHON"));
    it.ok(script);
    let folders = std::env::split_paths(&setting("PATH")).collect::<Vec<_>>();
    let without_rust = folders.into_iter().filter(|it| !it.join("cargo").exists());
    let path = std::env::join_paths([it.path("top/bin")].into_iter().chain(without_rust));
    it.with("PATH", path.unwrap().to_str().unwrap())
}

/// The size of some files, where a link counts as no more than it is.
fn size(it: &Scratch, files: &str) -> u64 {
    let counted = it.text(&format!("find {files} -type f -exec cat {{}} + | wc -c"));
    counted.trim().parse().unwrap()
}

fn assert_is_whole_and_works(it: &Scratch) {
    for tool in tools() {
        assert!(it.text(&format!("top/bin/{tool} --help")).contains(&tool));
        for file in [
            format!("man/man1/{tool}.1"),
            format!("bash-completion/completions/{tool}"),
            format!("zsh/site-functions/_{tool}"),
            format!("fish/vendor_completions.d/{tool}.fish"),
        ] {
            it.has(&format!("top/share/{file}"), &tool["okf-".len()..]);
        }
    }
    it.has("top/share/man/man7/okf-tools.7", "TUTORIAL");
    it.ok("find top -name NOTICES -exec cat {} + | grep -c Oniguruma");
    assert!(size(it, "top/bin/okf-*") <= 80 * MB);
    follow(it, Path::new("man/okf-tools.7.md"));
    it.ok("\"$CHECKOUT/examples/demo\" demo");
}

#[test]
#[ignore = "needs make dist and pip"]
fn the_wheel_installs_and_the_tutorial_passes_with_no_python() {
    let it = installed(
        r#""$PYTHON" -m venv top; top/bin/pip install -q --no-index "$DIST"/*.whl; rm top/bin/python*"#,
    );
    assert!(size(&it, "\"$DIST\"/*.whl") <= 30 * MB);
    assert_is_whole_and_works(&it);
}

#[test]
#[ignore = "needs make dist"]
fn the_tarball_unpacks_anywhere_and_the_tutorial_passes() {
    let it = installed(r#"tar -xzf "$DIST"/*.tar.gz; mv okf-tools-* top"#);
    assert_is_whole_and_works(&it);
}

#[test]
#[ignore = "needs make dist, uv and pipx"]
fn uv_and_pipx_put_every_tool_on_the_path() {
    for install in [
        r#"UV_TOOL_BIN_DIR=$PWD/top/bin uv tool install --offline --no-index --python "$PYTHON""#,
        r#"PIPX_BIN_DIR=$PWD/top/bin UV_OFFLINE=1 pipx install --backend uv --python "$PYTHON""#,
    ] {
        let it = installed(&format!("{install} \"$DIST\"/*.whl"));
        for tool in tools() {
            assert!(it.path("top/bin").join(&tool).exists(), "{install}: {tool}");
        }
        follow(&it, Path::new("man/okf-tools.7.md"));
    }
}

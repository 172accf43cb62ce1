//! What a brief tells its writer to do, and how to answer.

use okf_ingest::catalogue::Entry;
use okf_text::markdown::escape;
use okf_text::{paths, text};

use crate::code::cited_by;
use crate::task::{Op, Task};
use crate::wiki::Wiki;

pub(super) const WRITING: &str = include_str!("writing.md");

const FORM: &str = include_str!("form.md");

const CODE_FORM: &str = include_str!("code-form.md");

/// How to write about code.
pub(super) fn explaining(task: &Task) -> &'static str {
    if task.is_overview() {
        include_str!("overview.md")
    } else {
        include_str!("part.md")
    }
}

pub(super) fn purpose(task: &Task) -> String {
    let [first, second] =
        [0, 1].map(|at| escape::code(task.pages.get(at).map_or("", |it| paths::id(it))));
    let name = escape::code(task.name.as_deref().unwrap_or_default());
    match task.op {
        Op::Read => "Read the source below, and work what is worth keeping into the wiki.".into(),
        Op::Repair => format!(
            "Some statements of {first} have lost their evidence, or have been overtaken. Send each again: as it is \
             if its lines still bear it out, or else corrected. Or leave it out. What was once so may stay as \
             history, with no citation."
        ),
        Op::Write if task.is_overview() => {
            "Write the page `overview`, of type Overview: the first that a newcomer to this code reads.".into()
        }
        Op::Write if !task.code.is_empty() => format!(
            "Write one page that explains this part of the code: {name}. If a page on it is there, add what that lacks."
        ),
        Op::Write if task.asked.is_some() => {
            "The owner asks the question below, and only the sources answer it. Add the answer to the page where it \
             belongs, in a sentence that has the words of the question and those that are expected."
                .into()
        }
        Op::Write => format!(
            "Pages link to {name}, which has no page. Write it, or give that name under `aliases` to the page that \
             covers it. Decline if it deserves none."
        ),
        Op::Merge => format!(
            "{first} and {second} may be about one thing. If so, reply with the one line `=== !merge FROM INTO`, \
             which joins them and repairs all links; then tidy the page. If not, decline."
        ),
        Op::Judge => "Judge each item below by its lines.".into(),
        Op::Resolve => format!("{first} and {second} contradict each other. A person corrects the one that is wrong, and says why."),
        Op::Review => format!("A person is to check {first}: {}.", task.why),
    }
}

/// The form of the reply, and for a writer at a shell the command that sends it under `id`.
pub(super) fn ending(wiki: &Wiki, task: &Task, id: Option<&String>) -> String {
    let root = text::shell_word(&wiki.root().shown);
    let is_repaired = |entry: &&Entry| task.op == Op::Repair && task.pages.contains(&entry.file);
    let mut cited = wiki.pages().filter(is_repaired).flat_map(cited_by);
    let cites_code = cited.any(|file| wiki.repository().file(&file).is_some());
    let send = if let Some(id) = id {
        let submit = format!("okf-submit --root {root} --task {id} -w");
        format!(
            "Send it with `{submit} < reply.md`. If there is nothing to write, add `--decline 'REASON'` instead. `okf-brief {root}/ID.md` shows any page in this form.\n"
        )
    } else {
        "Reply with that alone. If there is nothing to write, reply `=== !decline REASON`.\n"
            .to_owned()
    };
    match task.op {
        Op::Resolve => format!("Then run `{}`.\n", task.command(&wiki.root().shown)),
        Op::Review => format!(
            "If it is right, run `{}`, with a new `stale_after=DATE` if it has expired.\n",
            task.command(&wiki.root().shown)
        ),
        Op::Judge => format!("{}\n{send}", verdict_form(task)),
        _ if !task.code.is_empty() || cites_code => format!("{CODE_FORM}\n{send}"),
        _ => format!("{FORM}\n{send}"),
    }
}

/// How to answer the kinds of question that a task has.
fn verdict_form(task: &Task) -> String {
    let mut form =
        "# The reply\n\n```\n=== !verdict\n1 VERDICT: the reason\n2 VERDICT: the reason\n```\n\n"
            .to_owned();
    if task.questions.iter().any(|it| it.other.is_some()) {
        form += "A pair is `none` if both can be true, `superseded A` if A was once so and B has replaced it (or `superseded B`), \
            `scope-mismatch` if each holds for another case and does not say so, `soft` if \
            they are in tension, and `hard` if they cannot both be true.\n";
    }
    if task.questions.iter().any(|it| it.other.is_none()) {
        form += "A claim is `supported` or `unsupported`.\n";
    }
    form
}

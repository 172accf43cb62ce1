//! What `okf-llm` can do, and the built-in prompt for each.

/// What `okf-llm` can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Compile,
    Judge,
    Audit,
    Ask,
    Embed,
    Run,
    Doctor,
}

impl Task {
    /// Each task, with its name.
    pub const ALL: &[(&str, Task)] = &[
        ("compile", Task::Compile),
        ("judge", Task::Judge),
        ("audit", Task::Audit),
        ("ask", Task::Ask),
        ("embed", Task::Embed),
        ("run", Task::Run),
        ("doctor", Task::Doctor),
    ];

    /// The built-in prompt.
    pub fn prompt_file(self) -> Option<&'static str> {
        Some(match self {
            Task::Compile => include_str!("prompts/compile.md"),
            Task::Judge => include_str!("prompts/judge.md"),
            Task::Audit => include_str!("prompts/audit.md"),
            Task::Ask => include_str!("prompts/ask.md"),
            Task::Embed => {
                "{{.text // .statement // \"\\(.title // \"\")\\n\\(.body // \"\")\"}}\n"
            }
            Task::Run | Task::Doctor => return None,
        })
    }

    /// The kind of record that it takes, and the tool that prints those.
    pub(crate) fn input(self) -> Option<(&'static str, &'static str)> {
        match self {
            Task::Compile => Some(("task", "okf-brief --format json")),
            Task::Judge => Some(("pair", "okf-pairs")),
            Task::Audit => Some(("claim", "okf-claims")),
            _ => None,
        }
    }
}

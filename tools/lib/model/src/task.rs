//! What `okf-llm` can do, and the built-in prompt for each.

/// What `okf-llm` can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Compile,
    Extract,
    Write,
    Judge,
    Audit,
    Repair,
    Ask,
    Embed,
    Run,
    Doctor,
}

impl Task {
    /// Each task, with its name.
    pub const ALL: &[(&str, Task)] = &[
        ("compile", Task::Compile),
        ("extract", Task::Extract),
        ("write", Task::Write),
        ("judge", Task::Judge),
        ("audit", Task::Audit),
        ("repair", Task::Repair),
        ("ask", Task::Ask),
        ("embed", Task::Embed),
        ("run", Task::Run),
        ("doctor", Task::Doctor),
    ];

    /// The built-in prompt.
    pub fn prompt_file(self) -> Option<&'static str> {
        Some(match self {
            Task::Compile => include_str!("prompts/compile.md"),
            Task::Extract => include_str!("prompts/extract.md"),
            Task::Write => include_str!("prompts/write.md"),
            Task::Judge => include_str!("prompts/judge.md"),
            Task::Audit => include_str!("prompts/audit.md"),
            Task::Repair => include_str!("prompts/repair.md"),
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
            Task::Extract => Some(("chunk", "okf-chunk")),
            Task::Write => Some(("concept", "okf-ground")),
            Task::Judge => Some(("pair", "okf-pairs")),
            Task::Audit | Task::Repair => Some(("claim", "okf-claims")),
            _ => None,
        }
    }
}

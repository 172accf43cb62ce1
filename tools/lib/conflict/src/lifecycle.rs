//! The one place that decides what becomes of a flag: it is raised, hardened or closed, it lapses, or it is left as it is.

use okf_bundle::contradiction::Severity;

/// What is known of a pair of statements before a ruling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Unflagged,
    Open(Severity),
    Resolved,
}

/// What was made of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    /// Code or a judge sees a conflict.
    Conflict(Severity),
    /// A judge sees none.
    NoConflict,
    /// A judge sees that the page already tells of the difference.
    Said,
    /// A judge sees an update, in which the side with this number has been overtaken.
    Superseded(usize),
    /// One of the statements no longer claims to hold.
    Lapsed,
    /// An open flag was listed for review, and nobody judged it.
    Unjudged,
    /// A person has settled it.
    Settled,
}

impl Ruling {
    /// A judge's verdict. `older` is the side that `superseded` means; with none, an update cannot be told from a conflict.
    pub fn named(verdict: &str, older: Option<usize>) -> Option<Ruling> {
        Some(match (verdict, older) {
            ("none", _) => Ruling::NoConflict,
            ("said", _) => Ruling::Said,
            ("superseded", Some(older)) => Ruling::Superseded(older),
            ("superseded", None) => Ruling::Conflict(Severity::ScopeMismatch),
            _ => Ruling::Conflict(serde_json::from_value(verdict.into()).ok()?),
        })
    }

    /// The name of the verdict, if it is one.
    pub fn verdict(self) -> Option<&'static str> {
        match self {
            Ruling::Conflict(severity) => Some(severity.name()),
            Ruling::NoConflict => Some("none"),
            Ruling::Said => Some("said"),
            Ruling::Superseded(_) => Some("superseded"),
            Ruling::Lapsed | Ruling::Unjudged | Ruling::Settled => None,
        }
    }
}

/// What is to be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The flag is open at this severity: it is raised, hardened or kept.
    Hold(Severity),
    Close,
    Nothing,
}

/// A flag never gets milder, and never opens again. Only a person closes a hard one.
pub fn next(state: State, ruling: Ruling) -> Step {
    match (state, ruling) {
        (State::Resolved, _) => Step::Nothing,
        (State::Unflagged, Ruling::Conflict(severity)) => Step::Hold(severity),
        (State::Unflagged, _) => Step::Nothing,
        (State::Open(_), Ruling::Settled) => Step::Close,
        (State::Open(was), Ruling::Conflict(severity)) => Step::Hold(was.max(severity)),
        (State::Open(Severity::Hard), _) => Step::Hold(Severity::Hard),
        (State::Open(was), Ruling::Unjudged) => Step::Hold(was),
        (
            State::Open(_),
            Ruling::NoConflict | Ruling::Said | Ruling::Superseded(_) | Ruling::Lapsed,
        ) => Step::Close,
    }
}

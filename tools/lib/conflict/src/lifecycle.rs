//! The one place that decides what becomes of a flag: it is raised, hardened, closed, or left as it is.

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
    /// An open flag was listed for review, and nobody judged it.
    Unjudged,
    /// A person has settled it.
    Settled,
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
        (State::Open(_), Ruling::NoConflict) => Step::Close,
    }
}

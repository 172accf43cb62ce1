//! A word or two on whether a page can be trusted.

use okf_evidence::Doubt;
use serde::Serialize;

/// How a thing is coloured. The words always say the same.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    Plain,
    Warn,
    Bad,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Badge {
    pub tone: Tone,
    pub text: &'static str,
}

/// Some badges, and the place of one that the script adds on the day of expiry.
pub fn html(badges: &[Badge], expiry_to_come: Option<jiff::Timestamp>) -> String {
    let each = badges.iter().map(|it| {
        let tone = serde_json::json!(it.tone);
        format!(
            " <span class=\"badge {}\">{}</span>",
            tone.as_str().unwrap_or_default(),
            it.text
        )
    });
    each.chain(expiry_to_come.map(|at| format!(" <span data-expires=\"{at}\"></span>")))
        .collect()
}

pub const DRAFT: Badge = Badge {
    tone: Tone::Warn,
    text: "Draft",
};

pub const CHECKED: Badge = Badge {
    tone: Tone::Good,
    text: "Checked by a person",
};

pub fn badge_of(doubt: Doubt) -> Badge {
    let (tone, text) = match doubt {
        Doubt::Expired => (Tone::Warn, "Expired"),
        Doubt::ReviewOutdated => (Tone::Warn, "Changed since review"),
        Doubt::ReviewUnchecked => (Tone::Warn, "Review not confirmed"),
        Doubt::SentBack => (Tone::Warn, "Sent back"),
        Doubt::EvidenceChanged => (Tone::Warn, "Source changed or gone"),
        Doubt::Corrected => (Tone::Warn, "Source corrected"),
        Doubt::Overtaken => (Tone::Warn, "Partly outdated"),
        Doubt::Unsupported | Doubt::Doubtful => (Tone::Warn, "Partly unsupported"),
        Doubt::Disputed => (Tone::Bad, "Disputed"),
        Doubt::Superseded => (Tone::Warn, "No longer in force"),
        Doubt::Unreadable => (Tone::Warn, "Records unreadable"),
    };
    Badge { tone, text }
}

//! Keeping the ties of corrections true as their sources are imported, and go.

use std::sync::Arc;

use anyhow::Result;
use okf_bundle::sources::corrections::{Correction, Tie};
use okf_bundle::{Root, ledger};
use okf_edit::Plan;
use okf_evidence::overruled::{Overruled, place};

use crate::recorded::Recorded;

/// The corrections of a source.
pub fn of(root: &Root, source: &str) -> Vec<Arc<Correction>> {
    let own = root
        .corrections()
        .iter()
        .filter(|it| it.tie.source == source);
    own.cloned().collect()
}

/// What the page of a source has of each of its corrections, to tell when its text is out of date.
pub fn keys(corrections: &[Arc<Correction>]) -> Vec<String> {
    let key = |it: &Arc<Correction>| ledger::key(&format!("{} {}", it.tie.number, it.statement));
    corrections.iter().map(key).collect()
}

/// Pins the overruled lines where they are now, since it is by their surroundings that a later change is found. A
/// correction that was made to a forebear gets a tie to this source too.
pub fn renew(plan: &mut Plan, source: &Recorded) -> Result<()> {
    for correction in &source.corrections {
        let mut tie = Tie {
            source: source.document.found.file.clone(),
            is_gone: false,
            ..correction.tie.clone()
        };
        tie.overrules
            .resource
            .file
            .clone_from(&source.resource.file);
        let place = Overruled::find(correction, &source.evidence).filter(|it| !it.has_changed);
        if let Some(pin) = place.and_then(|it| source.pin(it.lines)) {
            if pin.version != tie.overrules.version {
                tie.landmarks = place::landmarks(&source.evidence, &pin);
            }
            tie.overrules = tie.overrules.repinned(pin);
        }
        let is_own = tie.source == correction.tie.source;
        plan.write(
            &if is_own {
                correction.file.clone()
            } else {
                tie.file()
            },
            tie.render()?,
        )?;
    }
    Ok(())
}

/// A correction that is gone has been taken back. Those of a source that is gone wait for it to return.
pub fn note_gone(plan: &mut Plan, source: &str) -> Result<()> {
    for (file, _) in Tie::all(&plan.root) {
        let Some(tie) = plan.read(&file)?.map(|it| Tie::parse(&it)).transpose()? else {
            continue;
        };
        if tie.correction == source {
            plan.delete(&file)?;
        } else if tie.source == source {
            plan.write(
                &file,
                Tie {
                    is_gone: true,
                    ..tie
                }
                .render()?,
            )?;
        }
    }
    Ok(())
}

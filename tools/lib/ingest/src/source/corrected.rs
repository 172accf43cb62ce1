//! A source as it may be shown: with its corrections in the place of the lines that they overrule.

use okf_bundle::Root;
use okf_bundle::sources::corrections::Correction;
use okf_evidence::Source;
use okf_evidence::overruled::{self, Overruled};

use super::Document;

impl Document {
    /// Its lines that corrections overrule. Those of a `forebear` hold for it too.
    pub fn overruled(&self, root: &Root, forebear: Option<&String>) -> Vec<Overruled> {
        let is_its =
            |it: &Correction| it.tie.source == self.found.file || Some(&it.tie.source) == forebear;
        Overruled::all(root, is_its, || Some(Source::new(self.evidence())))
    }

    /// It, with these corrections in its text, each after its `label`. None if there are none. The lines keep their
    /// numbers and it keeps its hash, but claims cannot be pinned to it.
    pub fn corrected(
        &self,
        all: &[Overruled],
        label: &dyn Fn(&Overruled) -> String,
    ) -> Option<Document> {
        let file = self.found.location();
        let text =
            (!all.is_empty()).then(|| overruled::with_corrections(&self.text, file, all, label))?;
        Some(Document {
            hash: self.hash.clone(),
            file_hash: self.file_hash.clone(),
            warnings: self.warnings.clone(),
            places: self.places.clone(),
            ..self.with_only(text)
        })
    }

    /// It, as a reader is to see it.
    pub fn into_shown(self, root: &Root, forebear: Option<&String>) -> Document {
        let corrected = self.corrected(&self.overruled(root, forebear), &Overruled::label);
        corrected.unwrap_or(self)
    }
}

//! A model that runs in this process. It is loaded only when the cache lacks an answer.

use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};
use okf_infer::{Embedder, Entailer, Prefixes};
use okf_stream::note;

use crate::hub::{self, Stored};
use crate::{ModelOptions, Task};

const USUAL_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MULTILINGUAL_EMBEDDER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const USUAL_ENTAILER: &str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli";

pub struct Local {
    pub name: String,
    /// None in a dry run, if it would have to be downloaded.
    stored: Option<Stored>,
    pub prefixes: Prefixes,
    embedder: OnceLock<Result<Embedder>>,
    entailer: OnceLock<Result<Entailer>>,
}

impl Local {
    /// None unless `model` is `local` or `local:NAME`.
    pub fn named(model: &str, task: Task, options: &ModelOptions) -> Result<Option<Local>> {
        let is_dry_run = options.dry_run;
        let Some(("local", name)) = model.split_once(':').or(Some((model, ""))) else {
            return Ok(None);
        };
        let usual = match task {
            Task::Embed if options.language.is_english() => USUAL_EMBEDDER,
            Task::Embed => MULTILINGUAL_EMBEDDER,
            Task::Judge | Task::Audit => USUAL_ENTAILER,
            _ => bail!(
                "a local model can only embed, judge and audit; name it in OKF_EMBED_MODEL or OKF_JUDGE_MODEL"
            ),
        };
        let name = if name.is_empty() { usual } else { name };
        let stored = match hub::find(name)? {
            None if is_dry_run => {
                note(format!("{name} would be downloaded first"));
                None
            }
            None => Some(hub::fetch(name)?),
            found => found,
        };
        let mut prefixes = Prefixes::default();
        // The usual models are known to want none, so a copy that lacks those files still needs no network.
        if let Some(stored) = &stored
            && task == Task::Embed
            && ![USUAL_EMBEDDER, MULTILINGUAL_EMBEDDER].contains(&name)
        {
            if !is_dry_run {
                hub::fetch_prompts(name, stored)?;
            }
            prefixes = Prefixes::read(&stored.folder).with_context(|| name.to_owned())?;
        }
        Ok(Some(Local {
            prefixes,
            name: name.to_owned(),
            stored,
            embedder: OnceLock::new(),
            entailer: OnceLock::new(),
        }))
    }

    pub fn revision(&self) -> Option<String> {
        self.stored.as_ref().map(|it| it.revision.clone())
    }

    pub fn embedder(&self) -> Result<&Embedder> {
        self.loaded(&self.embedder, Embedder::open)
    }

    pub fn entailer(&self) -> Result<&Entailer> {
        self.loaded(&self.entailer, Entailer::open)
    }

    fn loaded<'a, T>(
        &self,
        cell: &'a OnceLock<Result<T>>,
        open: fn(&std::path::Path) -> Result<T>,
    ) -> Result<&'a T> {
        let Some(stored) = &self.stored else {
            bail!("{} has not been downloaded", self.name)
        };
        cell.get_or_init(|| open(&stored.folder))
            .as_ref()
            .map_err(|error| anyhow!("{}: {error:#}", self.name))
    }
}

//! Naming a page: its root, its file, and the keys by which a record does so.

use std::borrow::Cow;
use std::sync::Arc;

use okf_stream::{Record, trouble};
use okf_text::{limits, paths};
use serde::{Deserialize, Serialize};

use crate::{Page, Root, files};

/// Where a page is, and the record that named it.
#[derive(Clone, Debug)]
pub struct PageRef {
    pub root: Arc<Root>,
    /// The path within the bundle, with `.md`.
    pub file: String,
    pub record: Option<Record>,
}

/// The keys by which a record names a page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub root: String,
    pub path: String,
    pub id: String,
}

impl PageRef {
    /// The path within the bundle, less `.md`.
    pub fn id(&self) -> &str {
        paths::id(&self.file)
    }

    /// The path from the current directory.
    pub fn path(&self) -> String {
        self.root.show(&self.file)
    }

    /// The keys that name this page in a record.
    pub fn place(&self) -> Place {
        Place {
            root: self.root.shown.clone(),
            path: self.path(),
            id: self.id().to_owned(),
        }
    }

    /// Reads the page. A bad one comes back with `error` set; only a failure of the disk is also trouble.
    pub fn read(&self) -> Page {
        let bytes = files::read(&self.root.path(&self.file), limits::PAGE);
        if let Err(error) = &bytes
            && error.is::<std::io::Error>()
        {
            trouble(format!("{}: {error}", self.path()));
        }
        Page::from_bytes(bytes).under(self.root.version())
    }

    /// The page for a model's context. Masking comes before cutting, which could part a secret from its label.
    pub fn read_masked(&self) -> Page {
        let page = self.read();
        match okf_text::secrets::mask(&page.text) {
            Cow::Owned(text) => Page::parse(text).under(page.version),
            Cow::Borrowed(_) => page,
        }
    }
}

impl Root {
    /// A page of this bundle.
    pub fn page(self: &Arc<Root>, file: impl Into<String>) -> PageRef {
        PageRef {
            root: self.clone(),
            file: file.into(),
            record: None,
        }
    }
}

impl Page {
    /// Says on stderr if nothing of the page could be read, for a tool whose records have no place for that.
    pub fn noting_unreadable(self, at: &PageRef) -> Page {
        if let Some(error) = self.error.as_ref().filter(|error| error.unreadable) {
            okf_stream::note(format!("{}: skipped: {}", at.path(), error.message));
        }
        self
    }
}

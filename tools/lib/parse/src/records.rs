//! What `okf-code` prints.

use okf_outline::File;
use okf_stream::Records;
use serde::Serialize;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Record<'a> {
    Symbol {
        path: &'a str,
        name: &'a str,
        sort: &'a str,
        lines: (usize, usize),
        signature: &'a str,
        doc: Option<&'a str>,
        public: bool,
        rank: f32,
    },
    Import {
        path: &'a str,
        line: usize,
        name: &'a str,
        target: Option<&'a str>,
    },
}

/// The imports of a file, and then its symbols.
pub fn push(file: &File, records: &mut Records) {
    let path = &file.path;
    for it in &file.imports {
        records.push(&Record::Import {
            path,
            line: it.line,
            name: &it.name,
            target: it.target.as_deref(),
        });
    }
    for it in &file.symbols {
        let doc = Some(it.doc.as_str()).filter(|it| !it.is_empty());
        records.push(&Record::Symbol {
            path,
            name: &it.name,
            sort: &it.sort,
            lines: it.lines,
            signature: &it.signature,
            doc,
            public: it.is_public,
            rank: it.rank,
        });
    }
}

//! The sizes past which input is refused.

/// A size limit, with the name that its refusal gives.
#[derive(Clone, Copy)]
pub struct Limit {
    name: &'static str,
    /// The largest size that is accepted.
    pub bytes: usize,
}

const MIB: usize = 1 << 20;

/// A page or a text source.
pub const PAGE: Limit = Limit {
    name: "a page or text source",
    bytes: 32 * MIB,
};
/// A document or an archive, as it lies on disk and with all its parts unpacked.
pub const DOCUMENT: Limit = Limit {
    name: "a document or an archive, unpacked",
    bytes: 512 * MIB,
};
/// A source that `okf-put` stores, which must fit one line of input as base64.
pub const STORED: Limit = Limit {
    name: "a source on stdin",
    bytes: 128 * MIB,
};
/// A frontmatter block or an `okf.yaml`, with its aliases expanded.
pub const FRONTMATTER: Limit = Limit {
    name: "frontmatter",
    bytes: MIB,
};
/// A file that is parsed as code.
pub const CODE: Limit = Limit {
    name: "a file of code",
    bytes: 16 * MIB,
};
/// A sanctioned or executed query.
pub const SQL: Limit = Limit {
    name: "SQL",
    bytes: MIB,
};
/// One line of input, or one JSON file.
pub const LINE: Limit = Limit {
    name: "an input line",
    bytes: 256 * MIB,
};
/// The depth of YAML, JSON and SQL brackets.
pub const NESTING: usize = 64;

impl Limit {
    /// Fails if `size` is past the limit.
    pub fn check(self, size: usize) -> anyhow::Result<()> {
        anyhow::ensure!(
            size <= self.bytes,
            "past the limit of {} MiB for {}",
            self.bytes / MIB,
            self.name
        );
        Ok(())
    }
}

/// The message for input that is nested too deeply.
pub fn too_deep() -> String {
    format!("past the nesting limit of {NESTING}")
}

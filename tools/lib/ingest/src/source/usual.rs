//! Where sources are looked for.

use std::path::PathBuf;

use anyhow::Result;
use okf_bundle::sources::path_of;
use okf_bundle::{Root, files};
use okf_stream::trouble;

/// Where a wiki's sources are, unless the user says otherwise: under `sources:` in its `okf.yaml`, or else in `sources/`.
pub fn usual_places(root: &Root) -> Result<Vec<PathBuf>> {
    let listed = okf_bundle::config::Config::in_folder(&root.dir)?.sources;
    if listed.is_empty() {
        let folder = root.path(&okf_edit::sources_folder(root));
        let exists = !files::is_missing(&folder);
        return Ok(Vec::from_iter(exists.then_some(folder)));
    }
    let permitted = |file: &String| {
        let path = path_of(root, file);
        root.permit(&path)
            .map_err(|error| trouble(format!("{file}, under `sources` in okf.yaml: {error}")))
            .ok()?;
        Some(path)
    };
    Ok(listed.iter().filter_map(permitted).collect())
}

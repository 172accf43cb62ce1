//! The files that a published page links to: documents, sheets, sound, film and pictures.

use okf_bundle::files;
use okf_text::{limits, paths, secrets, text};

use crate::entry::Entry;
use crate::gate::Reason;
use crate::site::{OWN, Site};

/// None of these runs a script as a part of the site, and none is an archive, in which anything may lie.
const BINARY: &str = "pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub mp3 m4a wav ogg flac mp4 webm mov \
    png jpg jpeg gif webp avif bmp";
/// These are published with their secrets masked.
const TEXT: &str = "csv tsv txt ics";

/// A file of the wiki as the site would have it, after its address there. None unless it may be published with this page.
pub fn read(site: &Site, entry: &Entry, file: &str) -> Option<(String, Vec<u8>)> {
    let (root, gate) = (&site.bundle.root, site.gate);
    let (path, extension) = (root.path(file), paths::extension(file)?);
    let is_text = text::is_among(TEXT, extension);
    let is_known = is_text || text::is_among(BINARY, extension);
    // Pages are accounted for, and a link to code is no attachment.
    if extension == "md" || !path.is_file() || (!is_known && paths::leaves(file)) {
        return None;
    }
    let reason = match is_known {
        true => gate.reason_against_attachment(entry, file),
        false => Some(Reason::OtherKind),
    };
    if let Some(reason) = reason {
        gate.leave_out(reason, root.show(file));
        return None;
    }
    let copy = || {
        let mut bytes = root.read_named(&path, limits::DOCUMENT)?;
        if is_text {
            let whole = files::decode(bytes.clone())?;
            if let std::borrow::Cow::Owned(masked) = secrets::mask(&whole) {
                bytes = masked.into_bytes();
            }
        }
        let hash = okf_text::hash::sha256(&bytes);
        let address = format!("{OWN}/files/{}/{}", &hash[..16], paths::name(file));
        anyhow::Ok((address, bytes))
    };
    let left_out = |error| okf_stream::note(format!("{}: left out: {error:#}", root.show(file)));
    copy().map_err(left_out).ok()
}

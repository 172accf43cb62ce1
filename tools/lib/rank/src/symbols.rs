//! The citations of code in a pack. A footnote names only a file, and a reader who is to open it needs the symbol.

use okf_bundle::{Page, PageRef, Resource};
use okf_edit::cite;
use okf_evidence::{Assessor, Piece};
use okf_text::markdown::escape;
use okf_text::text;

/// The page with `^[file#symbol]` for each mark that stands for symbols. None if it has no such mark.
pub fn named(at: &PageRef, page: &Page, assessor: &Assessor) -> Option<Page> {
    let is_code = |resource: &str| okf_outline::kinds::is_code(&Resource::parse(resource).file);
    page.sources()
        .filter_map(|it| it.resource)
        .find(|it| is_code(it))?;
    let bundle = assessor.bundle(&at.root);
    let claims = okf_evidence::claims_of(assessor.checker(), &bundle, &at.file, Some(page)).ok()?;
    let (mut edits, mut labels) = (Vec::new(), Vec::new());
    for claim in &claims {
        for marker in claim.own_sentence().into_iter().flat_map(|it| it.markers) {
            let label = &page.text[marker.label.clone()];
            let file = page.source_with_id(label).and_then(|it| it.resource);
            let is_meant = |it: &&Piece| !it.is_implied() && file == Some(&it.resource.file);
            let pieces = Vec::from_iter(claim.pieces.iter().filter(is_meant));
            if pieces.iter().any(|it| it.symbol().is_some()) {
                let places = Vec::from_iter(pieces.into_iter().map(place_of));
                edits.push((marker.span.clone(), format!("^[{}]", places.join(", "))));
                labels.push(label.to_owned());
            }
        }
    }
    let text = (!edits.is_empty()).then(|| text::splice(&page.text, edits))?;
    Some(Page::parse(cite::drop_unused_footnotes(text, &labels)))
}

fn place_of(piece: &Piece) -> String {
    let file = piece.resource.name();
    let place = match (piece.symbol(), piece.found.lines) {
        (Some(symbol), _) => format!("{file}#{symbol}"),
        (None, Some(lines)) => format!("{file}:{}", okf_bundle::resource::spell_lines(lines)),
        (None, None) => file,
    };
    match place.contains(|c: char| !c.is_alphanumeric() && !"_-./#:".contains(c)) {
        true => escape::code(&text::one_line(&place)),
        false => place,
    }
}

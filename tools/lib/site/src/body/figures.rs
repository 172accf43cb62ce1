//! Where the figures of a page come from: each one's computation and parameters.

use okf_bundle::figure::{Address, in_words};
use okf_text::markdown::Link;

use super::Body;
use crate::html::escape;

impl Body<'_> {
    fn figure_row(&self, link: &Link) -> Option<String> {
        let site = self.printer.site;
        let entry = &site.entries[site.number(&self.resolve(link)?.file)?];
        let address = Address::read(&link.href)
            .ok()
            .filter(|_| entry.page.is_computation())?;
        let shown = if link.is_table_mark() {
            let headings = &self.entry.page.body().headings;
            let above = headings.iter().rfind(|it| it.span.start < link.span.start);
            above.map_or("The table".to_owned(), |it| {
                format!("The table under “{}”", it.text)
            })
        } else {
            link.text.clone()
        };
        let row = if address.keys.is_empty() {
            String::new()
        } else {
            format!(" where {}", in_words(&address.keys))
        };
        let cell = address
            .column
            .map_or(String::new(), |column| format!(": {column}{row}"));
        Some(format!(
            "<tr><td>{}</td><td>{}{}</td><td>{}</td></tr>",
            escape(&shown),
            self.leads(link).around(&entry.title),
            escape(&cell),
            escape(&in_words(&address.values))
        ))
    }

    /// A table of them, or nothing if the page has none.
    pub(super) fn figures(&self) -> String {
        let links = self.entry.page.body().links.iter();
        let figures = links.filter(|link| link.has_form_of_figure());
        let rows: String = figures.filter_map(|link| self.figure_row(link)).collect();
        if rows.is_empty() || self.is_embedded() {
            return String::new();
        }
        format!(
            "<h2>Where the figures come from</h2><p class=\"from\">This is what the page says of them. The site has not run these computations, and has not checked the figures.</p><table><thead><tr><th>Figure</th><th>Computation</th><th>Parameters</th></tr></thead><tbody>{rows}</tbody></table>"
        )
    }
}

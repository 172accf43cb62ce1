//! Filling the templates, and writing what they make.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use crate::out::Out;
use crate::site::{OWN, Site};
use crate::{navigation, trust};

const TEMPLATES: [(&str, &str); 8] = [
    ("asking.html", include_str!("../assets/asking.html")),
    ("frame.html", include_str!("../assets/frame.html")),
    ("parts.html", include_str!("../assets/parts.html")),
    ("page.html", include_str!("../assets/page.html")),
    ("list.html", include_str!("../assets/list.html")),
    ("home.html", include_str!("../assets/home.html")),
    ("review.html", include_str!("../assets/review.html")),
    ("feed.xml", include_str!("../assets/feed.xml")),
];

/// The parts of the one script that every page loads. A page opened from `file://` cannot import modules.
const SCRIPT: [&str; 7] = [
    include_str!("../assets/shared.js"),
    include_str!("../assets/words.js"),
    include_str!("../assets/dictionary.js"),
    include_str!("../assets/ranking.js"),
    include_str!("../assets/search.js"),
    include_str!("../assets/marking.js"),
    include_str!("../assets/expiry.js"),
];
const REVIEW_SCRIPT: [&str; 3] = [
    include_str!("../assets/shared.js"),
    include_str!("../assets/store.js"),
    include_str!("../assets/review.js"),
];

/// Writes the style sheet and the scripts.
fn write_assets(out: &Out, has_review: bool) -> Result<()> {
    let script =
        |parts: &[&str]| format!("(() => {{\n\"use strict\";\n{}}})();\n", parts.join("\n"));
    out.write(
        &format!("{OWN}/style.css"),
        include_str!("../assets/style.css"),
    )?;
    out.write(&format!("{OWN}/site.js"), script(&SCRIPT))?;
    if has_review {
        out.write(&format!("{OWN}/review.js"), script(&REVIEW_SCRIPT))?;
        out.write(
            &format!("{OWN}/store.html"),
            include_str!("../assets/store.html"),
        )?;
    }
    Ok(())
}

/// A number with commas between its thousands.
fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

pub struct Printer<'a> {
    pub site: &'a Site<'a>,
    pub out: &'a Out,
    templates: Environment<'static>,
    /// The tag of the wiki's.
    language: String,
}

impl<'a> Printer<'a> {
    /// Writes the style sheet and the script too.
    pub fn new(site: &'a Site<'a>, out: &'a Out) -> Result<Printer<'a>> {
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates.add_filter("grouped", grouped);
        for (name, source) in TEMPLATES {
            templates.add_template(name, source)?;
        }
        write_assets(out, site.options.review)?;
        Ok(Printer {
            site,
            out,
            templates,
            language: site.bundle.root.language_tag(),
        })
    }

    /// Writes a file of the site, within the frame that all have.
    pub fn print(&self, template: &str, address: &str, view: Value) -> Result<()> {
        self.out.write(address, self.fill(template, address, view)?)
    }

    /// The text of such a file.
    pub fn fill(&self, template: &str, address: &str, view: Value) -> Result<String> {
        let whole = context! {
            site => self.site.title,
            usual_language => self.language,
            top => Value::from_safe_string("../".repeat(address.matches('/').count())),
            tree => navigation::tree(self.site, "", address),
            crumbs => navigation::crumbs(self.site, address),
            has_review => self.site.options.review,
            has_tags => !self.site.tags.is_empty(),
            built => trust::day(self.site.options.now),
            ..view
        };
        Ok(self.templates.get_template(template)?.render(whole)?)
    }
}

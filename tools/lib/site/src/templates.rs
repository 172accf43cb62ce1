//! Filling the templates, and writing what they make.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use crate::out::Out;
use crate::site::{OWN, Site};
use crate::{navigation, trust};

const TEMPLATES: [(&str, &str); 7] = [
    ("frame.html", include_str!("../assets/frame.html")),
    ("parts.html", include_str!("../assets/parts.html")),
    ("page.html", include_str!("../assets/page.html")),
    ("list.html", include_str!("../assets/list.html")),
    ("home.html", include_str!("../assets/home.html")),
    ("review.html", include_str!("../assets/review.html")),
    ("feed.xml", include_str!("../assets/feed.xml")),
];

/// The files that every site has, as they are.
const ASSETS: [(&str, &str); 2] = [
    ("style.css", include_str!("../assets/style.css")),
    ("search.js", include_str!("../assets/search.js")),
];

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
        for (name, source) in TEMPLATES {
            templates.add_template(name, source)?;
        }
        for (name, content) in ASSETS {
            out.write(&format!("{OWN}/{name}"), content)?;
        }
        Ok(Printer {
            site,
            out,
            templates,
            language: site.bundle.root.language_tag(),
        })
    }

    /// Writes a file of the site, within the frame that all have.
    pub fn print(&self, template: &str, address: &str, view: Value) -> Result<()> {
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
        let printed = self.templates.get_template(template)?.render(whole)?;
        self.out.write(address, printed)
    }
}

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

pub struct Printer<'a> {
    pub site: &'a Site<'a>,
    pub out: &'a Out,
    templates: Environment<'static>,
}

impl<'a> Printer<'a> {
    /// Writes the style sheet and the script too.
    pub fn new(site: &'a Site<'a>, out: &'a Out) -> Result<Printer<'a>> {
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        TEMPLATES
            .into_iter()
            .try_for_each(|(name, source)| templates.add_template(name, source))?;
        out.write(
            &format!("{OWN}/style.css"),
            include_str!("../assets/style.css"),
        )?;
        out.write(
            &format!("{OWN}/search.js"),
            include_str!("../assets/search.js"),
        )?;
        Ok(Printer {
            site,
            out,
            templates,
        })
    }

    /// Writes a file of the site, within the frame that all have.
    pub fn print(&self, template: &str, address: &str, view: Value) -> Result<()> {
        let whole = context! {
            site => self.site.title,
            top => Value::from_safe_string("../".repeat(address.matches('/').count())),
            tree => navigation::tree(self.site, "", address),
            crumbs => navigation::crumbs(self.site, address),
            has_review => self.site.options.review,
            has_tags => !self.site.tags.is_empty(),
            built => trust::day(self.site.options.now),
            ..view
        };
        self.out.write(
            address,
            self.templates.get_template(template)?.render(whole)?,
        )
    }
}

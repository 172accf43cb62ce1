//! Telling a file that is as some release wrote it from one that has been edited, by its hash.

use okf_text::hash::sha256;
use okf_text::text;

/// The start of the hash of each template as released, written for a wiki in `wiki/`. A changed template adds its own.
const HASHES: &str = include_str!("templates/released.txt");

/// The name of the folder is told from the word "wiki" by what stands around it in a command or a path.
const AROUND: [(&str, &str); 9] = [
    (" ", "/"),
    ("`", "/"),
    ("(", "/"),
    (" ", " | okf"),
    (" ", " \\| okf"),
    (" ", " -"),
    (" ", "`"),
    ("' ", "    #"),
    ("' ", "\n"),
];

/// What is put into the templates for one project.
pub struct Fitting {
    /// The folder of the wiki, from the project.
    pub wiki: String,
    /// The command that runs our Makefile, with a space after it.
    pub make: &'static str,
    /// The folder of the wiki from the top of the repository, as the commit hook quotes it.
    pub for_hook: String,
    pub keeps_indexes: bool,
}

impl Fitting {
    /// Each text of a guide, or else of a script, with what stands in its place in this project.
    fn substitutions(&self, is_guide: bool) -> Vec<(String, String)> {
        if is_guide {
            let word = text::shell_word(&self.wiki);
            let between = |(before, after), name: &str| format!("{before}{name}{after}");
            let pair = |around| (between(around, "wiki"), between(around, &word));
            return AROUND.map(pair).into();
        }
        let for_make = self.wiki.replace('$', "$$").replace('#', "\\#");
        let tokens = if self.keeps_indexes { " 2000" } else { "" };
        let settings = [
            ("WIKI ?= wiki\n", format!("WIKI ?= {for_make}\n")),
            (
                "INDEX_TOKENS ?= 2000\n",
                format!("INDEX_TOKENS ?={tokens}\n"),
            ),
            ("wiki='wiki'", format!("wiki={}", self.for_hook)),
        ];
        settings.map(|(old, new)| (old.to_owned(), new)).into()
    }

    /// A template for this project. Only a guide has commands to fit.
    pub fn fit(&self, template: &str) -> String {
        let is_guide = !template.starts_with('#');
        let text = if is_guide {
            template.replace("make ", self.make)
        } else {
            template.to_owned()
        };
        let substitutions = self.substitutions(is_guide).into_iter();
        substitutions.fold(text, |text, (old, new)| text.replace(&old, &new))
    }

    /// Whether a file is what some release wrote for this project.
    pub fn is_released(&self, file: &str) -> bool {
        let is_guide = !file.starts_with('#');
        let text = if is_guide {
            file.replace(self.make, "make ")
        } else {
            file.to_owned()
        };
        let substitutions = self.substitutions(is_guide).into_iter();
        let template = substitutions.fold(text, |text, (old, new)| text.replace(&new, &old));
        let hash = sha256(template.trim_end());
        let mut released = HASHES.lines().filter_map(|line| line.split(' ').next());
        released.any(|start| !start.is_empty() && hash.starts_with(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_template_is_known_by_its_hash_in_any_project() {
        for (wiki, make) in [
            ("wiki", "make "),
            (".", "make -f okf.mk "),
            ("my pages", "make "),
            ("pages", "make "),
        ] {
            let fitting = Fitting {
                wiki: wiki.into(),
                make,
                for_hook: format!("'./{wiki}'"),
                keeps_indexes: wiki == "wiki",
            };
            for template in [
                crate::MAKEFILE,
                crate::GUIDE,
                crate::CODE_GUIDE,
                crate::SKILL,
                crate::git::HOOK,
            ] {
                assert!(
                    fitting.is_released(&fitting.fit(template)),
                    "add {} to released.txt",
                    &sha256(template.trim_end())[..16]
                );
                assert!(!fitting.is_released(&format!("{}Mine.\n", fitting.fit(template))));
            }
        }
    }
}

//! Text into HTML and out of it, and the cleaning of HTML that users wrote.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use okf_text::text;

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// An address on the web or of mail, with nothing in it that could end an attribute.
pub fn web_address(url: &str) -> Option<String> {
    let url = ammonia::Url::parse(url).ok()?;
    if !matches!(url.scheme(), "http" | "https" | "mailto") {
        return None;
    }
    let unquoted = url.as_str().replace('"', "%22").replace('\'', "%27");
    Some(unquoted.replace('<', "%3C").replace('>', "%3E"))
}

/// The words of one block.
pub struct Line {
    pub text: String,
    pub is_heading: bool,
}

/// The blocks of HTML that was made or cleaned here.
pub fn lines(html: &str) -> Vec<Line> {
    const INLINE: &str =
        "a abbr b button cite code data del em i ins kbd mark q s small span strong sub sup u";
    const BLOCKS: &str = "blockquote dd div dt figcaption h1 h2 h3 h4 h5 h6 li p pre summary tr";
    const ENTITIES: [(&str, &str); 5] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    let (mut lines, mut words) = (Vec::new(), String::new());
    let mut end_block = |words: String, name: &str| {
        let words = match words.contains('&') {
            true => ENTITIES
                .iter()
                .fold(words, |it, (entity, sign)| it.replace(entity, sign)),
            false => words,
        };
        let texts = words
            .split(|it| it == '\n' && name == "pre")
            .map(text::one_line);
        let is_heading = name.starts_with('h');
        lines.extend(
            texts
                .filter(|it| !it.is_empty())
                .map(|text| Line { text, is_heading }),
        );
    };
    for piece in html.split('<') {
        let (tag, text) = piece.split_once('>').unwrap_or(("", piece));
        // The number of a footnote is no part of the word before it.
        let text = if tag.starts_with("a class=\"note-mark\"") {
            ""
        } else {
            text
        };
        let name = tag
            .trim_start_matches('/')
            .split(' ')
            .next()
            .unwrap_or_default();
        if BLOCKS.split(' ').any(|it| it == name) {
            end_block(
                std::mem::take(&mut words),
                if tag.starts_with('/') { name } else { "" },
            );
        } else if !INLINE.split(' ').any(|it| it == name) {
            words.push(' ');
        }
        words += text;
    }
    end_block(words, "");
    lines
}

/// The words of such HTML, on one line.
pub fn plain_text(html: &str) -> String {
    Vec::from_iter(lines(html).into_iter().map(|it| it.text)).join(" ")
}

/// Cleans a body. `addresses` has every `href` and `src` that may stay, with what it becomes.
pub fn clean(html: &str, addresses: HashMap<(&'static str, String), String>) -> String {
    let listed = move |attribute, value: &str| addresses.get(&(attribute, value.into())).cloned();
    let mut cleaner = ammonia::Builder::default();
    cleaner
        .rm_tags(["area", "map", "nav", "header", "footer", "aside", "article"])
        .add_tag_attributes("data", ["value"])
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("details", ["open"])
        .add_generic_attributes(["id"])
        .add_allowed_classes("p", ["callout-title"])
        .add_allowed_classes("summary", ["callout-title"])
        .add_allowed_classes("details", ["callout", "good", "warn", "bad"])
        .add_allowed_classes("span", ["broken", "withheld"])
        .add_allowed_classes("a", ["broken"])
        .add_allowed_classes("blockquote", ["callout", "good", "warn", "bad"])
        .link_rel(Some("noreferrer"))
        .attribute_filter(move |_, attribute, value| match attribute {
            "href" => listed("href", value)
                .or_else(|| web_address(value))
                .map(Cow::Owned),
            "src" => listed("src", value).map(Cow::Owned),
            // Those ids are the site's own.
            "id" | "name" if value.starts_with("okf:") => None,
            _ => Some(value.into()),
        });
    cleaner.clean(html).to_string()
}

/// Cleans the MathML that was made from a user's formula.
pub fn clean_formula(mathml: &str) -> String {
    static CLEANER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
        let tags = "math mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover \
                    mtable mtr mtd mstyle mpadded mphantom mmultiscripts mprescripts";
        let attributes = "display displaystyle mathvariant stretchy symmetric movablelimits largeop accent linethickness \
                          width height depth minsize maxsize scriptlevel lspace rspace class";
        let mut cleaner = ammonia::Builder::empty();
        cleaner
            .add_tags(tags.split(' '))
            .add_generic_attributes(attributes.split(' '));
        cleaner
    });
    CLEANER.clean(mathml).to_string()
}

//! Text into HTML and out of it, and the cleaning of HTML that users wrote.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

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

/// The words of HTML that was made or cleaned here.
pub fn plain_text(html: &str) -> String {
    const INLINE: [&str; 7] = ["a", "code", "del", "em", "mark", "span", "strong"];
    let mut plain = String::with_capacity(html.len() / 2);
    for piece in html.split('<') {
        let (tag, text) = piece.split_once('>').unwrap_or(("", piece));
        let tag = tag.trim_start_matches('/');
        let name = tag.split(' ').next().unwrap_or_default();
        plain.extend([if INLINE.contains(&name) { "" } else { " " }, text]);
    }
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    for (entity, sign) in entities {
        plain = plain.replace(entity, sign);
    }
    okf_text::text::one_line(&plain)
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
        .add_allowed_classes("span", ["broken", "withheld"])
        .add_allowed_classes("a", ["broken"])
        .add_allowed_classes("blockquote", ["callout", "good", "warn", "bad"])
        .add_allowed_classes("div", ["footnote-definition"])
        .add_allowed_classes("sup", ["footnote-reference", "footnote-definition-label"])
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
                          width height depth minsize maxsize scriptlevel lspace rspace";
        let mut cleaner = ammonia::Builder::empty();
        cleaner
            .add_tags(tags.split(' '))
            .add_generic_attributes(attributes.split(' '));
        cleaner
    });
    CLEANER.clean(mathml).to_string()
}

//! Telling a page's content from the menus, banners and teasers around it.
//!
//! What the markup itself calls furniture goes first. Then `dom_smoothie`, a port of Firefox's reader view, is asked for
//! the text of the article, and serves only as a judge: its own output drops blocks within an article, and has little
//! of a page that is no article. The page keeps everything from the first block that the judge kept to the last, and the
//! prose that belongs with it. In doubt, a teaser is kept rather than a paragraph lost.

use dom_query::{Document, NodeRef};
use okf_ingest::source::convert::Converted;
use okf_text::text;
use rustc_hash::FxHashSet;

const FURNITURE: &str = "nav, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], \
    [role=alertdialog], [role=complementary], .mw-editsection, .headerlink, .hash-link, .sr-only, .visually-hidden";
const NOTICES: &str = "[id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]";
const LINK_AWAY: &str = "a[href]:not([href^='#'])";
const BLOCKS: &str = "p, li, h1, h2, h3, h4, h5, h6, pre, td, th, dt, dd, blockquote, figcaption, div, section, button";
/// An article is at least this long, and at least this share of the page's own words.
const SHORTEST: usize = 400;
const LEAST_SHARE: f64 = 0.3;

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn is_within(node: &NodeRef, selector: &dom_query::Matcher) -> bool {
    node.ancestors_it(None)
        .any(|above| above.is_match(selector))
}

pub fn keep_content(page: &Document, converted: &mut Converted) {
    remove_furniture(page);
    remove_beyond_article(page);
    // The title of the window has the site's name added, and the heading has not.
    let heading = text::one_line(&page.select_single("h1").text());
    let is_headed = !heading.is_empty()
        && (page.select("h1").length() == 1
            || converted
                .title
                .as_ref()
                .is_none_or(|it| it.contains(&heading)));
    if is_headed {
        converted.title = Some(heading);
    }
}

fn remove_furniture(page: &Document) {
    let holds_content = |node: &NodeRef| {
        dom_query::Selection::from(*node)
            .select("main, article, h1")
            .exists()
    };
    let Ok(content) =
        dom_query::Matcher::new("main, article, section, [role=main], table, blockquote")
    else {
        return;
    };
    for node in page
        .select(FURNITURE)
        .nodes()
        .iter()
        .filter(|node| !holds_content(node))
    {
        node.remove_from_parent();
    }
    let has_main = page.select("main, article, [role=main]").exists();
    for node in page
        .select(if has_main {
            "header, footer, aside"
        } else {
            "footer"
        })
        .nodes()
    {
        if !is_within(node, &content) && !holds_content(node) {
            node.remove_from_parent();
        }
    }
    // A page may be about cookies, but only a notice has something to press.
    for node in page.select(NOTICES).nodes() {
        let is_notice = dom_query::Selection::from(*node)
            .select("button, [role=button]")
            .exists()
            && node.text().len() < 2000;
        if is_notice && !is_within(node, &content) && !holds_content(node) && !node.has_name("body")
        {
            node.remove_from_parent();
        }
    }
}

/// A block with no other in it.
struct Leaf<'a> {
    node: NodeRef<'a>,
    length: usize,
    is_mostly_links: bool,
    is_in_article: bool,
}

/// 1 for a block in an `h1`, and so on. A heading that leads to another page is a teaser, or the name of the site.
fn heading_rank(node: &NodeRef) -> Option<u8> {
    let line = || std::iter::once(*node).chain(node.ancestors_it(None));
    let rank = line().find_map(|it| it.node_name()?.strip_prefix('h')?.parse().ok())?;
    let linked = letters(&dom_query::Selection::from(*node).select(LINK_AWAY).text());
    let leads_away = linked.len() * 2 >= letters(&node.text()).len()
        || line().any(|it| it.has_name("a") && it.is(LINK_AWAY));
    (!leads_away).then_some(rank)
}

fn remove_beyond_article(page: &Document) {
    let judge = dom_smoothie::Readability::with_document(page.clone(), None, None);
    let Ok(judged) = judge.and_then(|mut judge| judge.parse()) else {
        return;
    };
    let article = letters(&judged.text_content);
    let blocks = page.select(BLOCKS);
    let holders: FxHashSet<_> = blocks
        .nodes()
        .iter()
        .flat_map(|node| node.ancestors_it(None))
        .map(|above| above.id)
        .collect();
    let mut leaves = Vec::new();
    for node in blocks
        .nodes()
        .iter()
        .filter(|node| !holders.contains(&node.id))
    {
        let own = letters(&node.text());
        let linked = letters(&dom_query::Selection::from(*node).select("a").text());
        // A few words, such as a label, stand in any long text by chance.
        let is_in_article =
            own.len() >= 25 && article.contains(&own[..own.floor_char_boundary(60)]);
        leaves.push(Leaf {
            node: *node,
            length: own.len(),
            is_mostly_links: linked.len() * 10 >= own.len() * 7,
            is_in_article,
        });
    }
    let own_words: usize = leaves
        .iter()
        .filter(|it| !it.is_mostly_links)
        .map(|it| it.length)
        .sum();
    let first = leaves.iter().position(|it| it.is_in_article);
    let last = leaves.iter().rposition(|it| it.is_in_article);
    let is_article =
        article.len() >= SHORTEST && article.len() as f64 >= LEAST_SHARE * own_words as f64;
    let (Some(first), Some(last), true) = (first, last, is_article) else {
        return;
    };
    let below_last: FxHashSet<_> = leaves[last]
        .node
        .ancestors_it(None)
        .map(|it| it.id)
        .collect();
    let around_from = |start: usize| {
        let mut above = leaves[start].node.ancestors_it(None);
        above.find(|it| below_last.contains(&it.id))
    };
    // The element around the article also holds its short first and last lines, and what the judge passed over.
    let around = around_from(first).filter(|it| !it.has_name("body"));
    // The judge may start after the date and the lead, or take one table or section for the whole. So prose is also kept
    // in the element that has the headline, and in what the page calls its main part.
    let headline = (0..=last)
        .filter_map(|at| Some((heading_rank(&leaves[at].node)?, at)))
        .min();
    let with_headline = around_from(headline.map_or(first, |(_, at)| at.min(first)));
    // A page that is laid out as a table goes on in its other cells.
    let with_headline =
        std::iter::successors(with_headline, NodeRef::parent).find(|it| !it.is("td, tr, tbody"));
    let main = page
        .select_single("main, [role=main]")
        .nodes()
        .first()
        .copied();
    let Ok(structure) = dom_query::Matcher::new("pre, dl, table:has(th)") else {
        return;
    };
    for (at, leaf) in leaves
        .iter()
        .enumerate()
        .filter(|(at, _)| !(first..=last).contains(at))
    {
        let is_in = |element: Option<NodeRef>| {
            element
                .is_some_and(|element| leaf.node.ancestors_it(None).any(|it| it.id == element.id))
        };
        let is_title = at < first && leaf.node.has_name("h1");
        let is_data = leaf.node.has_name("pre") || is_within(&leaf.node, &structure);
        let is_heading = heading_rank(&leaf.node).is_some();
        let is_prose = is_heading || !leaf.is_mostly_links;
        let is_beside = is_in(around) || (is_prose && (is_in(with_headline) || is_in(main)));
        // The questions of an accordion are buttons in headings.
        let is_control = leaf.node.has_name("button") && !is_heading;
        if !(is_title || is_data || (is_beside && !is_control)) {
            leaf.node.remove_from_parent();
        }
    }
}

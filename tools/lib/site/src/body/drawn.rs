//! Formulas and diagrams, drawn when the site is built. One that cannot be drawn is shown as its source.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};

use pulldown_latex::config::DisplayMode;

use super::pictures::svg_source;
use crate::html::{self, escape};

/// The time that a layout takes grows much faster than its input.
const LONGEST: usize = 6000;
const MOST_LINES: usize = 120;
/// A diagram shrinks to the pixels of the column for as long as it can be read, and then scrolls.
const COLUMN: f32 = 710.0;
const LEAST_SCALE: f32 = 0.85;

/// Runs a library that may panic on a user's text.
fn guarded<T>(draw: impl FnOnce() -> Option<T> + UnwindSafe) -> Option<T> {
    thread_local!(static IS_DRAWING: Cell<bool> = const { Cell::new(false) });
    static QUIETED: std::sync::Once = std::sync::Once::new();
    QUIETED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_DRAWING.get() {
                usual(info);
            }
        }));
    });
    IS_DRAWING.set(true);
    let drawn = panic::catch_unwind(draw).ok().flatten();
    IS_DRAWING.set(false);
    drawn
}

/// TeX as MathML, which browsers set by themselves, or else as code.
pub fn formula(tex: &str, is_block: bool) -> String {
    // GitHub has backticks within the dollar signs.
    let tex = tex
        .strip_prefix('`')
        .and_then(|it| it.strip_suffix('`'))
        .unwrap_or(tex);
    // A macro can expand without end. The library would draw the last three as something else.
    const REFUSED: &str =
        r"\def \gdef \edef \xdef \let \futurelet command \cancel \operatorname* \underline";
    let is_tried = tex.len() <= LONGEST && !REFUSED.split(' ').any(|word| tex.contains(word));
    let drawn = is_tried
        .then(|| guarded(|| mathml(tex, is_block)))
        .flatten();
    match drawn.filter(|it| is_faithful(it)) {
        Some(mathml) => html::clean_formula(&mathml),
        None if is_block => format!("<code class=\"formula\">{}</code>", escape(tex.trim())),
        None => format!("<code>${}$</code>", escape(tex)),
    }
}

/// Whether a formula needs no more than MathML and our style sheet have. Space and the numbers of lines may be lost.
fn is_faithful(mathml: &str) -> bool {
    const CLASSES: &str = "menv-alignlike menv-align menv-arraylike menv-cases menv-cells-left menv-cells-right cell-left \
        cell-right menv-hline menv-left-solid menv-right-solid menv-with-eqn menv-nonumber";
    let values = |opening| {
        mathml
            .split(opening)
            .skip(1)
            .filter_map(|it: &str| it.split('"').next())
    };
    let mut classes = values(" class=\"").flat_map(str::split_whitespace);
    // It leaves the `<` of a name as it is, and the `\%` of a text.
    let mut tags = mathml.split('<').skip(1);
    !mathml.contains("<merror")
        && tags.all(|it| {
            it.starts_with(['m', '/'])
                && it.contains('>')
                && !(it.starts_with("mtext") && it.contains('\\'))
        })
        && classes.all(|it| okf_text::text::is_among(CLASSES, it))
        && values(" style=\"").all(|it| it.starts_with("margin-left") || it.starts_with("height"))
}

fn mathml(tex: &str, is_block: bool) -> Option<String> {
    let storage = pulldown_latex::Storage::new();
    let events: Result<Vec<_>, _> = pulldown_latex::Parser::new(tex, &storage).collect();
    let events = events.ok()?.into_iter().map(Ok::<_, std::fmt::Error>);
    let display_mode = match is_block {
        true => DisplayMode::Block,
        false => DisplayMode::Inline,
    };
    let config = pulldown_latex::RenderConfig {
        display_mode,
        ..Default::default()
    };
    let mut mathml = String::new();
    pulldown_latex::push_mathml(&mut mathml, events, config).ok()?;
    // It escapes its own entity, and gives the bar of `\overline` the width of one letter.
    let bar = "</mrow><mo stretchy=\"true\">‾</mo></mover>";
    Some(
        mathml
            .replace("&amp;nbsp;", "\u{a0}")
            .replace("</mrow><mi>‾</mi></mover>", bar),
    )
}

/// A Mermaid diagram as a picture, with its source for those who cannot see it.
pub fn diagram(source: &str) -> Option<String> {
    if source.len() > LONGEST || source.lines().count() > MOST_LINES {
        return None;
    }
    let svg = guarded(|| {
        let mut options = mermaid_rs_renderer::RenderOptions::modern();
        // The fonts of the machine that builds are not the reader's.
        options.layout.fast_text_metrics = true;
        mermaid_rs_renderer::render_strict(source, options).ok()
    })?;
    let drawn_width = svg
        .split(" width=\"")
        .nth(1)
        .and_then(|it| it.split('"').next()?.parse::<f32>().ok());
    let shown_width = drawn_width.map(|it| it.min(COLUMN).max(it * LEAST_SCALE));
    let width = shown_width.map_or(String::new(), |it| format!(" width=\"{it:.0}\""));
    Some(format!(
        "<figure class=\"diagram\"><div class=\"wide\" tabindex=\"0\"><img src=\"{}\"{width} alt=\"A diagram. Its text follows.\"></div>\
         <details><summary>Diagram as text</summary><pre tabindex=\"0\">{}</pre></details></figure>\n",
        svg_source(svg.as_bytes()),
        escape(source)
    ))
}

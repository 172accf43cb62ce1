//! Formulas and diagrams, drawn when the site is built. One that cannot be drawn is shown as its source.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};

use pulldown_latex::config::DisplayMode;

use super::links::svg_source;
use crate::html::{self, escape};

/// The time that a layout takes grows much faster than its input.
const LONGEST: usize = 6000;
const MOST_LINES: usize = 120;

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

/// TeX as MathML, which browsers set by themselves.
pub fn formula(tex: &str, is_block: bool) -> Option<String> {
    // A macro can expand without end.
    const DEFINERS: &str = r"\def \gdef \edef \xdef \let \futurelet command";
    if tex.len() > LONGEST || DEFINERS.split(' ').any(|word| tex.contains(word)) {
        return None;
    }
    guarded(|| mathml(tex, is_block)).map(|mathml| html::clean_formula(&mathml))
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
    Some(mathml)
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
    Some(format!(
        "<figure class=\"diagram\"><div class=\"wide\" tabindex=\"0\"><img src=\"{}\" alt=\"A diagram. Its text follows.\"></div>\
         <details><summary>Diagram as text</summary><pre tabindex=\"0\">{}</pre></details></figure>\n",
        svg_source(svg.as_bytes()),
        escape(source)
    ))
}

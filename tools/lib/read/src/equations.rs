//! Word's equations, as `anydoc` gives them, made readable: `\mathrm{=2.5}\lambda` becomes `=2.5λ`.

use okf_text::text;
use pulldown_cmark::{Event, Options, Parser};

const GREEK: &str = "alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν \
    xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π \
    Sigma Σ Phi Φ Psi Ψ Omega Ω times ×";

pub fn tidy(markdown: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_MATH).into_offset_iter();
    let formulas =
        events.filter(|(event, _)| matches!(event, Event::InlineMath(_) | Event::DisplayMath(_)));
    let edits = formulas.map(|(_, span)| {
        (
            span.clone(),
            without_idle_fonts(&with_letters(&markdown[span])),
        )
    });
    text::splice(markdown, edits.collect())
}

fn with_letters(tex: &str) -> String {
    let names: Vec<&str> = GREEK.split_whitespace().collect();
    let letter = |(at, _): (usize, &str)| {
        let command = tex[at + 1..]
            .split(|c: char| !c.is_ascii_alphabetic())
            .next()?;
        let pair = names
            .chunks(2)
            .find(|pair| pair[0] == command && !tex[..at].ends_with('\\'))?;
        Some((at..at + 1 + command.len(), pair[1].to_owned()))
    };
    text::splice(tex, tex.match_indices('\\').filter_map(letter).collect())
}

/// Digits and signs are upright in any case.
fn without_idle_fonts(tex: &str) -> String {
    const UPRIGHT: &str = "\\mathrm{";
    let bare = |(at, _): (usize, &str)| {
        let (inner, _) = tex[at + UPRIGHT.len()..].split_once('}')?;
        let is_idle = !inner.contains(|c: char| c.is_alphabetic() || c == '{')
            && !tex[..at].ends_with(['^', '_']);
        is_idle.then(|| (at..at + UPRIGHT.len() + inner.len() + 1, inner.to_owned()))
    };
    text::splice(tex, tex.match_indices(UPRIGHT).filter_map(bare).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_formulas_are_changed() {
        let given = r"`\pi` is $\pi\mathrm{=3.1\times}\mathrm{cos}\pitchfork$";
        assert_eq!(
            super::tidy(given),
            r"`\pi` is $π=3.1×\mathrm{cos}\pitchfork$"
        );
    }
}

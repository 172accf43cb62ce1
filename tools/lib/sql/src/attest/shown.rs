//! Whether an amount of a report is a cell of the result, rounded and in its unit.

use bigdecimal::BigDecimal;
use okf_text::figures::{Amount, Measure};
use okf_text::text::shorten;
use okf_text::yaml::Node;

use super::verdict::Objection;
use crate::contract::Contract;
use crate::figure::show;
use crate::value::decimal;

/// Judges the amounts of one run, and remembers how their units fared.
pub struct Judge<'a> {
    pub contract: &'a Contract,
    /// Whether a blank or an outdated amount is corrected, and not refused.
    pub fills: bool,
    /// None until an amount has a unit; then whether every such unit was declared.
    pub units_checked: Option<bool>,
}

/// What a result must be multiplied by to be shown with this measure, if the two fit.
fn factor(measure: &Measure, unit: &str) -> Option<u8> {
    match measure {
        Measure::Plain => Some(1),
        Measure::Percent if unit.eq_ignore_ascii_case("ratio") => Some(100),
        Measure::Percent => unit.eq_ignore_ascii_case("percent").then_some(1),
        Measure::Money(codes) => codes
            .split(' ')
            .any(|code| code.eq_ignore_ascii_case(unit))
            .then_some(1),
    }
}

fn ambiguity(shown: &str, amount: &Amount) -> Result<(), Objection> {
    amount.readings().map_or(Ok(()), |[small, large]| {
        let (small, large) = (small.to_plain_string(), large.to_plain_string());
        Err(Objection::refused(
            "value-ambiguous",
            format!("{shown} could be {small} or {large}; show another number of decimals"),
        ))
    })
}

impl Judge<'_> {
    /// What the report should show for a cell: `shown` itself, unless it is filled.
    /// `beside` has the unit and the scale that a reader finds around it.
    pub fn amount(
        &mut self,
        shown: &str,
        beside: Option<&Amount>,
        cell: &Node,
        column: Option<&str>,
    ) -> Result<String, Objection> {
        let mismatch = |reason: String| Objection::refused("value-mismatch", reason);
        let amount = Amount::read(shown).ok_or_else(|| {
            mismatch(format!(
                "`{}` is no amount, and the run gave {}",
                shorten(shown, 60),
                show(cell)
            ))
        })?;
        let amount = beside.into_iter().fold(amount, Amount::within);
        ambiguity(shown, &amount)?;
        if amount.is_ambiguous() && amount.measure != Measure::Plain {
            return Err(Objection::refused(
                "value-ambiguous",
                format!("{shown} may have decimals or thousands; write ?,??? or ?.???.??? or ?.??"),
            ));
        }
        let result = cell.text().map(str::trim).and_then(decimal);
        let result = result.ok_or_else(|| {
            mismatch(format!(
                "the run gave `{}`, which is no number",
                shorten(&show(cell), 60)
            ))
        })?;
        let unit = self.contract.unit(column);
        if amount.measure != Measure::Plain {
            self.units_checked = Some(self.units_checked.unwrap_or(true) && unit.is_some());
        }
        let factor = unit
            .map_or(Some(1), |unit| factor(&amount.measure, unit))
            .ok_or_else(|| {
                Objection::refused(
                    "unit-mismatch",
                    format!(
                        "the report shows {shown}{}, but the unit is {}",
                        if beside.is_some() {
                            " with a unit beside it"
                        } else {
                            ""
                        },
                        unit.unwrap_or_default()
                    ),
                )
            })?;
        let exact = &result * BigDecimal::from(factor);
        if amount.shows(&exact) {
            return Ok(shown.to_owned());
        }
        let (right, gave) = (amount.write(&exact), shorten(&show(cell), 60).into_owned());
        // With no unit, 0.08 may be 8% or 0.08%. Writing either would be a guess.
        let may_be_ratio =
            amount.measure == Measure::Percent && unit.is_none() && result.abs() <= 1;
        if may_be_ratio && (self.fills || amount.shows(&(&result * BigDecimal::from(100)))) {
            return Err(mismatch(format!(
                "the run gave {gave}, and the computation declares no unit; say `unit: ratio` or `unit: percent`"
            )));
        }
        if self.fills {
            let written = Amount::read(&right)
                .ok_or_else(|| mismatch(format!("{gave} cannot be shown as {shown} is")))?;
            return ambiguity(&right, &written).map(|()| right);
        }
        Err(match amount.is_blank() {
            true => Objection::refused(
                "blank",
                format!("{shown} is a blank; okf-attest --fill writes {right}"),
            ),
            false => mismatch(format!(
                "the report shows {shown}, but the run gave {gave}, which is {right}"
            )),
        })
    }
}

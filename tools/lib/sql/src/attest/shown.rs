//! Whether an amount of a report is a cell of the result, rounded and in its unit.

use bigdecimal::{BigDecimal, Signed};
use okf_text::figures::{Amount, Measure, Unit};
use okf_text::language::Language;
use okf_text::text::{self, shorten};
use okf_text::yaml::Node;

use super::verdict::Objection;
use crate::contract::Contract;
use crate::figure::show;
use crate::report::Direction;
use crate::value::decimal;

/// What a reader finds around an amount: in its sentence, or in the head of its column.
#[derive(Default)]
pub struct Beside {
    /// Currencies, percent and scales, each as an amount of one.
    amounts: Vec<Amount>,
    /// Any other unit, such as hours.
    unit: Option<Unit>,
    direction: Option<Direction>,
}

impl Beside {
    /// From the keys of a run.
    pub fn read(beside: &str, direction: Option<Direction>) -> Beside {
        let (mut amounts, mut unit) = (Vec::new(), None);
        for piece in beside.split("; ") {
            match Amount::read(piece).or_else(|| Amount::of_head(piece)) {
                Some(amount) => amounts.push(amount),
                None => unit = piece.strip_prefix("1 ").and_then(Unit::named),
            }
        }
        Beside {
            amounts,
            unit,
            direction,
        }
    }

    /// Whether it has no unit and no scale.
    pub fn is_empty(&self) -> bool {
        self.amounts.is_empty() && self.unit.is_none()
    }

    pub fn of_head(head: &str) -> Beside {
        let bracketed = head.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let amounts = Vec::from_iter(Amount::of_head(head));
        Beside {
            unit: bracketed
                .filter(|_| amounts.is_empty())
                .and_then(|(_, it)| Unit::named(it)),
            amounts,
            direction: None,
        }
    }
}

/// Judges the amounts of one run, and remembers how their units fared.
pub struct Judge<'a> {
    pub contract: &'a Contract,
    /// That of the report.
    pub language: Language,
    /// Whether a blank or an outdated amount is corrected, and not refused.
    pub fills: bool,
    /// Whether any amount had a currency or was a percentage.
    pub has_unit: bool,
    /// The first such amount for which the computation declares no unit.
    pub undeclared: Option<String>,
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
    /// What the result is multiplied by, if every unit in and beside the amount is the declared one.
    fn factor(
        &mut self,
        shown: &str,
        amount: &Amount,
        beside: &Beside,
        unit: Option<&str>,
    ) -> Result<u8, Objection> {
        self.has_unit |= amount.measure != Measure::Plain;
        let Some(unit) = unit else {
            if amount.measure != Measure::Plain {
                self.undeclared.get_or_insert_with(|| shown.to_owned());
            }
            return Ok(1);
        };
        let others_fit = beside
            .amounts
            .iter()
            .all(|it| factor(&it.measure, unit).is_some())
            && beside
                .unit
                .zip(Unit::named(unit))
                .is_none_or(|(said, declared)| said.may_be(&declared));
        factor(&amount.measure, unit)
            .filter(|_| others_fit)
            .ok_or_else(|| {
                let place = if beside.is_empty() {
                    ""
                } else {
                    " with a unit beside it"
                };
                Objection::refused(
                    "unit-mismatch",
                    format!("the report shows {shown}{place}, but the unit is {unit}"),
                )
            })
    }

    /// Whether the word beside an amount stands for its minus. It is an error if the result went the other way.
    fn is_minus(
        &self,
        direction: Option<Direction>,
        result: &BigDecimal,
        column: Option<&str>,
    ) -> Result<bool, Objection> {
        let Some(said) = direction else {
            return Ok(false);
        };
        // A result that is called a loss or a decline is positive when things went down.
        let name = column.unwrap_or_default().replace('_', " ");
        let named: Vec<Direction> = text::words(&name)
            .filter_map(|(_, it)| Direction::of_word(it))
            .collect();
        let is_inverse = named == [Direction::Down];
        let went = if result.is_negative() != is_inverse {
            Direction::Down
        } else {
            Direction::Up
        };
        if said != went && !bigdecimal::Zero::is_zero(result) {
            let [said, went] = [said, went].map(|it| {
                if it == Direction::Up {
                    "a rise"
                } else {
                    "a fall"
                }
            });
            let reason = format!(
                "the words beside it speak of {said}, but the run gave {}, which is {went}",
                result.to_plain_string()
            );
            return Err(Objection::refused("direction-mismatch", reason));
        }
        Ok(result.is_negative())
    }

    /// What the report should show for a cell: `shown` itself, unless it is filled.
    pub fn amount(
        &mut self,
        shown: &str,
        beside: &Beside,
        cell: &Node,
        column: Option<&str>,
    ) -> Result<String, Objection> {
        let mismatch = |reason: String| Objection::refused("value-mismatch", reason);
        let amount = Amount::read_in(shown, self.language).ok_or_else(|| {
            mismatch(format!(
                "`{}` is no amount, and the run gave {}",
                shorten(shown, 60),
                show(cell)
            ))
        })?;
        let amount = beside
            .amounts
            .iter()
            .try_fold(amount, Amount::within)
            .ok_or_else(|| {
                Objection::refused(
                    "unit-mismatch",
                    format!("the report shows {shown} with another scale beside it"),
                )
            })?;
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
        let exact = &result * BigDecimal::from(self.factor(shown, &amount, beside, unit)?);
        let is_minus = self.is_minus(beside.direction, &result, column)?;
        // "Down -16%" reads as a rise. An accountant's "a loss of ($470)" does not.
        if amount.shows(&exact) && (!is_minus || shown.contains('(')) {
            return Ok(shown.to_owned());
        }
        let is_signed = shown.contains(['+', '-', '−', '–']);
        let (amount, exact) = if is_minus {
            (amount.unsigned(), -exact)
        } else {
            (amount, exact)
        };
        if is_minus && !is_signed && !self.fills && amount.shows(&exact) {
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
            let written = Amount::read_in(&right, self.language)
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

//! The one judge of whether some lines bear a statement out, as far as code can tell.
//!
//! It is sure only of a figure, a date or a quotation that the lines lack, and of their own words with a negation added
//! or dropped. A name that they lack raises a doubt, which only a reader can settle. That a statement passes is no proof.

mod values;
mod words;

use crate::quote::Quotable;
use values::figure_faults;
use words::{name_faults, negation_fault, prefix_fault, quotation_faults};

/// What a statement is judged by.
#[derive(Clone, Default)]
pub struct Grounds {
    /// The cited lines.
    pub lines: String,
    /// What counts as part of them: the source's title and date, the headings above, and a table's head.
    pub setting: String,
    /// Code has other words than what is said of it, so only what is certain counts against a statement.
    pub is_code: bool,
}

impl Grounds {
    /// These, with the grounds of another citation.
    pub fn and(mut self, other: Grounds) -> Grounds {
        self.lines.extend([&other.lines, "\n\n"]);
        self.setting.extend([&other.setting, "\n"]);
        self.is_code |= other.is_code;
        self
    }
}

/// What speaks against a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// A figure or a date that the lines lack, as the statement spells it.
    Figure(String),
    /// One that they have only with more digits, or that may be a count of things in them.
    Approximation(String),
    Quotation(String),
    Name(String),
    /// The lines' own words, with a negation added or dropped.
    Reversal,
    /// Other words, with a negation on one side only.
    Negation,
}

impl Fault {
    /// Whether code can be sure of it. Any other is only a doubt.
    fn is_certain(&self) -> bool {
        matches!(
            self,
            Fault::Figure(_) | Fault::Quotation(_) | Fault::Reversal
        )
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Fault::Figure(figure) | Fault::Approximation(figure) => {
                write!(formatter, "its evidence does not say {figure}")
            }
            Fault::Quotation(words) => write!(
                formatter,
                "its evidence does not have the words \"{words}\""
            ),
            Fault::Name(name) => write!(formatter, "its evidence does not name {name}"),
            Fault::Reversal => formatter.write_str("it adds or drops a negation"),
            Fault::Negation => {
                formatter.write_str("it or its evidence has a negation that the other lacks")
            }
        }
    }
}

/// How a statement stands to its evidence.
#[derive(Clone, Debug, PartialEq)]
pub enum Support {
    Passes,
    Doubtful(Fault),
    Unsupported(Fault),
}

impl Support {
    /// The name in records.
    pub fn name(&self) -> &'static str {
        match self {
            Support::Passes => "passes",
            Support::Doubtful(_) => "doubtful",
            Support::Unsupported(_) => "unsupported",
        }
    }

    /// What speaks against the statement, if anything does.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Support::Passes => None,
            Support::Doubtful(fault) | Support::Unsupported(fault) => Some(fault),
        }
    }

    /// The support of a statement that is worked out from its lines, and so need not stand in them.
    pub fn as_derived(self) -> Support {
        match self {
            Support::Unsupported(fault) => Support::Doubtful(fault),
            other => other,
        }
    }

    /// An error if the statement is certainly not borne out.
    pub fn accepted(self) -> Result<(), Fault> {
        match self {
            Support::Unsupported(fault) => Err(fault),
            _ => Ok(()),
        }
    }
}

/// Judges a statement, which is plain text.
pub fn check(statement: &str, grounds: &Grounds) -> Support {
    let statement = &without_copied_marks(statement, &grounds.lines);
    let lines = without_markup(&grounds.lines);
    let all = format!("{}\n\n{lines}", grounds.setting);
    let faults = [
        figure_faults(statement, &all),
        quotation_faults(statement, &all),
        Vec::from_iter(negation_fault(statement, &lines, &grounds.setting)),
        Vec::from_iter(prefix_fault(statement, &all)),
        name_faults(statement, &all),
    ]
    .concat();
    match (
        faults.iter().find(|fault| fault.is_certain()),
        faults.first(),
    ) {
        (Some(fault), _) => Support::Unsupported(fault.clone()),
        (None, Some(fault)) if !grounds.is_code => Support::Doubtful(fault.clone()),
        (None, _) => Support::Passes,
    }
}

/// The lines of a text, from 1, that do hold what a statement's own lines lack.
pub fn lines_holding(fault: &Fault, text: &str) -> Vec<usize> {
    const MOST: usize = 5;
    match fault {
        Fault::Figure(written) => {
            let holds = |line: &str| figure_faults(written, &without_markup(line)).is_empty();
            let holding = (1..).zip(text.lines()).filter(|(_, line)| holds(line));
            holding.map(|(number, _)| number).take(MOST).collect()
        }
        Fault::Quotation(words) => {
            let places = Quotable::new(text).find_shortened(words);
            places.iter().map(|(from, _)| *from).take(MOST).collect()
        }
        _ => Vec::new(),
    }
}

/// A reference mark that a statement has copied from its lines is no figure of its own.
fn without_copied_marks(statement: &str, lines: &str) -> String {
    let mut marks = crate::quote::reference_marks(statement);
    marks.retain(|(mark, _)| lines.replace('\\', "").contains(&statement[mark.clone()]));
    okf_text::text::splice(statement, marks)
}

/// Emphasis and escapes may stand between a number and its sign or unit, and a reference mark is no figure.
fn without_markup(lines: &str) -> String {
    crate::quote::without_reference_marks(lines).replace(['*', '`', '\\'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The support that is expected, the lines, and the statement.
    const CASES: &str = r#"passes | The bridge cost 4 million pounds. | The bridge cost £4,000,000.
unsupported | The bridge cost 4 million pounds. | The bridge cost 4 billion pounds.
unsupported | Store it at **-18** degrees. | It is stored at 18 degrees.
unsupported | Uploads stop at 20 MB. | Uploads stop at 20 GB.
passes | Retries stop after 5 attempts. | Retries stop after five attempts.
unsupported | Retries stop after 5 attempts. | Retries stop after three attempts.
doubtful | We sell sencha and assam. | We sell two teas.
doubtful | The town has 16 400 residents. | The town has about 16,000 residents.
passes | It opened on 2021-03-03. | It opened in March 2021.
passes | It opened on 3 March. | It opened on 3 March 2019.
unsupported | It opened on 3 March 2021. | It opened on 4 March 2021.
passes | Sencha,7,120 | Sencha has 120 tins.
unsupported | The tank holds litres [4] when full. | The tank holds 4 litres.
passes | The tank is full.[33] | The tank is full.[33]
unsupported | The tank holds 4 litres. | The tank holds [9] litres.
unsupported | She called it "a slow start". | She called it "a bad start".
unsupported | Dogs are not allowed on the beach. | Dogs are allowed on the beach.
unsupported | Gift cards can be refunded. | Gift cards can't be refunded.
passes | Gift cards do not expire. | Gift cards never expire.
passes | The door is red, not blue. | The door is red.
passes | Tea is fine. Dogs are not allowed. | Tea is fine.
doubtful | Dogs are banned from the beach. | Dogs may not use the beach.
doubtful | The depot in Leeds closed. | The Bristol depot closed.
passes | Ovens go on at 5. | The ovens go on at 5:00.
doubtful | Of 3 in all, assam and keemun are black. | Two of them are black.
passes | The U.N. met. | The United Nations met.
passes | The depot in Milan closed. | The Italian depot closed.
passes | The depot closed. | The depot of Harbour Tea closed.
unsupported | Gift cards are non-refundable. | Gift cards are refundable.
passes | Gift cards are non-refundable. | Gift cards are not refundable.
doubtful | The hall is unavailable in May. | The hall is available in May.
unsupported | The parcel is 5 lb. | The parcel is £5.
passes | The parcel is 5 lb. | The parcel weighs 5 pounds.
unsupported | It costs 5 CAD. | It costs 5 USD.
passes | It costs 5 CAD. | It costs $5."#;

    #[test]
    fn each_kind_of_statement_gets_its_support() {
        for case in CASES.lines() {
            let [support, lines, statement] = case.split(" | ").collect::<Vec<_>>()[..] else {
                panic!("{case}")
            };
            let grounds = Grounds {
                lines: lines.into(),
                setting: "Harbour Tea in 2019".into(),
                is_code: false,
            };
            assert_eq!(
                check(statement, &grounds).name(),
                support,
                "{statement}: {:?}",
                check(statement, &grounds)
            );
        }
    }
}

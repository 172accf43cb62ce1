//! What a run may spend. The worst that a call could cost is set aside before it is made, so no cap is ever passed.

use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Result, ensure};
use okf_text::text;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Remedy};

/// The most that a run may spend, and the prices by which that is reckoned.
#[derive(Clone, Default)]
pub struct Caps {
    /// Make at most N calls, retries included
    pub max_calls: Option<u64>,
    /// Use at most N tokens in all
    pub max_total_tokens: Option<u64>,
    /// Spend at most this much
    pub max_cost: Option<f64>,
    /// The price of a million input tokens
    pub price_in: Option<f64>,
    /// The price of a million output tokens
    pub price_out: Option<f64>,
}

/// The `usage` of a record.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    pub fn of(input_tokens: usize, output_tokens: usize) -> Usage {
        Usage {
            input_tokens: input_tokens as u64,
            output_tokens: output_tokens as u64,
        }
    }

    fn minus(self, other: Usage) -> Usage {
        Usage {
            input_tokens: self.input_tokens.saturating_sub(other.input_tokens),
            output_tokens: self.output_tokens.saturating_sub(other.output_tokens),
        }
    }

    pub fn plus(self, other: Usage) -> Usage {
        Usage {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

#[derive(Default)]
struct Ledger {
    calls: u64,
    cached: usize,
    spent: Usage,
    /// The worst cases of the calls under way.
    held: Usage,
}

pub struct Budget {
    caps: Caps,
    ledger: Mutex<Ledger>,
    settled: Condvar,
}

impl Budget {
    pub fn new(caps: &Caps) -> Result<Budget> {
        ensure!(
            caps.max_cost.is_none() || caps.price_in.and(caps.price_out).is_some(),
            "--max-cost needs --price-in and --price-out"
        );
        Ok(Budget {
            caps: caps.clone(),
            ledger: Mutex::default(),
            settled: Condvar::new(),
        })
    }

    fn ledger(&self) -> std::sync::MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cost(&self, usage: Usage) -> Option<f64> {
        let (input, output) = (self.caps.price_in?, self.caps.price_out.unwrap_or(0.0));
        Some((usage.input_tokens as f64 * input + usage.output_tokens as f64 * output) / 1e6)
    }

    fn cap_passed_by(&self, usage: Usage) -> Option<String> {
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
        if let Some(most) = self.caps.max_total_tokens.filter(|most| tokens > *most) {
            return Some(format!("--max-total-tokens {most}"));
        }
        let most = self.caps.max_cost?;
        (self.cost(usage)? > most).then(|| format!("--max-cost {most}"))
    }

    /// Whether one more call would pass no cap.
    pub fn has_room_for(&self, worst: Usage) -> bool {
        let ledger = self.ledger();
        let at_worst = ledger.spent.plus(ledger.held).plus(worst);
        self.caps.max_calls != Some(ledger.calls) && self.cap_passed_by(at_worst).is_none()
    }

    /// Makes a call that costs at most `worst`, if the caps allow that. The call says what it did cost.
    pub fn spend<T>(
        &self,
        worst: Usage,
        call: impl FnOnce() -> (Usage, Result<T, Failure>),
    ) -> Result<T, Failure> {
        self.hold(worst)?;
        let (used, result) = call();
        let mut ledger = self.ledger();
        ledger.held = ledger.held.minus(worst);
        ledger.spent = ledger.spent.plus(used);
        self.settled.notify_all();
        result
    }

    /// Sets aside the worst case of a call, once those under way leave room for it.
    fn hold(&self, worst: Usage) -> Result<(), Failure> {
        let is_crowded = |ledger: &mut Ledger| {
            let at_worst = ledger.spent.plus(ledger.held).plus(worst);
            ledger.held.input_tokens > 0 && self.cap_passed_by(at_worst).is_some()
        };
        let waited = self.settled.wait_while(self.ledger(), is_crowded);
        let mut ledger = waited.unwrap_or_else(PoisonError::into_inner);
        if self.caps.max_calls == Some(ledger.calls) {
            let message = format!("not sent: --max-calls {} is reached", ledger.calls);
            return Err(Failure::new(Remedy::Stop, message));
        }
        if let Some(cap) = self.cap_passed_by(ledger.spent.plus(worst)) {
            let sizes = format!(
                "up to {} tokens in and {} out (--max-tokens)",
                worst.input_tokens, worst.output_tokens
            );
            let message = format!("not sent: a call of {sizes} could pass {cap}");
            return Err(Failure::new(Remedy::Stop, message));
        }
        ledger.calls += 1;
        ledger.held = ledger.held.plus(worst);
        Ok(())
    }

    /// Counts a call that `--dry-run` does not make.
    pub fn pretend(&self, usage: Usage) {
        let mut ledger = self.ledger();
        ledger.calls += 1;
        ledger.spent = ledger.spent.plus(usage);
    }

    pub fn count_cached(&self, answers: usize) {
        self.ledger().cached += answers;
    }

    /// The closing line.
    pub fn summary(&self, is_estimate: bool) -> String {
        let Ledger {
            calls,
            cached,
            spent,
            ..
        } = *self.ledger();
        let (verb, about, most) = if is_estimate {
            ("would make ", "about ", "at most ")
        } else {
            ("", "", "")
        };
        let cost = self
            .cost(spent)
            .map_or(String::new(), |cost| format!(", cost {most}{cost:.4}"));
        let calls = text::count(calls as usize, "call");
        format!(
            "{verb}{calls}, {cached} cached; {about}{} tokens in, {most}{} out{cost}",
            spent.input_tokens, spent.output_tokens
        )
    }
}

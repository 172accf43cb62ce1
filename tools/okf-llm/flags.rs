//! The flags that choose a model and bound its calls.

use std::path::PathBuf;
use std::time::Duration;

use okf_cli::Clock;
use okf_model::{AskOptions, Caps, ModelOptions};
use okf_text::language::Language;
use okf_text::time;

/// The flags that choose a model and bound its calls.
#[derive(clap::Args, Clone)]
pub struct ModelArgs {
    /// openai:, anthropic:, ollama: or local:NAME [default: $OKF_MODEL]
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// The server [default: $OKF_BASE_URL, or the provider's]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// embed: the language of the texts, by which `local` chooses [default: en]
    #[arg(long, value_name = "TAG")]
    lang: Option<Language>,
    /// Ask this command instead: prompt on stdin, reply on stdout
    #[arg(long, value_name = "CMD")]
    exec: Option<String>,
    /// The model's window in tokens; Ollama is set to it
    #[arg(long, value_name = "N")]
    context: Option<usize>,
    /// The longest reply [default: 4096, or for compile 8192 and then up to 32000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// How hard a reasoning model thinks, such as none, low or high
    #[arg(long, value_name = "LEVEL")]
    effort: Option<String>,
    /// Calls at once [default: 4, or 1 on this machine]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    jobs: Option<u16>,
    /// The time limit for one call
    #[arg(long, default_value = "10m", value_name = "TIME", value_parser = time::parse_duration)]
    timeout: Duration,
    /// How often a failed call is tried again
    #[arg(long, value_name = "N", default_value_t = 4)]
    retries: u32,
    /// Neither read nor keep answers
    #[arg(long)]
    no_cache: bool,
    /// Only estimate calls, tokens and cost
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    budget: BudgetArgs,
}

#[derive(clap::Args, Clone)]
pub struct BudgetArgs {
    /// Make at most N calls, retries included
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// Use at most N tokens in all
    #[arg(long, value_name = "N")]
    max_total_tokens: Option<u64>,
    /// Spend at most this much
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    max_cost: Option<f64>,
    /// The price of a million input tokens
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    price_in: Option<f64>,
    /// The price of a million output tokens
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    price_out: Option<f64>,
}

/// The flags of `ask`.
#[derive(clap::Args)]
pub struct AskArgs {
    /// ask, --loop: the tokens to send [default: 6000, 12000, or half the window]
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    /// ask: print the answer as a page, for okf-put
    #[arg(long)]
    page: bool,
    #[command(flatten)]
    clock: Clock,
}

/// The flags that replace the prompt of a task.
#[derive(clap::Args)]
pub struct PromptArgs {
    /// A prompt of your own, with {{.jq}} holes
    #[arg(long, value_name = "FILE")]
    pub prompt: Option<PathBuf>,
    /// The JSON Schema of its answer [default: free text]
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("expected a number such as 0.50")
}

impl ModelArgs {
    pub fn options(self) -> ModelOptions {
        let BudgetArgs {
            max_calls,
            max_total_tokens,
            max_cost,
            price_in,
            price_out,
        } = self.budget;
        ModelOptions {
            model: self.model,
            base_url: self.base_url,
            language: self.lang.unwrap_or_default(),
            exec: self.exec,
            context: self.context,
            max_tokens: self.max_tokens,
            effort: self.effort,
            jobs: self.jobs,
            timeout: self.timeout,
            retries: self.retries,
            no_cache: self.no_cache,
            dry_run: self.dry_run,
            caps: Caps {
                max_calls,
                max_total_tokens,
                max_cost,
                price_in,
                price_out,
            },
        }
    }
}

impl AskArgs {
    pub fn options(&self) -> AskOptions {
        AskOptions {
            budget: self.budget,
            page: self.page,
            now: self.clock.now(),
        }
    }
}

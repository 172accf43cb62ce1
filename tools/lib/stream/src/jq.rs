//! jq filters, for `--where`, `--map` and the holes of prompts.

use anyhow::{Result, anyhow};
use jaq_core::data::JustLut;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, ValT, Vars};
use jaq_json::Val;

/// A compiled filter, which threads can share.
pub struct Filter(jaq_core::Filter<JustLut<Val>>);

impl Filter {
    /// Compiles `code`, with jq's standard library.
    pub fn compile(code: &str) -> Result<Filter> {
        let arena = Arena::default();
        let modules = Loader::new(
            jaq_core::defs()
                .chain(jaq_std::defs())
                .chain(jaq_json::defs()),
        )
        .load(&arena, File { code, path: () })
        .map_err(|_| anyhow!("cannot read the jq filter `{code}`"))?;
        let functions = jaq_core::funs()
            .chain(jaq_std::funs())
            .chain(jaq_json::funs());
        let compiled = Compiler::default().with_funs(functions).compile(modules);
        compiled.map(Filter).map_err(|errors| {
            let undefined = errors.iter().flat_map(|(_, undefined)| undefined);
            let names: Vec<&str> = undefined.map(|(name, _)| *name).collect();
            let names = names.join("`, `");
            anyhow!("the jq filter `{code}` uses `{names}`, which is not defined (text needs \"quotes\")")
        })
    }

    fn run(&self, json: &[u8]) -> Result<Vec<Val>> {
        let input = jaq_json::read::parse_single(json).map_err(|error| anyhow!("{error}"))?;
        let context = Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        let failure = |exception: jaq_core::Exn<Val>| match exception.get_err() {
            Ok(error) => anyhow!("{error}"),
            Err(_) => anyhow!("the filter halted"),
        };
        self.0
            .id
            .run((context, input))
            .map(|value| value.map_err(failure))
            .collect()
    }

    /// Whether any result is true, in the sense of jq's `select`.
    pub fn accepts(&self, json: &[u8]) -> Result<bool> {
        Ok(self.run(json)?.iter().any(Val::as_bool))
    }

    /// Every result, as compact JSON.
    pub fn results(&self, json: &[u8]) -> Result<Vec<String>> {
        Ok(self.run(json)?.iter().map(Val::to_string).collect())
    }
}

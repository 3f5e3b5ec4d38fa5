//! The jq language, by way of jaq.

use jaq_core::data::JustLut;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars, unwrap_valr};
use jaq_json::{Val, read};
use strew_sdk::{Error, Expression, Result};

/// What jq and gojq define, and jaq does not.
const DEFINITIONS: &str =
    "def IN(s): . as $x | any(s; . == $x); def IN(source; s): any(source; IN(s));";

struct Jq(Filter<JustLut<Val>>);

impl Expression for Jq {
    fn parse(code: &str) -> Result<Self> {
        let (arena, code) = (Arena::default(), &*format!("{DEFINITIONS} {code}"));
        let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
        let modules = loader.load(&arena, File { code, path: () });
        let modules = modules.map_err(|_| Error::invalid("this is not jq's syntax"))?;
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let filter =
            Compiler::default().with_funs(functions).compile(modules).map_err(|files| {
                let names: Vec<_> = files
                    .iter()
                    .flat_map(|(_, undefined)| undefined)
                    .map(|(name, _)| *name)
                    .collect();
                Error::invalid(format_args!("not defined: {}", names.join(", ")))
            })?;
        Ok(Self(filter))
    }

    fn evaluate(&mut self, input: &str) -> Result<Vec<String>> {
        let input = read::parse_single(input.as_bytes()).map_err(Error::invalid)?;
        let context = Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        let outputs = self.0.id.run((context, input)).map(unwrap_valr);
        outputs.map(|output| Ok(output.map_err(Error::invalid)?.to_string())).collect()
    }
}

strew_sdk::expression!(Jq);

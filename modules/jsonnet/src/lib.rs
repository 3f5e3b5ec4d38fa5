//! The Jsonnet language, by way of rsjsonnet.
//!
//! The expression is the path of a file. Each input is a [`Bundle`] that holds that file and all
//! that it may import, so a program can read nothing else.

mod loader;

use std::collections::BTreeMap;

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::program::{Program, Thunk, Value};
use serde::Deserialize;
use strew_sdk::{Error, Expression, Result};

use self::loader::Loader;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bundle {
    files: BTreeMap<String, File>,
    ext_vars: BTreeMap<String, Variable>,
    /// The top-level arguments, for a file that is a function.
    tlas: BTreeMap<String, Variable>,
}

#[derive(Deserialize)]
struct File {
    /// The file's bytes, each as the character of that number.
    content: String,
    /// The file that each of its imports leads to.
    imports: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Variable {
    Text(String),
    /// The name, among the files, of its code.
    Code(String),
}

struct Jsonnet {
    path: String,
}

impl Expression for Jsonnet {
    fn parse(path: &str) -> Result<Self> {
        Ok(Self { path: path.to_owned() })
    }

    fn evaluate(&mut self, input: &str) -> Result<Vec<String>> {
        let bundle: Bundle = serde_json::from_str(input).map_err(Error::invalid)?;
        let arena = Arena::new();
        let json = run(&mut Program::new(&arena), &bundle, &self.path).map_err(Error::invalid)?;
        Ok(vec![json])
    }
}

fn run<'p>(program: &mut Program<'p>, bundle: &'p Bundle, path: &str) -> Result<String, String> {
    let mut loader = Loader::new(&bundle.files);
    for (name, variable) in &bundle.ext_vars {
        let thunk = variable.load(program, &mut loader)?;
        program.add_ext_var(program.intern_str(name), &thunk);
    }
    let main = loader.load(program, path)?;
    let mut value = program.eval_value(&main, &mut loader);
    if value.as_ref().is_ok_and(Value::is_function) {
        let mut arguments = Vec::new();
        for (name, variable) in &bundle.tlas {
            arguments.push((program.intern_str(name), variable.load(program, &mut loader)?));
        }
        value = program.eval_call(&main, &[], &arguments, &mut loader);
    }
    let json = value.and_then(|value| program.manifest_json(&value, false));
    json.map_err(|error| loader.describe(program, &error))
}

impl Variable {
    fn load<'p>(
        &self,
        program: &mut Program<'p>,
        loader: &mut Loader<'p>,
    ) -> Result<Thunk<'p>, String> {
        match self {
            Self::Text(text) => Ok(program.value_to_thunk(&Value::string(text))),
            Self::Code(name) => loader.load(program, name),
        }
    }
}

strew_sdk::expression!(Jsonnet);

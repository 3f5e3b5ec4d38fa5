use std::rc::Rc;
use std::time::{Duration, SystemTime};

use go_template::{CallResult, Element, List, Options, Template, Value, json};
use strew_sdk::host::{clock, library, random};
use strew_sdk::{Error, Position, Result, Row};

use crate::Language;
use crate::raw_json::{PLUGIN_INPUT, plugin_input};

/// Go's text/template, with the functions and the error text that Argo CD gives it.
pub struct Go {
    options: Options<'static>,
    host: Rc<dyn go_sprig::Host>,
}

pub struct Text {
    template: Template,
    source: String,
}

impl Go {
    pub fn new(settings: &[String]) -> Result<Self> {
        let mut options = Options { name: "base", ..Options::default() };
        for setting in settings {
            options
                .set(setting)
                .map_err(|cause| Error::invalid(format_args!("goTemplateOptions: {cause}")))?;
        }
        Ok(Self { options, host: Rc::new(Strew) })
    }
}

impl Language for Go {
    type Text = Text;
    type Data = Value;

    fn parse(&self, source: &str) -> Result<Text> {
        match Template::parse(source, &self.options, &|name| {
            go_sprig::argo_function(name, &self.host).or_else(|| crate::custom::function(name))
        }) {
            Ok(template) => Ok(Text { template, source: source.to_owned() }),
            Err(cause) => Err(failure("parse template", source, &cause)),
        }
    }

    fn load(row: &Row) -> Result<Value> {
        let data = json::decode(row.parameters.as_bytes()).map_err(Error::invalid)?;
        for pointer in &row.typed {
            narrow(&data, pointer);
        }
        Ok(data)
    }

    fn fill(text: &Text, data: &Value, out: &mut Vec<u8>) -> Result<()> {
        let filled = text.template.execute(data, out);
        filled.map_err(|cause| failure("execute go template", &text.source, &cause))
    }
}

/// The one typed list that holds no strings is `flatList`'s list of maps.
fn narrow(data: &Value, pointer: &str) {
    if pointer != PLUGIN_INPUT
        && (data.narrow(pointer, Element::String) || data.narrow(pointer, Element::Map))
    {
        return;
    }
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    let narrowed = match data.pointer(pointer) {
        Some(input) if pointer == PLUGIN_INPUT => plugin_input(input),
        Some(Value::Nil) if key == "clusters" => List::nil_of(Element::Map).into(),
        Some(Value::Nil) => List::nil_of(Element::String).into(),
        Some(Value::Float(number)) if number.fract() == 0.0 => Value::Int64(number as i64),
        _ => return,
    };
    if let Some(Value::Map(parent)) = data.pointer(parent) {
        parent.insert(key.replace("~1", "/").replace("~0", "~").as_str().into(), narrowed).ok();
    }
}

fn failure(doing: &str, source: &str, cause: &go_template::Error) -> Error {
    let position = Position { line: cause.line() as u32, column: cause.column() as u32 + 1 };
    let error = Error::invalid(format_args!("failed to {doing} {source}: {cause}"));
    Error { position: Some(position), ..error }
}

pub struct Strew;

impl go_sprig::Host for Strew {
    fn now(&self) -> Duration {
        clock::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        random::fill(bytes);
    }

    fn call(&self, name: &str, arguments: &str) -> CallResult<String> {
        let arguments: Vec<_> = serde_json::from_str(arguments)?;
        let result = library::call_built_in("crypto", name, &arguments);
        Ok(result.map_err(|error| error.message)?.to_string())
    }
}

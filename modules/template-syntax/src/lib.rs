//! Finds the templates in a Policy's object definition that do not parse. Nothing is run.
//!
//! The expression is `hub` or `spoke`, each input is a definition, and each output is a message.

use std::rc::Rc;
use std::time::Duration;

use go_template::{CallResult, Function, Options, Template};
use go_yaml::v3;
use strew_sdk::host::library;
use strew_sdk::{Error, Expression, Result, Value};

const DISABLE_ANNOTATION: &str = "policy.open-cluster-management.io/disable-templates";
/// What both kinds of template have besides Sprig's functions.
const FUNCTIONS: &str = "autoindent base64dec base64enc copyConfigMapData copySecretData \
    fromClusterClaim fromConfigMap fromJSON fromSecret fromYAML fromYaml getNodesWithExactRoles \
    hasNodesWithExactRoles lookup lookupClusterClaim mustFromJSON mustToJSON mustToRawJSON protect \
    toBool toInt toJSON toLiteral toRawJSON toYAML toYaml";

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Hub,
    /// The managed cluster, which fills what is left once the hub has.
    Spoke,
}

impl Expression for Side {
    fn parse(side: &str) -> Result<Self> {
        match side {
            "hub" => Ok(Self::Hub),
            "spoke" => Ok(Self::Spoke),
            _ => Err(Error::invalid("expected hub or spoke")),
        }
    }

    fn evaluate(&mut self, definition: &str) -> Result<Vec<String>> {
        let definition: Value = serde_json::from_str(definition)?;
        let parts = match self {
            Self::Hub => vec![("its definition".into(), &definition)],
            Self::Spoke => spoke_templates(&definition),
        };
        let mut messages = Vec::new();
        for (name, part) in parts {
            if let Err(cause) = self.check(&name, &source_of(part)?) {
                messages.push(Value::from(cause.to_string()).to_string());
            }
        }
        Ok(messages)
    }
}

impl Side {
    fn check(self, name: &str, source: &str) -> Result<(), go_template::Error> {
        let (left_delimiter, right_delimiter) =
            if self == Self::Hub { ("{{hub", "hub}}") } else { ("{{", "}}") };
        let options = Options { name, left_delimiter, right_delimiter, ..Options::default() };
        let host: Rc<dyn go_sprig::Host> = Rc::new(NeverAsked);
        let function = |name: &str| {
            let exists = FUNCTIONS.split(' ').any(|known| known == name)
                || go_sprig::function(name, &host).is_some()
                || match self {
                    Self::Hub => library::provides(name) == Ok(true),
                    Self::Spoke => name == "skipObject",
                };
            exists.then(|| Function::failing(String::new()))
        };
        Template::parse(source, &options, &function).map(drop)
    }
}

/// The parts that a spoke's controllers fill, each on its own, by their names.
fn spoke_templates(definition: &Value) -> Vec<(String, &Value)> {
    let switch = definition["metadata"]["annotations"][DISABLE_ANNOTATION].as_str();
    let spec = &definition["spec"];
    let fields = match definition["kind"].as_str() {
        _ if matches!(switch, Some("1" | "t" | "T" | "true" | "True" | "TRUE")) => {
            return Vec::new();
        }
        Some("ConfigurationPolicy") => &["object-templates-raw"][..],
        Some("OperatorPolicy") => &["subscription", "operatorGroup", "versions"],
        _ => return Vec::new(),
    };
    let objects = spec["object-templates"].as_array().into_iter().flatten().enumerate();
    let objects =
        objects.map(|(index, it)| (format!("object-templates[{index}]"), &it["objectDefinition"]));
    fields.iter().map(|field| (field.to_string(), &spec[field])).chain(objects).collect()
}

/// An object is written as YAML before it is run as a template.
fn source_of(part: &Value) -> Result<String> {
    match part {
        Value::String(text) => Ok(text.clone()),
        _ => Ok(v3::to_string(
            &v3::from_slice(part.to_string().as_bytes()).map_err(Error::invalid)?,
            2,
        )),
    }
}

/// Sprig's functions are only looked up.
struct NeverAsked;

impl go_sprig::Host for NeverAsked {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn fill_random(&self, _: &mut [u8]) {}

    fn call(&self, name: &str, _: &str) -> CallResult<String> {
        Err(format!("{name} is not run").into())
    }
}

strew_sdk::expression!(Side);

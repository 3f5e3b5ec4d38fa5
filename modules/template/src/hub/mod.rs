//! Open Cluster Management's hub templates.
//!
//! The whole document is written as YAML, run as one Go template and read back. So variables span
//! fields and output is never escaped. Errors are in upstream's words, which replicas record.

mod context;
mod functions;
mod lookup;
mod origin;
mod rewrite;
mod secrets;
mod selector;
mod stand_in;
mod yaml;

use std::rc::Rc;

use go_template::json::{self, Layout};
use go_template::{Options, Template};
use go_yaml::v3;
use strew_sdk::{Error, HubOptions, Result, Row};

use self::functions::Library;

const OPEN: &str = "{{hub";
const CLOSE: &str = "hub}}";

pub struct Hub {
    /// The document as the API server writes it.
    json: String,
    yaml: String,
    /// One that does not parse fails each row, since with no rows it is no fault.
    template: Result<Template, go_template::Error>,
    library: Rc<Library>,
}

impl Hub {
    pub fn parse(document: &str, options: &HubOptions) -> Result<Self> {
        let value = json::decode_object(document.as_bytes()).map_err(Error::invalid)?;
        let json = json::encode(&value, Layout::Compact).map_err(Error::invalid)?;
        let data = v3::from_slice(json.as_bytes()).map_err(|cause| {
            Error::invalid(format_args!("failed to convert the policy template to YAML: {cause}"))
        })?;
        let yaml = v3::to_string_as_3_0_1(&data, yaml::INDENT);
        let source = rewrite::prepare(&yaml)?;

        let library = Rc::new(Library::new(options.clone(), source));
        let options = Options {
            name: "tmpl",
            left_delimiter: OPEN,
            right_delimiter: CLOSE,
            ..Options::default()
        };
        let template = Template::parse(&library.source, &options, &|name| library.function(name));
        Ok(Self { json, yaml, template, library })
    }

    pub fn render(&self, row: &Row) -> Result<String> {
        self.library.secrets.forget();
        let template = self
            .template
            .as_ref()
            .map_err(|cause| self.failure("parse the template JSON string", cause))?;
        let mut filled = Vec::with_capacity(self.library.source.len());
        let outcome = template.execute(&context::load(row)?, &mut filled);
        outcome.map_err(|cause| self.failure("resolve the template", &cause))?;
        let document = v3::to_json(&filled).map_err(|cause| {
            let cause = self.without_secrets(&cause);
            Error::invalid(format_args!("failed to convert the resolved template to JSON: {cause}"))
        })?;
        Ok(document.to_string())
    }

    fn failure(&self, doing: &str, cause: &go_template::Error) -> Error {
        let message = format!("failed to {doing} {}: {}", self.json, self.without_secrets(cause));
        let (pointer, position) =
            origin::find(&self.json, &self.yaml, &self.library.source, cause).unzip();
        Error { pointer, position, ..Error::invalid(message) }
    }

    fn without_secrets(&self, cause: &impl ToString) -> String {
        self.library.without_secrets(&cause.to_string())
    }
}

//! A reply, as the `http` step's expressions see it.

use std::collections::BTreeMap;
use std::rc::Rc;

use go_expr::{Marshalled, Object, Value};
use serde::Deserialize;
use strew_sdk::host::http::Response;
use strew_sdk::{Error, Result, ResultExt, json};

#[derive(Clone, Copy, Deserialize)]
pub enum ContentType {
    #[serde(rename = "application/json")]
    Json,
    #[serde(rename = "application/yaml", alias = "text/yaml", alias = "application/x-yaml")]
    Yaml,
    #[serde(rename = "text/plain")]
    Text,
}

/// `response.header(name)`
struct Header(Response);

pub fn variables(mut response: Response, told: Option<ContentType>) -> Result<Value> {
    let declared = response.header("content-type").and_then(|value| value.split(';').next());
    let declared =
        declared.and_then(|name| serde_json::from_value(name.trim().to_lowercase().into()).ok());
    let bytes = std::mem::take(&mut response.body);
    let body = match told.or(declared) {
        _ if bytes.is_empty() => json!({}),
        Some(ContentType::Json) => {
            serde_json::from_slice(&bytes).context("failed to parse JSON response")?
        }
        Some(ContentType::Yaml) => go_yaml::from_slice(&bytes)
            .map_err(Error::invalid)
            .context("failed to parse YAML response")?,
        Some(ContentType::Text) => String::from_utf8_lossy(&bytes).into(),
        None => serde_json::from_slice(&bytes).unwrap_or(json!({})),
    };
    let mut headers = BTreeMap::<_, Vec<_>>::new();
    response
        .headers
        .iter()
        .for_each(|(name, value)| headers.entry(canonical(name)).or_default().push(value));
    let fields = [
        ("status", Value::Int(response.status.into())),
        ("headers", json!(headers).into()),
        ("body", body.into()),
        ("header", Value::Object(Rc::new(Header(response)))),
    ];
    let response = Value::map_of(fields.map(|(name, value)| (name.to_owned(), value)), Value::Nil);
    Ok(Value::map_of([("response".to_owned(), response)], Value::Nil))
}

/// As Go spells a header's name: `Content-Type`.
fn canonical(name: &str) -> String {
    let capitalized =
        |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest);
    name.split_inclusive('-').filter_map(capitalized).collect()
}

impl Object for Header {
    fn call(&self, _: &str, arguments: &[Value]) -> Option<go_expr::Result<Value>> {
        let [Value::Text(name)] = arguments else { return None };
        Some(Ok(self.0.header(&name.to_lowercase()).unwrap_or_default().into()))
    }

    fn marshalled(&self) -> Marshalled {
        Marshalled::Impossible
    }
}

//! What a generic webhook receiver's expressions may ask of a request.

use go_expr::Value;
use go_kargo::urls;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Request {
    /// The names are in lower case.
    headers: Vec<(String, String)>,
    query: Vec<(String, String)>,
}

impl Request {
    pub fn call(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let [Value::Text(text)] = arguments else { return None };
        let lower = text.to_lowercase();
        Some(match name {
            "normalizeChart" => urls::chart(text).into(),
            "normalizeGit" => urls::git(text).into(),
            "normalizeImage" => urls::image(text).into(),
            "request.header" => values(&self.headers, &lower).next().unwrap_or_default().into(),
            "request.headers" => serde_json::Value::from_iter(values(&self.headers, &lower)).into(),
            "request.params" => values(&self.query, text).next().unwrap_or_default().into(),
            _ => return None,
        })
    }
}

fn values<'a>(pairs: &'a [(String, String)], name: &'a str) -> impl Iterator<Item = &'a str> {
    pairs.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
}

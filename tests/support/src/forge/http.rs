use std::collections::BTreeMap;

use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::*;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{TOKEN, World};

pub struct Asked {
    pub method: Method,
    /// Decoded, step by step.
    pub path: Vec<String>,
    pub query: BTreeMap<String, String>,
    pub body: String,
    raw_path: String,
    headers: HeaderMap,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

/// A part of a listing.
pub(super) struct Page {
    pub items: Vec<Value>,
    pub total: usize,
    pub size: usize,
    /// Where the next part starts, if there is one.
    pub next: Option<usize>,
}

impl Asked {
    pub(super) fn new(method: Method, uri: &Uri, headers: HeaderMap, body: String) -> Self {
        let decode = |step| percent_decode_str(step).decode_utf8_lossy().into_owned();
        let path = uri.path().trim_matches('/').split('/').map(decode).collect();
        let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        Self {
            method,
            path,
            query: query.into_owned().collect(),
            body,
            raw_path: uri.path().into(),
            headers,
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub(super) fn number(&self, name: &str, default: usize) -> usize {
        self.parameter(name).parse().ok().filter(|number| *number > 0).unwrap_or(default)
    }

    /// In one of the ways that the provider documents.
    pub(super) fn is_logged_in(&self) -> bool {
        let basic =
            |user: &str| format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{TOKEN}")));
        let accepted = match &*self.path[0] {
            "gitlab" => return self.header("private-token") == TOKEN,
            "github" | "gitea" => [format!("Bearer {TOKEN}"), format!("token {TOKEN}")],
            "azure" => [format!("Bearer {TOKEN}"), basic("")],
            _ => [format!("Bearer {TOKEN}"), basic("ci")],
        };
        accepted.iter().any(|login| login == self.header("authorization"))
    }

    /// The same request, for another page.
    pub(super) fn url_of_page(&self, page: usize) -> String {
        let mut query = self.query.clone();
        query.insert("page".into(), page.to_string());
        let query =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
        format!("http://{}{}?{query}", self.header("host"), self.raw_path)
    }
}

impl World {
    pub(super) fn slice(
        &self,
        items: impl Iterator<Item = Value>,
        start: usize,
        size: usize,
    ) -> Page {
        let (all, size) = (items.collect::<Vec<_>>(), size.min(self.page_limit));
        let (total, items) = (all.len(), all.into_iter().skip(start).take(size).collect());
        Page { items, total, size, next: Some(start + size).filter(|next| *next < total) }
    }

    /// By `page=N`. Here `next` is a page's number.
    pub(super) fn page(
        &self,
        asked: &Asked,
        items: impl Iterator<Item = Value>,
        size: usize,
    ) -> Page {
        let (number, size) = (asked.number("page", 1), size.min(self.page_limit));
        let page = self.slice(items, (number - 1) * size, size);
        Page { next: page.next.map(|_| number + 1), ..page }
    }
}

impl Page {
    pub fn linked(&self, asked: &Asked) -> Reply {
        let link =
            self.next.map(|next| ("link", format!("<{}>; rel=\"next\"", asked.url_of_page(next))));
        Reply { headers: link.into_iter().collect(), ..Reply::ok(json!(self.items)) }
    }
}

impl Reply {
    pub fn ok(body: Value) -> Self {
        Self::json(200, body)
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn status(status: u16) -> Self {
        Self::json(status, json!({"message": status.to_string()}))
    }

    pub fn text(status: u16, body: &str) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// With an ETag, or 304 if the client has that one.
    pub(super) fn tagged(self, asked: &Asked) -> Self {
        let tag = format!("W/\"{}\"", hex::encode(Sha256::digest(&self.body)));
        if asked.header("if-none-match") == tag { Self::text(304, "") } else { self }
            .with("etag", tag)
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let start =
            Response::builder().status(self.status).header("content-type", "application/json");
        let head =
            self.headers.into_iter().fold(start, |head, (name, value)| head.header(name, value));
        head.body(self.body.into()).unwrap()
    }
}

//! One request to a receiver, the proofs of who sent it, and what it can say.

use aws_lc_rs::{constant_time, hmac};
use http::{HeaderMap, StatusCode};
use serde_json::Value;

pub struct Delivery<'a> {
    pub headers: &'a HeaderMap,
    pub query: &'a str,
    pub body: &'a [u8],
}

/// What a delivery says.
pub(super) enum Notice {
    Ping,
    /// It is in order, and calls for nothing.
    Nothing,
    Push(Push),
    /// The pull request at this URL was merged or closed.
    Closed(String),
    /// The receiver's own actions say what it means.
    Generic,
}

/// News of a repository. An empty list says nothing, and so excludes nothing.
#[derive(Default)]
pub(super) struct Push {
    /// The repository's, normalised.
    pub urls: Vec<String>,
    /// Git's references, or else tags.
    pub names: Vec<String>,
    pub paths: Vec<String>,
}

pub(super) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

/// A few fields are picked from a body that has hundreds. One that is absent is empty.
#[derive(Clone, Copy)]
pub(super) struct Payload<'a>(pub &'a Value);

impl Delivery<'_> {
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The event that a header names, if it is one of these.
    pub(super) fn event(
        &self,
        header: &str,
        known: &[&str],
        otherwise: StatusCode,
    ) -> Result<&str, Refusal> {
        Some(self.header(header))
            .filter(|event| known.contains(event))
            .ok_or_else(|| Refusal::unsupported(otherwise, self.header(header)))
    }

    pub(super) fn check_token(&self, header: &str, secret: &[u8]) -> Result<(), Refusal> {
        let given = self.headers.get(header).map_or(&[][..], |value| value.as_bytes());
        constant_time::verify_slices_are_equal(given, secret).map_err(|_| Refusal::forged())
    }

    /// Checks a header such as `sha256=HEX`.
    pub(super) fn check_signature(&self, header: &str, secret: &[u8]) -> Result<(), Refusal> {
        let (algorithm, signature) = match self.header(header).split_once('=') {
            Some(("sha256", signature)) => (hmac::HMAC_SHA256, signature),
            Some(("sha512", signature)) => (hmac::HMAC_SHA512, signature),
            Some(("sha1", signature)) => (hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, signature),
            _ => return Err(Refusal::forged()),
        };
        self.check_hmac(algorithm, signature, secret)
    }

    pub(super) fn check_hmac(
        &self,
        algorithm: hmac::Algorithm,
        signature: &str,
        secret: &[u8],
    ) -> Result<(), Refusal> {
        let signature = hex::decode(signature).map_err(|_| Refusal::forged())?;
        hmac::verify(&hmac::Key::new(algorithm, secret), self.body, &signature)
            .map_err(|_| Refusal::forged())
    }

    pub(super) fn json(&self) -> Result<Value, Refusal> {
        serde_json::from_slice(self.body)
            .ok()
            .filter(Value::is_object)
            .ok_or_else(Refusal::malformed)
    }
}

impl Refusal {
    pub(super) fn unsupported(status: StatusCode, event: &str) -> Self {
        Self {
            status,
            message: format!("event type {:?} is not supported", format!("{event:.80}")),
        }
    }

    pub(super) fn malformed() -> Self {
        Self { status: StatusCode::BAD_REQUEST, message: "invalid request body".into() }
    }

    fn forged() -> Self {
        Self { status: StatusCode::UNAUTHORIZED, message: "unauthorized".into() }
    }
}

impl<'a> Payload<'a> {
    pub(super) fn at(self, pointer: &str) -> Self {
        Self(self.0.pointer(pointer).unwrap_or(&Value::Null))
    }

    pub(super) fn text(self, pointer: &str) -> &'a str {
        self.at(pointer).0.as_str().unwrap_or_default()
    }

    pub(super) fn items(self, pointer: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.at(pointer).0.as_array().into_iter().flatten().map(Self)
    }

    /// One field of each of a list's items.
    pub(super) fn texts(
        self,
        list: &str,
        field: &'a str,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        self.items(list).map(move |item| item.text(field))
    }
}

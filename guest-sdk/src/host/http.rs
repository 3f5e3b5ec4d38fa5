//! HTTP requests. Needs the `http` grant.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, imports};

/// How many requests go to the host at once. Their replies together have to fit in one output.
const BATCH: usize = 128;

/// A login to one service. Its secret stays in the host, and is sent to no other origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Its place among this call's own sessions. It means nothing to any other module.
    pub handle: u32,
    /// The root of the service's API, with no final slash.
    pub url: String,
}

/// A request that has yet to be sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// With its query.
    pub url: String,
    /// Any but `Host`.
    pub headers: Vec<(String, String)>,
    /// It may be empty.
    pub body: Vec<u8>,
    /// See [`Self::within`].
    pub session: Option<u32>,
}

/// A reply, whatever its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// Such as 200.
    pub status: u16,
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Decompressed.
    pub body: Vec<u8>,
}

/// Sends requests several at a time, and gives one result for each, in order. Once one has failed,
/// those that have not started may fail with it.
pub fn send_all(requests: &[Request]) -> Vec<Result<Response>> {
    let alike = requests.chunk_by(|left, right| left.session == right.session);
    let batches = alike.flat_map(|alike| alike.chunks(BATCH));
    batches.flat_map(|batch| imports::http::send(batch, batch[0].session)).collect()
}

impl Session {
    /// Logs in with the parent's credentials, which the module never sees. Needs the
    /// `credentials` grant. None if the settings describe no service.
    pub fn open(provider: &str, settings: &impl Serialize) -> Result<Option<Self>> {
        imports::http::open(provider, &serde_json::to_string(settings)?)
    }
}

impl Request {
    /// A `GET` with no headers.
    pub fn get(url: &str) -> Self {
        let (headers, body) = Default::default();
        Self { method: "GET".into(), url: url.into(), headers, body, session: None }
    }

    /// A `POST` that only asks, since it may be repeated.
    pub fn post(url: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { method: "POST".into(), body: body.into(), ..Self::get(url) }
            .header("content-type", content_type)
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Has it sent with a session's credentials.
    pub fn within(self, session: &Session) -> Self {
        Self { session: Some(session.handle), ..self }
    }

    /// Sends it. strew repeats it later to look for changes, so it must change nothing.
    pub fn send(&self) -> Result<Response> {
        super::only(send_all(std::slice::from_ref(self)))
    }
}

impl Response {
    /// The first header of that name, which is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The body of a 2xx reply. Any other status is an error.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        match self.status {
            200..300 => Ok(serde_json::from_slice(&self.body)?),
            status => Err(Error::unavailable(format_args!("the server replied {status}"))),
        }
    }
}

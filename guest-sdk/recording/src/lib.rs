//! The file that `strew record` writes, and that `strew replay` and the SDK's tests read.
//!
//! Requests and answers are the host's own types, as JSON, whichever contract a module has.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version of the format.
pub const FORMAT: u32 = 1;

/// One evaluation of one parent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub strew_recording: u32,
    /// What the clock says, in nanoseconds since the Unix epoch.
    pub time: i64,
    pub parent: Value,
    /// Argo CD's namespace.
    pub namespace: String,
    /// The flags that change results.
    pub flags: Vec<String>,
    /// Whether it was made from files alone.
    pub offline: bool,
    /// The objects that came of it.
    pub objects: Vec<Value>,
    pub problems: Vec<String>,
    /// What modules asked of the host.
    pub exchanges: Vec<Exchange>,
    /// What the host asked of custom modules.
    pub calls: Vec<Call>,
    /// What the host read for itself, by source.
    pub sources: BTreeMap<String, Source>,
    /// The custom modules, as ConfigMaps.
    pub modules: Vec<Value>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub question: Question,
    /// A `Result`.
    pub answer: Value,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    Get {
        api_version: String,
        kind: String,
        namespace: Option<String>,
        name: String,
    },
    List {
        api_version: String,
        kind: String,
        namespace: Option<String>,
        selector: String,
    },
    Clusters {
        selector: String,
    },
    /// The object is an [`identity`].
    ClusterOf {
        object: String,
    },
    Live {
        object: String,
    },
    Directories {
        url: String,
        revision: String,
    },
    Files {
        url: String,
        revision: String,
        pattern: String,
    },
    Open {
        provider: String,
        settings: String,
    },
    /// Headers are left out, since any may be a credential.
    Send {
        method: String,
        url: String,
        body: String,
    },
    Resolve {
        name: String,
    },
    Generate {
        module: String,
        spec: String,
        inherited: Option<String>,
    },
    Render {
        document: String,
        rows: Vec<String>,
    },
    Provides {
        name: String,
    },
    Call {
        name: String,
        arguments: Vec<String>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub module: String,
    /// The arguments of its export.
    pub input: Value,
    /// A `Result`.
    pub output: Value,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    /// False if there were only files, and they held nothing of it.
    pub described: bool,
    /// Those that were read, by namespace and name.
    pub objects: BTreeMap<String, Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not a recording of strew's: {0}")]
    Malformed(serde_json::Error),
    #[error("it is a recording of format {0}, and this version reads format {FORMAT}")]
    Format(u32),
}

impl Recording {
    pub fn parse(json: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            strew_recording: u32,
        }
        match serde_json::from_str::<Header>(json).map_err(Unreadable::Malformed)?.strew_recording {
            FORMAT => serde_json::from_str(json).map_err(Unreadable::Malformed),
            other => Err(Unreadable::Format(other)),
        }
    }
}

/// A value of the contract as it is recorded, with files and replies as text where they are text.
pub fn encode(value: &impl Serialize) -> Value {
    let mut value = serde_json::to_value(value).unwrap_or_default();
    each_payload(&mut value, &|payload| {
        let bytes = Vec::<u8>::deserialize(&*payload).ok();
        if let Some(text) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
            *payload = text.into();
        }
    });
    value
}

pub fn decode<T: DeserializeOwned>(mut value: Value) -> serde_json::Result<T> {
    each_payload(&mut value, &|payload| {
        if let Value::String(text) = payload {
            *payload = text.as_bytes().into();
        }
    });
    serde_json::from_value(value)
}

fn each_payload(value: &mut Value, convert: &impl Fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_payload(item, convert)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match name.as_str() {
            "content" | "body" => convert(field),
            _ => each_payload(field, convert),
        }),
        _ => {}
    }
}

/// How a question names an object.
pub fn identity(kind: &str, namespace: &str, name: &str) -> String {
    format!("{kind} {namespace}/{name}")
}

/// The same numbers at each replay, in place of random ones: real ones may have become a key.
pub fn predictable_byte(position: u64) -> u8 {
    let mixed = (position + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 56) as u8
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = |namespace: &Option<String>| {
            namespace.as_ref().map(|name| format!(" in {name}")).unwrap_or_default()
        };
        let labelled = |selector: &str| match selector {
            "" => String::new(),
            selector => format!(" labelled {selector}"),
        };
        match self {
            Self::Get { kind, namespace, name, .. } => {
                write!(f, "{kind} {name}{}", place(namespace))
            }
            Self::List { kind, namespace, selector, .. } => {
                write!(f, "{kind} objects{}{}", labelled(selector), place(namespace))
            }
            Self::Clusters { selector } => write!(f, "clusters{}", labelled(selector)),
            Self::ClusterOf { object } => write!(f, "the cluster of {object}"),
            Self::Live { object } => write!(f, "the live {object}"),
            Self::Directories { url, revision } => {
                write!(f, "directories of {url} at {revision:?}")
            }
            Self::Files { url, revision, pattern } => {
                write!(f, "{pattern} of {url} at {revision:?}")
            }
            Self::Open { provider, .. } => write!(f, "credentials for {provider}"),
            Self::Send { method, url, .. } => write!(f, "{method} {url}"),
            Self::Resolve { name } => write!(f, "the addresses of {name}"),
            Self::Generate { module, .. } => write!(f, "generator {module}"),
            Self::Render { rows, .. } => write!(f, "a template for {} rows", rows.len()),
            Self::Provides { name } | Self::Call { name, .. } => write!(f, "function {name}"),
        }
    }
}

//! Keys, certificates, ciphers and password hashes. The work is done behind [`Host::call`], by
//! `go-crypto`, which documents the JSON.

use std::rc::Rc;

use go_template::json::{self, Layout};
use go_template::{Arg, CallResult, Function, Kind, List, Map, Object, Str, Type, Value, fmt};

use crate::Host;

pub fn function(name: &str, host: &Rc<dyn Host>) -> Option<Function> {
    macro_rules! signatures {
        ($($($name:literal)|+ ($($argument:ident: $type:ty),+))+) => {
            match name {
                $($($name)|+ => {
                    let (host, name) = (host.clone(), name.to_owned());
                    Function::new(move |$($argument: $type),+| {
                        call(&*host, &name, &[$($argument.into()),+]).map(from_json)
                    })
                })+
                _ => return None,
            }
        };
    }
    Some(signatures! {
        "bcrypt" | "genPrivateKey" (text: Str)
        "htpasswd" | "encryptAES" | "decryptAES" | "buildCustomCert" (first: Str, second: Str)
        "derivePassword" (counter: Counter, kind: Str, master: Str, user: Str, site: Str)
        "genCA" (name: Str, days: i64)
        "genCAWithKey" (name: Str, days: i64, key: Str)
        "genSelfSignedCert" (name: Str, ips: List, dns: List, days: i64)
        "genSelfSignedCertWithKey" (name: Str, ips: List, dns: List, days: i64, key: Str)
        "genSignedCert" (name: Str, ips: List, dns: List, days: i64, ca: Certificate)
        "genSignedCertWithKey" (name: Str, ips: List, dns: List, days: i64, ca: Certificate, key: Str)
    })
}

pub fn call(host: &dyn Host, name: &str, arguments: &[Value]) -> CallResult {
    let arguments: List = arguments.iter().map(to_json).collect::<CallResult<_>>()?;
    let result = host.call(name, &json::encode(&arguments.into(), Layout::Raw)?)?;
    Ok(json::decode(result.as_bytes())?)
}

fn to_json(argument: &Value) -> CallResult {
    let item = |item: &Value| match item {
        Value::String(text) => Ok(string(text)),
        other => Ok(Map::from_iter([("printed", string(&fmt::to_string(other)?))]).into()),
    };
    Ok(match argument {
        Value::String(text) => string(text),
        Value::List(list) => list.items().iter().map(item).collect::<CallResult<List>>()?.into(),
        Value::Object(pair) => {
            let fields = pair.fields().into_iter().map(|(name, text)| Ok((name, to_json(&text)?)));
            fields.collect::<CallResult<Map>>()?.into()
        }
        number => number.clone(),
    })
}

fn string(text: &Str) -> Value {
    match str::from_utf8(text) {
        Ok(_) => text.clone().into(),
        Err(_) => text.iter().copied().map(Value::Uint8).collect::<List>().into(),
    }
}

fn from_json(result: Value) -> Value {
    match result {
        Value::List(bytes) => {
            let byte = |byte| crate::convert::to_int(byte) as u8;
            bytes.items().iter().map(byte).collect::<Vec<u8>>().into()
        }
        Value::Map(pair) => {
            let field = |name| from_json(pair.get(name).unwrap_or_default());
            Certificate { certificate: field("Cert"), key: field("Key") }.into()
        }
        text => text,
    }
}

/// A `uint32`.
struct Counter(u32);

impl Arg for Counter {
    const TYPE: Type = u32::TYPE;

    fn from_value(value: Value) -> Option<Self> {
        u32::from_value(value).map(Self)
    }
}

impl From<Counter> for Value {
    fn from(Counter(counter): Counter) -> Self {
        Self::Int(counter.into())
    }
}

#[derive(Clone)]
struct Certificate {
    certificate: Value,
    key: Value,
}

impl Object for Certificate {
    fn type_name(&self) -> &'static str {
        Self::TYPE.name
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("Cert", self.certificate.clone()), ("Key", self.key.clone())]
    }
}

impl Arg for Certificate {
    const TYPE: Type = Type { name: "sprig.certificate", kind: Kind::Struct };

    fn from_value(value: Value) -> Option<Self> {
        value.downcast().cloned()
    }
}

impl From<Certificate> for Value {
    fn from(certificate: Certificate) -> Self {
        Self::object(certificate)
    }
}

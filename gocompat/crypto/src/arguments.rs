//! Go's values to and from JSON.

use serde_json::{Value, json};

use crate::Error;
use crate::certificate::{Item, Pair, Request, Role};

pub struct Arguments<'a> {
    all: &'a [Value],
    taken: usize,
}

impl<'a> Arguments<'a> {
    pub fn new(all: &'a [Value]) -> Self {
        Self { all, taken: 0 }
    }

    pub fn string(&mut self) -> Result<Vec<u8>, Error> {
        self.take("string", bytes)
    }

    pub fn int(&mut self) -> Result<i64, Error> {
        self.take("whole number", Value::as_i64)
    }

    /// The name of a certificate function says which arguments it has.
    pub fn request(&mut self, function: &str) -> Result<Request, Error> {
        let is_authority = function.starts_with("genCA");
        let common_name = self.string()?;
        let (addresses, dns_names) =
            if is_authority { Default::default() } else { (self.list()?, self.list()?) };
        let days = self.int()?;
        let role = match function.starts_with("genSigned") {
            true => Role::SignedBy(self.pair()?),
            false if is_authority => Role::Authority,
            false => Role::SelfSigned,
        };
        let key = function.ends_with("WithKey").then(|| self.string()).transpose()?;
        Ok(Request { common_name, addresses, dns_names, days, role, key })
    }

    fn list(&mut self) -> Result<Vec<Item>, Error> {
        let other = |item: &Value| bytes(item.get("printed")?).map(Item::Other);
        let item = |item: &Value| bytes(item).map(Item::String).or_else(|| other(item));
        self.take("list", |list| list.as_array()?.iter().map(item).collect())
    }

    fn pair(&mut self) -> Result<Pair, Error> {
        self.take("certificate", |pair| {
            Some(Pair { certificate: bytes(pair.get("Cert")?)?, key: bytes(pair.get("Key")?)? })
        })
    }

    fn take<T>(
        &mut self,
        wanted: &'static str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T, Error> {
        self.taken += 1;
        let converted = self.all.get(self.taken - 1).and_then(convert);
        converted.ok_or(Error::Argument { position: self.taken, wanted })
    }
}

fn bytes(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::String(text) => Some(text.as_bytes().into()),
        _ => value.as_array()?.iter().map(|byte| byte.as_u64()?.try_into().ok()).collect(),
    }
}

pub fn string(bytes: Vec<u8>) -> Value {
    String::from_utf8(bytes).map_or_else(|error| error.into_bytes().into(), Value::String)
}

impl From<Pair> for Value {
    fn from(pair: Pair) -> Self {
        json!({"Cert": string(pair.certificate), "Key": string(pair.key)})
    }
}

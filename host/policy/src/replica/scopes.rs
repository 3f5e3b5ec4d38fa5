//! What the two modules that make a replica are shown.

use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Key, Kind, Object, Reader, Scope};
use strew_sandbox::{Error, Query, SecretData};

use crate::POLICY_SET;
use crate::cache::{everywhere, same_spec};
use crate::cipher::Cipher;
use crate::lookups::Lookups;

/// The replica module follows dependencies on PolicySets, in any namespace.
pub struct Dependencies;

pub struct Templates {
    pub lookups: Arc<Lookups>,
    pub cipher: Option<Cipher>,
}

impl Scope for Dependencies {
    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        _: SecretData,
    ) -> Result<Option<String>, Error> {
        let kind = Kind::new(&query.api_version, &query.kind);
        let Some(namespace) = query.namespace.as_deref().filter(|_| kind == POLICY_SET) else {
            return Err(Error::denied(format_args!("a dependency on a {kind} is not followed")));
        };
        let set = reader.get(&everywhere(POLICY_SET), Key::new(namespace, name), same_spec)?;
        Ok(set.map(|set| set.to_json()))
    }

    fn list(
        &self,
        _: &Reader,
        query: &Query,
        _: Selector,
        _: SecretData,
    ) -> Result<Vec<String>, Error> {
        Err(Error::denied(format_args!("a dependency cannot list {} objects", query.kind)))
    }
}

impl Scope for Templates {
    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        data: SecretData,
    ) -> Result<Option<String>, Error> {
        let found = self.lookups.find(reader, query, Some(name), Selector::default())?;
        found.first().map(|object| show(object, data)).transpose()
    }

    fn list(
        &self,
        reader: &Reader,
        query: &Query,
        labels: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error> {
        let found = self.lookups.find(reader, query, None, labels)?;
        found.iter().map(|object| show(object, data)).collect()
    }

    fn warn(&self, module: &str, message: &str) {
        match module {
            "template" => self.lookups.warn(message.to_owned()),
            _ => tracing::warn!(module, "{message}"),
        }
    }

    fn protect(&self, plain: &[u8]) -> Result<String, Error> {
        let cipher = self.cipher.as_ref();
        cipher.ok_or_else(|| Error::denied("the policy has no encryption key"))?.protect(plain)
    }
}

fn show(object: &Object, data: SecretData) -> Result<String, Error> {
    match data {
        SecretData::Hidden if object.kind.is(&Kind::SECRET) => {
            Err(Error::denied("reading a Secret for a Policy needs the secretData grant"))
        }
        _ => Ok(object.to_json()),
    }
}

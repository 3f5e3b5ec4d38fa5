//! A connection for the commands that act on a cluster with the caller's own rights.

use std::sync::Arc;

use anyhow::Result;
use strew_engine::{Kind, Object, Source, Writer};

use crate::connect::Connection;

pub struct Session {
    pub namespace: String,
    pub writer: Writer,
    _runtime: tokio::runtime::Runtime,
}

impl Session {
    /// Without a namespace, it takes the kubeconfig context's.
    pub fn open(connection: &Connection, namespace: Option<String>) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let api = runtime.block_on(connection.connect())?;
        let namespace = namespace.unwrap_or_else(|| api.default_namespace().to_owned());
        Ok(Self { namespace, writer: Writer::direct(api), _runtime: runtime })
    }

    pub fn list(&self, kind: Kind) -> Result<Vec<Arc<Object>>> {
        let objects = self.writer.list_live(&Source::new(kind, Some(&self.namespace)))?;
        Ok(objects.into_iter().map(Arc::new).collect())
    }
}

/// A module's or a parser's error, whose message says it all.
pub fn plain(error: strew_sandbox::Error) -> anyhow::Error {
    anyhow::Error::msg(error.message)
}

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use strew_engine::{Modules, Object};

use crate::apis::APIS;
use crate::connect::Connection;
use crate::{output, predict};

#[derive(Args)]
pub struct Snapshot {
    /// Argo CD's namespace, which also holds the operator's modules
    #[arg(short, long, value_name = "NS", default_value = "argocd")]
    namespace: String,

    /// The APIs whose objects are wanted [default: all whose CRDs exist]
    #[arg(long, value_delimiter = ',', value_parser = crate::apis::names())]
    apis: Vec<String>,

    #[command(flatten)]
    connection: Connection,
}

impl Snapshot {
    pub fn run(self) -> Result<ExitCode> {
        let engine = predict::live_engine(&self.connection, &self.namespace)?;
        let apis = APIS
            .iter()
            .filter(|api| self.apis.is_empty() || self.apis.iter().any(|it| it == api.name()));
        let sources = apis.flat_map(|api| api.fleet(&self.namespace));
        let found =
            predict::list_all(&engine, sources.chain([Modules::source(Some(&self.namespace))]))?;
        let objects: Vec<_> = found.iter().map(|object| exported(object)).collect();
        output::print(|out| output::yaml(&objects, out))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Without what changes by itself, or may hold a credential.
fn exported(live: &Object) -> Object {
    let mut object = live.definition();
    object.remove_copies();
    object.metadata.finalizers.clear();
    APIS.iter().for_each(|api| api.export(live, &mut object));
    object
}

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use strew_applicationset::describe_cluster;
use strew_engine::{Modules, Object, ReadError};
use strew_manifests::Destination;

use crate::apis::APIS;
use crate::connect::Connection;
use crate::engine::assignment;
use crate::input::SNAPSHOT_HEADER;
use crate::{output, predict};

#[derive(Args)]
pub struct Snapshot {
    /// Argo CD's namespace, which also holds the operator's modules
    #[arg(short, long, value_name = "NS", default_value = "argocd")]
    namespace: String,

    /// The APIs whose objects are wanted [default: all whose CRDs exist]
    #[arg(long, value_delimiter = ',', value_parser = crate::apis::names())]
    apis: Vec<String>,

    /// Keep another cluster's version and kinds too: its name in Argo CD, and its kubeconfig context
    #[arg(long = "cluster-context", value_name = "NAME=CONTEXT", value_parser = assignment::<String>)]
    cluster_contexts: Vec<(String, String)>,

    #[command(flatten)]
    connection: Connection,
}

impl Snapshot {
    pub fn run(self) -> Result<ExitCode> {
        let engine = predict::live_engine(&self.connection, &self.namespace)?;
        let apis = APIS
            .iter()
            .filter(|api| self.apis.is_empty() || self.apis.iter().any(|it| it == api.name()));
        let sources = apis.clone().flat_map(|api| api.fleet(&self.namespace));
        let mut found =
            predict::list_all(&engine, sources.chain([Modules::source(Some(&self.namespace))]))?;
        for api in apis {
            match predict::list_all(&engine, api.optional_fleet().into_iter()) {
                Ok(more) => found.extend(more),
                Err(error) if is_forbidden(&error) => {
                    tracing::warn!("previews of this snapshot will have to guess: {error}");
                }
                Err(error) => return Err(error),
            }
        }
        let mut objects: Vec<_> = found.iter().map(|object| exported(object)).collect();
        let others = self
            .cluster_contexts
            .iter()
            .map(|(name, context)| (&**name, self.connection.with_context(context)));
        for (cluster, connection) in
            [(Destination::LOCAL_SERVER, self.connection.clone())].into_iter().chain(others)
        {
            let discovery = predict::connect(&connection).and_then(|server| Ok(server.discover()?));
            let discovery = discovery
                .with_context(|| format!("cannot ask {cluster} for its version and kinds"))?;
            objects.push(describe_cluster(cluster, &discovery, &self.namespace));
        }
        output::print(|out| {
            writeln!(out, "{SNAPSHOT_HEADER}").and_then(|()| output::yaml(&objects, out))
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn is_forbidden(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(ReadError::is_forbidden)
}

/// Without what changes by itself, or may hold a credential.
fn exported(live: &Object) -> Object {
    let mut object = live.definition();
    object.remove_copies();
    object.metadata.finalizers.clear();
    APIS.iter().for_each(|api| api.export(live, &mut object));
    object
}

//! What strew does only when it runs without the rest of Kargo.

mod configs;
mod projects;
mod pruning;
mod replication;
mod roles;

use std::io;
use std::sync::Arc;

use go_labels::{Condition, Selector};
use strew_engine::{Controller, Kind, Source};

use self::configs::Configs;
use self::projects::Projects;
pub use self::projects::claim_namespace;
use self::replication::Replication;
use crate::lookup::everywhere;
use crate::{CLUSTER_CONFIG, Operator, PROJECT, PROJECT_CONFIG, keys};

pub fn start(operator: &Arc<Operator>) -> io::Result<()> {
    let engine = &operator.services.engine;
    let open = |source: &Source| engine.store.open(source);
    Controller::serve(operator, Projects, &[open(&everywhere(PROJECT))], 2)?;
    Controller::serve(
        operator,
        Configs,
        &[PROJECT_CONFIG, CLUSTER_CONFIG].map(|kind| open(&everywhere(kind))),
        1,
    )?;
    if let Some(shared) = operator.settings().shared_resources_namespace.as_deref() {
        let secrets = Source::new(Kind::SECRET, Some(shared))
            .labelled(Selector::on(keys::CREDENTIAL_TYPE, Condition::Present));
        Controller::serve(operator, Replication::<true>(secrets.clone()), &[open(&secrets)], 1)?;
        let config_maps = Source::new(Kind::CONFIG_MAP, Some(shared));
        Controller::serve(
            operator,
            Replication::<false>(config_maps.clone()),
            &[open(&config_maps)],
            1,
        )?;
    }
    Ok(())
}

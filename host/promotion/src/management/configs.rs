//! The status of ProjectConfigs and of the ClusterConfig.

use std::sync::Arc;

use go_kargo::go_structs;
use jiff::Timestamp;
use serde_json::Value;
use strew_engine::{Key, Next, Reads, Reconciler, Turn, Write};

use crate::conditions::{ConditionStatus, Conditions, READY};
use crate::lookup::everywhere;
use crate::model::spec_of;
use crate::operator::{Operator, Pass};
use crate::{CLUSTER_CONFIG, PROJECT_CONFIG, keys};

pub struct Configs(pub Arc<Operator>);

go_structs! {
    struct Spec { webhook_receivers: Vec<Value> }
    struct Status { conditions: Conditions, observed_generation: Option<i64>, last_handled_refresh: String }
}

impl Reconciler for Configs {
    const NAME: &str = "config";
    type Key = Key;
    type State = Option<Reads>;

    fn reconcile(&self, turn: &Turn<Key>, watching: &mut Option<Reads>) -> Next {
        let kind = if turn.key.namespace.is_empty() { CLUSTER_CONFIG } else { PROJECT_CONFIG };
        Pass::run(&self.0, turn, &everywhere(kind), watching, |pass, config| {
            let before: Status = config.status()?;
            let last_handled_refresh =
                config.annotation(keys::REFRESH).unwrap_or_default().to_owned();
            let mut status = Status {
                observed_generation: config.metadata.generation,
                last_handled_refresh,
                ..before.clone()
            };
            match spec_of::<Spec>(&config)?.webhook_receivers.is_empty() {
                true => status.conditions.set(
                    READY,
                    ConditionStatus::True,
                    "Synced",
                    &format!("{} is synced and ready for use", config.kind.name),
                ),
                false => status.conditions.set(
                    READY,
                    ConditionStatus::False,
                    "WebhookReceiversNotServed",
                    "strew does not serve webhookReceivers; all else applies",
                ),
            }
            status.conditions.stamp(&before.conditions, &config, Timestamp::now());
            Write::status(&config, &before, &status).iter().try_for_each(|write| pass.write(write))
        })
    }
}

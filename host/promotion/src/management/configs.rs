//! The status of ProjectConfigs and of the ClusterConfig.

use go_kargo::go_structs;
use jiff::Timestamp;
use serde_json::Value;
use strew_engine::{Action, Key, ReconcileError, Reconciler, Write};

use crate::conditions::{ConditionStatus, Conditions, READY};
use crate::lookup::everywhere;
use crate::model::spec_of;
use crate::operator::{Context, Operator};
use crate::{CLUSTER_CONFIG, PROJECT_CONFIG, keys};

pub struct Configs;

go_structs! {
    struct Spec { webhook_receivers: Vec<Value> }
    struct Status { conditions: Conditions, observed_generation: Option<i64>, last_handled_refresh: String }
}

impl Reconciler for Configs {
    const NAME: &str = "config";

    type Operator = Operator;
    type Key = Key;
    type State = ();

    fn reconcile(&self, context: &Context, (): &mut ()) -> Result<Action, ReconcileError> {
        let kind = if context.key.namespace.is_empty() { CLUSTER_CONFIG } else { PROJECT_CONFIG };
        context.with_object(&everywhere(kind), |config| {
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
            Write::status(&config, &before, &status)
                .iter()
                .try_for_each(|write| context.write(write))
        })
    }
}

//! The status of ProjectConfigs and of the ClusterConfig, which has their receivers' addresses.

use go_kargo::go_structs;
use jiff::Timestamp;
use strew_engine::{Action, Key, Kind, Object, ReconcileError, Reconciler, Source, Write};
use strew_sandbox::Error;

use crate::conditions::{ConditionStatus, Conditions, READY, RECONCILING};
use crate::lookup::everywhere;
use crate::model::spec_of;
use crate::operator::{Context, Operator};
use crate::receivers::{Address, Receiver, ReceiversSpec, secrets_namespace};
use crate::{CLUSTER_CONFIG, PROJECT_CONFIG, Result, keys};

pub struct Configs;

go_structs! {
    struct Status {
        conditions: Conditions,
        observed_generation: Option<i64>,
        last_handled_refresh: String,
        webhook_receivers: Vec<Address>,
    }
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
            let mut status = Status {
                conditions: before.conditions.clone(),
                observed_generation: config.metadata.generation,
                last_handled_refresh: config
                    .annotation(keys::REFRESH)
                    .unwrap_or_default()
                    .to_owned(),
                webhook_receivers: Vec::new(),
            };
            let mut faults = Vec::new();
            for receiver in spec_of::<ReceiversSpec>(&config)?.webhook_receivers {
                match address(context, &config, &receiver) {
                    Ok(address) => status.webhook_receivers.push(address),
                    // An outage must not take an address out of service.
                    Err(error) if context.reader.met_outage() => return Err(error.into()),
                    Err(error) => faults.push(format!("{:?}: {}", receiver.name, error.message)),
                }
            }
            status.conditions.remove(RECONCILING);
            if faults.is_empty() {
                let message = format!("{} is synced and ready for use", config.kind.name);
                status.conditions.set(READY, ConditionStatus::True, "Synced", &message);
            } else {
                let message = format!("Failed to sync WebhookReceivers: {}", faults.join("; "));
                status.conditions.set(
                    READY,
                    ConditionStatus::False,
                    "SyncWebhookReceiversFailed",
                    &message,
                );
            }
            status.conditions.stamp(&before.conditions, &config, Timestamp::now());
            Write::status(&config, &before, &status)
                .iter()
                .try_for_each(|write| context.write(write))
        })
    }
}

fn address(context: &Context, config: &Object, receiver: &Receiver) -> Result<Address> {
    let settings = context.operator.settings();
    let base = settings.external_webhook_server_base_url.as_ref();
    let base = base.ok_or_else(|| {
        Error::invalid("strew has not been given --external-webhook-server-base-url")
    })?;
    let key = Key::new(secrets_namespace(config, settings), receiver.secret_name());
    let source = Source::new(Kind::SECRET, Some(&key.namespace)).named(&key.name);
    let secret = context.reader.get(&source, key.clone(), Object::same_content)?;
    Ok(receiver.address(base, config.namespace(), &receiver.secret_in(secret.as_deref(), &key)?))
}

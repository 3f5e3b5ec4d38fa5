//! Kargo's webhook receivers, through which git servers and registries have Warehouses polled at once.
//!
//! A payload only ever says what to look at again. Nothing in it becomes Freight.

mod config;
mod delivery;
mod generic;
mod refresh;
mod senders;

use std::sync::Arc;
use std::time::Instant;

use http::StatusCode;
use serde_json::{Value, json};
use strew_engine::{Filter, Index, Key, Kind, Object, Reader};

pub use self::config::{Address, Receiver, ReceiversSpec, secrets_namespace};
pub use self::delivery::Delivery;
use self::delivery::{Notice, Refusal};
use crate::lookup::{everywhere, existence};
use crate::model::spec_of;
use crate::{CLUSTER_CONFIG, Operator, PROJECT_CONFIG};

/// Every replica answers, whether it leads or not.
#[derive(Clone)]
pub struct Receivers(pub(crate) Arc<Operator>);

/// The receiver that a path leads to, with the config that lists it.
struct Addressee {
    config: Arc<Object>,
    receiver: Receiver,
    secret: Vec<u8>,
}

static BY_PATH: Index = Index {
    name: "receiver path",
    values: |config| Address::published_in(config).into_iter().map(|it| it.path).collect(),
};

impl Receivers {
    /// The most bytes that a request's body may have.
    pub const BODY_LIMIT: usize = 2 << 20;

    /// Gives the reply's status and body. A path is a credential, so no log and no reply has it.
    pub fn receive(&self, path: &str, delivery: &Delivery) -> (StatusCode, Value) {
        let reader = self.0.services.engine.untracked_reader(Instant::now());
        let addressee = match self.addressee(&reader, path) {
            Ok(Some(addressee)) => addressee,
            Ok(None) => return (StatusCode::NOT_FOUND, json!({})),
            Err(error) => return failure(&error.message),
        };
        let (name, config) = (&addressee.receiver.name, &addressee.config);
        let _span = tracing::info_span!("receiver", name, config = %config).entered();
        let reply = self.answer(&reader, &addressee, delivery).unwrap_or_else(|refusal| {
            tracing::warn!("refused a request: {}", refusal.message);
            (refusal.status, json!({"error": refusal.message}))
        });
        self.0.metrics.count_delivery(addressee.receiver.sender.name(), reply.0);
        reply
    }

    fn answer(
        &self,
        reader: &Arc<Reader>,
        addressee: &Addressee,
        delivery: &Delivery,
    ) -> Result<(StatusCode, Value), Refusal> {
        let Addressee { config, receiver, secret } = addressee;
        let project = Some(config.namespace()).filter(|name| !name.is_empty());
        let (found, noun) = match receiver.read(delivery, secret)? {
            Notice::Ping => {
                let greeting = "ping event received, webhook is configured correctly";
                return Ok((StatusCode::OK, json!({"msg": greeting})));
            }
            Notice::Nothing => return Ok((StatusCode::OK, json!({}))),
            Notice::Generic => return self.act(reader, addressee, project, delivery),
            Notice::Push(push) => {
                (refresh::subscribers(reader, self.0.settings(), project, &push), "warehouse(s)")
            }
            Notice::Closed(url) => (refresh::waiting_for(reader, project, &url), "promotion(s)"),
        };
        Ok(match found.map(|found| (self.refresh(&found), found.len())) {
            Ok((outcomes, all)) if outcomes.iter().all(|has_worked| *has_worked) => {
                (StatusCode::OK, json!({"msg": format!("refreshed {all} {noun}")}))
            }
            Ok((_, all)) => failure(&format!("not all of {all} {noun} could be refreshed")),
            Err(error) => failure(&error.message),
        })
    }

    /// The status only says where to look. The Secret as it is now decides, so that a path stops
    /// working when that is rotated, and no Project can claim another's.
    fn addressee(&self, reader: &Reader, path: &str) -> crate::Result<Option<Addressee>> {
        for kind in [PROJECT_CONFIG, CLUSTER_CONFIG] {
            let filter = Filter::Indexed(&BY_PATH, path.to_owned());
            for config in reader.list(&everywhere(kind), filter, existence)? {
                let published = Address::published_in(&config);
                let is_named = |it: &Receiver| {
                    published.iter().any(|own| own.path == path && own.name == it.name)
                };
                let receivers = spec_of::<ReceiversSpec>(&config)?.webhook_receivers;
                let Some(receiver) = receivers.into_iter().find(is_named) else { continue };
                let key =
                    Key::new(secrets_namespace(&config, self.0.settings()), receiver.secret_name());
                let secret = self
                    .0
                    .writer
                    .get_live(&Kind::SECRET, &key)
                    .map_err(strew_sandbox::Error::unavailable)?;
                let secret = receiver.secret_in(secret.as_ref(), &key)?;
                if path.ends_with(&receiver.suffix(config.namespace(), &secret)) {
                    return Ok(Some(Addressee { config, receiver, secret }));
                }
            }
        }
        Ok(None)
    }
}

/// The sender is told no more than that it should try again.
fn failure(cause: &str) -> (StatusCode, Value) {
    tracing::error!("cannot answer a webhook: {cause}");
    (StatusCode::INTERNAL_SERVER_ERROR, json!({}))
}

//! Reports malformed Freight, which has no reconciler of its own to do so.

use std::sync::Arc;

use strew_engine::{Informer, Object};
use strew_sandbox::Error;

use crate::Operator;
use crate::model::Freight;

/// Logs a warning and sends an Event whenever Freight turns malformed, or is so in a new way.
pub fn report_freight(freight: &Informer, operator: Arc<Operator>) {
    freight.follow(move |old, new| {
        if let Some(new) = new
            && let Some(error) = fault(new)
            && old.and_then(fault).as_ref() != Some(&error)
        {
            tracing::warn!("{}", error.message);
            operator.events.warning(new, "Malformed", error.message);
        }
    });
}

fn fault(freight: &Object) -> Option<Error> {
    Freight::parse(Arc::new(freight.clone())).err()
}

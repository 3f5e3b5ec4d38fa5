//! The steps that touch nothing but the Promotion and its Project's objects.

use serde::Deserialize;
use strew_sdk::host::objects::Query;
use strew_sdk::step::{Outcome, StepContext, changes};
use strew_sdk::{Map, Result, ResultExt, Value, json};

use crate::Perform;
use crate::config::{Several, Text, fault_among};

#[derive(Deserialize)]
pub struct ComposeOutput(Map<String, Value>);

#[derive(Debug, Deserialize)]
enum Holder {
    Stage,
    Freight,
}

configs! {
    pub struct Fail {} + { message: Text }
    pub struct SetMetadata { updates: Several<MetadataUpdate> }
    struct MetadataUpdate { kind: Holder, name: Text, values: Map<String, Value> }
    pub struct SetFreightAlias { name: Text, alias: Text }
}

pub fn kargo(kind: &str, context: &StepContext) -> Query {
    Query::new("kargo.akuity.io/v1alpha1", kind).within(&context.project)
}

impl Perform for ComposeOutput {
    fn fault(&self) -> Option<String> {
        self.0.is_empty().then(|| "it must have at least one field".into())
    }

    fn perform(self, _: &StepContext) -> Result<Outcome> {
        Outcome::succeeded().with_output(&self.0)
    }
}

impl Perform for Fail {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        Ok(Outcome::failed(
            self.message.given().map_or("failed".into(), |it| format!("failed: {it}")),
        ))
    }
}

impl Perform for SetMetadata {
    fn fault(&self) -> Option<String> {
        fault_among("updates", &self.updates, |it| {
            it.values.is_empty().then(|| "values must not be empty".into())
        })
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        for MetadataUpdate { kind, name, values } in self.updates.iter() {
            let query = kargo(&format!("{kind:?}"), context);
            let holder = query.get::<Value>(name)?.unwrap_or_default();
            let mut changed = values.clone();
            changed
                .iter_mut()
                .for_each(|(key, value)| displace(value, &holder["status"]["metadata"][key]));
            let patch = json!({"status": {"metadata": changed}});
            changes::patch(&query, name, &patch.to_string())
                .context(format_args!("error patching status of {kind:?} {:?}", &**name))?;
        }
        Ok(Outcome::succeeded())
    }
}

/// Makes a merge patch replace the old value, not add to it.
fn displace(patch: &mut Value, old: &Value) {
    if let (Value::Object(patch), Value::Object(old)) = (patch, old) {
        old.iter().for_each(|(key, old)| displace(patch.entry(key).or_insert(Value::Null), old));
    }
}

impl Perform for SetFreightAlias {
    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let (query, name, alias) = (kargo("Freight", context), &*self.name, &*self.alias);
        let Some(freight) = query.get::<Value>(name)? else {
            return Ok(Outcome::failed(format_args!(
                "freight {name:?} not found in project {:?}",
                context.project
            )));
        };
        let patch =
            json!({"metadata": {"labels": {"kargo.akuity.io/alias": alias}}, "alias": alias});
        let old = freight["alias"].as_str().unwrap_or_default();
        Ok(match changes::patch(&query, name, &patch.to_string()) {
            Ok(()) => Outcome {
                message: format!("updated alias of Freight {name:?} from {old:?} to {alias:?}"),
                ..Outcome::succeeded()
            },
            Err(error) => Outcome::failed(format_args!(
                "failed to patch alias for Freight {name:?}: {}",
                error.message
            )),
        })
    }
}

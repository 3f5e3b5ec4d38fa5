//! Evaluates one root for one cluster. `run` and `render` both come here.

pub(crate) mod scopes;
mod templates;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use strew_engine::{Engine, Evaluation, Metadata, Object, Reader, Subject, TransformResult};
use strew_sandbox::{Candidate, Error, Verdict};

use self::templates::Filling;
use crate::cipher::Cipher;
use crate::lookups::{Identities, Secrets};
use crate::names::ROOT_LABEL;
use crate::root::Root;
use crate::{Options, POLICY};

pub struct Replicator {
    pub engine: Arc<Engine>,
    pub identities: Identities,
    pub options: Options,
}

/// One replica to be made.
pub struct Order<'a> {
    pub root: &'a Root,
    /// Notes what is read for this replica, and for no other.
    pub reader: &'a Arc<Reader>,
    /// In a comparison: the replica on the other side.
    pub earlier: Option<&'a Object>,
    pub cluster: &'a str,
    pub enforcement: Option<&'a str>,
    /// The existing replica's. It is kept, so that equal values encrypt equally.
    pub vector: Option<&'a str>,
    /// There is one if the root [needs a key](Root::needs_key).
    pub cipher: Option<Cipher>,
    pub secrets: Secrets,
}

pub struct Replica {
    pub object: Object,
    /// What transforms have made of it.
    pub result: TransformResult,
    /// Why a template was left unfilled. The replica is still delivered, and says so too.
    pub fault: Option<Error>,
    /// What its templates have got away with, such as a lookup that finds nothing.
    pub warnings: BTreeSet<String>,
}

/// A replica whose templates are being filled.
#[derive(Deserialize)]
struct Draft {
    metadata: Metadata,
    spec: DraftSpec,
}

#[derive(Serialize, Deserialize)]
struct DraftSpec {
    #[serde(rename = "policy-templates")]
    templates: Vec<DraftTemplate>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DraftTemplate {
    object_definition: Value,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Replicator {
    /// An error means that nothing may be written.
    pub fn replicate(&self, order: &Order) -> Result<Replica, Error> {
        self.replicate_all(&[order]).remove(0)
    }

    /// Makes replicas of one root.
    pub fn replicate_all(&self, orders: &[&Order]) -> Vec<Result<Replica, Error>> {
        let filled = orders.iter().zip(self.fill_all(orders));
        filled.map(|(order, replica)| self.transform(order, replica?)).collect()
    }

    /// The replicas before their transforms, made with one call of each module for all of them.
    pub fn fill_all(&self, orders: &[&Order]) -> Vec<Result<Replica, Error>> {
        let start = |(order, draft): (_, Result<_, Error>)| Filling::start(self, order, draft?);
        let drafts = orders.iter().copied().zip(self.copy(orders));
        let mut fillings = Vec::from_iter(drafts.map(start));
        templates::fill(&self.options, &mut fillings);
        let finish = |Filling { draft, fault, warnings, .. }| Replica {
            object: draft.into_object(),
            result: TransformResult::Kept,
            fault,
            warnings,
        };
        fillings.into_iter().map(|filling| filling.map(finish)).collect()
    }

    /// The replica before its templates and transforms.
    pub fn unfilled(&self, order: &Order) -> Result<Object, Error> {
        self.copy(&[order]).remove(0).map(Draft::into_object)
    }

    /// After the templates, so that none can bring in what a transform has not seen.
    pub fn transform(&self, order: &Order, filled: Replica) -> Result<Replica, Error> {
        let mark = filled.object.label(ROOT_LABEL).map(str::to_owned);
        let mut subjects = [Subject::new(Arc::new(filled.object), order.parameters())];
        let scope = scopes::Hub {
            earlier: order.earlier.cloned(),
            is_recorded: self.engine.recorder.is_some(),
        };
        Evaluation::new(&self.engine, order.reader, &order.root.policy, scope)
            .apply_transforms(&mut subjects)?;
        let [Subject { object, result, .. }] = subjects;
        let mut replica = Arc::unwrap_or_clone(object);
        // Without its mark it would be taken for a stray, and a finalizer would never be removed.
        mark.iter().for_each(|root| replica.metadata.labels.insert(ROOT_LABEL, root));
        replica.metadata.finalizers.clear();
        replica.retain(|field| field == "spec");
        Ok(Replica { object: replica, result, ..filled })
    }

    fn copy(&self, orders: &[&Order]) -> Vec<Result<Draft, Error>> {
        let evaluation = |order: &&Order| {
            Evaluation::new(&self.engine, order.reader, &order.root.policy, scopes::Dependencies)
        };
        let evaluations = Vec::from_iter(orders.iter().map(evaluation));
        let candidates = orders.iter().map(|order| Candidate {
            object: order.root.policy.to_json(),
            parameters: order.parameters(),
        });
        let verdicts =
            Evaluation::transform_each("replica", evaluations.iter().zip(candidates).collect());
        let draft = |verdict| match verdict? {
            Verdict::Change(json) => serde_json::from_str(&json).map_err(Error::invalid),
            _ => Err(Error::invalid("the replica module made no replica")),
        };
        verdicts.into_iter().map(draft).collect()
    }
}

impl Draft {
    fn into_object(self) -> Object {
        let mut object = Object::new(POLICY, self.metadata);
        object.set("spec", &self.spec);
        object
    }
}

impl Order<'_> {
    pub fn parameters(&self) -> String {
        json!({"cluster": self.cluster, "remediationAction": self.enforcement}).to_string()
    }
}

/// A template's error without the copy of the whole definition with which upstream starts it.
pub fn brief(fault: &Error) -> String {
    match fault.message.split_once("}: template: ") {
        Some((_, cause)) => format!("template: {cause}"),
        None => fault.message.clone(),
    }
}

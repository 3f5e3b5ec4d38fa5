//! What a root's templates get away with on the hub, told once for all of its clusters.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Engine, Evaluation, Object, OnlyObjects, Reader};
use strew_sandbox::Error;

use crate::root::{Root, Spec};

/// More different warnings about one root than this are counted, unless all concern one cluster.
const SHOWN: usize = 5;
/// So many definitions are parsed in one call.
const BATCH: usize = 64;

#[derive(Default)]
pub struct Warnings {
    /// The clusters that each is about.
    found: BTreeMap<String, Vec<String>>,
    /// The definitions that a spoke will fill, each with its clusters.
    definitions: BTreeMap<String, Vec<String>>,
    /// If so, a parser's message may quote one.
    has_read_secrets: bool,
}

impl Warnings {
    pub fn add(&mut self, cluster: &str, warnings: BTreeSet<String>) {
        for warning in warnings {
            self.found.entry(warning).or_default().push(cluster.to_owned());
        }
    }

    /// Has the templates that a replica leaves to its spoke parsed.
    pub fn check_later(&mut self, cluster: &str, replica: &Object, reader: &Reader) {
        self.has_read_secrets |= reader.has_read_secrets();
        for definition in with_templates(replica) {
            self.definitions.entry(definition).or_default().push(cluster.to_owned());
        }
    }

    pub fn report(mut self, engine: &Arc<Engine>, root: &Root) {
        let (definitions, clusters): (Vec<_>, Vec<_>) = self.definitions.into_iter().unzip();
        for (index, mut warning) in syntax_errors(engine, root, "spoke", &definitions) {
            if self.has_read_secrets {
                warning = "a spoke template does not parse, and may quote a Secret".into();
            }
            self.found.entry(warning).or_default().extend_from_slice(&clusters[index]);
        }
        let (policy, mut found) = (&root.policy, Vec::from_iter(self.found));
        found.sort_by_key(|(_, clusters)| std::cmp::Reverse(clusters.len()));
        let concerned = BTreeSet::from_iter(found.iter().flat_map(|(_, clusters)| clusters));
        let shown = if concerned.len() > 1 { SHOWN } else { found.len() };
        for (warning, clusters) in found.iter().take(shown) {
            let others = match clusters.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            tracing::warn!("{policy} on cluster {}{others}: {warning}", clusters[0]);
        }
        if let more @ 1.. = found.len().saturating_sub(shown) {
            tracing::warn!("{policy} has {more} more warnings: render it with --cluster NAME");
        }
    }
}

/// With no cluster to evaluate a root for, its templates can still be parsed.
pub fn check_unplaced(engine: &Arc<Engine>, root: &Root) {
    let is_hubs = |json: &String| root.templated.iter().any(|it| it.json == *json);
    let (hub, spoke): (Vec<_>, Vec<_>) = with_templates(&root.policy).partition(is_hubs);
    let is_built_in = root.policy.annotation(strew_engine::TEMPLATE_ANNOTATION).is_none();
    let hub = if is_built_in && !root.skips_templates { hub } else { Vec::new() };
    for (side, definitions) in [("hub", hub), ("spoke", spoke)] {
        for (_, warning) in syntax_errors(engine, root, side, &definitions) {
            tracing::warn!("{}: {warning}", root.policy);
        }
    }
}

/// A Policy's object definitions that hold an action, as JSON.
fn with_templates(policy: &Object) -> impl Iterator<Item = String> {
    let has_any = policy.raw("spec").is_some_and(|spec| spec.contains("{{"));
    let spec = has_any.then(|| policy.spec::<Spec>().ok()).flatten();
    let templates = spec.into_iter().flat_map(|spec| spec.templates);
    templates.map(|it| it.object_definition.to_string()).filter(|json| json.contains("{{"))
}

/// Each with the index of its definition.
fn syntax_errors(
    engine: &Arc<Engine>,
    root: &Root,
    side: &str,
    definitions: &[String],
) -> Vec<(usize, String)> {
    let parse = |batch: &[String]| {
        let reader = engine.untracked_reader(Instant::now());
        let evaluation = Evaluation::new(engine, &reader, &root.policy, OnlyObjects);
        let results = evaluation.evaluate("templateSyntax", side, batch);
        results.unwrap_or_else(|error| vec![Err(error); batch.len()])
    };
    let describe = |result: Result<Vec<String>, Error>| match result {
        Ok(messages) => {
            let causes =
                messages.iter().filter_map(|json| serde_json::from_str::<String>(json).ok());
            causes.map(|cause| format!("a {side} template does not parse: {cause}")).collect()
        }
        Err(error) => vec![format!("its {side} templates are not checked: {}", error.message)],
    };
    let results = definitions.chunks(BATCH).flat_map(parse).map(describe).enumerate();
    results.flat_map(|(index, warnings)| warnings.into_iter().map(move |it| (index, it))).collect()
}

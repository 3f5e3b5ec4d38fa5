//! The Applications that a Promotion's steps update, which its Events name.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use strew_engine::Object;

use crate::expressions::Environment;
use crate::model::{Freight, HealthCheck, PromotionSpec, Stage};
use crate::scope::ProjectScope;
use crate::services::Services;

/// As JSON, or empty. As in Kargo, one whose name is not known before the steps run is left out.
pub fn applications(
    services: &Arc<Services>,
    promotion: &Object,
    stage: &Stage,
    freight: &Freight,
) -> String {
    let PromotionSpec { vars, steps, .. } = promotion.spec().unwrap_or_default();
    let reader = services.engine.untracked_reader(Instant::now());
    let evaluation = ProjectScope::evaluation(services, &reader, promotion, None);
    let (target, mut found) = (freight.reference(), BTreeSet::new());
    for step in steps.iter().filter(|step| step.uses == HealthCheck::ARGOCD) {
        let context = json!({
            "project": stage.namespace(),
            "stage": stage.name(),
            "promotion": promotion.name(),
            "targetFreight": {"name": target.name, "origin": {"name": target.origin.name}},
        });
        let mut environment = Environment::new(
            &evaluation,
            &services.settings,
            stage,
            [&target].into_iter(),
            context,
        );
        vars.iter()
            .chain(&step.vars)
            .for_each(|it| _ = environment.define(std::slice::from_ref(it)));
        let listed = step.config.iter().flat_map(|config| config["apps"].as_array()).flatten();
        found.extend(listed.filter_map(|application| {
            let filled =
                environment.fill(json!([application["namespace"], application["name"]])).ok()?;
            let namespace = filled[0].as_str().filter(|it| !it.is_empty());
            let namespace = namespace.unwrap_or(&services.settings.argocd_namespace);
            Some([namespace, filled[1].as_str()?].map(|text| reader.mask(text)))
        }));
    }
    let named = found.iter().map(|[namespace, name]| json!({"Namespace": namespace, "Name": name}));
    if found.is_empty() { String::new() } else { Value::from_iter(named).to_string() }
}

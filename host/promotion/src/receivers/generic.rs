//! A generic receiver, whose own expressions say what a request means.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_kargo::go_structs;
use go_labels::{LabelSelector, Selector};
use http::StatusCode;
use serde_json::{Value, json};
use strew_engine::{Evaluation, Filter, Object, OnlyObjects, Reader};
use strew_sandbox::Error;

use super::delivery::{Delivery, Refusal};
use super::refresh::{is_within, subscribed_urls};
use super::{Addressee, Receivers};
use crate::expressions::Environment;
use crate::lookup::{everywhere, existence};
use crate::{PROMOTION, Result, WAREHOUSE};

go_structs! {
    pub struct Action {
        action: String,
        when_expression: String,
        parameters: BTreeMap<String, String>,
        target_selection_criteria: Vec<Criteria>,
    }
    /// The name and the selectors' values are templates.
    pub struct Criteria { kind: String, name: String, label_selector: Value, index_selector: IndexSelector }
    pub struct IndexSelector { match_indices: Vec<IndexMatch> }
    pub struct IndexMatch { key: String, operator: String, value: String }
}

/// One action, and what it works with.
struct Acting<'a> {
    reader: &'a Reader,
    project: Option<&'a str>,
    environment: Environment<'a>,
}

impl Receivers {
    pub(super) fn act(
        &self,
        reader: &Arc<Reader>,
        addressee: &Addressee,
        project: Option<&str>,
        delivery: &Delivery,
    ) -> Result<(StatusCode, Value), Refusal> {
        let body: Value = match delivery.body {
            [] => Value::Null,
            body => serde_json::from_slice(body).map_err(|_| Refusal::malformed())?,
        };
        let headers = delivery
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
        let query = url::form_urlencoded::parse(delivery.query.as_bytes());
        let request = json!({"headers": Vec::from_iter(headers), "query": Vec::from_iter(query)});
        let evaluation =
            Evaluation::new(&self.0.services.engine, reader, &addressee.config, OnlyObjects);
        let results = addressee.receiver.options.actions.iter().map(|action| {
            let variables = json!({"request": {"body": body}, "params": action.parameters});
            let environment =
                Environment::of(&evaluation, json!({"variables": variables, "request": request}));
            let mut result = self.carry_out(&Acting { reader, project, environment }, action);
            result
                .as_object_mut()
                .into_iter()
                .zip(json!(action).as_object())
                .for_each(|(result, action)| result.extend(action.clone()));
            result
        });
        let results = Vec::from_iter(results);
        let is_fine =
            results.iter().all(|it| it["result"] == "Success" || it["result"] == "NotApplicable");
        let status = if is_fine { StatusCode::OK } else { StatusCode::INTERNAL_SERVER_ERROR };
        Ok((status, json!({"results": results})))
    }

    /// Gives the action's entry in the reply, in Kargo's words.
    fn carry_out(&self, acting: &Acting, action: &Action) -> Value {
        let entry = |is_matched, result, summary: &str| json!({"matchedWhenExpression": is_matched, "result": result, "summary": summary});
        let failed = |is_matched, field, error: Error| {
            tracing::error!("{field}: {}", error.shortened().message);
            entry(is_matched, "Error", &format!("Error evaluating {field}"))
        };
        match acting.is_called_for(action) {
            Ok(true) => {}
            Ok(false) => {
                return entry(false, "NotApplicable", "Request did not match whenExpression");
            }
            Err(error) => return failed(false, "whenExpression", error),
        }
        let targets = match acting.targets(action) {
            Ok(targets) => targets,
            Err(error) => return failed(true, "targetSelectionCriteria", error),
        };
        let outcomes = self.refresh(&targets);
        let (done, all) =
            (outcomes.iter().filter(|has_worked| **has_worked).count(), targets.len());
        let result = match done {
            _ if done == all => "Success",
            0 => "Failure",
            _ => "PartialSuccess",
        };
        let mut entry =
            entry(true, result, &format!("Refreshed {done} of {all} selected resources"));
        let target = |(it, success): (&Arc<Object>, bool)| json!({"namespace": it.namespace(), "name": it.name(), "success": success});
        entry["selectedTargets"] = targets.iter().zip(outcomes).map(target).collect();
        entry
    }
}

impl Acting<'_> {
    fn is_called_for(&self, action: &Action) -> Result<bool> {
        match &*action.when_expression {
            "" => Ok(true),
            expression => self.environment.holds(expression),
        }
    }

    fn targets(&self, action: &Action) -> Result<Vec<Arc<Object>>> {
        if action.action != "Refresh" {
            return Err(Error::invalid(format_args!("there is no action {:?}", action.action)));
        }
        let mut found = BTreeMap::new();
        for criteria in &action.target_selection_criteria {
            found.extend(
                self.selected_by(criteria)?
                    .into_iter()
                    .map(|it| ((it.key(), criteria.kind.clone()), it)),
            );
        }
        Ok(found.into_values().collect())
    }

    fn selected_by(&self, criteria: &Criteria) -> Result<Vec<Arc<Object>>> {
        let kind = [WAREHOUSE, PROMOTION].into_iter().find(|kind| kind.name == criteria.kind);
        let kind = kind.ok_or_else(|| {
            Error::invalid(format_args!("no {:?} can be refreshed", criteria.kind))
        })?;
        let labels = self.environment.fill(criteria.label_selector.clone())?;
        let labels: Option<LabelSelector> =
            serde_json::from_value(labels).map_err(Error::invalid)?;
        let labels = Selector::try_from(labels.unwrap_or_default()).map_err(Error::invalid)?;
        let name = (!criteria.name.is_empty()).then(|| self.text(&criteria.name)).transpose()?;

        let mut found = self.reader.list(&everywhere(kind), Filter::All, existence)?;
        found.retain(|it| {
            is_within(self.project, it)
                && name.as_ref().is_none_or(|name| name == it.name())
                && labels.matches(|key| it.label(key))
        });
        for IndexMatch { key, operator, value } in &criteria.index_selector.match_indices {
            let is_wanted = match (key.as_str(), operator.as_str()) {
                ("subscribedURLs", "Equals") => true,
                ("subscribedURLs", "NotEquals") => false,
                _ => return Err(Error::invalid(format_args!("cannot select by {key} {operator}"))),
            };
            let url = self.text(value)?;
            found.retain(|it| subscribed_urls(it).contains(&url) == is_wanted);
        }
        Ok(found)
    }

    fn text(&self, template: &str) -> Result<String> {
        match self.environment.fill(template.into())? {
            Value::String(text) => Ok(text),
            _ => Err(Error::invalid(format_args!("{template} gives no string"))),
        }
    }
}

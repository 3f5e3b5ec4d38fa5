//! The steps for Argo CD's Applications.

mod update;
mod wait;

use go_kargo::application::Application;
use strew_sdk::host::clusters;
use strew_sdk::host::objects::Query;
use strew_sdk::step::changes;
use strew_sdk::{Error, LabelSelector, Result, Selector, Value};

pub use self::update::Update;
pub use self::wait::Wait;
use crate::config::{Text, exactly_one};

/// How a step names its Applications.
struct Choice<'a> {
    name: &'a Text,
    namespace: &'a Text,
    selector: &'a Option<LabelSelector>,
}

impl Choice<'_> {
    fn fault(&self) -> Option<String> {
        let selector = match self.selector.clone().map(Selector::try_from) {
            Some(Err(error)) => Some(format!("selector: {error}")),
            Some(Ok(selector)) if selector.is_empty() => {
                Some("selector: it must have at least one criterion".into())
            }
            _ => None,
        };
        exactly_one([("name", !self.name.is_empty()), ("selector", self.selector.is_some())])
            .or(selector)
    }

    /// Never none.
    fn find(&self) -> Result<Vec<Application>> {
        self.look_for()?.map_err(|absent| {
            Error::invalid(format_args!("unable to find Argo CD Application {absent}"))
        })
    }

    /// The Applications, or if there are none, what was looked for.
    fn look_for(&self) -> Result<Result<Vec<Application>, String>> {
        let namespace = self.namespace.given().map_or_else(clusters::namespace, Into::into);
        let (found, what) = match self.selector.clone() {
            Some(selector) => {
                (query(&namespace).list(&selector.try_into()?)?, "matching the selector".into())
            }
            None => {
                (Vec::from_iter(query(&namespace).get(self.name)?), format!("{:?}", &**self.name))
            }
        };
        Ok(if found.is_empty() {
            Err(format!("{what} in namespace {namespace:?}"))
        } else {
            Ok(found)
        })
    }
}

fn query(namespace: &str) -> Query {
    Query::new("argoproj.io/v1alpha1", "Application").within(namespace)
}

fn patch(application: &Application, patch: &Value) -> Result<()> {
    changes::patch(
        &query(&application.metadata.namespace),
        &application.metadata.name,
        &patch.to_string(),
    )
}

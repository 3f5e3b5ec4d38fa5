//! The functions that read the hub. The host decides what they may see.

use std::rc::Rc;

use go_template::json::{self, Layout};
use go_template::{CallResult, Element, Function, List, Map, Rest, Str, Value};
use serde_json::value::RawValue;
use strew_sdk::host::log::{self, Level};
use strew_sdk::host::objects::Query;

use super::functions::{Library, protect};
use super::selector::Selection;
use super::stand_in::{self, is_stand_in};

const INVALID: &str = "the input is invalid";
const ROLE_PREFIX: &str = "node-role.kubernetes.io";

/// The two kinds that hold a map of `data`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Holder {
    ConfigMap,
    Secret,
}

pub fn function(name: &str, library: &Rc<Library>) -> Option<Function> {
    let own = library.clone();
    let holder = if name.contains("Secret") { Holder::Secret } else { Holder::ConfigMap };
    Some(match name {
        "lookup" => Function::new(
            move |api_version: Str,
                  kind: Str,
                  namespace: Str,
                  name: Str,
                  Rest::<Str>(selectors)| {
                let selectors: Vec<_> = selectors.iter().map(Str::to_string).collect();
                let found = own.find(
                    [&api_version, &kind, &namespace, &name].map(Str::to_string),
                    &selectors,
                )?;
                Ok(found.unwrap_or_else(|| Map::nil().into()))
            },
        ),
        "fromConfigMap" | "fromSecret" => {
            Function::new(move |namespace, name, key| own.entry(holder, &namespace, &name, &key))
        }
        "copyConfigMapData" | "copySecretData" => {
            Function::new(move |namespace, name| own.copy(holder, &namespace, &name))
        }
        "fromClusterClaim" => Function::new(move |name: Str| {
            let absent = || not_found("clusterclaims.cluster.open-cluster-management.io", &name);
            Ok(own.claim(&name)?.ok_or_else(absent)?)
        }),
        "lookupClusterClaim" => {
            Function::new(move |name: Str| Ok(own.claim(&name)?.unwrap_or("".into())))
        }
        "getNodesWithExactRoles" => Function::new(move |Rest(roles)| own.nodes(&roles).map(items)),
        "hasNodesWithExactRoles" => {
            Function::new(move |Rest(roles)| Ok(!own.nodes(&roles)?.is_empty()))
        }
        _ => return None,
    })
}

impl Library {
    /// One object, or with no name, a list.
    fn find(
        &self,
        [api_version, kind, namespace, name]: [String; 4],
        selectors: &[String],
    ) -> CallResult<Option<Value>> {
        if api_version.is_empty() || kind.is_empty() {
            return Err("the apiVersion and kind are required".into());
        }
        if api_version.matches('/').count() > 1 {
            return Err(format!("unexpected GroupVersion string: {api_version}").into());
        }
        let has_selector = selectors.first().is_some_and(|first| !first.is_empty());
        let selection =
            Selection::parse(&if has_selector { selectors.join(",") } else { String::new() })?;
        let query =
            Query { api_version, kind, namespace: Some(namespace).filter(|it| !it.is_empty()) };
        if name.is_empty() {
            return Ok(Some(items(self.list(&query, &selection)?)));
        }
        let found: Option<Box<RawValue>> = query.get(&name).map_err(|error| error.message)?;
        found.map(|json| self.admit(&query, &json)).transpose()
    }

    fn list(&self, query: &Query, selection: &Selection) -> CallResult<Vec<Value>> {
        let found: Vec<Box<RawValue>> =
            query.list(&selection.selector).map_err(|error| error.message)?;
        let mut objects =
            found.iter().map(|json| self.admit(query, json)).collect::<CallResult<Vec<_>>>()?;
        objects.retain(|object| selection.is_within_bounds(&map_at(object, "/metadata/labels")));
        Ok(objects)
    }

    fn admit(&self, query: &Query, json: &RawValue) -> CallResult {
        let object = json::decode_object(json.get().as_bytes())?;
        if query.kind == "Secret" && is_stand_in(&object) {
            stand_in::fill(&object, None, &self.source)?;
        } else if query.kind == "Secret" {
            for value in map_at(&object, "/data").entries().values() {
                self.secrets.note(&text(Some(value.clone())));
            }
        }
        Ok(object)
    }

    fn fetch(&self, holder: Holder, namespace: &Str, name: &Str) -> CallResult {
        let (kind, plural, failed) = match holder {
            Holder::ConfigMap => ("ConfigMap", "configmaps", "failed getting the ConfigMap"),
            Holder::Secret => ("Secret", "secrets", "failed to get the secret"),
        };
        let found =
            self.find(["v1".into(), kind.into(), namespace.to_string(), name.to_string()], &[]);
        let found = found.and_then(|found| Ok(found.ok_or_else(|| not_found(plural, name))?));
        Ok(found.map_err(|cause| format!("{failed} {name} from {namespace}: {cause}"))?)
    }

    fn entry(&self, holder: Holder, namespace: &Str, name: &Str, key: &Str) -> CallResult {
        if !self.is_named(namespace, name) || key.is_empty() {
            return Err(format!("{INVALID}: namespace, name, and key must be specified").into());
        }
        let object = self.fetch(holder, namespace, name)?;
        if is_stand_in(&object) {
            stand_in::fill(&object, Some(&key.lossy()), &self.source)?;
        }
        let value = map_at(&object, "/data").get(key);
        if value.is_none() {
            let warning =
                format!("{holder:?} {name} has no key {key}, so a template gets empty text");
            log::write(Level::Warn, self.without_secrets(&warning));
        }
        self.shield(holder, text(value))
    }

    fn copy(&self, holder: Holder, namespace: &Str, name: &Str) -> CallResult<String> {
        if !self.is_named(namespace, name) {
            return Err(format!("{INVALID}: namespace and name must be specified").into());
        }
        let data = map_at(&self.fetch(holder, namespace, name)?, "/data");
        for (key, value) in data.snapshot() {
            data.insert(key, self.shield(holder, text(Some(value)))?)?;
        }
        Ok(json::encode(&data.into(), Layout::Compact)?)
    }

    /// A Secret's value is encrypted as the base64 text that it is.
    fn shield(&self, holder: Holder, value: Str) -> CallResult {
        let is_protected = holder == Holder::Secret && self.options.encrypts;
        if is_protected { protect(&value).map(Value::from) } else { Ok(value.into()) }
    }

    fn is_named(&self, namespace: &Str, name: &Str) -> bool {
        !name.is_empty() && (self.options.has_default_namespace || !namespace.is_empty())
    }

    fn claim(&self, name: &Str) -> CallResult<Option<Str>> {
        if name.is_empty() {
            return Err("a claim name must be provided".into());
        }
        let wanted =
            ["cluster.open-cluster-management.io/v1alpha1", "ClusterClaim", "", &name.lossy()];
        let Some(claim) = self.find(wanted.map(str::to_owned), &[])? else { return Ok(None) };
        match claim.pointer("/spec") {
            Some(Value::Map(spec)) => Ok(Some(text(spec.get("value")))),
            _ => Err(format!("unexpected ClusterClaim format: {name}").into()),
        }
    }

    /// Those with all of the roles, and with no other but `worker`.
    fn nodes(&self, roles: &[Str]) -> CallResult<Vec<Value>> {
        let named = roles.iter().filter(|role| !role.lossy().trim().is_empty());
        let mut labels: Vec<_> = named.map(|role| format!("{ROLE_PREFIX}/{role}")).collect();
        if labels.is_empty() {
            return Err(format!("{INVALID}: at least one name must be specified").into());
        }
        let mut nodes =
            self.list(&Query::new("v1", "Node"), &Selection::parse(&labels.join(","))?)?;
        labels.push(format!("{ROLE_PREFIX}/worker"));
        let is_other_role = |key: &Str| {
            key.starts_with(ROLE_PREFIX.as_bytes()) && !labels.contains(&key.to_string())
        };
        nodes.retain(|node| !map_at(node, "/metadata/labels").entries().keys().any(is_other_role));
        Ok(nodes)
    }
}

fn items(objects: Vec<Value>) -> Value {
    Map::from_iter([("items", List::new(Element::default(), objects).into())]).into()
}

fn map_at(object: &Value, pointer: &str) -> Map {
    if let Some(Value::Map(map)) = object.pointer(pointer) { map } else { Map::nil() }
}

fn text(value: Option<Value>) -> Str {
    if let Some(Value::String(text)) = value { text } else { "".into() }
}

fn not_found(resource: &str, name: &Str) -> String {
    format!("{resource} {} not found", go_strconv::quote(name))
}

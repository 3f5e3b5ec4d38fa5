//! Prunes, defaults and validates an object by its CRD's schema, as an API server does.

use std::collections::BTreeMap;

use go_regexp::Regexp;
use serde::Deserialize;
use serde_json::Value;

use crate::pointer_step;

/// The fields that no schema describes, or that applying an object does not write.
const UNDESCRIBED: [&str; 4] = ["apiVersion", "kind", "metadata", "status"];

/// An `openAPIV3Schema`, or a part of one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    r#type: Option<String>,
    nullable: bool,
    default: Option<Value>,
    properties: BTreeMap<String, Schema>,
    additional_properties: Option<Others>,
    items: Option<Box<Schema>>,
    required: Vec<String>,
    r#enum: Option<Vec<Value>>,
    pattern: Option<Pattern>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    #[serde(alias = "minItems", alias = "minProperties")]
    min_length: Option<usize>,
    #[serde(alias = "maxItems", alias = "maxProperties")]
    max_length: Option<usize>,
    all_of: Vec<Schema>,
    any_of: Vec<Schema>,
    one_of: Vec<Schema>,
    not: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    preserves_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    is_resource: bool,
    #[serde(rename = "x-kubernetes-validations")]
    rules: Vec<Value>,
}

/// What the fields that have no schema of their own must be.
#[derive(Deserialize)]
#[serde(untagged)]
enum Others {
    Allowed(bool),
    Like(Box<Schema>),
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern {
    source: String,
    compiled: Regexp,
}

/// Why an API server would refuse an object. It quotes no value.
#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    pub pointer: String,
    pub message: String,
}

impl Schema {
    /// Makes an object what the server would store, and gives the pointer of each field that it loses.
    pub fn conform(&self, object: &mut Value) -> Result<Vec<String>, Violation> {
        let status = object.as_object_mut().and_then(|fields| fields.remove("status"));
        let mut pruned = Vec::new();
        self.prune_and_default(object, "", &mut pruned);
        self.validate(object, "")?;
        object.as_object_mut().into_iter().zip(status).for_each(|(fields, status)| {
            fields.insert("status".into(), status);
        });
        Ok(pruned)
    }

    /// Whether it has rules in CEL, which [`Self::conform`] does not check.
    pub fn has_rules(&self) -> bool {
        let mut parts = self.properties.values().chain(self.items.as_deref());
        !self.rules.is_empty() || parts.any(Self::has_rules)
    }

    fn of_field(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(match &self.additional_properties {
            Some(Others::Like(schema)) => Some(schema),
            _ => None,
        })
    }

    fn prune_and_default(&self, value: &mut Value, pointer: &str, pruned: &mut Vec<String>) {
        match value {
            Value::Object(fields) if self.r#type.as_deref() == Some("object") => {
                let is_own = |name: &str| {
                    (pointer.is_empty() || self.is_resource) && UNDESCRIBED.contains(&name)
                };
                let keeps_others = self.preserves_unknown_fields
                    || matches!(self.additional_properties, Some(Others::Allowed(true)));
                fields.retain(|name, field| match self.of_field(name) {
                    _ if is_own(name) => true,
                    Some(schema) => schema.nullable || !field.is_null(),
                    None => {
                        pruned.extend(
                            (!keeps_others).then(|| pointer.to_owned() + &pointer_step(name)),
                        );
                        keeps_others
                    }
                });
                for (name, schema) in self.properties.iter().filter(|(name, _)| !is_own(name)) {
                    if let Some(default) = &schema.default {
                        fields.entry(name).or_insert_with(|| default.clone());
                    }
                }
                for (name, field) in fields.iter_mut().filter(|(name, _)| !is_own(name)) {
                    if let Some(schema) = self.of_field(name) {
                        let pointer = pointer.to_owned() + &pointer_step(name);
                        schema.prune_and_default(field, &pointer, pruned);
                    }
                }
            }
            Value::Array(items) => {
                let Some(schema) = &self.items else { return };
                for (index, item) in items.iter_mut().enumerate() {
                    schema.prune_and_default(item, &format!("{pointer}/{index}"), pruned);
                }
            }
            _ => {}
        }
    }

    fn validate(&self, value: &Value, pointer: &str) -> Result<(), Violation> {
        if value.is_null() && self.nullable {
            return Ok(());
        }
        if let Some(message) = self.complaint(value) {
            return Err(Violation { pointer: pointer.to_owned(), message });
        }
        for (name, field) in value.as_object().into_iter().flatten() {
            if let Some(schema) = self.of_field(name) {
                schema.validate(field, &(pointer.to_owned() + &pointer_step(name)))?;
            }
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.items
                .iter()
                .try_for_each(|it| it.validate(item, &format!("{pointer}/{index}")))?;
        }
        self.all_of.iter().try_for_each(|schema| schema.validate(value, pointer))?;
        let fits = |schema: &&Self| schema.validate(value, pointer).is_ok();
        if (self.any_of.is_empty() || self.any_of.iter().any(|it| fits(&it)))
            && (self.one_of.is_empty() || self.one_of.iter().filter(fits).count() == 1)
            && self.not.as_deref().filter(fits).is_none()
        {
            return Ok(());
        }
        let message = "has none of the forms that are allowed".into();
        Err(Violation { pointer: pointer.to_owned(), message })
    }

    /// What is wrong with a value itself, and not with its parts.
    fn complaint(&self, value: &Value) -> Option<String> {
        let (own_type, length) = match value {
            Value::Object(fields) => ("object", Some(fields.len())),
            Value::Array(items) => ("array", Some(items.len())),
            Value::String(text) => ("string", Some(text.chars().count())),
            Value::Number(it) if it.as_f64().is_some_and(|it| it.fract() == 0.0) => {
                ("integer", None)
            }
            Value::Number(_) => ("number", None),
            Value::Bool(_) => ("boolean", None),
            Value::Null => ("null", None),
        };
        let is_other = |it: &&str| *it != own_type && (*it, own_type) != ("number", "integer");
        let is_absent = |name: &&String| value.is_object() && value.get(name).is_none();
        let misses = |it: &&Pattern| value.as_str().is_some_and(|text| !it.compiled.is_match(text));
        let number = value.as_f64();
        if let Some(wanted) = self.r#type.as_deref().filter(is_other) {
            Some(format!("must be of the type {wanted}, not {own_type}"))
        } else if let Some(name) = self.required.iter().find(is_absent) {
            Some(format!("needs the field {name}"))
        } else if let Some(allowed) = self.r#enum.as_ref().filter(|it| !it.contains(value)) {
            let allowed: Vec<_> = allowed.iter().map(Value::to_string).collect();
            Some(format!("must be one of {}", allowed.join(", ")))
        } else if let Some(pattern) = self.pattern.as_ref().filter(misses) {
            Some(format!("must match {}", pattern.source))
        } else if let Some(least) =
            self.minimum.filter(|least| number.is_some_and(|it| it < *least))
        {
            Some(format!("must be at least {least}"))
        } else if let Some(most) = self.maximum.filter(|most| number.is_some_and(|it| it > *most)) {
            Some(format!("must be at most {most}"))
        } else if let Some(least) = self.min_length.filter(|it| length.is_some_and(|own| own < *it))
        {
            Some(format!("must have a length of at least {least}"))
        } else {
            let most = self.max_length.filter(|most| length.is_some_and(|own| own > *most))?;
            Some(format!("must have a length of at most {most}"))
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = go_regexp::Error;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        Ok(Self { compiled: Regexp::new(&source)?, source })
    }
}

//! CRDs for a cluster that does not have Argo CD's. Objects are interchangeable between the two.

use serde_json::{Value, json};
use strew_engine::Kind;

use crate::application::schema::{SPEC, STRINGS, TEMPLATE};
use crate::application::shape::Shape::{self, Any, Bool, List, String, Struct};
use crate::application::shape::optional;
use crate::{APP_PROJECT, APPLICATION, APPLICATION_SET};

/// Generators are left open, so that a misspelt one is reported and not silently dropped.
const SET_SPEC: Shape = Struct(&[
    optional("generators", List(&Any)),
    optional("template", TEMPLATE),
    optional("templatePatch", String),
    optional("goTemplate", Bool),
    optional("goTemplateOptions", STRINGS),
    optional("applyNestedSelectors", Bool),
    optional(
        "syncPolicy",
        Struct(&[
            optional("preserveResourcesOnDeletion", Bool),
            optional("applicationsSync", String),
        ]),
    ),
    optional(
        "preservedFields",
        Struct(&[optional("annotations", STRINGS), optional("labels", STRINGS)]),
    ),
    optional("ignoreApplicationDifferences", List(&Any)),
    optional("strategy", Any),
]);

pub fn crds() -> Vec<Value> {
    let application = Struct(
        const { &[optional("spec", SPEC), optional("operation", Any), optional("status", Any)] },
    );
    let set = Struct(const { &[optional("spec", SET_SPEC), optional("status", Any)] });
    let project = Struct(const { &[optional("spec", Any), optional("status", Any)] });
    vec![
        crd(&APPLICATION, application, &["app", "apps"], json!({})),
        crd(&APPLICATION_SET, set, &["appset", "appsets"], json!({"status": {}})),
        crd(&APP_PROJECT, project, &["appproj", "appprojs"], json!({})),
    ]
}

fn crd(kind: &Kind, shape: Shape, short_names: &[&str], subresources: Value) -> Value {
    let singular = kind.name.to_lowercase();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{singular}s.{}", kind.group())},
        "spec": {
            "group": kind.group(),
            "scope": "Namespaced",
            "names": {"kind": kind.name, "singular": singular, "plural": format!("{singular}s"), "shortNames": short_names},
            "versions": [{
                "name": "v1alpha1", "served": true, "storage": true,
                "subresources": subresources, "schema": {"openAPIV3Schema": shape.schema()},
            }],
        },
    })
}

use serde::Deserialize;
use serde::de::IgnoredAny;
use strew_engine::{Key, Object, Reader, Source, Trim};
use strew_sandbox::Error;

use crate::APP_PROJECT;

static WHETHER_SIGNED: Trim = Trim {
    name: "project",
    apply: |project| {
        // A spec that cannot be read may be asking for signatures.
        let signed = project.get::<Spec>("spec").map_or(true, |spec| {
            spec.source_integrity.is_some()
                || spec.signature_keys.is_some_and(|keys| !keys.is_empty())
        });
        project.retain(|_| false);
        project.set("signed", &signed);
    },
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    signature_keys: Option<Vec<IgnoredAny>>,
    source_integrity: Option<IgnoredAny>,
}

enum Project {
    Missing,
    Open,
    Signed,
}

pub fn source(namespace: &str) -> Source {
    Source::new(APP_PROJECT, Some(namespace)).trimmed(&WHETHER_SIGNED)
}

pub fn exists(reader: &Reader, namespace: &str, name: &str) -> Result<bool, Error> {
    Ok(!matches!(find(reader, namespace, name)?, Project::Missing))
}

/// Whether git may be read for a set of this project.
pub fn admit_git(reader: &Reader, namespace: &str, name: &str) -> Result<(), Error> {
    match find(reader, namespace, name)? {
        Project::Open => Ok(()),
        Project::Missing => {
            Err(Error::invalid(format_args!("the template's project {name} does not exist")))
        }
        Project::Signed if reader.is_offline() => {
            tracing::info!("project {name} asks for signed commits, which is not checked offline");
            Ok(())
        }
        Project::Signed => Err(Error::invalid(format_args!(
            "project {name} asks for signed commits, which strew cannot verify"
        ))),
    }
}

fn find(reader: &Reader, namespace: &str, name: &str) -> Result<Project, Error> {
    let source = source(namespace);
    let same = |old: &Object, new: &Object| old.raw("signed") == new.raw("signed");
    Ok(match reader.get(&source, Key::new(namespace, name), same)? {
        Some(project) if project.raw("signed") == Some("true") => Project::Signed,
        Some(_) => Project::Open,
        None if name.is_empty() => Project::Missing,
        None if !reader.describes(&source) => {
            tracing::info!("projects are not checked, since the files hold no AppProject");
            Project::Open
        }
        // Argo CD makes this one itself, so no repository holds it.
        None if name == "default" && reader.is_offline() => Project::Open,
        None => Project::Missing,
    })
}

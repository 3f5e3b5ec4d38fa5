//! The TLS profile that OpenShift sets for all the servers of a cluster.

use std::sync::Arc;

use serde::Deserialize;
use strew_engine::{ApiError, Key, Kind, Object, Source};

use super::Process;
use super::tls::Profile;

const API_SERVER: Kind = Kind::known("config.openshift.io/v1", "APIServer");
const NAME: &str = "cluster";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    tls_security_profile: Choice,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    r#type: String,
    custom: Profile,
}

/// Gives the cluster's profile, and has the process stop if that changes, to be started with the
/// new one. A cluster that is not OpenShift has the default.
pub async fn follow_tls_profile(process: &mut Process) -> Profile {
    let found = process.api.get(&API_SERVER, &Key::new("", NAME)).await;
    if matches!(found, Err(ApiError::NoSuchKind(_))) {
        return Profile::default();
    }
    let profile = profile_of(found.ok().flatten().as_ref());
    let (served, outdated) = (profile.clone(), Arc::clone(&process.outdated));
    let informer = process.engine.store.open(&Source::new(API_SERVER, None).named(NAME));
    informer.follow(move |_, server| {
        if profile_of(server) != served {
            outdated.set("OpenShift's TLS profile has changed").ok();
        }
    });
    process.informers.push(informer);
    profile
}

fn profile_of(server: Option<&Object>) -> Profile {
    let spec: Spec = server.and_then(|server| server.get("spec").ok()).unwrap_or_default();
    match &*spec.tls_security_profile.r#type {
        "Modern" => Profile { min_version: "VersionTLS13".into(), ..Profile::default() },
        "Custom" => spec.tls_security_profile.custom,
        _ => Profile::default(),
    }
}

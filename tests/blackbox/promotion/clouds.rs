//! Logins to the clouds' registries. One stand-in plays their token services, and is the proxy
//! that refuses every connection to the clouds themselves.

use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::http::request::Parts;

use super::*;

/// Has a Warehouse of each image fail, and gives the requests that were made for it.
fn requests_for<const N: usize>(images: [&str; N]) -> [Vec<String>; N] {
    let log = Arc::<Mutex<Vec<String>>>::default();
    let heard = log.clone();
    let server =
        Server::http(axum::Router::new().fallback(async move |head: Parts, body: String| {
            let header = |name| head.headers.get(name).map_or("", |it| it.to_str().unwrap());
            heard.lock().unwrap().push(format!("{} {}", head.uri, header("x-amz-target")));
            let account =
                r#"{"GetCallerIdentityResponse": {"GetCallerIdentityResult": {"Account": "1"}}}"#;
            match head.uri.path() {
                _ if body.contains("GetCallerIdentity") => Ok(account),
                _ if body.contains("AssumeRole") && header("authorization").contains("/down/") => {
                    Err(StatusCode::INTERNAL_SERVER_ERROR)
                }
                "/computeMetadata/v1/project/project-id" => Ok("fleet"),
                path if path.ends_with("/token") => {
                    Ok(r#"{"access_token": "a", "expires_in": 3000}"#)
                }
                _ => Err(StatusCode::FORBIDDEN),
            }
        }));
    let world = World::default();
    let project = Project::new(&world);
    let variables = [
        ("HTTPS_PROXY", &*server.url),
        ("NO_PROXY", "127.0.0.1"),
        ("GCE_METADATA_HOST", server.url.trim_start_matches("http://")),
        ("AWS_ENDPOINT_URL", &server.url),
        ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &server.url),
        ("AWS_ACCESS_KEY_ID", "own"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];
    let _controller = project.launch(project.controller().envs(variables));
    images.map(|image| {
        let spec = format!("spec: {{subscriptions: [image: {{repoURL: {image}/app}}]}}");
        project.apply(&[object("Warehouse", image, &spec)]);
        project.await_reason("Warehouse", image, "Healthy", "DiscoveryFailed");
        project.namespace.delete("Warehouse", image);
        std::mem::take(&mut *log.lock().unwrap())
    })
}

#[test]
fn a_cloud_is_asked_as_its_own_client_asks_and_an_outage_lends_no_rights() {
    let [down, denied, google] = requests_for([
        "111111111111.dkr.ecr.down.amazonaws.com",
        "111111111111.dkr.ecr.denied.amazonaws.com",
        "eu.gcr.io",
    ]);
    let has = |requests: &[String], words| requests.iter().any(|it| it.contains(words));
    assert!(!down.is_empty() && !has(&down, "GetAuthorizationToken"), "{down:?}");
    assert!(has(&denied, "GetAuthorizationToken"), "{denied:?}");
    assert!(has(&google, "/project/project-id") && has(&google, "eu.gcr.io:443"), "{google:?}");
}

//! Registries and chart repositories as they are found in the wild, played by stand-ins.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use super::*;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

/// Serves the repository `app`. Each image is a tag, when it was built, and its label for that.
/// `first` may answer a request in its place.
fn registry(
    images: &[(&str, &str, &str)],
    first: impl Fn(&Uri, &HeaderMap) -> Option<Response> + Clone + Send + Sync + 'static,
) -> Server {
    Server::http(routes(images, first))
}

fn routes(
    images: &[(&str, &str, &str)],
    first: impl Fn(&Uri, &HeaderMap) -> Option<Response> + Clone + Send + Sync + 'static,
) -> Router {
    let digest = |text: &str| format!("sha256:{}", hex::encode(Sha256::digest(text)));
    let tags: Vec<_> = images.iter().map(|image| image.0).collect();
    let mut documents = HashMap::from([("list".to_owned(), json!({"tags": tags}).to_string())]);
    for (tag, built, label) in images {
        let labels = json!({"org.opencontainers.image.created": label});
        let config = json!({"created": built, "config": {"Labels": labels}}).to_string();
        let descriptor = json!({"digest": digest(&config), "size": config.len(), "platform": null});
        let manifest =
            json!({"config": descriptor, "layers": [descriptor], "annotations": null}).to_string();
        documents.insert(tag.to_string(), manifest.clone());
        documents.extend([manifest, config].map(|text| (digest(&text), text)));
    }
    Router::new().fallback(async move |uri: Uri, headers: HeaderMap| {
        first(&uri, &headers).unwrap_or_else(|| match uri.path().rsplit('/').next().unwrap() {
            "" => StatusCode::OK.into_response(),
            name => documents.get(name).map_or(StatusCode::NOT_FOUND.into_response(), |text| {
                ([("content-type", MANIFEST)], text.clone()).into_response()
            }),
        })
    })
}

/// Makes a Warehouse that is subscribed to a registry's `app`.
fn subscribe(project: &Project, name: &str, registry: &Server, more: &str) {
    let image =
        format!("{{repoURL: '{}/app', {more}}}", registry.url.trim_start_matches("http://"));
    project.apply(&[object(
        "Warehouse",
        name,
        &format!("spec: {{subscriptions: [image: {image}]}}"),
    )]);
}

fn newest(project: &Project, name: &str, registry: &Server, more: &str) -> String {
    subscribe(project, name, registry, more);
    project.await_text("Warehouse", name, "/status/discoveredArtifacts/images/0/references/0/tag")
}

#[test]
fn the_newest_image_is_found_whatever_a_registry_or_a_label_says() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let (old, new) = ("2024-01-01T00:00:00Z", "2024-02-01T00:00:00.5+01:00");
    let versions = [("1.0.0", old, ""), ("2.0.0", new, "")];

    let wants_scope = registry(&versions, |uri, headers| {
        let host = headers["host"].to_str().unwrap();
        let challenge =
            format!(r#"Bearer realm="http://{host}/token",scope="repository:app:metadata_read""#);
        match (uri.path(), headers.get("authorization")) {
            ("/token", _) if uri.query()?.contains("metadata_read") => {
                Some(json!({"access_token": "lister", "token": null}).to_string().into_response())
            }
            ("/v2/app/tags/list", None) => {
                Some((StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response())
            }
            _ => None,
        }
    });
    assert_eq!(newest(&project, "scope", &wants_scope, ""), "2.0.0");

    let dangling = registry(&versions, |uri, _| {
        uri.path().ends_with("2.0.0").then(|| StatusCode::NOT_FOUND.into_response())
    });
    assert_eq!(newest(&project, "dangling", &dangling, "discoveryLimit: 1"), "1.0.0");

    let by_build = "imageSelectionStrategy: NewestBuild";
    let inherited = registry(&[("a", new, old), ("z", old, old)], |_, _| None);
    assert_eq!(newest(&project, "inherited", &inherited, by_build), "a");
    let sloppy = registry(&[("a", new, ""), ("z", old, "2025-01-01 00:00:00+00:00")], |_, _| None);
    assert_eq!(newest(&project, "sloppy", &sloppy, by_build), "a");

    let outdated = "spec: {subscriptions: [image: {repoURL: $REGISTRY/app, semverConstraint: ^1}]}";
    let refusal = project.try_apply(&object("Warehouse", "outdated", outdated)).unwrap_err();
    assert_says(&refusal, "semverConstraint is now called constraint");
}

#[test]
fn the_builds_of_many_tags_are_looked_up_together_and_only_once() {
    let builds =
        Vec::from_iter((10..50).map(|it| (format!("t{it}"), format!("20{it}-01-01T00:00:00Z"))));
    let images = Vec::from_iter(builds.iter().map(|(tag, built)| (&**tag, &**built, "")));
    // No image's details are given until four have been asked for at once.
    let (asked, _) = tokio::sync::watch::channel(0);
    let count = asked.clone();
    let gather = move |request: axum::extract::Request, next: axum::middleware::Next| {
        let count = count.clone();
        async move {
            if request.uri().path().contains("/blobs/") {
                count.send_modify(|count| *count += 1);
                count.subscribe().wait_for(|count| *count >= 4).await.map(drop).unwrap();
            }
            next.run(request).await
        }
    };
    let server =
        Server::http(routes(&images, |_, _| None).layer(axum::middleware::from_fn(gather)));
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    assert_eq!(newest(&project, "many", &server, "imageSelectionStrategy: NewestBuild"), "t49");
    project.annotate("Warehouse", "many", "refresh", "again");
    project.await_words("Warehouse", "many", "/status/lastHandledRefresh", "again");
    assert_eq!(*asked.borrow(), images.len());
}

#[test]
fn a_download_outlasts_a_passing_fault_and_a_long_rate_limit_is_kept() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let faulty = |status: StatusCode, wait: &'static [(&str, &str)]| {
        let requests = Arc::new(AtomicUsize::new(0));
        let counted = requests.clone();
        let server = registry(&[("1.0.0", "", "")], move |uri, _| {
            let is_first = uri.path() != "/v2/" && counted.fetch_add(1, Ordering::Relaxed) == 0;
            is_first.then(|| (status, axum::response::AppendHeaders(wait.to_vec())).into_response())
        });
        (server, requests)
    };

    let (flaky, _) = faulty(StatusCode::SERVICE_UNAVAILABLE, &[]);
    let image = format!("{}/app:1.0.0", flaky.url.trim_start_matches("http://"));
    let steps =
        format!("[{{uses: oci-download, config: {{imageRef: '{image}', outPath: layer}}}}]");
    project.await_success(&attempt(&project, "test", &steps));

    let (limited, requests) = faulty(StatusCode::TOO_MANY_REQUESTS, &[("retry-after", "600")]);
    subscribe(&project, "limited", &limited, "");
    project.await_reason("Warehouse", "limited", "Healthy", "DiscoveryFailed");
    project.annotate("Warehouse", "limited", "refresh", "again");
    project.await_words("Warehouse", "limited", "/status/lastHandledRefresh", "again");
    assert_eq!(requests.load(Ordering::Relaxed), 1);
}

#[test]
fn a_chart_index_may_be_sent_compressed() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(b"entries:\n  base:\n  - version: 1.2.3\n").unwrap();
    let reply = ([("content-encoding", "gzip")], packer.finish().unwrap());
    let server = Server::http(Router::new().fallback(async move || reply));
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let spec =
        format!("spec: {{subscriptions: [chart: {{repoURL: '{}', name: base}}]}}", server.url);
    project.apply(&[object("Warehouse", "chart", &spec)]);
    let newest = "/status/discoveredArtifacts/charts/0/versions/0";
    assert_eq!(project.await_text("Warehouse", "chart", newest), "1.2.3");
}

use aws_lc_rs::hmac;
use http::Method;
use serde_json::{Value, json};
use strew_test_support::forge::{Forge, Pull};
use strew_test_support::*;

use super::settled;

/// From GitHub's guide to validating deliveries.
const SECRET: &str = "It's a Secret to Everybody";

fn secrets() -> Value {
    let data = json!({
        "webhook.github.secret": SECRET, "webhook.gitlab.secret": "lab",
        "webhook.azuredevops.username": "user", "webhook.azuredevops.password": "pass",
    });
    argo_secret("argocd-secret", "none", data)
}

fn post(controller: &Controller, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let request =
        controller.request(Method::POST, "webhooks", "/api/webhook").body(body.to_owned());
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let response = request.send().unwrap();
    (response.status().as_u16(), response.text().unwrap())
}

fn from_github(controller: &Controller, event: &str, body: &str) -> u16 {
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), body.as_bytes());
    let signature = format!("sha256={}", hex::encode(tag));
    post(controller, &[("x-github-event", event), ("x-hub-signature-256", &signature)], body).0
}

const FROM_GITLAB: &[(&str, &str)] = &[("x-gitlab-event", "Push Hook"), ("x-gitlab-token", "lab")];
const FROM_AZURE: &[(&str, &str)] =
    &[("x-vss-activityid", "1"), ("authorization", "Basic dXNlcjpwYXNz")];

#[test]
fn a_push_to_its_branch_refreshes_a_set_that_is_never_polled() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let mut set = git_set("s", &server.url);
    set["spec"]["generators"][0]["git"]["requeueAfterSeconds"] = 0.into();
    let (namespace, controller) = settled(&[secrets(), set], &["--webhook-parallelism-limit=1"]);
    let page = server.url.trim_end_matches(".git").replace("http:", "https:");
    let push = |branch: &str| {
        let (reference, site) = (
            format!("refs/heads/{branch}"),
            json!({"html_url": page, "web_url": page, "default_branch": "main"}),
        );
        json!({
            "ref": reference, "repository": site, "object_kind": "push", "project": site, "eventType": "git.push",
            "resource": {"refUpdates": [{"name": reference}], "repository": {"remoteUrl": page, "defaultBranch": "refs/heads/main"}},
        })
        .to_string()
    };
    let senders: [&dyn Fn(&str) -> u16; 3] = [
        &|body| from_github(&controller, "push", body),
        &|body| post(&controller, FROM_GITLAB, body).0,
        &|body| post(&controller, FROM_AZURE, body).0,
    ];
    for (index, send) in senders.iter().enumerate() {
        repository.commit(&[(&format!("apps/n{index}/file"), "")]);
        assert_eq!([send(&push("other")), send(&push("main"))], [200, 200]);
        becomes(|| namespace.applications().len(), index + 2);
    }
    assert_eq!(controller.log().matches("to refresh").count(), 3);
}

#[test]
fn a_pull_request_refreshes_the_matrix_that_lists_its_repository() {
    let forge = Forge::http();
    let api = format!("{}/github", forge.server.url);
    let children = json!([
        {"list": {"elements": [{"repo": "Api"}]}},
        {"pullRequest": {"github": {"api": api, "owner": "public", "repo": "{{.repo}}"}}},
    ]);
    let set = set("s", &json!({"matrix": {"generators": children}}).to_string(), "{{.number}}");
    let (namespace, controller) = settled(&[secrets(), set], &[]);
    forge.world().pulls = vec![Pull::new(8)];
    let repository = json!({"url": format!("{api}/api/v3/repos/public/api"), "owner": {"login": "PUBLIC"}, "name": "api"});
    assert_eq!(
        from_github(
            &controller,
            "pull_request",
            &json!({"action": "opened", "repository": repository}).to_string()
        ),
        200
    );
    becomes(|| namespace.applications(), ["s-8"]);
}

#[test]
fn a_forged_unknown_or_oversized_request_is_refused() {
    let (_namespace, controller) = settled(&[secrets()], &[]);
    let refusal = |headers: &[(&str, &str)], body| {
        let (status, text) = post(&controller, headers, body);
        assert_eq!(status, 400);
        text
    };
    let documented = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    let signed = [("x-github-event", "ping"), ("x-hub-signature-256", documented)];
    assert!(refusal(&signed, "Hello, World!").contains("not the event's JSON"));
    for headers in [
        &signed,
        &signed[..1],
        &FROM_GITLAB[..1],
        &[FROM_GITLAB[0], ("x-gitlab-token", "la")],
        &FROM_AZURE[..1],
    ] {
        assert!(refusal(headers, "{}").contains("is wrong"));
    }
    assert!(refusal(&[], "{}").contains("Unknown"));
    assert_eq!(controller.fetch("webhooks", "/api/webhook").status(), 405);
    assert_eq!(post(&controller, FROM_GITLAB, &" ".repeat((50 << 20) + 1)).0, 413);
}

#[test]
fn the_payloads_that_argo_cd_is_tested_with_are_understood() {
    let upstream = needed_upstream();
    let (_namespace, controller) = settled(&[secrets()], &[]);
    for file in std::fs::read_dir(upstream.join("argo-cd/webhooks")).unwrap() {
        let path = file.unwrap().path();
        let (name, body) =
            (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let status = match name.split('-').collect::<Vec<_>>()[..2] {
            ["gitlab", _] => post(&controller, FROM_GITLAB, &body).0,
            ["azuredevops", _] => post(&controller, FROM_AZURE, &body).0,
            [_, "pull"] => from_github(&controller, "pull_request", &body),
            [_, "ping"] => from_github(&controller, "ping", &body),
            _ => from_github(&controller, "push", &body),
        };
        assert_eq!(status, if name.starts_with("invalid") { 400 } else { 200 }, "{name}");
    }
}

use serde_json::{Value, json};
use strew_test_support::forge::{self, Forge, Pull, Reply, Repo};
use strew_test_support::*;

use super::settled;

fn polling(forge: &Forge, kind: &str, github: &str, suffix: &str) -> Value {
    let github = with(json!({"api": format!("{}/github", forge.server.url)}), github);
    set("s", &json!({kind: {"github": github, "requeueAfterSeconds": 1}}).to_string(), suffix)
}

#[test]
fn an_unchanged_organisation_is_only_revalidated() {
    let forge = Forge::http();
    forge.world().repositories = (1..=250).map(|id| Repo::new(id, &format!("r{id}"))).collect();
    let set = polling(&forge, "scmProvider", "organization: public", "{{.repository}}");
    let (namespace, controller) =
        settled(&[set], &["--enable-github-api-metrics", "--client-qps=0"]);
    assert_eq!(namespace.applications().len(), 250);
    let calls = controller.metric("strew_module_calls_total", "");

    let pass = 3 + 250;
    becomes(|| forge.world().log.len() >= 3 * pass, true);
    let statuses: Vec<_> = forge.world().log.iter().map(|(_, status)| *status).collect();
    assert_eq!(statuses.iter().filter(|status| **status != 304).count(), pass);
    assert_eq!(controller.metric("strew_module_calls_total", ""), calls);
    assert!(controller.metric("argocd_github_api_requests_total", r#"status="304""#) > 250.0);
    assert_eq!(
        controller.metric("argocd_github_api_rate_limit_limit", "/orgs/public/repos"),
        5000.0
    );

    forge.world().repositories.pop();
    becomes(|| namespace.applications().len(), 249);
}

#[test]
fn a_provider_that_fails_or_throttles_prunes_nothing() {
    let forge = Forge::http();
    forge.world().pulls = vec![Pull::new(1), Pull::new(2)];
    let (namespace, _controller) =
        settled(&[polling(&forge, "pullRequest", "{owner: o, repo: r}", "{{.number}}")], &[]);
    for (status, message) in [(502, "502"), (404, "not found"), (429, "rate limit")] {
        forge.misbehave(move |_| Some(Reply::status(status).with("retry-after", 0)));
        namespace.await_verdict("s", "ApplicationGenerationFromParamsError", message);
        assert_eq!(namespace.applications(), ["s-1", "s-2"]);
    }
    forge.world().pulls.pop();
    forge.misbehave(|_| None);
    becomes(|| namespace.applications(), ["s-1"]);
}

#[test]
fn a_plugin_is_not_asked_again_when_health_changes() {
    let forge = Forge::http();
    let objects = [
        argo_secret("argocd-secret", "none", json!({"plugin.token": forge::TOKEN})),
        config_map(
            "p",
            json!({"baseUrl": format!("{}/plugin", forge.server.url), "token": "$plugin.token"}),
        ),
        set("s", "plugin: {configMapRef: {name: p}, requeueAfterSeconds: 21600}", "{{.name}}"),
    ];
    let (namespace, _controller) = settled(&objects, &[]);
    for health in ["Progressing", "Healthy", "Degraded"] {
        namespace.patch(
            "Application",
            "s-api",
            &format!("status: {{health: {{status: {health}}}}}"),
        );
        becomes(
            || {
                namespace.get("ApplicationSet", "s")["status"]["resources"][0]["health"]["status"]
                    .take()
            },
            health,
        );
    }
    assert_eq!(forge.world().log.len(), 1);
}

#[test]
fn a_changed_decision_is_followed_at_once() {
    let (suite, namespace) = (cases::Suite::own(), Namespace::default());
    suite.install(&namespace, "https://git.example.com/apps.git");
    namespace.apply(&[suite.sets["decisions: decisions are given to a legacy template"].clone()]);
    let _controller = namespace.start(&[]);
    becomes(|| namespace.applications(), ["case-in-cluster", "case-prod"]);
    namespace.patch("Decision", "first", "status: {decisions: [clusterName: prod]}");
    becomes(|| namespace.applications(), ["case-prod"]);
}

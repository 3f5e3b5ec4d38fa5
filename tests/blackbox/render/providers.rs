//! What the recorded cases cannot show: long listings, failures, and the ways of getting in.

use serde_json::{Value, json};
use strew_test_support::cases::Suite;
use strew_test_support::forge::{self, Asked, Forge, Pull, Reply, Repo};
use strew_test_support::*;

use super::render;

/// Renders one of the recorded cases, whose providers are those of the suite's forge.
fn render_case(suite: &Suite, case: &str) -> Outcome {
    suite.outcome(&suite.sets[case])
}

fn repository_cases() -> impl Iterator<Item = String> {
    ["github", "gitlab", "gitea", "bitbucketServer", "bitbucket", "azureDevOps", "awsCodeCommit"]
        .into_iter()
        .map(|provider| format!("scm-provider: {provider} gives all branches to a legacy template"))
}

fn pull_cases() -> impl Iterator<Item = String> {
    ["github", "gitlab", "gitea", "bitbucketServer", "bitbucket", "azuredevops"]
        .into_iter()
        .map(|provider| format!("pull-request: {provider} gives pull requests"))
}

pub fn github_set(forge: &Forge, patch: &str) -> Value {
    let github =
        with(json!({"api": format!("{}/github", forge::URL), "organization": "acme"}), patch);
    forge.serving(&set(
        "s",
        &json!({"scmProvider": {"github": github}}).to_string(),
        "{{.repository}}",
    ))
}

pub fn token(secret_type: &str) -> Value {
    argo_secret("forge", secret_type, json!({"token": format!("{}\n", forge::TOKEN)}))
}

pub const BY_TOKEN: &str = "tokenRef: {secretName: forge, key: token}";
pub const REPOSITORIES: [&str; 3] = ["s-api", "s-example-apps", "s-test-app"];

#[test]
fn every_listing_is_read_to_its_end() {
    let suite = Suite::own();
    for case in repository_cases().chain(pull_cases()) {
        suite.forge.world().page_limit = 100;
        let whole = render_case(&suite, &case).exits(0).objects();
        suite.forge.world().page_limit = 1;
        assert!(whole.len() > 1, "{case}");
        assert_eq!(render_case(&suite, &case).exits(0).objects(), whole, "{case}");
    }
}

#[test]
fn pull_requests_beyond_a_page_are_applications() {
    let suite = Suite::own();
    for (count, page_limit) in [(31, 30), (100, 100), (0, 30)] {
        suite.forge.world().pulls = (1..=count).map(Pull::new).collect();
        suite.forge.world().page_limit = page_limit;
        for case in pull_cases() {
            assert_eq!(render_case(&suite, &case).exits(0).names().len(), count as usize, "{case}");
        }
    }
}

#[test]
fn a_surprise_at_any_request_fails_the_set() {
    let suite = Suite::own();
    suite.forge.world().page_limit = 1;
    suite.forge.world().repositories = vec![Repo::new(1, "api"), Repo::new(2, "web")];
    let mut surprises =
        [(501, ""), (200, ""), (401, "{}"), (200, "<html>"), (200, "{}")].into_iter().cycle();
    for case in repository_cases().chain(pull_cases()) {
        suite.forge.misbehave(|_| None);
        suite.forge.world().log.clear();
        render_case(&suite, &case).exits(0);
        let requests = suite.forge.world().log.len();
        for (mut left, (status, body)) in (0..requests).zip(&mut surprises) {
            let story = format!("{case}: {status} {body} at request {left}");
            suite.forge.misbehave(move |_| {
                left = left.wrapping_sub(1);
                (left == usize::MAX).then(|| Reply::text(status, body))
            });
            let outcome = render_case(&suite, &case);
            assert_eq!(
                (outcome.code, outcome.hides(forge::TOKEN).names().len()),
                (1, 0),
                "{story}"
            );
        }
    }
}

#[test]
fn a_listing_that_is_cut_short_fails_the_set() {
    type Fault = fn(&Asked) -> Option<Reply>;
    let suite = Suite::own();
    suite.forge.world().page_limit = 1;
    let faults: [(&str, Fault, &str); 4] = [
        (
            "github may find no repository",
            |asked| {
                Some(match asked.parameter("page") {
                    "" => Reply::ok(json!([])).with("link", "<next>; rel=\"next\""),
                    _ => Reply::status(404),
                })
            },
            "replied 404",
        ),
        (
            "gitlab gives pull requests",
            |asked| {
                (asked.parameter("page") == "2").then(|| Reply::ok(json!([])).with("x-total", 1))
            },
            "changed while",
        ),
        (
            "bitbucketServer gives pull requests",
            |_| Some(Reply::ok(json!({"values": [], "isLastPage": false}))),
            "names no next",
        ),
        (
            "bitbucketServer gives pull requests",
            |_| Some(Reply::ok(json!({"values": [], "isLastPage": false, "nextPageStart": 0}))),
            "repeats",
        ),
    ];
    for (case, fault, message) in faults {
        suite.forge.misbehave(fault);
        render_case(&suite, &format!("pull-request: {case}")).exits(1).says(message);
    }
}

#[test]
fn a_plugin_that_gives_no_list_is_an_error_and_an_empty_list_is_not() {
    let suite = Suite::own();
    let empty = [r#"{"output": {"parameters": []}}"#, r#"{"output": {"parameters": null}}"#];
    for body in ["", "{}", r#"{"output": {}}"#].into_iter().chain(empty) {
        suite.forge.misbehave(move |_| Some(Reply::text(200, body)));
        let outcome = render_case(&suite, "plugin: a plugin needs no input");
        assert!(outcome.exits(i32::from(!empty.contains(&body))).names().is_empty());
    }
}

#[test]
fn a_short_rate_limit_is_sat_out_and_a_long_one_is_not_knocked_against() {
    let forge = Forge::http();
    let objects = [github_set(&forge, BY_TOKEN), token("scm-creds")];
    let mut once = Some(Reply::status(429).with("retry-after", 1));
    forge.misbehave(move |_| once.take());
    assert_eq!(render(&objects, &[]).exits(0).names(), REPOSITORIES);

    forge.world().log.clear();
    forge.misbehave(|_| Some(Reply::status(403).with("retry-after", 600)));
    render(&objects, &[]).exits(1).says("rate limit");
    assert_eq!(forge.world().log.len(), 1);
}

#[test]
fn sets_share_requests_only_under_the_same_credentials() {
    let forge = Forge::http();
    let named = |name, patch| {
        with(
            github_set(&forge, patch),
            &format!(
                "metadata: {{name: {name}}}\nspec: {{template: {{metadata: {{name: '{name}-{{{{.repository}}}}'}}}}}}"
            ),
        )
    };
    let sets = [named("a", BY_TOKEN), named("b", BY_TOKEN), named("c", "{}"), token("scm-creds")];
    assert_eq!(render(&sets, &[]).exits(1).says("replied 401").names().len(), 6);
    let world = forge.world();
    assert_eq!(
        world.log.iter().filter(|(asked, _)| asked.path.ends_with(&["repos".into()])).count(),
        2
    );
}

#[test]
fn a_github_app_finds_its_installation() {
    let forge = Forge::http();
    let app = json!({
        "url": "https://git.example.com/acme", "githubAppID": "1", "githubAppPrivateKey": rsa_key(),
        "githubAppEnterpriseBaseUrl": format!("{}/github/api/v3", forge.server.url),
    });
    let secret = argo_secret("app", "repo-creds", app);
    let objects = [github_set(&forge, "appSecretName: app"), secret];
    assert_eq!(render(&objects, &[]).exits(0).names(), REPOSITORIES);

    // A token that is revoked is replaced.
    let mut once = Some(Reply::status(401));
    forge.misbehave(move |asked| once.take_if(|_| asked.path.ends_with(&["repos".into()])));
    assert_eq!(render(&objects, &[]).exits(0).names(), REPOSITORIES);

    // Should the Secret's URL be passed over, the proxy keeps the request on this machine.
    let proxy = format!("--scm-proxy-url={}", forge.server.url);
    let without_api = github_set(&forge, "{appSecretName: app, api: ''}");
    assert_eq!(
        render(&[without_api, objects[1].clone()], &[&proxy]).exits(0).names(),
        REPOSITORIES
    );
}

#[test]
fn the_operator_decides_which_providers_and_secrets_are_used() {
    let forge = Forge::http();
    let objects = [github_set(&forge, BY_TOKEN), token("repository")];
    render(&objects, &["--enable-scm-providers=false"]).exits(1).says("are disabled");
    render(&objects, &["--allowed-scm-providers", &forge.server.url]).exits(1).says("not allowed");
    render(&objects, &["--token-ref-strict-mode"]).exits(1).says("scm-creds");
    assert!(forge.world().log.is_empty());
    render(&objects, &[&format!("--allowed-scm-providers={}/github", forge.server.url)]).exits(0);
}

#[test]
fn a_users_token_goes_only_to_a_host_that_they_name() {
    let forge = Forge::http();
    let input = stream(&[github_set(&forge, "{}")]);
    let run = |flags: &[String]| {
        Outcome::of(
            strew().args(["render", "-"]).args(flags).env("GITHUB_TOKEN", forge::TOKEN),
            &input,
        )
    };
    run(&[]).exits(1).says("GITHUB_TOKEN is not sent");
    run(&[format!("--allowed-scm-providers={}/github", forge.server.url)]).exits(0);
}

#[test]
fn a_token_does_not_follow_a_redirect_to_another_origin() {
    let (forge, elsewhere) = (Forge::http(), Forge::http());
    let target = format!("{}/github/api/v3/orgs/acme/repos", elsewhere.server.url);
    forge.misbehave(move |_| Some(Reply::status(302).with("location", &target)));
    render(&[github_set(&forge, BY_TOKEN), token("scm-creds")], &[]).exits(1);
    assert!(
        elsewhere.world().log.iter().all(|(asked, _)| asked.header("authorization").is_empty())
    );
}

#[test]
fn a_name_cannot_lead_to_another_endpoint() {
    let forge = Forge::http();
    render(&[github_set(&forge, "organization: 'a/b?c#d'")], &[]).exits(0);
    assert_eq!(forge.world().log[0].0.path[3..], ["orgs", "a/b?c#d", "repos"]);
    render(&[github_set(&forge, "organization: '..'")], &[]).exits(1).says("must not contain");
}

#[test]
fn a_private_authority_is_trusted_when_a_set_or_the_operator_names_it() {
    let forge = Forge::https();
    let gitlab = |patch| {
        let block =
            with(json!({"api": format!("{}/gitlab", forge.server.url), "project": "7"}), patch);
        let authority = config_map("argocd-ca", json!({"pem": forge.server.certificate}));
        [set("s", &json!({"pullRequest": {"gitlab": block}}).to_string(), "{{.number}}"), authority]
    };
    render(&gitlab("{}"), &[]).exits(1).says("certificate");
    render(&gitlab("insecure: true"), &[]).exits(0);
    render(&gitlab("caRef: {configMapName: argocd-ca, key: pem}"), &[]).exits(0);
    let folder = Folder::with(&[("ca.pem", &forge.server.certificate)]);
    let flag = format!("--scm-root-ca-path={}/ca.pem", folder.path().display());
    render(&gitlab("{}"), &[&flag]).exits(0);
}

#[test]
fn azure_names_a_missing_project_in_the_body_whatever_the_status() {
    let suite = Suite::own();
    for (status, kind, code) in
        [(400, "ProjectDoesNotExistWithNameException", 0), (404, "Other", 1)]
    {
        suite.forge.misbehave(move |_| Some(Reply::json(status, json!({"typeKey": kind}))));
        render_case(&suite, "pull-request: azuredevops may find no repository").exits(code);
    }
}

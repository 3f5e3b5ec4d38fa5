//! Getting into repositories, with Argo CD's credential Secrets.

use serde_json::{Value, json};
use strew_test_support::*;

use super::render;

fn repository() -> Repository {
    Repository::with(&[("apps/a/file", "")])
}

fn trust(server: &GitServer) -> Value {
    config_map("argocd-tls-certs-cm", json!({"127.0.0.1": server.server.certificate}))
}

fn login(name: &str, secret_type: &str, url: &str, password: &str) -> Value {
    argo_secret(name, secret_type, json!({"url": url, "username": "ci", "password": password}))
}

#[test]
fn https_needs_a_trusted_certificate() {
    let repository = repository();
    let server = GitServer::https(&repository);
    let set = git_set("s", &server.url);
    render(std::slice::from_ref(&set), &[]).exits(1).says("certificate");
    assert_eq!(render(&[set.clone(), trust(&server)], &[]).exits(0).names(), ["s-a"]);
    let insecure = argo_secret("r", "repository", json!({"url": server.url, "insecure": "true"}));
    assert_eq!(render(&[set, insecure], &[]).exits(0).names(), ["s-a"]);
}

#[test]
fn the_most_specific_secret_logs_in() {
    let repository = repository();
    let server = GitServer::https(&repository);
    let right = r#"ri$ght "'\`;"#;
    server.require_password("ci", right);
    let (url, host) = (&server.url, &server.server.url);
    let of_project = |secret, project| with(secret, &format!("stringData: {{project: {project}}}"));
    for secrets in [
        vec![login("a", "repository", &url.to_uppercase().replace(".GIT", ""), right)],
        vec![login("a", "repository", url, &format!("{right}\n"))],
        vec![
            login("a", "repository", url, "wrong"),
            of_project(login("b", "repository", url, right), "default"),
        ],
        vec![
            of_project(login("a", "repository", url, "wrong"), "other"),
            login("b", "repository", url, right),
        ],
        vec![
            login("a", "repo-creds", host, "wrong"),
            login("b", "repo-creds", &format!("{host}/team"), right),
        ],
        vec![login("a", "repo-creds", host, "wrong"), login("b", "repository", url, right)],
        vec![
            argo_secret("a", "repository", json!({"url": url})),
            login("b", "repo-creds", host, right),
        ],
        vec![with(
            login("a", "repository", url, right),
            "stringData: {forceHttpBasicAuth: 'true'}",
        )],
    ] {
        let objects = [&[git_set("s", url), trust(&server)], &secrets[..]].concat();
        assert_eq!(render(&objects, &[]).exits(0).names(), ["s-a"], "{secrets:?}");
    }
}

#[test]
fn a_bearer_token_logs_in() {
    let repository = repository();
    let server = GitServer::http(&repository);
    server.require("Bearer t0ken");
    let secret = argo_secret("r", "repository", json!({"url": server.url, "bearerToken": "t0ken"}));
    assert_eq!(render(&[git_set("s", &server.url), secret], &[]).exits(0).names(), ["s-a"]);
}

#[test]
fn what_one_project_fetched_is_not_shown_to_another() {
    let repository = repository();
    let server = GitServer::http(&repository);
    server.require_password("ci", "right");
    let secret =
        with(login("r", "repository", &server.url, "right"), "stringData: {project: default}");
    let mut other = with(git_set("t", &server.url), "spec: {template: {spec: {project: other}}}");
    other["spec"]["generators"][0]["git"]["revision"] =
        json!(repository.git(&["rev-parse", "HEAD"]));
    let objects = [git_set("s", &server.url), other, secret];
    // The second run finds the commit in the cache.
    for _ in 0..2 {
        assert_eq!(
            render(&objects, &[])
                .exits(1)
                .says("ApplicationSet argocd/t: cannot read repository")
                .names(),
            ["s-a"]
        );
    }
}

#[test]
fn a_refused_login_names_the_repository_and_no_password() {
    let repository = repository();
    let server = GitServer::http(&repository);
    server.require_password("ci", "right");
    render(&[git_set("s", &server.url), login("r", "repository", &server.url, "s3cret")], &[])
        .exits(1)
        .says(&format!("cannot read repository {}: Authentication failed", server.url))
        .hides("s3cret");
    let in_url = server.url.replace("://", "://ci:s3cret@");
    render(&[git_set("s", &in_url)], &[]).exits(1).says("Authentication failed").hides("s3cret");
}

#[test]
fn an_unreachable_repository_fails_only_its_own_set() {
    let repository = repository();
    let server = GitServer::http(&repository);
    server.set_down(true);
    let outcome = render(&[git_set("s", &server.url), list_set("t", &["a"])], &[]);
    assert_eq!(
        outcome
            .exits(1)
            .says("ApplicationSet argocd/s: cannot read repository")
            .says("503")
            .names(),
        ["t-a"]
    );
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/apps.git", silent.local_addr().unwrap());
    render(&[git_set("s", &url)], &["--max-time=3s"]).exits(1).says("(--max-time)");
}

#[test]
fn ssh_needs_the_key_and_a_known_host() {
    let repository = repository();
    let server = SshServer::serving(&repository);
    let as_pasted = server.private_key.trim_end().replace('\n', "\r\n");
    let key =
        argo_secret("r", "repository", json!({"url": server.url, "sshPrivateKey": as_pasted}));
    let hosts =
        |text: &str| config_map("argocd-ssh-known-hosts-cm", json!({"ssh_known_hosts": text}));
    let set = git_set("s", &server.url);

    assert_eq!(
        render(&[set.clone(), key.clone(), hosts(&server.known_hosts)], &[]).exits(0).names(),
        ["s-a"]
    );
    render(&[set.clone(), key.clone(), hosts("")], &[])
        .exits(1)
        .says("Host key verification failed");
    assert_eq!(
        render(&[set, with(key, "stringData: {insecure: 'true'}")], &[]).exits(0).names(),
        ["s-a"]
    );
}

#[test]
fn without_a_secret_the_users_own_git_settings_log_in() {
    let repository = repository();
    let server = GitServer::http(&repository);
    server.require_password("me", "mine");
    let stored = server.server.url.replace("://", "://me:mine@") + "\n";
    let home = Folder::with(&[
        (".gitconfig", "[credential]\nhelper = store\n"),
        (".git-credentials", &stored),
    ]);
    let outcome = Outcome::of(
        strew().env("HOME", home.path()).args(["render", "-"]),
        &stream(&[git_set("s", &server.url)]),
    );
    assert_eq!(outcome.exits(0).names(), ["s-a"]);
}

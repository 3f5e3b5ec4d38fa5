//! What git generators see, whether the repository is a local checkout or is fetched.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use strew_test_support::*;

use super::render;

const URL: &str = "https://git.example.com/team/apps.git";

fn at(url: &str, revision: &str) -> Value {
    let mut set = git_set("s", url);
    set["spec"]["generators"][0]["git"]["revision"] = json!(revision);
    set
}

fn files(url: &str, pattern: &str) -> Value {
    let git = json!({"git": {"repoURL": url, "revision": "HEAD", "files": [{"path": pattern}]}});
    set("s", &git.to_string(), "{{normalize .path.path}}-{{.v}}")
}

/// The names, or else the error. A fetch and a checkout must agree on them.
#[track_caller]
fn both_ways(
    repository: &Repository,
    set: impl Fn(&str) -> Value,
    flags: &[&str],
) -> Result<Vec<String>, String> {
    let server = GitServer::http(repository);
    let mapping = format!("--repo={}={}", server.url, repository.path().display());
    let fetched = render(&[set(&server.url)], flags);
    let local = render(&[set(&server.url)], &[flags, &[&mapping]].concat());
    assert_eq!(
        (local.code, local.names()),
        (fetched.code, fetched.names()),
        "{}{}",
        local.stderr,
        fetched.stderr
    );
    if fetched.code == 0 { Ok(fetched.names()) } else { Err(fetched.stderr) }
}

#[test]
fn a_revision_is_a_branch_a_tag_a_range_or_a_commit() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let first = repository.git(&["rev-parse", "HEAD"]);
    repository.git(&["tag", "v1.2.0"]);
    repository.commit(&[("apps/b/file", "")]);
    repository.git(&["tag", "--annotate", "--message=Release", "v1.10.0"]);
    repository.git(&["branch", "release/old", &first]);
    repository.commit(&[("apps/c/file", "")]);
    repository.git(&["tag", "v2.0.0"]);

    for (revision, count) in [
        ("", 3),
        ("main", 3),
        ("release/old", 1),
        ("refs/heads/release/old", 1),
        ("v1.2.0", 1),
        ("1.x", 2),
        (&first, 1),
        (&first[..8], 1),
    ] {
        assert_eq!(
            both_ways(&repository, |url| at(url, revision), &[]).unwrap(),
            ["s-a", "s-b", "s-c"][..count],
            "{revision}"
        );
    }
    for revision in ["nowhere", "3.x", "--upload-pack=false", "0123456789abcdef"] {
        let error = both_ways(&repository, |url| at(url, revision), &[]).unwrap_err();
        assert!(
            error.contains(&format!("there is no branch, tag or commit {revision:?}")),
            "{error}"
        );
    }
}

#[test]
fn the_checkout_that_one_stands_in_answers_with_its_uncommitted_edits() {
    let repository = Repository::with(&[
        ("apps/a/file", ""),
        ("apps/deleted/file", ""),
        (".gitignore", "ignored/"),
    ]);
    repository.git(&["remote", "add", "origin", "git@git.example.com:team/apps"]);
    repository.git(&["tag", "before"]);
    repository.0.write("apps/new/file", "");
    repository.0.write("apps/ignored/file", "");
    std::fs::remove_file(repository.path().join("apps/deleted/file")).unwrap();

    let names = |revision| {
        repository.0.write("set.yaml", stream(&[at(URL, revision)]));
        repository.0.render(&["set.yaml"]).exits(0).says("was read from the checkout in").names()
    };
    assert_eq!([names("HEAD"), names("main")], [["s-a", "s-new"]; 2]);
    assert_eq!(names("before"), ["s-a", "s-deleted"]);
}

#[test]
fn hidden_directories_are_listed_only_on_request() {
    let repository = Repository::with(&[("apps/a/file", ""), ("apps/.b/file", "")]);
    let set = |url: &str| {
        with(
            git_set("s", url),
            "spec: {template: {metadata: {name: '{{.path.basenameNormalized}}'}}}",
        )
    };
    assert_eq!(both_ways(&repository, set, &[]).unwrap(), ["a"]);
    assert_eq!(both_ways(&repository, set, &["--include-hidden-directories"]).unwrap(), ["a", "b"]);
}

#[test]
fn the_new_globbing_stops_a_star_at_a_slash() {
    let repository = Repository::with(&[("a/c.yaml", "v: 1"), ("a/b/c.yaml", "v: 2")]);
    let new = "--enable-new-git-file-globbing";
    let names = |pattern, flags| both_ways(&repository, |url| files(url, pattern), flags).unwrap();
    assert_eq!(names("*/c.yaml", &[][..]), ["s-a-1", "s-a-b-2"]);
    assert_eq!(
        names("*/c.yaml", &["--enable-new-git-file-globbing=false"][..]),
        ["s-a-1", "s-a-b-2"]
    );
    assert_eq!(both_ways(&repository, |url| files(url, "*/c.yaml"), &[new]).unwrap(), ["s-a-1"]);
    assert_eq!(
        both_ways(&repository, |url| files(url, "a/**/c.yaml"), &[new]).unwrap(),
        ["s-a-1", "s-a-b-2"]
    );
}

#[test]
fn links_are_followed_but_not_out_of_the_repository() {
    let outside = Folder::with(&[("c.yaml", "v: outside")]);
    let repository = Repository::with(&[("real/c.yaml", "v: 1"), ("envs/out/.keep", "")]);
    symlink("../real", repository.path().join("envs/linked")).unwrap();
    symlink(outside.path().join("c.yaml"), repository.path().join("envs/out/c.yaml")).unwrap();
    repository.commit(&[]);

    let set = |url: &str| files(url, "envs/*/c.yaml");
    assert_eq!(
        both_ways(&repository, set, &["--enable-new-git-file-globbing"]).unwrap(),
        ["s-envs-linked-1"]
    );
    assert!(
        both_ways(&repository, set, &[])
            .unwrap_err()
            .contains("envs/out/c.yaml is a link to something that is not a file")
    );
}

#[test]
fn submodules_are_read_unless_they_are_turned_off() {
    let inner = Repository::with(&[("inner/file", "")]);
    let inner_server = GitServer::http(&inner);
    let repository = Repository::with(&[]);
    repository.git(&["submodule", "add", &inner_server.url, "apps"]);
    repository.commit(&[]);
    inner.commit(&[("later/file", "")]);

    assert_eq!(both_ways(&repository, |url| git_set("s", url), &[]).unwrap(), ["s-inner"]);
    assert!(
        both_ways(&repository, |url| git_set("s", url), &["--enable-git-submodules=false"])
            .unwrap()
            .is_empty()
    );
}

#[test]
fn files_past_the_size_limit_are_refused() {
    let repository = Repository::with(&[("big.yaml", &format!("v: {}", "x".repeat(200_000)))]);
    let error =
        both_ways(&repository, |url| files(url, "*.yaml"), &["--max-output=100KB"]).unwrap_err();
    assert!(error.contains("hold more than 100000 bytes (--max-output)"), "{error}");
}

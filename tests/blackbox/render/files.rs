//! Every file under a path is read, or named.

use serde_json::json;
use strew_test_support::*;

fn set_file(name: &str) -> String {
    stream(&[list_set(name, &["a"])])
}

fn by_environment() -> String {
    stream(&[set("s", "clusters: {selector: {matchLabels: {env: dev}}}", "{{.name}}")])
}

fn utf_16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn whatever_is_not_read_is_listed_with_its_reason() {
    let outside = Folder::with(&[("set.yaml", &set_file("outside"))]);
    let repository = Repository::with(&[
        ("gitops/set.yaml", &set_file("plain")),
        ("gitops/.staging/set.yaml", &set_file("hidden")),
        ("gitops/old/set.yaml", &set_file("excluded")),
        ("gitops/set.yaml.tpl", &set_file("other")),
        ("gitops/.gitignore", "build/"),
        ("gitops/build/set.yaml", &set_file("ignored")),
        ("shared/set.yaml", &set_file("linked")),
    ]);
    repository.0.link("gitops/shared", "../shared");
    repository.0.link("gitops/again", ".");
    repository.0.link("gitops/gone.yaml", "nowhere.yaml");
    repository.0.link("gitops/far", outside.path().to_str().unwrap());

    let outcome = repository.0.render(&["gitops", "--exclude=old", "--list-skipped"]);
    assert_eq!(outcome.exits(0).names(), ["linked-a", "plain-a"]);
    for line in [
        "warning: gitops/.staging/set.yaml is hidden",
        "warning: gitops/gone.yaml is a link to nothing",
        "warning: gitops/far is a link to a folder outside",
        "skipped gitops/old: excluded path",
        "skipped gitops/set.yaml.tpl: file of another type",
        "skipped gitops/build: path that git ignores",
    ] {
        outcome.says(line);
    }
}

#[test]
fn a_tracked_file_that_git_would_ignore_or_that_moves_behind_a_link_is_no_deletion() {
    let repository = Repository::with(&[
        ("gitops/generated/set.yaml", &set_file("tracked")),
        ("gitops/team/set.yaml", &set_file("moved")),
    ]);
    repository.0.write("gitops/.gitignore", "generated/");
    repository.git(&["mv", "gitops/team", "team"]);
    repository.0.link("gitops/team", "../team");
    let flags = ["diff", "gitops", "--base=HEAD", "--manifests=false", "-o=json"];
    let report: serde_json::Value = repository.0.strew(&flags).stdout.parse().unwrap();
    assert_eq!((&report["changes"], &report["summary"]["unchanged"]), (&json!([]), &json!(2)));
}

#[test]
fn a_sparse_checkout_says_what_it_lacks() {
    let repository = Repository::with(&[
        ("dev/set.yaml", &set_file("dev")),
        ("prod/set.yaml", &set_file("prod")),
    ]);
    repository.git(&["sparse-checkout", "set", "dev"]);
    let outcome = repository.0.render(&[".", "--list-skipped"]);
    outcome.says("the checkout is sparse").says("./prod/set.yaml: file not checked out");
}

#[test]
fn a_checkout_that_git_refuses_fails_the_sets_that_read_it_and_its_remote_is_not_asked() {
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    repository.git(&["remote", "add", "origin", &server.url]);
    let mut command = strew();
    // This is how git's own tests play another user.
    command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").current_dir(repository.path());
    repository.0.write("sets.yaml", stream(&[git_set("s", &server.url), list_set("t", &["a"])]));
    let outcome = Outcome::of(command.args(["render", "."]), "");
    assert_eq!(
        outcome.exits(1).says("cannot read repository").says("dubious ownership").names(),
        ["t-a"]
    );
    assert_eq!(server.listings(), 0);
}

#[test]
fn an_array_and_a_typed_list_hold_objects() {
    let mut item = cluster("b", "dev");
    item.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
    let folder = Folder::with(&[
        ("set.yaml", &by_environment()),
        ("array.json", &json!([cluster("a", "dev")]).to_string()),
        (
            "list.json",
            &json!({"apiVersion": "v1", "kind": "SecretList", "items": [item]}).to_string(),
        ),
    ]);
    assert_eq!(folder.render(&["."]).exits(0).names(), ["s-a", "s-b"]);
}

#[test]
fn a_cluster_in_a_damaged_file_does_not_go_missing_in_silence() {
    let (json, yaml) = (cluster("b", "dev").to_string(), stream(&[cluster("b", "dev")]));
    let cases = [
        (json.as_bytes()[..json.len() - 9].to_vec(), "is not valid YAML"),
        (yaml.replace("kind:", "Kind:").into_bytes(), "`Kind` must be spelt `kind`"),
        ([b"a: 1\n".to_vec(), utf_16(&yaml)].concat(), "save all of it as UTF-8"),
        ([utf_16("\u{feff}a: 1\n"), yaml.into_bytes()].concat(), "save all of it as UTF-8"),
    ];
    for (content, cause) in cases {
        let folder = Folder::with(&[("set.yaml", &by_environment())]);
        folder.write("clusters.yaml", content);
        folder.render(&["."]).exits(2).says(cause).hides("s3cret");
    }
}

#[test]
fn a_parent_whose_kind_is_in_another_case_is_an_error() {
    for (right, wrong) in [("ApplicationSet", "applicationset"), ("argoproj.io", "Argoproj.io")] {
        let miscased = set_file("t").replace(right, wrong);
        let outcome =
            Folder::with(&[("s.yaml", &set_file("s")), ("t.yaml", &miscased)]).render(&["."]);
        assert_ne!(outcome.says("in just this case").code, 0);
    }
}

#[test]
fn a_file_that_git_has_yet_to_decrypt_or_fetch_is_named() {
    for (content, remedy) in [
        ("\0GITCRYPT\0abc", "git-crypt unlock"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "git lfs pull"),
    ] {
        let folder = Folder::with(&[("set.yaml", &set_file("s")), ("clusters.yaml", content)]);
        folder.render(&["."]).exits(0).says("warning: ./clusters.yaml cannot be read").says(remedy);
        folder.render(&["set.yaml", "clusters.yaml"]).exits(2).says(remedy);
    }
}

#[test]
fn a_guard_rail_on_disk_applies_or_is_an_error() {
    let rule = cel_rule("guard", "false", "");
    let (manifest, packed) = (rule["data"]["module.yaml"].as_str().unwrap(), stream([&rule]));
    let (directory, refusal) = ("--modules-dir=modules", "guard");
    for (file, content, flag) in [
        ("modules/guard.yaml", manifest, directory),
        ("modules/guard.yml", manifest, directory),
        ("modules/guard.YAML", manifest, directory),
        ("modules/guard.wasm", "damaged", directory),
        ("modules/guard/module.yml", manifest, directory),
        ("modules/guard.yml", manifest, "--module=guard=modules/guard.yml"),
        ("modules/guard/module.yaml", "", directory),
        ("modules/guard.yaml", &packed, directory),
    ] {
        let folder = Folder::with(&[("set.yaml", &set_file("s")), (file, content)]);
        let outcome = folder.render(&["set.yaml", flag]);
        assert!(outcome.exits(1).says(refusal).names().is_empty(), "{file}");
        assert_eq!(outcome.stderr.contains("cannot be loaded"), content != manifest, "{file}");
    }
}

#[test]
fn a_set_whose_applications_are_too_large_together_fails() {
    let input = stream(&[list_set("s", &["a", "b", "c", "d", "e", "f", "g", "h"])]);
    Outcome::of_rendering(&input, &["--max-parent-size=1KiB"]).exits(1).says("(--max-parent-size)");
    assert_eq!(
        Outcome::of_rendering(&input, &["--max-parent-size=8KiB"]).exits(0).names().len(),
        8
    );
}

#[test]
#[cfg(target_os = "linux")]
fn nested_modules_run_within_a_limit_on_address_space() {
    let lists = "generators: [list: {elements: [a: '1']}, list: {elements: [b: '1']}]";
    let nested =
        format!("matrix: {{generators: [list: {{elements: [c: x]}}, matrix: {{{lists}}}]}}");
    let (plain, mut limited) = (strew(), std::process::Command::new("sh"));
    limited.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // Threads take address space too, and there is one for each core.
    limited.env("RAYON_NUM_THREADS", "2").current_dir("/");
    limited.args(["-c", "ulimit -v 8388608 && exec \"$0\" render -"]).arg(plain.get_program());
    let outcome = Outcome::of(&mut limited, &stream(&[set("s", &nested, "{{.c}}{{.b}}")]));
    assert_eq!(outcome.exits(0).names(), ["s-x1"]);
}

//! `scripts/provision` on a machine that has nothing, with a stand-in for the release sites.

use std::os::unix::fs::symlink;
use std::process::Command;

use sha2::{Digest, Sha256};
use strew_test_support::axum::Router;
use strew_test_support::axum::http::Uri;
use strew_test_support::*;

const TOOLS: [&str; 14] = [
    "awk",
    "chmod",
    "curl",
    "dirname",
    "gzip",
    "mkdir",
    "rm",
    "sh",
    "sha256sum",
    "shasum",
    "tar",
    "touch",
    "uname",
    "perl",
];

fn run(home: &Folder, what: &str, variables: &[(&str, &str)]) -> Outcome {
    let bin = home.path().join("bin");
    std::fs::create_dir_all(&bin).unwrap();
    for tool in TOOLS {
        let path = path();
        let found =
            std::env::split_paths(&path).map(|folder| folder.join(tool)).find(|file| file.exists());
        found.map(|found| symlink(found, bin.join(tool)));
    }
    let mut script = Command::new("/bin/sh");
    script
        .arg(project("scripts/provision"))
        .arg(what)
        .env_clear()
        .env("HOME", home.path())
        .env("PATH", bin);
    Outcome::of(script.envs(variables.iter().copied()), "")
}

/// Serves one archive under every name, and `sum` as the checksum of each.
fn from_releases(home: &Folder, sum: fn(&[u8]) -> String) -> Outcome {
    program("curl");
    let content = Folder::with(&[]);
    for arch in ["amd64", "arm64"] {
        content.write(&format!("etcd-v3.6.5-linux-{arch}/etcd"), "etcd");
        content.write(&format!("linux-{arch}/helm"), "helm");
    }
    succeed(Command::new("sh").args(["-c", "tar -czf .archive *"]).current_dir(content.path()));
    let archive = std::fs::read(content.path().join(".archive")).unwrap();
    let site = Server::http(Router::new().fallback(async move |uri: Uri| match uri.path() {
        path if path.ends_with("SHA256SUMS") => {
            let lines = ["amd64", "arm64"]
                .map(|arch| format!("{}  etcd-v3.6.5-linux-{arch}.tar.gz\n", sum(&archive)));
            format!("0000  another.zip\n{}", lines.concat()).into_bytes()
        }
        path if path.contains(".sha256") => sum(&archive).into_bytes(),
        _ => archive.clone(),
    }));
    let variables = ["STREW_KUBERNETES_RELEASES", "STREW_ETCD_RELEASES", "STREW_HELM_RELEASES"];
    run(home, "kubernetes", &variables.map(|name| (name, site.url.as_str())))
}

#[test]
#[cfg(target_os = "linux")]
fn releases_are_fetched_once_and_announced() {
    let home = Folder::with(&[]);
    let outcome = from_releases(&home, |bytes| hex::encode(Sha256::digest(bytes)));
    let folder = std::path::Path::new(outcome.exits(0).says("fetching http://").stdout.trim_end());
    assert_eq!(std::fs::read_to_string(folder.join("etcd")).unwrap(), "etcd");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 5);
    assert_eq!(
        run(&home, "kubernetes", &[("STREW_NO_FETCH", "1")]).exits(0).stdout,
        outcome.stdout
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_release_with_another_checksum_is_refused() {
    let home = Folder::with(&[]);
    from_releases(&home, |_| "0000".into()).exits(1).says("does not have its published SHA-256");
    run(&home, "kubernetes", &[("STREW_NO_FETCH", "1")]).exits(1);
}

#[test]
fn without_fetching_it_says_what_to_install() {
    let home = Folder::with(&[]);
    run(&home, "rust", &[("STREW_NO_FETCH", "1")])
        .exits(1)
        .says("rustup target add wasm32-unknown-unknown");
    run(&home, "kubernetes", &[("STREW_NO_FETCH", "1")])
        .exits(1)
        .says("KUBEBUILDER_ASSETS: etcd kube-apiserver");
    run(&home, "promtool", &[("STREW_NO_FETCH", "1")]).exits(1).says("Debian's package prometheus");
}

#[test]
#[cfg(target_os = "linux")]
fn a_test_whose_program_cannot_be_had_is_named_in_a_summary_or_fails_if_that_is_asked_for() {
    let (home, test) = (Folder::with(&[]), "provision::a_release_with_another_checksum_is_refused");
    home.link("bin/sh", "/bin/sh");
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.args(["--exact", test]).env_clear().env("STREW_NO_FETCH", "1");
    tests.env("HOME", home.path()).env("PATH", home.path().join("bin"));
    let outcome = Outcome::of(&mut tests, "");
    outcome.exits(0).says("NOT RUN, though counted as passed, since curl is missing").says(test);
    Outcome::of(tests.env("STREW_REQUIRE_PROGRAMS", "1"), "").exits(101).prints("curl is missing");
}

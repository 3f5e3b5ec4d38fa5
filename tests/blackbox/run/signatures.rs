use std::process::Command;

use serde_json::json;
use strew_test_support::*;

use super::settled;

struct Signer {
    home: Folder,
    id: String,
}

impl Signer {
    fn new() -> Self {
        let mut signer = Self { home: Folder::with(&[]), id: String::new() };
        signer.gpg(&["--passphrase=", "--quick-generate-key", "dev@example.com", "ed25519"]);
        let listing = signer.gpg(&["--list-keys", "--with-colons"]);
        let key = listing.lines().find(|line| line.starts_with("pub:")).unwrap();
        signer.id = key.split(':').nth(4).unwrap().to_owned();
        signer
    }

    fn gpg(&self, arguments: &[&str]) -> String {
        succeed(program("gpg").env("GNUPGHOME", self.home.path()).arg("--batch").args(arguments))
    }

    fn commit(&self, repository: &Repository) {
        let mut git = Command::new("git");
        git.current_dir(repository.path()).env("PATH", path()).env("GNUPGHOME", self.home.path());
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]);
        succeed(git.args([
            "commit",
            "--allow-empty",
            "--message=signed",
            &format!("--gpg-sign={}", self.id),
        ]));
    }
}

impl Drop for Signer {
    fn drop(&mut self) {
        program("gpgconf").env("GNUPGHOME", self.home.path()).args(["--kill", "all"]).status().ok();
    }
}

#[test]
fn a_project_gets_only_what_its_keys_have_signed() {
    let (ours, other) = (Signer::new(), Signer::new());
    let repository = Repository::with(&[("apps/a/file", "")]);
    let server = GitServer::http(&repository);
    let keys = [&ours, &other].map(|signer| (&signer.id, signer.gpg(&["--armor", "--export"])));
    let keyring = config_map("argocd-gpg-keys-cm", keys.into_iter().collect());
    let (namespace, _controller) = settled(&[git_set("s", &server.url), keyring], &[]);
    let is_refused = |commit: &str| {
        namespace.await_verdict(
            "s",
            "ApplicationGenerationFromParamsError",
            &format!("{} is not signed", commit.trim()),
        );
    };
    let head = || repository.git(&["rev-parse", "HEAD"]);

    namespace.patch(
        "AppProject",
        "default",
        &format!("spec: {{signatureKeys: [keyID: '{}']}}", ours.id),
    );
    is_refused(&head());
    repository.commit(&[("apps/b/file", "")]);
    other.commit(&repository);
    is_refused(&head());
    assert_eq!(namespace.applications(), ["s-a"]);
    ours.commit(&repository);
    becomes(|| namespace.applications(), ["s-a", "s-b"]);

    let policy = json!({"repos": [{"url": "*"}], "gpg": {"mode": "strict", "keys": [ours.id]}});
    let spec = json!({"signatureKeys": null, "sourceIntegrity": {"git": {"policies": [policy]}}});
    namespace.patch("AppProject", "default", &json!({"spec": spec}).to_string());
    is_refused("");
}

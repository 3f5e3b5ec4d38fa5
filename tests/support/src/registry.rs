use std::net::TcpStream;
use std::process::Command;

use base64::prelude::*;
use serde_json::{Value, json};

use crate::{Daemon, Folder, Outcome, eventually, free_port, provision, strew};

/// `tester`, with the password `s3cret-s3cret`.
const ACCOUNT: &str = "tester:$2y$04$v3RfBl1f/LnfPAcx0wDF5.PELv2RKsGIrkWXGJYJ786YXFoQueO2m";

/// The CNCF's `distribution` registry, behind a password and without TLS.
pub struct Registry {
    pub host: String,
    _daemon: Daemon,
    folder: Folder,
}

impl Default for Registry {
    fn default() -> Self {
        let (folder, host) = (Folder::with(&[]), format!("127.0.0.1:{}", free_port()));
        let config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": folder.path().join("data")}},
            "http": {"addr": host},
            "auth": {"htpasswd": {"realm": "test", "path": folder.write("htpasswd", ACCOUNT)}},
        });
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(folder.write("config.yml", config.to_string()));
        let log = folder.path().join("log");
        let registry = Self { _daemon: Daemon::start(&command, &log), host, folder };
        registry.folder.write("config.json", registry.docker_config());
        eventually(|| {
            TcpStream::connect(&registry.host).map_err(|_| std::fs::read_to_string(&log))
        });
        registry
    }
}

impl Registry {
    /// Runs `strew module push`, and gives the image by its digest.
    pub fn push(&self, name: &str, wasm: &[u8]) -> String {
        let mut command = strew();
        command.env("DOCKER_CONFIG", self.folder.path());
        command.args(["module", "push", "--plain-http", &format!("oci://{}/{name}:v1", self.host)]);
        Outcome::of(command.arg(self.folder.write("pushed.wasm", wasm)), "")
            .exits(0)
            .stdout
            .trim_end()
            .into()
    }

    /// The Secret `pull`.
    pub fn pull_secret(&self) -> Value {
        json!({
            "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "pull", "namespace": "argocd"},
            "type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": self.docker_config()},
        })
    }

    pub fn flag(&self) -> String {
        format!("--plain-http-registries={}", self.host)
    }

    /// Makes a key with cosign, and gives the flag that trusts it.
    pub fn new_key(&self, name: &str) -> String {
        self.cosign(&["generate-key-pair", "--output-key-prefix", name]);
        format!("--module-key={}/{name}.pub", self.folder.path().display())
    }

    /// Signs with no transparency log, as a bundle or in cosign's older form.
    pub fn sign(&self, image: &str, key: &str, as_bundle: bool) {
        self.cosign(&[
            "sign",
            "--yes",
            "--use-signing-config=false",
            "--tlog-upload=false",
            "--allow-http-registry",
            &format!("--new-bundle-format={as_bundle}"),
            &format!("--key={key}.key"),
            image.trim_start_matches("oci://"),
        ]);
    }

    fn cosign(&self, arguments: &[&str]) {
        let mut cosign = Command::new(provision("cosign", "cosign"));
        cosign.current_dir(self.folder.path()).env("COSIGN_PASSWORD", "");
        cosign.env("HOME", self.folder.path()).env("DOCKER_CONFIG", self.folder.path());
        // It would look for Sigstore's public root of trust. This registry has none, and says so.
        cosign.env("TUF_MIRROR", format!("http://{}", self.host));
        Outcome::of(cosign.args(arguments), "").exits(0);
    }

    fn docker_config(&self) -> String {
        json!({"auths": {&self.host: {"auth": BASE64_STANDARD.encode("tester:s3cret-s3cret")}}})
            .to_string()
    }
}

use std::net::TcpStream;

use base64::prelude::*;
use serde_json::{Value, json};

use crate::{Daemon, Folder, Outcome, eventually, free_port, program, strew};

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
        let mut command = program("docker-registry");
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

    /// An image for linux/amd64 of one layer, which holds its tag. Gives its digest.
    pub fn push_image(&self, name: &str, tag: &str, created: &str) -> String {
        let config = json!({"os": "linux", "architecture": "amd64", "created": created, "rootfs": {"type": "layers", "diff_ids": []}});
        let layer = ("application/vnd.oci.image.layer.v1.tar", tag.as_bytes());
        self.push_artifact(
            name,
            tag,
            ("application/vnd.oci.image.config.v1+json", config.to_string().as_bytes()),
            layer,
        )
    }

    /// The configuration and the layer each come with a media type.
    pub fn push_artifact(
        &self,
        name: &str,
        tag: &str,
        config: (&str, &[u8]),
        layer: (&str, &[u8]),
    ) -> String {
        let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
        let send = |request: reqwest::blocking::RequestBuilder, header: &str| {
            let reply = request
                .basic_auth("tester", Some("s3cret-s3cret"))
                .send()
                .unwrap()
                .error_for_status()
                .unwrap();
            reply.headers()[header].to_str().unwrap().to_owned()
        };
        let root = format!("http://{}/v2/{name}", self.host);
        let [config, layer] = [config, layer].map(|(media_type, bytes)| {
            let digest =
                format!("sha256:{}", hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes)));
            let upload = send(client.post(format!("{root}/blobs/uploads/")), "location");
            send(client.put(format!("{upload}&digest={digest}")).body(bytes.to_vec()), "location");
            json!({"mediaType": media_type, "digest": digest, "size": bytes.len()})
        });
        let media_type = "application/vnd.oci.image.manifest.v1+json";
        let manifest = json!({"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": [layer], "annotations": {"built-for": tag}});
        send(
            client
                .put(format!("{root}/manifests/{tag}"))
                .header("content-type", media_type)
                .body(manifest.to_string()),
            "docker-content-digest",
        )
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
        let mut cosign = program("cosign");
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

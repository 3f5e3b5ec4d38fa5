use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    Daemon, documents, eventually, free_port, name_of, provision, strew, succeed, upstream,
};

pub const ADMIN_TOKEN: &str = "admin";

/// etcd, kube-apiserver and the garbage collector.
pub struct ControlPlane {
    pub url: String,
    client: Client,
    daemons: Vec<Daemon>,
    directory: TempDir,
}

pub enum Crds {
    None,
    /// What `strew crds` prints.
    Own,
    /// The replaced controllers' own, from `STREW_UPSTREAM`.
    Upstream,
}

impl ControlPlane {
    /// The one that the tests of a process share. It has upstream's CRDs if they are at hand.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<(ControlPlane, Daemon)> = LazyLock::new(|| {
            let plane =
                ControlPlane::start(if upstream().is_some() { Crds::Upstream } else { Crds::Own });
            let janitor = Daemon::janitor(plane.directory.path());
            (plane, janitor)
        });
        // A test that cannot have them ends here, and not amid the start, which would poison it.
        provision("kubernetes", "etcd");
        &SHARED.0
    }

    pub fn start(crds: Crds) -> Self {
        let mut plane = Self::bare(crds);
        // It looks for new kinds only now and then, so it starts after the CRDs.
        let kubeconfig = plane.kubeconfig("default", ADMIN_TOKEN);
        plane.run(
            "kube-controller-manager",
            &format!(
                "--kubeconfig={} --controllers=garbagecollector,namespace,clusterrole-aggregation \
             --leader-elect=false --secure-port=0",
                kubeconfig.display()
            ),
        );
        plane
    }

    /// Without the garbage collector, which would watch all that a benchmark writes.
    pub fn bare(crds: Crds) -> Self {
        let directory = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let [client_port, peer_port, port] = [(); 3].map(|()| free_port());
        let client =
            Client::builder().tls_danger_accept_invalid_certs(true).no_proxy().build().unwrap();
        let mut plane = Self {
            url: format!("https://127.0.0.1:{port}"),
            client,
            daemons: Vec::new(),
            directory,
        };
        let (here, url) = (plane.directory.path().display().to_string(), plane.url.clone());
        let key = rcgen::KeyPair::generate().unwrap();
        fs::write(format!("{here}/accounts.key"), key.serialize_pem()).unwrap();
        fs::write(format!("{here}/accounts.pub"), key.public_key_pem()).unwrap();
        fs::write(format!("{here}/tokens"), format!("{ADMIN_TOKEN},admin,admin,system:masters"))
            .unwrap();

        let etcd = format!("http://127.0.0.1:{client_port}");
        plane.run(
            "etcd",
            &format!(
                "--data-dir={here}/etcd --listen-client-urls={etcd} --advertise-client-urls={etcd} \
             --listen-peer-urls=http://127.0.0.1:{peer_port}"
            ),
        );
        plane.run("kube-apiserver", &format!(
            "--etcd-servers={etcd} --cert-dir={here} --secure-port={port} --bind-address=127.0.0.1 \
             --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --authorization-mode=RBAC \
             --token-auth-file={here}/tokens --service-cluster-ip-range=10.0.0.0/16 \
             --service-account-key-file={here}/accounts.pub --service-account-issuer={url} \
             --service-account-signing-key-file={here}/accounts.key"
        ));
        eventually(|| {
            match plane.client.get(format!("{url}/readyz")).bearer_auth(ADMIN_TOKEN).send() {
                Ok(reply) if reply.status().is_success() => Ok(()),
                _ => Err(fs::read_to_string(format!("{here}/kube-apiserver.log"))),
            }
        });
        plane.install(crds);
        plane
    }

    /// A request as the administrator. A `PATCH` is a merge patch, unless the path asks for an apply.
    pub fn request(&self, method: Method, path: &str, body: &Value) -> (StatusCode, Value) {
        let content_type = match method {
            Method::PATCH if path.contains("fieldManager") => "application/apply-patch+yaml",
            Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let request =
            self.client.request(method, format!("{}{path}", self.url)).bearer_auth(ADMIN_TOKEN);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let reply = request.header("content-type", content_type).body(body).send().unwrap();
        (reply.status(), reply.json().unwrap_or_default())
    }

    #[track_caller]
    pub fn expect(&self, method: Method, path: &str, body: &Value) -> Value {
        let (status, reply) = self.request(method, path, body);
        assert!(status.is_success(), "{path}: {reply}");
        reply
    }

    /// A reply that is not JSON, or has no end.
    pub fn open(&self, path: &str, accept: &str) -> reqwest::blocking::Response {
        let request = self.client.get(format!("{}{path}", self.url)).bearer_auth(ADMIN_TOKEN);
        let request = request.header("accept", accept).timeout(Duration::from_secs(7200));
        request.send().unwrap().error_for_status().unwrap()
    }

    pub fn certificate(&self) -> PathBuf {
        self.directory.path().join("apiserver.crt")
    }

    pub fn kubeconfig(&self, namespace: &str, token: &str) -> PathBuf {
        let authority = self.certificate();
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": self.url, "certificate-authority": authority}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        });
        let path = self.scratch();
        fs::write(&path, kubeconfig.to_string()).unwrap();
        path
    }

    /// A new file, which lasts as long as the control plane.
    pub fn scratch(&self) -> PathBuf {
        tempfile::NamedTempFile::new_in(self.directory.path()).unwrap().keep().unwrap().1
    }

    fn run(&mut self, program: &str, flags: &str) {
        let mut command = Command::new(provision("kubernetes", program));
        let log = self.directory.path().join(format!("{program}.log"));
        self.daemons.push(Daemon::start(command.args(flags.split_whitespace()), &log));
    }

    fn install(&self, crds: Crds) {
        let read = |path: &Path| fs::read_to_string(path).unwrap() + "\n---\n";
        let text = match crds {
            Crds::None => String::new(),
            Crds::Own => succeed(strew().arg("crds")),
            Crds::Upstream => {
                let root = crate::needed_upstream();
                let folders = ["argo-cd", "ocm", "edp", "kargo"]
                    .map(|project| root.join(project).join("crds"));
                let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
                let files = files.map(|entry| entry.unwrap().path());
                files.filter(|file| !file.ends_with("SOURCE.md")).map(|file| read(&file)).collect()
            }
        };
        self.install_crds(&documents(&text));
    }

    /// Returns once they are served. One that exists already is left as it is.
    pub fn install_crds(&self, crds: &[Value]) {
        for crd in crds {
            // Some were exported from a cluster.
            let crd = crate::with(crd.clone(), "metadata: {resourceVersion: null, uid: null}");
            let (status, reply) = self.request(
                Method::POST,
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                &crd,
            );
            assert!(status.is_success() || status == StatusCode::CONFLICT, "{reply}");
        }
        for crd in crds {
            let name = name_of(crd);
            let (plural, group) = name.split_once('.').unwrap();
            let path = format!("/apis/{group}/{}/{plural}", stored_version(crd));
            crate::becomes(|| self.request(Method::GET, &path, &Value::Null).0, StatusCode::OK);
        }
    }
}

fn stored_version(crd: &Value) -> &str {
    let mut versions = crd["spec"]["versions"].as_array().unwrap().iter();
    versions.find(|version| version["storage"] == true).unwrap()["name"].as_str().unwrap()
}

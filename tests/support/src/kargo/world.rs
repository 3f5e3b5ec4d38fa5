use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{any, get};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::pulls;
use crate::*;

pub const PASSWORD: &str = "s3cret-s3cret";

/// Its commits, images and charts are the same each time. Texts name its servers `$GIT`,
/// `$REGISTRY` and `$WEB`.
pub struct World {
    pub repository: Arc<Repository>,
    pub git: GitServer,
    pub registry: Registry,
    pub web: Server,
    /// The bodies that were sent to `$WEB/echo`.
    pub echoes: Arc<Mutex<Vec<String>>>,
    /// The pull requests, as they were asked for.
    pub pulls: Arc<Mutex<Vec<Value>>>,
    folder: Folder,
}

impl Default for World {
    fn default() -> Self {
        let (repository, pulls, folder) = (Arc::new(history()), Arc::default(), Folder::with(&[]));
        let git =
            GitServer::beside(&repository, pulls::routes(repository.clone(), Arc::clone(&pulls)));
        git.require_password("tester", PASSWORD);
        folder.write("certificate", &git.server.certificate);

        let mut tar = Command::new("tar");
        succeed(
            tar.arg("-czf")
                .arg(folder.path().join("chart"))
                .arg("-C")
                .arg(project("tests/cases/promotion/repository/charts"))
                .arg("base"),
        );
        let chart = std::fs::read(folder.path().join("chart")).unwrap();
        let registry = Registry::default();
        registry.push_image("app", "1.0.0", "2024-01-01T00:00:00Z");
        registry.push_artifact(
            "charts/base",
            "0.1.0",
            ("application/vnd.cncf.helm.config.v1+json", br#"{"name":"base","version":"0.1.0"}"#),
            ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", &chart),
        );

        let echoes = Arc::<Mutex<Vec<String>>>::default();
        let heard = echoes.clone();
        let echo = async move |request: axum::http::request::Parts, body: String| {
            heard.lock().push(body.clone());
            let token = |headers: &HeaderMap| {
                headers.get("x-token").map(|value| value.to_str().unwrap().to_owned())
            };
            let reply = json!({"method": request.method.as_str(), "query": request.uri.query(), "token": token(&request.headers), "body": body});
            ([("content-type", "application/json"), ("x-served-by", "echo")], reply.to_string())
        };
        let entries = ["0.1.0", "0.10.0", "0.2.0", "1.0.0-rc.1", "v0.3", "nonsense"].map(|version| json!({"apiVersion": "v2", "name": "base", "version": version, "urls": ["base.tgz"]}));
        let index = json!({"apiVersion": "v1", "entries": {"base": entries}}).to_string();
        let routes = (Router::new()
            .route("/echo", any(echo))
            .route("/down", any(async || StatusCode::SERVICE_UNAVAILABLE)))
        .route("/index.yaml", get(async move || index))
        .route("/base.tgz", get(async move || chart));
        Self { repository, git, registry, web: Server::http(routes), echoes, pulls, folder }
    }
}

impl World {
    fn addresses(&self) -> [(&str, &str); 4] {
        [
            ("$GIT", &self.git.url),
            ("$FORGE", &self.git.server.url),
            ("$REGISTRY", &self.registry.host),
            ("$WEB", &self.web.url),
        ]
    }

    pub fn fill(&self, text: &str) -> String {
        self.addresses()
            .iter()
            .fold(text.to_owned(), |text, (name, address)| text.replace(name, address))
    }

    pub fn generalize(&self, text: &str) -> String {
        self.addresses()
            .iter()
            .fold(text.to_owned(), |text, (name, address)| text.replace(address, name))
    }

    /// The git server's.
    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("certificate")
    }

    pub fn credentials(&self) -> [Value; 3] {
        [("git", self.git.url.clone()), ("image", format!("^{}/", self.registry.host)), ("helm", format!("{}/charts", self.registry.host))].map(|(kind, url)| {
            let data = json!({"repoURL": url, "repoURLIsRegex": (kind != "git").to_string(), "username": "tester", "password": PASSWORD});
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": kind, "labels": {"kargo.akuity.io/cred-type": kind}}, "stringData": data})
        })
    }

    /// Each file of a branch, as its mode and content. Null if there is no such branch.
    pub fn files(&self, branch: &str) -> Value {
        if self.repository.git(&["branch", "--list", branch]).is_empty() {
            return Value::Null;
        }
        let listing = self.repository.git(&[
            "ls-tree",
            "-r",
            "--format=%(objectmode) %(objectname) %(path)",
            branch,
        ]);
        let file = |line: &str| {
            let [mode, id, path] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let content = Command::new("git")
                .arg("-C")
                .arg(self.repository.path())
                .args(["cat-file", "blob", id])
                .output()
                .unwrap()
                .stdout;
            (
                path.to_owned(),
                json!(format!(
                    "{mode} {}",
                    String::from_utf8(content).unwrap_or_else(|_| "(binary)".into())
                )),
            )
        };
        Value::Object(listing.lines().map(file).collect())
    }

    /// Plays Argo CD: waits until an Application is told to sync, and reports that it has.
    /// Gives what it was told.
    #[track_caller]
    pub fn sync(&self, argocd: &Namespace, name: &str, health: &str) -> Value {
        let application = eventually(|| {
            let application = Some(argocd.get("Application", name));
            application
                .filter(|it| it["operation"].is_object())
                .ok_or(format!("{name} has no operation"))
        });
        let target = application["spec"]["source"]["targetRevision"].as_str().unwrap_or("HEAD");
        let (revision, now) = (self.repository.git(&["rev-parse", target]), "2030-01-01T00:00:00Z");
        let status = json!({
            "operationState": {
                "operation": application["operation"], "syncResult": {"revision": revision},
                "phase": "Succeeded", "startedAt": now, "finishedAt": now,
            },
            "reconciledAt": now,
            "health": {"status": health},
            "sync": {"status": "Synced", "revision": revision},
        });
        let metadata = json!({"annotations": {"argocd.argoproj.io/refresh": null}});
        let patch = json!({"metadata": metadata, "operation": null, "status": status});
        argocd.patch("Application", name, &patch.to_string());
        application["operation"].clone()
    }

    /// Takes back what Promotions have pushed and asked for.
    pub fn reset(&self) {
        let made = self.repository.git(&[
            "for-each-ref",
            "--format=%(refname)",
            "refs/heads/out",
            "refs/heads/stage",
            "refs/heads/kargo",
            "refs/tags/out",
        ]);
        made.lines().for_each(|name| drop(self.repository.git(&["update-ref", "-d", name])));
        self.pulls.lock().clear();
    }
}

fn history() -> Repository {
    let repository = Repository(Folder::with(&[]));
    repository.git(&["init", "--initial-branch=main"]);
    repository.import(&project("tests/cases/promotion/repository"), "");
    let long =
        "docs: explain at some length why this commit has a subject that goes on and on and on";
    let changes = [
        ("README", "Start", "v1.0.0"),
        ("docs/a.md", long, "v1.10.0"),
        ("docs-old/b.md", "fix: b", "v1.9"),
        ("base/notes.txt", "feat: notes", "nightly"),
        ("docs/deep/c.txt", "chore: c", "v2.0.0-rc.1"),
    ];
    for (day, (file, subject, tag)) in changes.into_iter().enumerate() {
        let date = format!("2024-01-0{}T12:00:00+02:00", day + 1);
        let git = |arguments: &[&str]| {
            repository
                .git_with(&[("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)], arguments)
        };
        repository.0.write(file, subject);
        git(&["add", "--all"]);
        git(&["commit", "--message", subject]);
        git(&[&["tag", tag][..], if day % 2 == 1 { &["--message=Release"][..] } else { &[] }]
            .concat());
    }
    repository
}

//! The git repository, chart repositories and registry that the cases' sources are in.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use axum::Router;
use axum::http::{StatusCode, Uri};
use serde_json::{Value, json};

use crate::{
    Folder, GitServer, Registry, Repository, Server, argo_secret, config_map, project, succeed,
};

const CHART_VERSIONS: [&str; 5] = ["1.0.0", "1.2.0", "1.2.5", "2.0.0", "2.1.0-rc.1"];
const TAGS: [&str; 5] = ["v1.0.0", "v1.2.0", "v2.0.0", "app/v1.5.0", "app/v2.5.0"];

pub struct World {
    /// Each word of the cases, with what it stands for in this run.
    stand_ins: Vec<(&'static str, String)>,
    _servers: (GitServer, [Server; 2], Registry),
    repository: Repository,
    _site: Folder,
}

impl World {
    pub fn with(cases: &BTreeMap<String, Value>) -> Self {
        let (repository, site, registry) =
            (Repository::with(&[]), Folder::with(&[]), Registry::default());
        let (git, first_commit) = (GitServer::http(&repository), add_history(&repository));
        let digest = publish_charts(&site, &registry);
        publish_manifests(&registry);
        let [http, https] = [Server::http, Server::https].map(|start| start(files_of(site.path())));
        let stand_ins = vec![
            ("https://git.test/apps.git", git.url.clone()),
            ("http://charts.test", http.url.clone()),
            ("https://charts.test", https.url.clone()),
            ("registry.test", registry.host.clone()),
            ("FIRST_COMMIT", first_commit.clone()),
            ("CHART_DIGEST", digest),
        ];
        let mut world =
            Self { stand_ins, _servers: (git, [http, https], registry), repository, _site: site };
        let commit = world.commit(cases, &first_commit);
        let forms = [("COMMIT", 40), ("COMMIT_8", 8), ("COMMIT_7", 7)];
        world.stand_ins.extend(forms.map(|(word, length)| (word, commit[..length].to_owned())));
        world
    }

    /// A text with this run's addresses in it.
    pub fn serving(&self, text: &str) -> String {
        self.stand_ins.iter().fold(text.to_owned(), |text, (word, real)| text.replace(word, real))
    }

    /// A text without what differs from run to run.
    pub fn in_general(&self, text: &str) -> String {
        self.stand_ins.iter().fold(text.to_owned(), |text, (word, real)| text.replace(real, word))
    }

    /// How Argo CD gets into the registry, and past the chart repository's certificate.
    pub fn secrets(&self) -> Vec<Value> {
        let registry = |kind: &str, url: &str| {
            json!({
                "type": kind, "name": kind, "url": self.serving(url), "username": "tester", "password": "s3cret-s3cret",
                "enableOCI": (kind == "helm").to_string(), "insecureOCIForceHttp": "true",
            })
        };
        let secure = json!({"type": "helm", "name": "secure", "url": self.serving("https://charts.test"), "insecure": "true"});
        vec![
            argo_secret("secure", "repository", secure),
            argo_secret("charts", "repository", registry("helm", "registry.test/charts")),
            argo_secret("artifacts", "repo-creds", registry("oci", "oci://registry.test")),
        ]
    }

    /// The submodule is the repository itself, as it was at its first tag.
    fn commit(&self, cases: &BTreeMap<String, Value>, submodule: &str) -> String {
        let repository @ Repository(folder) = &self.repository;
        repository.import(&project("tests/cases/manifests/repository"), "");
        for (name, case) in cases {
            let each = |key| case[key].as_object().into_iter().flatten();
            let place = |(path, text): (&String, &Value)| {
                (format!("cases/{name}/{path}"), self.serving(text.as_str().unwrap()))
            };
            each("files").map(place).for_each(|(path, text)| drop(folder.write(&path, text)));
            each("links").map(place).for_each(|(path, target)| folder.link(&path, &target));
        }
        let text = format!("\u{feff}{}", manifest("wide"));
        folder.write(
            "generated/utf-16/a.yaml",
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        folder
            .write("generated/large/a.yaml", manifest("large") + &"# Padding.\n".repeat(1_000_000));
        folder.write(".gitmodules", "[submodule \"own\"]\npath = submodule\nurl = ../apps.git\n");
        fs::create_dir(folder.path().join("submodule")).unwrap();
        repository.git(&[
            "update-index",
            "--add",
            "--cacheinfo",
            &format!("160000,{submodule},submodule"),
        ]);
        repository.commit(&[("revision/a.yaml", &manifest("main"))])
    }
}

fn manifest(name: &str) -> String {
    go_yaml::to_string(&config_map(name, json!({"a": "b"})))
}

/// At each tag and branch, the folder `revision` says which that is. Gives the first tag's commit.
fn add_history(repository: &Repository) -> String {
    for tag in TAGS {
        repository.commit(&[("revision/a.yaml", &manifest(&tag.replace('/', "-")))]);
        repository.git(&["tag", tag]);
    }
    repository.git(&["switch", "--create", "other"]);
    repository.commit(&[("revision/a.yaml", &manifest("other")), ("root.yaml", &manifest("root"))]);
    repository.git(&["switch", "--create", "escaping"]);
    repository.0.link("elsewhere/link", "../../outside");
    repository.commit(&[]);
    repository.git(&["switch", "main"]);
    repository.git(&["rev-parse", TAGS[0]])
}

/// Gives the digest of version 1.2.0 in the registry.
fn publish_charts(site: &Folder, registry: &Registry) -> String {
    let (chart, mut digests) = (Repository::with(&[]), BTreeMap::new());
    chart.import(&project("tests/cases/manifests/repository/charts/echo"), "echo");
    let entries = CHART_VERSIONS.map(|version| {
        let mut metadata = json!({"apiVersion": "v2", "name": "echo", "version": version});
        chart.0.write("echo/Chart.yaml", metadata.to_string());
        let (archive, name) =
            (archive(chart.path(), &["-z", "echo"]), format!("echo-{version}.tgz"));
        let config = metadata.to_string();
        let config = ("application/vnd.cncf.helm.config.v1+json", config.as_bytes());
        let layer = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", &*archive);
        digests.insert(version, registry.push_artifact("charts/echo", version, config, layer));
        site.write(&name, &archive);
        metadata["urls"] = json!([name]);
        metadata
    });
    site.write(
        "index.yaml",
        go_yaml::to_string(&json!({"apiVersion": "v1", "entries": {"echo": entries}})),
    );
    digests.remove("1.2.0").unwrap()
}

fn publish_manifests(registry: &Registry) {
    let artifacts = [
        ("v1.0.0", "application/vnd.oci.image.layer.v1.tar+gzip", &["-z", "."][..]),
        ("tar", "application/vnd.oci.image.layer.v1.tar", &["."]),
        ("other", "application/vnd.example.layer.v1.tar+gzip", &["-z", "."]),
    ];
    for (tag, media_type, arguments) in artifacts {
        let layer = archive(&project("tests/cases/manifests/repository"), arguments);
        let config = ("application/vnd.oci.image.config.v1+json", &b"{}"[..]);
        registry.push_artifact("manifests", tag, config, (media_type, &layer));
    }
}

fn archive(directory: &Path, arguments: &[&str]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    succeed(Command::new("tar").current_dir(directory).arg("-cf").arg(file.path()).args(arguments));
    fs::read(file.path()).unwrap()
}

/// Serves a folder's files, and those of the cases' repository.
fn files_of(site: &Path) -> Router {
    let roots = [site.to_owned(), project("tests/cases/manifests/repository")];
    Router::new().fallback(async move |uri: Uri| {
        roots
            .iter()
            .find_map(|root| fs::read(root.join(&uri.path()[1..])).ok())
            .ok_or(StatusCode::NOT_FOUND)
    })
}

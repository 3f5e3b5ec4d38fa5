//! 2,000 Applications: ten charts and ten kustomizations, on each of 100 clusters.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::sources::{CUSTOM_KIND, KUBE_VERSION};
use strew_test_support::*;

use crate::measure::measure;
use crate::peer::Peer;

const CLUSTERS: usize = 100;
const RELEASES_OF_EACH_TOOL: usize = 10;
const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";

const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {
    selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: 'nginx:1.0'}]}}}}";
const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [port: 80]}}";
const BASE: &str = "{resources: [deployment.yaml, service.yaml], configMapGenerator: [{name: web, literals: [a=b]}]}";

pub fn run(peer: Option<&Peer>) {
    let (repository, scratch) = (Repository::with(&[]), Folder::with(&[]));
    let server = GitServer::http(&repository);
    write_fleet(&repository, &server.url);
    let strew = |arguments: &[&str]| {
        let mut command = strew_with_tools(&scratch);
        command.current_dir(repository.path()).args(arguments);
        command.args([
            format!("--kube-version={KUBE_VERSION}"),
            format!("--api-versions={CUSTOM_KIND}"),
        ]);
        command
    };
    let empty_the_cache = || drop(fs::remove_dir_all(scratch.path().join("cache/manifests")));
    let [report, manifests] = ["report", "manifests"].map(|name| scratch.path().join(name));

    // A child's peak memory is at least this process's, so the checks come last.
    let mut render = strew(&["render", ".", "--manifests"]);
    let time =
        measure("a full render, with an empty cache", &mut render, &manifests, 0, empty_the_cache);
    measure("the same, cached", &mut render, &manifests, 0, || ());
    repository.0.write("values/helm-0.yaml", "image: {tag: '2.0'}");
    let mut diff = strew(&["diff", ".", "--base=HEAD", "-o=json"]);
    measure(
        "a diff of one values file, with an empty cache",
        &mut diff,
        &report,
        1,
        empty_the_cache,
    );
    repository.git(&["restore", "."]);

    let report: Value = fs::read_to_string(report).unwrap().parse().unwrap();
    assert_eq!(report["resourceSummary"], json!({"prune": 0, "change": CLUSTERS, "create": 0}));
    assert_eq!(report["images"][0]["after"], "nginx:2.0");
    println!("the diff ran Helm {} times", report["renders"]);
    let manifests = by_application(documents(&fs::read_to_string(manifests).unwrap()));
    assert_eq!(manifests.len(), 2 * RELEASES_OF_EACH_TOOL * CLUSTERS);
    println!("the render has {} resources", manifests.values().map(Vec::len).sum::<usize>());

    if let Some(peer) = peer {
        let applications = repository.0.render(&["argocd"]).exits(0).objects();
        let (results, peers_time) = peer.ask(&[clusters(), applications].concat());
        let theirs = results.into_values().flat_map(|result| result.as_array().unwrap().clone());
        assert!(by_application(theirs.collect()) == manifests, "the manifests differ");
        let ratio = peers_time.div_duration_f64(time);
        println!(
            "the repo-server, asked for each: {peers_time:.1?}, {ratio:.1} times as long, for equal manifests"
        );
    }
}

/// Each chart is what `helm create` makes.
fn write_fleet(repository: &Repository, url: &str) {
    let write = |name: &str, text: &str| drop(repository.0.write(name, text));
    fs::create_dir(repository.path().join("charts")).unwrap();
    for number in 0..RELEASES_OF_EACH_TOOL {
        let chart = repository.path().join(format!("charts/helm-{number}"));
        succeed(Command::new(provision("kubernetes", "helm")).arg("create").arg(chart));
        write(&format!("values/helm-{number}.yaml"), &format!("image: {{tag: '1.{number}'}}"));
        let overlay = format!(
            "{{resources: [../../base], namePrefix: k{number}-, images: [{{name: nginx, newTag: '1.{number}'}}]}}"
        );
        write(&format!("overlays/kustomize-{number}/kustomization.yaml"), &overlay);
    }
    let set_of = |folder: &str, source: &str| {
        let git = json!({"repoURL": url, "revision": "HEAD", "directories": [{"path": format!("{folder}/*")}]});
        let matrix = format!(
            "matrix: {{generators: [clusters: {{selector: {{matchLabels: {{env: prod}}}}}}, git: {git}]}}"
        );
        let spec = json!({
            "source": with(json!({"repoURL": url, "path": "{{.path.path}}"}), source),
            "destination": {"server": "{{.server}}", "namespace": "{{.path.basename}}"},
        });
        with(
            set(folder, &matrix, "{{.path.basename}}-{{.name}}"),
            &json!({"spec": {"template": {"spec": spec}}}).to_string(),
        )
    };
    let helm = "helm: {releaseName: '{{.path.basename}}', valueFiles: ['/values/{{.path.basename}}.yaml']}";
    repository.commit(&[
        ("argocd/sets.yaml", &stream(&[set_of("charts", helm), set_of("overlays", "{}")])),
        ("argocd/clusters.yaml", &stream(&clusters())),
        ("base/kustomization.yaml", BASE),
        ("base/deployment.yaml", &stream(&[yaml(DEPLOYMENT)])),
        ("base/service.yaml", &stream(&[yaml(SERVICE)])),
    ]);
    repository.git(&["remote", "add", "origin", url]);
}

fn clusters() -> Vec<Value> {
    (0..CLUSTERS).map(|number| cluster(&format!("c{number:03}"), "prod")).collect()
}

fn by_application(manifests: Vec<Value>) -> BTreeMap<String, Vec<String>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for manifest in manifests {
        let id = manifest["metadata"]["annotations"][TRACKING_ID].as_str().unwrap();
        all.entry(id.split_once(':').unwrap().0.to_owned()).or_default().push(manifest.to_string());
    }
    all.values_mut().for_each(|manifests| manifests.sort());
    all
}

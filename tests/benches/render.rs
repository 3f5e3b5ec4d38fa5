//! How fast `strew render`, `strew diff` and the template module are. See docs/explanation/performance.md.

mod measure;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::{Value, json};
use strew_engine::{
    Engine, Evaluation, Kind, Metadata, Metrics, ModuleSettings, Modules, Object, OnlyObjects,
    Purpose, Store,
};
use strew_sandbox::{Dialect, Limits, Row, Sandbox, TemplateRequest};
use strew_sources::git::{self, Git, User};
use strew_sources::http::Http;
use strew_sources::registry::ModuleRegistries;
use strew_test_support::*;

use self::measure::{RUNS, measure};

const URL: &str = "https://git.example.com/apps.git";
const CLUSTERS: usize = 100;
const DIRECTORIES: usize = 100;

/// Fifteen templated strings.
const TEMPLATE: &str = r#"
metadata:
  name: '{{.path.basename}}-{{.name}}'
  labels: {cluster: '{{.nameNormalized}}', env: '{{.metadata.labels.env}}', app: '{{.path.basenameNormalized}}'}
  annotations: {owner: '{{index .metadata.labels "team" | default "platform"}}', title: '{{.path.basename | upper}}'}
spec:
  project: '{{if eq .metadata.labels.env "prod"}}production{{else}}default{{end}}'
  source:
    repoURL: https://git.example.com/apps.git
    path: '{{.path.path}}'
    targetRevision: '{{ternary "stable" "main" (eq .metadata.labels.env "prod")}}'
    helm:
      releaseName: '{{.path.basename | trunc 53}}'
      valueFiles: ['values-{{.metadata.labels.env}}.yaml', '{{printf "clusters/%s.yaml" .name}}']
      parameters: [{name: group, value: '{{index .path.segments 0}}'}]
  destination: {server: '{{.server}}', namespace: '{{.path.basename | replace "app" "ns"}}'}
  syncPolicy: {automated: {prune: true}}
"#;

#[derive(Parser)]
struct Arguments {
    /// A program that renders with Argo CD's own renderer, to be measured beside the sandbox
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    let folder = Folder::with(&[]);
    let [example, small, large, diff] =
        ["example", "small", "large", "diff"].map(|name| folder.path().join(name));

    // A child's peak memory is at least this process's, so the checks come last.
    let mut command = strew();
    command.current_dir(project("")).args(["render", "examples/fleet"]);
    let cache = folder.path().join("empty");
    command.env("STREW_CACHE_DIR", &cache);
    let empty_cache = || _ = fs::remove_dir_all(&cache);
    measure("the README's example, with an empty cache", &mut command, &example, 0, empty_cache);
    measure("the same again", &mut command, &example, 0, || ());

    let input = folder.write("fleet.yaml", fleet());
    let render = |what, directories, out: &Path| {
        let repository = Repository::with(&[]);
        (0..directories)
            .for_each(|app| drop(repository.0.write(&format!("apps/app-{app:03}/Chart.yaml"), "")));
        repository.commit(&[]);
        let mapping = format!("--repo={URL}={}", repository.path().display());
        measure(what, strew().arg("render").arg(&input).arg(mapping), out, 0, || ());
        repository
    };
    let repository = render("10,000 Applications", DIRECTORIES, &small);
    render("100,000 Applications", 10 * DIRECTORIES, &large);

    // One directory goes, one comes, and half of the Applications change a field.
    repository.git(&["remote", "add", "origin", URL]);
    repository.commit(&[("fleet.yaml", &fleet())]);
    repository.git(&["mv", "apps/app-000", "apps/app-new"]);
    repository.0.write("fleet.yaml", fleet().replace("stable", "v2"));
    let mut command = strew();
    command.current_dir(repository.path()).args([
        "diff",
        "fleet.yaml",
        "--base=HEAD",
        "--manifests=false",
    ]);
    measure("a diff of the 10,000", &mut command, &diff, 1, || ());

    let read = |path| fs::read_to_string(path).unwrap();
    assert_eq!(documents(&read(example)).len(), 6);
    check_rendered(&read(small), DIRECTORIES);
    check_rendered(&read(large), 10 * DIRECTORIES);
    let report = read(diff);
    assert!(
        report.ends_with("100 to delete, 4950 to change, 100 to create, 4950 unchanged\n"),
        "{report}"
    );

    let thread = std::thread::Builder::new().stack_size(strew_sandbox::THREAD_STACK);
    thread.spawn(move || renderers(arguments.peer.as_deref(), &folder)).unwrap().join().unwrap();
}

/// A set with an Application for each cluster and directory, and the clusters.
fn fleet() -> String {
    let matrix = format!(
        "matrix: {{generators: [clusters: {{selector: {{matchExpressions: [{{key: env, operator: Exists}}]}}}}, \
         git: {{repoURL: '{URL}', revision: HEAD, directories: [path: apps/*]}}]}}"
    );
    let mut fleet = vec![set("fleet", &matrix, "")];
    fleet[0]["spec"]["template"] = yaml(TEMPLATE);
    fleet
        .extend((0..CLUSTERS).map(|number| cluster(&format!("c{number:03}"), environment(number))));
    stream(&fleet)
}

fn check_rendered(text: &str, directories: usize) {
    let envelope = "{apiVersion: null, kind: null, metadata: {namespace: null, finalizers: null}}";
    let rendered: Vec<_> = text.split("---\n").skip(1).collect();
    assert_eq!(rendered.len(), CLUSTERS * directories);
    for (found, (app, cluster)) in rendered.into_iter().zip(pairs(directories)) {
        assert_eq!(with(yaml(found), envelope), expected(app, cluster));
    }
}

/// Times the template module and the peer on the same rows, turn about.
fn renderers(peer: Option<&Path>, folder: &Folder) {
    let parameters: Vec<_> =
        pairs(DIRECTORIES).map(|(app, cluster)| parameters(app, cluster)).collect();
    let job = folder
        .write("job.json", json!({"template": yaml(TEMPLATE), "rows": parameters}).to_string());
    let typed = vec!["/metadata/labels".to_owned(), "/path/segments".to_owned()];
    let row = |parameters: &Value| Row {
        parameters: parameters.to_string(),
        typed: typed.clone(),
        provenance: Vec::new(),
    };
    let document = yaml(TEMPLATE).to_string();
    let requests: Vec<_> = Evaluation::batches(&document, parameters.iter().map(row).collect())
        .map(|rows| TemplateRequest {
            dialect: Dialect::Go(Vec::new()),
            document: document.clone(),
            rows,
        })
        .collect();
    let engine = engine(&folder.path().join("cache"));
    let check = |applications: Vec<Value>| {
        assert!(
            applications
                .into_iter()
                .eq(pairs(DIRECTORIES).map(|(app, cluster)| expected(app, cluster)))
        )
    };

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..=RUNS {
        let parent = Object::new(Kind::CONFIG_MAP, Metadata::default());
        let evaluation = Evaluation::new(
            &engine,
            &engine.untracked_reader(Instant::now()),
            &parent,
            OnlyObjects,
        );
        let started = Instant::now();
        let filled: Vec<_> =
            requests.iter().flat_map(|request| evaluation.render(request).unwrap()).collect();
        ours.push(started.elapsed());
        check(
            filled.into_iter().map(|json| serde_json::from_str(&json.unwrap()).unwrap()).collect(),
        );

        if let Some(peer) = peer {
            let reply = succeed(Command::new(peer).stdin(File::open(&job).unwrap()));
            let mut reply: Value = serde_json::from_str(&reply).unwrap();
            theirs.push(Duration::from_secs_f64(reply["seconds"].as_f64().unwrap()));
            check(serde_json::from_value(reply["applications"].take()).unwrap());
        }
    }
    let each =
        |times: &[Duration]| spread(times[1..].iter().map(|time| *time / parameters.len() as u32));
    let [least, median, most] = each(&ours);
    println!("rendering in the sandbox: {median:.1?} an Application ({least:.1?} to {most:.1?})");
    if peer.is_some() {
        let [least, peers, most] = each(&theirs);
        let ratio = peers.div_duration_f64(median);
        println!(
            "the peer's renderer: {peers:.1?} ({least:.1?} to {most:.1?}), {ratio:.1} times as long"
        );
    }
}

/// In the order of the Applications' names.
fn pairs(directories: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..directories).flat_map(|app| (0..CLUSTERS).map(move |cluster| (app, cluster)))
}

fn environment(cluster: usize) -> &'static str {
    ["prod", "dev"][cluster % 2]
}

fn parameters(app: usize, cluster: usize) -> Value {
    let (name, app) = (format!("c{cluster:03}"), format!("app-{app:03}"));
    json!({
        "name": name, "nameNormalized": name, "server": format!("https://{name}.test"), "project": "",
        "metadata": {"labels": {"argocd.argoproj.io/secret-type": "cluster", "env": environment(cluster)}},
        "path": {"path": format!("apps/{app}"), "basename": app, "basenameNormalized": app, "segments": ["apps", app]},
    })
}

fn expected(number: usize, cluster: usize) -> Value {
    let (name, app, env) =
        (format!("c{cluster:03}"), format!("app-{number:03}"), environment(cluster));
    let [project, revision] =
        if env == "prod" { ["production", "stable"] } else { ["default", "main"] };
    json!({
        "metadata": {
            "name": format!("{app}-{name}"),
            "labels": {"cluster": name, "env": env, "app": app},
            "annotations": {"owner": "platform", "title": format!("APP-{number:03}")},
        },
        "spec": {
            "project": project,
            "source": {
                "repoURL": URL, "path": format!("apps/{app}"), "targetRevision": revision,
                "helm": {
                    "releaseName": app,
                    "valueFiles": [format!("values-{env}.yaml"), format!("clusters/{name}.yaml")],
                    "parameters": [{"name": "group", "value": "apps"}],
                },
            },
            "destination": {"server": format!("https://{name}.test"), "namespace": format!("ns-{number:03}")},
            "syncPolicy": {"automated": {"prune": true}},
        },
    })
}

fn engine(cache: &Path) -> Arc<Engine> {
    let (store, metrics) = (Store::of_files(Vec::new(), None), Metrics::default());
    let (files, tenants, ceiling, required, keys) = Default::default();
    let registries = ModuleRegistries { plain_http: Vec::new(), timeout: Duration::ZERO };
    let settings = ModuleSettings {
        built_ins: strew_builtins::MODULES.to_vec(),
        built_in_steps: &strew_builtins::STEPS,
        kinds: Default::default(),
        namespace: "argocd".into(),
        files,
        tenants,
        ceiling,
        required,
        keys,
        registries,
    };
    let sandbox =
        Sandbox::new(Limits::default(), cache, strew_engine::supervisor::spawn_ticker).unwrap();
    let modules = Modules::new(sandbox, store.clone(), metrics.clone(), settings).unwrap();
    let settings = git::Settings {
        cache: cache.into(),
        checkouts: Vec::new(),
        user: User::Tenants,
        size_limit: 0,
    };
    let (git, http, (recorder, deletions, shadow)) =
        (Git::new(settings).into(), Http::new(0).into(), Default::default());
    Arc::new(Engine {
        awaited: Default::default(),
        store,
        modules,
        git,
        http,
        metrics,
        purpose: Purpose::Make,
        http_poll_interval: Duration::ZERO,
        recorder,
        deletions,
        shadow,
    })
}

//! Plays the kubelet for upstream's own Deployment. It binds the ports that the manifest means,
//! so run it in a network namespace of its own.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::*;

use crate::image::Container;

pub fn run(api: &str, manifests: &Path, image: Option<&str>) {
    let plane = ControlPlane::start(Crds::Upstream);
    let namespace = Namespace::create(&plane, "stock".into());
    let runs_strew = |it: &Value| {
        text(&it["spec"]["template"]["spec"]["containers"][0]["image"]).starts_with("strew")
    };
    // A chart may have been given values that do the same.
    let objects = Some(documents(&fs::read_to_string(manifests).unwrap()));
    let objects =
        objects.filter(|all| all.iter().any(runs_strew)).unwrap_or_else(|| swapped(api, manifests));
    let is_needed = |it: &&Value| {
        it["kind"]
            .as_str()
            .is_some_and(|it| it.contains("Role") || ["ServiceAccount", "ConfigMap"].contains(&it))
    };
    namespace.apply(&objects.iter().filter(is_needed).cloned().collect::<Vec<_>>());
    let deployment =
        objects.iter().find(|it| runs_strew(it)).expect("the overlay matched no Deployment");
    assert_eq!(deployment["spec"]["strategy"], json!({"type": "Recreate"}));
    namespace.apply(std::slice::from_ref(deployment));

    let pod = &deployment["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    let (image, volumes) = (image.map(Container::of), Folder::with(&[]));
    let root = if image.is_some() { volumes.path() } else { Path::new("/") };
    for mount in items(&container["volumeMounts"]).map(|it| text(&it["mountPath"])) {
        if mount.starts_with("/tmp/k8s-webhook-server") {
            let ((identity, _), mount) = (hub::tls_identity(&plane), root.join(&mount[1..]));
            fs::create_dir_all(&mount).unwrap();
            for file in ["tls.crt", "tls.key"] {
                fs::copy(identity.join(file), mount.join(file)).unwrap();
            }
        }
    }
    let (environment, account) =
        (environment(&namespace, container), text(&pod["serviceAccountName"]));
    let written = ["command", "args"].iter().flat_map(|field| items(&container[field])).map(text);
    let entry_point = image.iter().filter(|_| container["command"].is_null());
    let words = entry_point.flat_map(Container::entry_point).chain(written.map(String::from));
    let words = Vec::from_iter(words);
    let mut command = match &image {
        Some(image) => image.command(&volumes, (&namespace, account), &environment, &words),
        None => {
            let mut own = words.iter().skip_while(|it| it.ends_with("tini") || *it == "--");
            let mut command = strew();
            command.arg0(own.next().unwrap()).args(own).envs(environment.clone());
            command.env("KUBECONFIG", namespace.kubeconfig_of(account));
            command
        }
    };
    let strew = Controller::start(&mut command, plane.scratch());

    serve_one(api, &namespace);
    image.iter().for_each(|image| image.assert_confines(strew.pid()));
    assert!(!strew.log().contains("forbidden"));
    println!(
        "`{}`, with {} variables and its own roles, did its work",
        words.join(" "),
        environment.len()
    );
    assert_eq!(strew.terminate(), Some(0));
}

fn swapped(api: &str, manifests: &Path) -> Vec<Value> {
    let folder =
        Folder::with(&[("kustomization.yaml", "{resources: [stock.yaml], components: [swap]}")]);
    folder.write("stock.yaml", fs::read(manifests).unwrap());
    for file in ["kustomization.yaml", "patch.yaml"] {
        folder.write(
            &format!("swap/{file}"),
            fs::read(project("deploy/swap").join(api).join(file)).unwrap(),
        );
    }
    documents(&succeed(
        Command::new(provision("kubernetes", "kubectl")).arg("kustomize").arg(folder.path()),
    ))
}

fn environment(namespace: &Namespace, container: &Value) -> Vec<(String, String)> {
    let data =
        |reference: &Value| namespace.get("ConfigMap", text(&reference["name"]))["data"].take();
    let mut variables = Vec::new();
    for source in items(&container["envFrom"]) {
        let data = data(&source["configMapRef"]);
        variables.extend(
            data.as_object().unwrap().iter().map(|(name, it)| (name.clone(), text(it).into())),
        );
    }
    for variable in items(&container["env"]) {
        let value = match variable["valueFrom"].as_object().and_then(|it| it.iter().next()) {
            None => json!(text(&variable["value"])),
            Some((kind, key)) if kind == "configMapKeyRef" => data(key)[text(&key["key"])].take(),
            Some((kind, _)) if kind == "fieldRef" => json!(namespace.name),
            Some(_) => json!("1"),
        };
        variables
            .extend(value.as_str().map(|value| (text(&variable["name"]).into(), value.into())));
    }
    variables
}

fn serve_one(api: &str, namespace: &Namespace) {
    match api {
        "applicationset" => {
            namespace.apply(&[app_project("default"), list_set("s", &["a"])]);
            namespace.await_up_to_date("s");
        }
        "policy" => {
            let cluster = Namespace::create(namespace.plane, "east".into());
            let binding = hub::binding("p", "Policy", "p");
            namespace.apply(&[hub::managed_cluster("east", "dev"), hub::policy("p", "v"), binding]);
            hub::decide(namespace, "p", &["east"]);
            becomes(|| hub::value_of(&cluster.get("Policy", "stock.p")), "v");
        }
        "pipeline" => {
            namespace.apply(&[tenant::example("catalog"), tenant::example("shop")].concat());
            becomes(|| namespace.get("Stage", "shop-dev")["status"]["result"].take(), "success");
        }
        _ => promote(namespace),
    }
}

/// Finds a commit, and pushes what Helm and Kustomize make of it.
fn promote(namespace: &Namespace) {
    let repository = Repository::with(&[]);
    repository.import(&project("tests/cases/promotion/repository"), "");
    repository.commit(&[]);
    let server = GitServer::http(&repository);
    let steps = format!(
        "[{{as: a, uses: git-clone, config: {{repoURL: '{}', checkout: [{{branch: main, path: src}}, {{branch: out, create: true, path: out}}]}}}},
          {{as: b, uses: helm-template, config: {{path: src/charts/base, releaseName: shop, outPath: out/helm.yaml}}}},
          {{as: c, uses: kustomize-build, config: {{path: src/stages/test, outPath: out/kustomize.yaml}}}},
          {{as: d, uses: git-commit, config: {{path: out, message: Render}}}},
          {{as: e, uses: git-push, config: {{path: out}}}}]",
        server.url
    );
    let spec = format!("spec: {{subscriptions: [git: {{repoURL: '{}'}}]}}", server.url);
    namespace.apply(&[
        kargo::object("Warehouse", "app", &spec),
        kargo::stage("test", "{direct: true}", &steps),
    ]);
    let freight = eventually(|| namespace.list("Freight").first().map(name_of).ok_or("no Freight"));
    let spec = format!("spec: {{stage: test, freight: '{freight}', steps: {steps}}}");
    namespace.apply(&[kargo::object("Promotion", "first", &spec)]);
    eventually(|| {
        let status = namespace.get("Promotion", "first")["status"].take();
        (status["phase"] == "Succeeded").then_some(()).ok_or(status)
    });
    for file in ["out:helm.yaml", "out:kustomize.yaml"] {
        assert!(repository.git(&["show", file]).contains("kind: "), "{file}");
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

//! Plays the kubelet for upstream's own Deployment. It binds the ports that the manifest means,
//! so run it in a network namespace of its own.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::*;

pub fn run(api: &str, manifests: &Path) {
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
    let words = ["command", "args"].iter().flat_map(|field| items(&container[field]));
    let words: Vec<_> =
        words.map(text).skip_while(|it| it.ends_with("tini") || *it == "--").collect();
    let dockerfile = fs::read_to_string(project("deploy/Dockerfile")).unwrap();
    assert!(dockerfile.contains(words[0]), "the image lacks {}", words[0]);
    for mount in items(&container["volumeMounts"]).map(|it| Path::new(text(&it["mountPath"]))) {
        if mount.starts_with("/tmp/k8s-webhook-server") {
            let (identity, _) = hub::tls_identity(&plane);
            fs::create_dir_all(mount).unwrap();
            for file in ["tls.crt", "tls.key"] {
                fs::copy(identity.join(file), mount.join(file)).unwrap();
            }
        }
    }
    let environment = environment(&namespace, container);
    let mut command = strew();
    command.arg0(words[0]).args(&words[1..]).envs(environment.clone());
    command.env("KUBECONFIG", namespace.kubeconfig_of(text(&pod["serviceAccountName"])));
    let strew = Controller::start(&mut command, plane.scratch());

    serve_one(api, &namespace);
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
        _ => {
            let repository = Repository::with(&[("file", "")]);
            let server = GitServer::http(&repository);
            let spec = format!("spec: {{subscriptions: [git: {{repoURL: '{}'}}]}}", server.url);
            namespace.apply(&[kargo::object("Warehouse", "app", &spec)]);
            becomes(|| namespace.list("Freight").len(), 1);
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

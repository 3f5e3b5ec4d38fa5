//! Warehouses that share git repositories, and Promotions that each push a commit.

use std::time::Instant;

use reqwest::Method;
use serde_json::{Value, json};
use strew_test_support::kargo::{Project, World, object, stage, start_kargo};
use strew_test_support::*;

use crate::meter::{ADDED, Changes, Cost, Meter, await_rest, in_parallel, peak_with_children};
use crate::report::Report;
use crate::{Contender, RAISED_RATE, Tuning};

const REPOSITORIES: usize = 10;
const COMMITS: usize = 30;

pub fn run(contender: &Contender, shrink: usize, report: &mut Report) {
    let (plane, world) = (ControlPlane::bare(Crds::Upstream), World::default());
    let (project, warehouses, promotions) =
        (Project::on(&plane, &world, "fleet"), 500 / shrink, 200 / shrink);
    let (home, repositories) = (&project.namespace, [(); REPOSITORIES].map(|()| repository()));
    let servers = repositories.each_ref().map(GitServer::http);
    let url = |number: usize| &servers[number % REPOSITORIES].url;
    in_parallel(warehouses, |number| {
        // Kargo's webhook would fill these in.
        let defaults = "commitSelectionStrategy: NewestFromBranch, discoveryLimit: 20";
        let spec =
            format!("spec: {{subscriptions: [git: {{repoURL: '{}', {defaults}}}]}}", url(number));
        home.apply(&[object("Warehouse", &format!("w{number}"), &spec)]);
    });
    in_parallel(promotions, |number| {
        let mut stage =
            stage(&format!("s{number}"), "{direct: true}", &steps(url(number)).to_string());
        stage["spec"]["requestedFreight"][0]["origin"]["name"] = json!(format!("w{number}"));
        home.apply(&[stage]);
    });

    // Kargo's controller leaves the naming of Freight to its webhook, a process that is not counted.
    let _webhooks = contender.peer.as_ref().map(|kargo| {
        let server =
            start_kargo(&project, kargo, "kubernetes-webhooks-server", &home.admin_kubeconfig());
        project.register_webhooks();
        server
    });
    let mut freight = Changes::of(&plane, &home.path("Freight"));
    let (meter, controller) = (Meter::start(&plane, None), start(contender, &project));
    let mut end = Instant::now();
    let memory = peak_with_children(&controller, || {
        freight.await_count(warehouses, ADDED);
        for freight in home.list("Freight") {
            let number: usize = freight["origin"]["name"].as_str().unwrap()[1..].parse().unwrap();
            let spec = json!({"stage": format!("s{number}"), "freight": name_of(&freight), "steps": steps(url(number))});
            let promotion =
                object("Promotion", &format!("p{number}"), &json!({"spec": spec}).to_string());
            // Kargo's webhook renames it, and an applied one could then not be read by its name.
            let create = || plane.expect(Method::POST, &home.path("Promotion"), &promotion);
            (number < promotions).then(create);
        }
        await_rest(&controller);
        let phases = || {
            Vec::from_iter(
                home.list("Promotion").into_iter().map(|mut it| it["status"]["phase"].take()),
            )
        };
        becomes(phases, vec!["Succeeded"; promotions]);
        end = await_rest(&controller);
    });
    let cost = Cost { memory, ..meter.stop(end, Some(&controller), promotions) };
    report.add("Warehouses and Promotions", &contender.name(), cost);
    let cpu = controller.children_cpu_seconds();
    let children = Cost { cpu, memory: memory - controller.peak_memory(), ..Cost::default() };
    report.add("Of that, child processes", &contender.name(), children);
    for number in 0..promotions {
        let pushed = repositories[number % REPOSITORIES]
            .git(&["show", &format!("out/s{number}:values.yaml")]);
        assert_eq!(pushed, format!("stage: s{number}"));
    }
}

fn repository() -> Repository {
    let repository = Repository::with(&[("values.yaml", "stage: none\n")]);
    (0..COMMITS).for_each(|number| drop(repository.commit(&[("file", &number.to_string())])));
    repository
}

/// Copies a file to the Stage's branch, edits it and pushes it.
fn steps(url: &str) -> Value {
    let checkout = json!([
        {"branch": "main", "path": "src"},
        {"branch": "out/${{ ctx.stage }}", "create": true, "path": "out"},
    ]);
    let updates = json!([{"key": "stage", "value": "${{ ctx.stage }}"}]);
    json!([
        {"as": "clone", "uses": "git-clone", "config": {"repoURL": url, "checkout": checkout}},
        {"as": "copy", "uses": "copy", "config": {"inPath": "src/values.yaml", "outPath": "out/values.yaml"}},
        {"as": "update", "uses": "yaml-update", "config": {"path": "out/values.yaml", "updates": updates}},
        {"as": "commit", "uses": "git-commit", "config": {"path": "out", "message": "Promote"}},
        {"as": "push", "uses": "git-push", "config": {"path": "out"}},
    ])
}

fn start(contender: &Contender, project: &Project) -> Controller {
    let (plane, kubeconfig) =
        (project.namespace.plane, project.namespace.powerful_kubeconfig("kargo-controller"));
    if let Some(kargo) = &contender.peer {
        return start_kargo(project, kargo, "controller", &kubeconfig);
    }
    let mut command = contender.command("kargo", plane);
    project.configure(command.arg("controller")).env("KUBECONFIG", kubeconfig);
    // Kargo has no limit of its own wherever the API server has priority and fairness.
    if contender.tuning == Tuning::Raised {
        command.envs(["KUBE_API_QPS", "KUBE_API_BURST"].map(|name| (name, RAISED_RATE)));
    }
    Controller::start(&mut command, plane.scratch())
}

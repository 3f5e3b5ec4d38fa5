//! CDPipelines whose Stages each get a namespace, its access and an element of the pipeline's set.

use serde_json::json;
use strew_test_support::tenant::{Tenant, ZERO_VALUES, pipeline};
use strew_test_support::*;

use crate::meter::{Meter, await_rest, in_parallel};
use crate::report::Report;
use crate::{Contender, floor};

const STAGES_OF_A_PIPELINE: usize = 4;
const SET_UP: &str = "Stages of pipelines";
/// About as many as strew makes.
const REQUESTS: usize = 3000;

/// Each request creates a Stage, and so stands for one about an object of a like size.
pub fn floor(shrink: usize, report: &mut Report) {
    let plane = ControlPlane::bare(Crds::Upstream);
    let tenant @ Tenant(home) = &Tenant::on(&plane, "krci");
    let path = home.path("Stage");
    let stage = |_, order| (path.clone(), tenant.stage(&format!("s{order}"), order));
    report.add(SET_UP, floor::NAME, floor::create(home, &path, [1, REQUESTS / shrink], stage));
}

pub fn run(contender: &Contender, shrink: usize, report: &mut Report) {
    let (plane, pipelines) = (ControlPlane::bare(Crds::Upstream), 50 / shrink);
    let tenant @ Tenant(home) = &Tenant::on(&plane, "krci");
    home.apply(&[argo_secret("regcred", "none", json!({"key": "value"}))]);
    in_parallel(pipelines, |number| {
        let name = format!("p{number}");
        home.apply(&[with(
            pipeline(),
            &format!("{{metadata: {{name: {name}}}, spec: {{name: {name}}}}}"),
        )]);
        for order in 0..STAGES_OF_A_PIPELINE {
            let own = format!("{name}-s{order}");
            let spec = format!("{{cdPipeline: {name}, name: s{order}, {ZERO_VALUES}}}");
            let fields = format!("{{metadata: {{name: {own}}}, spec: {spec}}}");
            home.apply(&[with(tenant.stage(&own, order), &fields)]);
        }
    });

    let mut command = contender.command("manager", &plane);
    command.arg("--health-probe-bind-address=0").env("WATCH_NAMESPACE", &home.name);
    command.env("KUBECONFIG", home.powerful_kubeconfig("controller"));
    command.envs([("ENABLE_WEBHOOKS", "false"), ("SECRET_MANAGER", "own")]);
    let meter = Meter::start(&plane, None);
    let controller = Controller::start(&mut command, plane.scratch());
    let succeeded = || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        home.list("Stage").iter().filter(|it| it["status"]["result"] == "success").count()
    };
    becomes(succeeded, pipelines * STAGES_OF_A_PIPELINE);
    let end = await_rest(&controller);
    report.add(SET_UP, &contender.name(), meter.stop(end, Some(&controller), 0));

    let elements = |set: &serde_json::Value| {
        set["spec"]["generators"][0]["list"]["elements"].as_array().map(Vec::len)
    };
    let found = Vec::from_iter(home.list("ApplicationSet").iter().map(elements));
    assert_eq!(found, vec![Some(STAGES_OF_A_PIPELINE); pipelines]);
    assert!(tenant.target("p0-s3").get("Secret", "regcred")["data"]["key"].is_string());
}

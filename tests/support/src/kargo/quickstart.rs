//! Kargo's quickstart, from `STREW_UPSTREAM`, with the world's servers in place of public ones.

use serde_json::{Value, json};

use super::{PASSWORD, Project, STAGE};
use crate::*;

const IMAGE: &str = "nginx/nginx";

pub fn manifests(project: &Project, name: &str) -> String {
    let text = std::fs::read_to_string(
        upstream().unwrap().join(format!("kargo/examples/quickstart-{name}.yaml")),
    )
    .unwrap();
    let text = text
        .replace("${GITOPS_REPO_URL}", "$GIT")
        .replace("${GITHUB_USERNAME}", "tester")
        .replace("${GITHUB_PAT}", PASSWORD);
    // Manifests name the image as before, so only Freight comes from another place.
    let text = text
        .replace("repoURL: public.ecr.aws", "repoURL: $REGISTRY")
        .replace("imageFrom(vars.imageRepo)", &format!("imageFrom('$REGISTRY/{IMAGE}')"));
    project.world.fill(&text)
}

/// In a Project that exists already. Applications are made by strew's ApplicationSet controller.
pub fn run(project: &Project, argocd: &Namespace) -> Value {
    project.apply(&documents(&manifests(project, "pipeline"))[1..]);
    promote_two_images(project, argocd)
}

/// Gives each Stage's history and branch, and what its Application was told.
pub fn promote_two_images(project: &Project, argocd: &Namespace) -> Value {
    argocd.apply(&[app_project("default")]);
    argocd.apply(&documents(&manifests(project, "applicationset")));
    let _sets =
        argocd.launch(argocd.controller().env("KUBECONFIG", argocd.powerful_kubeconfig("sets")));
    becomes(|| argocd.applications().len(), 3);

    let mut results = json!({});
    for tag in ["1.29.0", "1.29.1"] {
        let freight = release(project, tag);
        for stage in ["test", "uat", "prod"] {
            let (promotion, branch) = (project.promote(stage, &freight), format!("stage/{stage}"));
            let operation =
                project.world.sync(argocd, &format!("kargo-demo-{stage}"), "Healthy").to_string();
            project.await_success(&promotion);
            project.await_verified(stage, &freight);
            project.await_reason(STAGE, stage, "Ready", "Verified");

            let git = |format: &str| {
                project.world.repository.git(&["log", &format!("--format={format}"), &branch])
            };
            let commit = git("%H")[..40].to_owned();
            let general = |text: String| {
                serde_json::from_str::<Value>(
                    &text.replace(&promotion, "$PROMOTION").replace(&commit, "$COMMIT"),
                )
                .unwrap()
            };
            let object = general(project.namespace.get(STAGE, stage).to_string());
            let status = &object["status"];
            let history =
                status["freightHistory"].as_array().unwrap().iter().map(|it| {
                    json!([it["id"], it["items"], it["verificationHistory"][0]["phase"]])
                });
            let conditions = status["conditions"].as_array().unwrap().iter().map(|it| {
                (
                    it["type"].as_str().unwrap().to_owned(),
                    json!([it["status"], it["reason"], it["message"]]),
                )
            });
            results[tag][stage] = json!({
                "history": history.collect::<Value>(), "conditions": Value::Object(conditions.filter(|(name, _)| name != "Reconciling").collect()),
                "summary": status["freightSummary"], "health": status["health"]["status"], "checks": status["lastPromotion"]["status"]["healthChecks"],
                "context": object["metadata"]["annotations"]["kargo.akuity.io/argocd-context"],
                "commits": git("%T %an <%ae> %B"), "operation": general(operation),
            });
        }
    }
    results
}

/// Pushes a tag of the image, and gives the Freight that comes of it.
pub fn release(project: &Project, tag: &str) -> String {
    project.world.registry.push_image(IMAGE, tag, "2024-06-01T00:00:00Z");
    // A registry that has served an earlier run has later tags already.
    let url = format!("{}/{IMAGE}", project.world.registry.host);
    let image = json!({"repoURL": url, "constraint": format!("^1.29.0, <={tag}")});
    let spec = json!({"spec": {"subscriptions": [{"image": image}]}});
    project.namespace.patch("Warehouse", "kargo-demo", &spec.to_string());
    project.await_freight_of(tag)
}

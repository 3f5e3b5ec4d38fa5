//! Argo CD's application controller, which syncs to the API server that it runs against.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::rollouts::{ArgoCd, story};
use strew_test_support::*;

/// Each Application deploys one ConfigMap, which says whether it is healthy.
const HEALTH: &str = "return {status = obj.data.commit == 'bad' and 'Degraded' or 'Healthy'}";

struct RealArgoCd<'a> {
    namespace: &'a Namespace<'a>,
    repository: Repository,
}

pub fn tell_story(controller: &Path, repo_server: &Path) -> Value {
    let plane = ControlPlane::start(Crds::Upstream);
    let (namespace, repo_server) = (Namespace::on(&plane), RepoServer::start(repo_server));
    namespace.install_argo_cd_settings();
    let settings = json!({"data": {"resource.customizations.health.ConfigMap": HEALTH}});
    namespace.patch("ConfigMap", "argocd-cm", &settings.to_string());
    namespace.patch(
        "AppProject",
        "default",
        "spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}",
    );
    for id in ["canary", "prod-a", "prod-b"] {
        Namespace::create(&plane, format!("s-{id}"));
    }

    let mut command = Command::new(controller);
    command.args(["--repo-server", &repo_server.address, "--redis", &repo_server.redis]);
    command.args([
        "--metrics-port=0",
        "--app-resync=0",
        "--app-resync-jitter=0",
        "-n",
        &namespace.name,
    ]);
    command.env("ARGOCD_FAKE_IN_CLUSTER", "true").env("KUBECONFIG", namespace.admin_kubeconfig());
    let (_peer, _strew) = (
        Controller::start(&mut command, plane.scratch()),
        namespace.start(&["--enable-progressive-syncs"]),
    );

    let argo =
        RealArgoCd { namespace: &namespace, repository: Repository::with(&[("README", "")]) };
    let git = GitServer::http(&argo.repository);
    let spec = json!({"source": {"repoURL": git.url, "path": "app"}, "destination": {"namespace": "s-{{.id}}"}});
    story::tell(&namespace, &argo, &json!({"spec": spec}).to_string())
}

impl ArgoCd for RealArgoCd<'_> {
    fn push(&self, name: &str) {
        // The API server refuses a key with a space.
        let key = if name.starts_with("broken") { "no key" } else { "key" };
        let manifest = config_map("app", json!({"commit": name, key: ""}));
        self.repository.commit(&[("app/map.yaml", &stream([&manifest]))]);
        for application in self.namespace.applications() {
            let refresh = "metadata: {annotations: {argocd.argoproj.io/refresh: normal}}";
            self.namespace.patch("Application", &application, refresh);
        }
    }

    fn play(&self) {}

    fn deployed(&self, application: &Value) -> String {
        let destination = Namespace { name: name_of(application), plane: self.namespace.plane };
        destination.get("ConfigMap", "app")["data"]["commit"].as_str().unwrap_or("nothing").into()
    }
}

//! Starts either controller in the same way: with the same name, flags, Role and repo-server.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::cases::Suite;
use strew_test_support::*;

const NAME: &str = "argocd-applicationset-controller";

pub struct Peers<'a> {
    plane: &'a ControlPlane,
    controller: PathBuf,
    role: Value,
    repo_server: RepoServer,
}

impl<'a> Peers<'a> {
    pub fn start(
        plane: &'a ControlPlane,
        controller: PathBuf,
        repo_server: &Path,
        role: &Path,
    ) -> Self {
        let role = yaml(&fs::read_to_string(role).unwrap());
        Self { plane, controller, role, repo_server: RepoServer::start(repo_server) }
    }

    /// With what Argo CD installs for the controller, and the suite's fleet.
    pub fn namespace(&self, suite: &Suite, url: &str) -> Namespace<'a> {
        let namespace = Namespace::on(self.plane);
        suite.install(&namespace, url);
        namespace.install_argo_cd_settings();
        let binding = |role: &str| {
            json!({
                "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding",
                "metadata": {"name": format!("stock-{role}")},
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": role},
                "subjects": [{"kind": "ServiceAccount", "name": NAME}],
            })
        };
        namespace.apply(&[
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": NAME}}),
            self.role.clone(),
            binding(&name_of(&self.role)),
            binding("decisions"),
        ]);
        namespace
    }

    pub fn argo_cd(&self, suite: &Suite, namespace: &Namespace) -> Controller {
        let mut command = Command::new(&self.controller);
        command.env_clear();
        Controller::start(self.configure(&mut command, suite, namespace), self.plane.scratch())
    }

    pub fn strew(&self, suite: &Suite, namespace: &Namespace) -> Controller {
        namespace.launch(self.configure(strew().arg0(NAME), suite, namespace))
    }

    fn configure<'c>(
        &self,
        command: &'c mut Command,
        suite: &Suite,
        namespace: &Namespace,
    ) -> &'c mut Command {
        command
            .args(
                ["metrics", "probe", "webhook"]
                    .map(|server| format!("--{server}-addr=127.0.0.1:0")),
            )
            .args(["--argocd-repo-server", &self.repo_server.address])
            .env("ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS", "true")
            .env("STREW_DELETION_BRAKE", "off")
            .env("KUBECONFIG", namespace.kubeconfig_of(NAME))
            .envs(suite.forge.environment())
    }
}

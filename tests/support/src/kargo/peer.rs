//! Kargo's own programs, for the comparisons with them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::{Project, deliveries};
use crate::{Controller, succeed};

/// `role` is one of its subcommands, such as `controller`.
pub fn start_kargo(project: &Project, binary: &Path, role: &str, kubeconfig: &Path) -> Controller {
    let ((port, folder), mut command) = (project.webhook_identity(), Command::new(binary));
    for file in ["tls.crt", "tls.key"] {
        project.scratch.write(
            &format!("k8s-webhook-server/serving-certs/{file}"),
            fs::read(folder.path().join(file)).unwrap(),
        );
    }
    project
        .configure(command.env_clear().arg(role))
        .env("KUBECONFIG", kubeconfig)
        .env("ARGOCD_KUBECONFIG", kubeconfig);
    // Kargo runs git in an empty environment, so a script has to name the server's certificate.
    let (git, path) = (succeed(Command::new("which").arg("git")), std::env::var("PATH").unwrap());
    let trust = project.world.certificate();
    let script = format!("#!/bin/sh\nGIT_SSL_CAINFO={trust:?} exec {:?} \"$@\"\n", git.trim_end());
    let script = project.scratch.write(&format!("{role}/git"), script);
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    command.env("PATH", format!("{}:{path}", script.parent().unwrap().display()));
    command.env("HOME", project.scratch.path());
    command.envs([
        ("IS_DEFAULT_CONTROLLER", "true"),
        ("SHARED_RESOURCES_NAMESPACE", "kargo-demo"),
        ("CONTROLPLANE_USER_REGEX", ":kargo-controller$"),
    ]);
    command.env("WEBHOOK_SERVER_PORT", port.to_string()).envs([
        ("MANAGEMENT_CONTROLLER_USERNAME", "nobody"),
        ("EXTERNAL_WEBHOOKS_SERVER_USERNAME", "nobody"),
    ]);
    command.env("PORT", port.to_string()).envs([
        ("BIND_ADDRESS", "127.0.0.1"),
        ("EXTERNAL_WEBHOOK_SERVER_BASE_URL", deliveries::BASE_URL),
        ("SYSTEM_RESOURCES_NAMESPACE", "kargo-demo"),
    ]);
    // It would otherwise ask the clouds' metadata services who it is.
    command
        .env("GCE_METADATA_HOST", project.world.web.url.trim_start_matches("http://"))
        .env("AWS_EC2_METADATA_DISABLED", "true");
    Controller::start(&mut command, project.namespace.plane.scratch())
}

//! Runs a container image as a kubelet would, with only buildah and a mount namespace. It needs root.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use strew_test_support::*;

/// Makes the root read-only, gives it the pod's volumes, and enters it as the image's user.
const ENTER: &str = r#"
root=$1 volumes=$2 user=$3; shift 3
mount --bind "$root" "$root" && mount -o remount,bind,ro "$root" &&
mount --bind "$volumes/tmp" "$root/tmp" && mount --bind "$volumes/run" "$root/run" &&
mount --rbind /dev "$root/dev" && mount --rbind /proc "$root/proc" &&
exec chroot --userspec="$user:$user" "$root" /usr/bin/env -i "$@"
"#;

pub struct Container {
    name: String,
    root: String,
    /// The image's user, variables and entry point.
    config: Value,
}

impl Container {
    pub fn of(image: &str) -> Self {
        let name = buildah(&["from", "--pull-never", image]);
        let config = yaml(&buildah(&["inspect", &name]))["OCIv1"]["config"].take();
        Self { root: buildah(&["mount", &name]), name, config }
    }

    /// What a container with no `command` starts with.
    pub fn entry_point(&self) -> Vec<String> {
        serde_json::from_value(self.config["Entrypoint"].clone()).unwrap()
    }

    /// `volumes` stands for the pod's `/`, and may hold files under `tmp`. The ServiceAccount is
    /// mounted as in any pod, so there is no kubeconfig.
    pub fn command(
        &self,
        volumes: &Folder,
        (namespace, account): (&Namespace, &str),
        variables: &[(String, String)],
        words: &[String],
    ) -> Command {
        let mount = |file: &str, content: &[u8]| {
            volumes.write(&format!("run/secrets/kubernetes.io/serviceaccount/{file}"), content);
        };
        mount("token", namespace.token_of(account).as_bytes());
        mount("namespace", namespace.name.as_bytes());
        mount("ca.crt", &fs::read(namespace.plane.certificate()).unwrap());
        let temporary = volumes.path().join("tmp");
        fs::create_dir_all(&temporary).unwrap();
        fs::set_permissions(temporary, fs::Permissions::from_mode(0o1777)).unwrap();

        let user = self.config["User"].as_str().unwrap();
        assert_eq!(user, "999");
        let mut command = Command::new("unshare");
        command
            .args(["--mount", "sh", "-c", ENTER, "sh", &self.root])
            .arg(volumes.path())
            .arg(user);
        command.args(self.config["Env"].as_array().unwrap().iter().filter_map(Value::as_str));
        let (_, port) = namespace.plane.url.rsplit_once(':').unwrap();
        command.args(["HOME=/tmp", "KUBERNETES_SERVICE_HOST=127.0.0.1"]);
        command.arg(format!("KUBERNETES_SERVICE_PORT={port}"));
        command.args(variables.iter().map(|(name, value)| format!("{name}={value}"))).args(words);
        command
    }

    /// Checks that a process runs as the image's user, in its root, and cannot write there.
    pub fn assert_confines(&self, pid: u32) {
        let read = |file| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
        assert!(read("status").contains("Uid:\t999\t999"));
        assert!(read("mountinfo").lines().any(|mount| mount.contains(" / ro,")));
        assert_eq!(fs::read_link(format!("/proc/{pid}/root")).unwrap(), Path::new(&self.root));
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        buildah(&["rm", &self.name]);
    }
}

fn buildah(arguments: &[&str]) -> String {
    succeed(Command::new("buildah").args(arguments)).trim_end().to_owned()
}

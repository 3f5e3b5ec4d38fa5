use std::ffi::OsString;
use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::project;

/// A server that ends when this is dropped, or when the tests end in any other way.
pub struct Daemon(Child);

impl Daemon {
    pub fn start(command: &Command, log: &Path) -> Self {
        Self::under(r#""$@" </dev/null & read -r _; kill -9 $!"#, command, log)
    }

    /// Removes a directory that a `static` holds, which no destructor would.
    pub fn janitor(directory: &Path) -> Self {
        let mut remove = Command::new("rm");
        remove.arg("-rf").arg(directory);
        Self::under(r#"read -r _; sleep 1; "$@""#, &remove, Path::new("/dev/null"))
    }

    /// The script's `read` returns when its input closes.
    fn under(script: &str, command: &Command, log: &Path) -> Self {
        let log = File::create(log).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Self(
            shell
                .stdin(Stdio::piped())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Runs a program that must succeed, and gives its output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A program of one of the groups that `scripts/provision` finds or fetches.
pub fn provision(group: &str, program: &str) -> PathBuf {
    let mut script = Command::new("sh");
    script.arg(project("scripts/provision")).arg(group).stderr(Stdio::inherit());
    let provided = Path::new(succeed(&mut script).trim_end()).join(program);
    if provided.exists() { provided } else { program.into() }
}

/// The `PATH`, with Helm and Kustomize at its front.
pub fn path_with_tools() -> &'static OsString {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        let tools = [provision("kubernetes", "helm"), provision("tools", "kustomize")];
        let folders = tools.iter().filter_map(|tool| tool.parent()).map(Path::to_owned);
        let usual = std::env::var_os("PATH").unwrap();
        std::env::join_paths(folders.chain(std::env::split_paths(&usual))).unwrap()
    });
    &PATH
}

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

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

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use crate::{Daemon, Folder, eventually, free_port, path_with_tools};

/// Argo CD's own repo-server, with a Redis of its own and empty caches.
pub struct RepoServer {
    pub address: String,
    pub redis: String,
    _daemons: [Daemon; 2],
    _scratch: Folder,
}

impl RepoServer {
    pub fn start(program: &Path) -> Self {
        let ([redis_port, port], scratch) =
            ([free_port(), free_port()], Folder::with(&[("tmp/.keep", "")]));
        let mut redis = Command::new("redis-server");
        redis.args(["--bind", "127.0.0.1", "--save", "", "--port", &redis_port.to_string()]);
        let mut server = Command::new(program);
        server.args([
            "--address=127.0.0.1",
            "--metrics-address=127.0.0.1",
            "--metrics-port=0",
            "--client-ca-path=",
        ]);
        server.args([format!("--port={port}"), format!("--redis=127.0.0.1:{redis_port}")]);
        server.env("ARGOCD_GPG_ENABLED", "false").env("PATH", path_with_tools());
        server.envs(
            ["TMPDIR", "ARGOCD_PLUGINSOCKFILEPATH"].map(|name| (name, scratch.path().join("tmp"))),
        );
        let [redis_log, log] = ["redis.log", "log"].map(|name| scratch.path().join(name));
        let daemons = [Daemon::start(&redis, &redis_log), Daemon::start(&server, &log)];
        let address = format!("127.0.0.1:{port}");
        eventually(|| TcpStream::connect(&address).map_err(|_| fs::read_to_string(&log)));
        Self {
            address,
            redis: format!("127.0.0.1:{redis_port}"),
            _daemons: daemons,
            _scratch: scratch,
        }
    }
}

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::response::Response;
use base64::prelude::*;
use parking_lot::Mutex;

use crate::{Daemon, Folder, Server, eventually, free_port, program, succeed};

/// A git repository with a working tree, on the branch `main`.
pub struct Repository(pub Folder);

impl Repository {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self(Folder::with(&[]));
        repository.git(&["init", "--initial-branch=main"]);
        repository.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
        repository.commit(files);
        repository
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Commits these files and whatever else has changed, and gives the commit's hash.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| drop(self.0.write(name, text)));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Copies a directory's contents in, under `prefix`.
    pub fn import(&self, directory: &Path, prefix: &str) {
        fs::create_dir_all(self.path().join(prefix)).unwrap();
        succeed(
            Command::new("cp").arg("-R").arg(directory.join(".")).arg(self.path().join(prefix)),
        );
        succeed(Command::new("chmod").args(["-R", "u+w"]).arg(self.path()));
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_with(&[], arguments)
    }

    pub fn git_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env("PATH", crate::path()).envs(variables.iter().copied());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.path());
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "protocol.file.allow=always",
        ]);
        succeed(git.args(arguments)).trim_end().to_owned()
    }
}

/// `git http-backend`, serving one repository.
pub struct GitServer {
    pub url: String,
    pub server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    root: PathBuf,
    /// The Authorization header that it asks for.
    login: Option<String>,
    down: bool,
    listings: usize,
}

impl GitServer {
    pub fn http(repository: &Repository) -> Self {
        Self::start(repository, Server::http)
    }

    pub fn https(repository: &Repository) -> Self {
        Self::start(repository, Server::https)
    }

    /// With other routes at the same origin, as a provider has its API.
    pub fn beside(repository: &Repository, routes: Router) -> Self {
        Self::start(repository, |git| Server::https(git.merge(routes)))
    }

    fn start(repository: &Repository, serve: impl FnOnce(Router) -> Server) -> Self {
        let state = Arc::new(Mutex::new(State {
            root: repository.path().join(".git"),
            ..State::default()
        }));
        let shared = state.clone();
        let handle = async move |request: Parts, body: Bytes| {
            tokio::task::spawn_blocking(move || answer(&shared, &request, &body)).await.unwrap()
        };
        let server = serve(Router::new().fallback(handle));
        Self { url: format!("{}/team/apps.git", server.url), server, state }
    }

    pub fn require_password(&self, username: &str, password: &str) {
        self.require(&format!(
            "Basic {}",
            BASE64_STANDARD.encode(format!("{username}:{password}"))
        ));
    }

    pub fn require(&self, authorization: &str) {
        self.state.lock().login = Some(authorization.to_owned());
    }

    pub fn set_down(&self, down: bool) {
        self.state.lock().down = down;
    }

    /// How often a client has begun by asking for the references.
    pub fn listings(&self) -> usize {
        self.state.lock().listings
    }
}

fn answer(state: &Mutex<State>, request: &Parts, body: &[u8]) -> Response {
    let header = |name: &str| request.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let refusal =
        |status| Response::builder().status(status).header("www-authenticate", "Basic realm=git");
    let mut state = state.lock();
    let refused = match request.uri.path().strip_prefix("/team/apps.git") {
        _ if state.down => Err(503),
        _ if state.login.as_ref().is_some_and(|login| login != header("authorization")) => Err(401),
        path => path.ok_or(404),
    };
    let path = match refused {
        Ok(path) => path,
        Err(status) => return refusal(status).body(Body::empty()).unwrap(),
    };
    state.listings += usize::from(path == "/info/refs");

    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", &state.root).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "tester"),
        ("PATH_INFO", path),
        ("REQUEST_METHOD", request.method.as_str()),
        ("QUERY_STRING", request.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("GIT_PROTOCOL", header("git-protocol")),
    ]);
    drop(state);
    let mut child =
        backend.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(body).ok();
    let mut output = child.wait_with_output().unwrap().stdout;
    let body = output.split_off(output.windows(4).position(|gap| gap == b"\r\n\r\n").unwrap() + 4);
    let headers = str::from_utf8(&output).unwrap().lines().filter_map(|line| line.split_once(": "));
    let response = headers.fold(Response::builder(), |response, (name, value)| match name {
        "Status" => response.status(&value[..3]),
        _ => response.header(name, value),
    });
    response.body(body.into()).unwrap()
}

/// sshd, which lets one new key in as the user who runs the tests.
pub struct SshServer {
    pub url: String,
    pub private_key: String,
    pub known_hosts: String,
    _daemon: Daemon,
    _folder: Folder,
}

impl SshServer {
    pub fn serving(repository: &Repository) -> Self {
        let (folder, port) = (Folder::with(&[]), free_port());
        let here = folder.path().display();
        program("ssh");
        for key in ["host", "user"] {
            let mut keygen = program("ssh-keygen");
            succeed(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &format!("{here}/{key}")]));
        }
        let config = folder.write("config", format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {here}/host\nAuthorizedKeysFile {here}/user.pub\n\
             PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        ));
        // Run as root, sshd needs this, and only a booted system has it.
        fs::create_dir_all("/run/sshd").ok();
        let log = folder.path().join("log");
        let daemon = Daemon::start(program("sshd").args(["-D", "-e", "-f"]).arg(config), &log);
        eventually(|| {
            TcpStream::connect(("127.0.0.1", port)).map_err(|_| fs::read_to_string(&log))
        });

        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        let user = succeed(Command::new("id").arg("-un"));
        Self {
            url: format!(
                "ssh://{}@127.0.0.1:{port}{}",
                user.trim_end(),
                repository.path().display()
            ),
            private_key: read("user"),
            known_hosts: format!("[127.0.0.1]:{port} {}", read("host.pub")),
            _daemon: daemon,
            _folder: folder,
        }
    }
}

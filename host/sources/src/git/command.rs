use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::Error;
use crate::{Cancellation, Redactor, Window};

/// The most bytes of a program's messages that are kept.
const LONGEST_MESSAGES: usize = 8 << 10;

/// One run of the `git` program, or of one that is run in the same way.
pub struct Invocation {
    command: Command,
    settings: usize,
    output_limit: usize,
    cancellation: Cancellation,
    /// Texts that must not reach an error message, and what to show for each.
    hidden: Vec<(String, String)>,
    /// The credentials that the server is sent, and may repeat.
    pub(super) redactor: Redactor,
}

impl Invocation {
    /// Runs git on the repository whose top `directory` is, be it a checkout or bare. Left to
    /// search, git would take an enclosing repository in the place of a damaged one.
    pub fn new(directory: &Path, arguments: &[&str]) -> Self {
        let mut git = Self::within(directory, arguments);
        let above = directory.join("..").canonicalize().unwrap_or_default();
        match directory.join(".git").exists() {
            // Naming a checkout's `.git` would get round git's check of who owns it.
            true => git.env("GIT_CEILING_DIRECTORIES", above),
            false => git.env("GIT_DIR", "."),
        };
        git
    }

    /// Has git look for the checkout that `directory` is in.
    pub(super) fn within(directory: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(directory).args(arguments);
        command.env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        // A git hook runs with these set, for its own repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok());
        Self { settings: inherited.unwrap_or(0), ..Self::of(command) }
    }

    /// Runs a program in its own home, and shows it nothing of the environment but the way to
    /// programs, proxies and certificates.
    pub fn isolated(
        program: impl AsRef<OsStr>,
        home: &Path,
        directory: &Path,
        arguments: &[&str],
    ) -> Self {
        let is_passed = |name: &str| {
            matches!(name, "PATH" | "SSL_CERT_FILE" | "SSL_CERT_DIR" | "GIT_SSL_CAINFO")
                || name.to_uppercase().ends_with("_PROXY")
        };
        // To search a cleared environment's `PATH`, std would fork the whole process, which costs
        // about as much as a short run of git.
        let program = Path::new(&program);
        let mut command = Command::new(on_path(program).as_deref().unwrap_or(program));
        command.args(arguments).current_dir(directory).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed)));
        command
            .env("HOME", home)
            .env("TMPDIR", home)
            .env("LC_ALL", "C")
            .env("GIT_TERMINAL_PROMPT", "0");
        Self::of(command)
    }

    /// The one other program that reading a repository may need.
    pub(super) fn gpg(arguments: &[&str]) -> Self {
        let mut command = Command::new("gpg");
        command.args(arguments).env("LC_ALL", "C");
        Self::of(command)
    }

    fn of(command: Command) -> Self {
        Self {
            command,
            settings: 0,
            output_limit: usize::MAX,
            cancellation: Cancellation::default(),
            hidden: Vec::new(),
            redactor: Redactor::default(),
        }
    }

    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.command.env(name, value);
        self
    }

    /// Has the program stopped when the work that it is part of is cancelled.
    pub fn stop_on(&mut self, cancellation: &Cancellation) -> &mut Self {
        self.cancellation = cancellation.clone();
        self
    }

    /// Makes it an error for the program to print more than this many bytes.
    pub(crate) fn limit_output(&mut self, bytes: usize) -> &mut Self {
        self.output_limit = bytes;
        self
    }

    /// Takes away the proxies, whose URLs may hold passwords, and names one that cannot be reached.
    pub(crate) fn block_proxies(&mut self) -> &mut Self {
        let names = self.command.get_envs().filter_map(|(name, _)| name.to_str());
        let proxies = names.filter(|name| name.to_uppercase().ends_with("_PROXY"));
        for name in proxies.map(str::to_owned).collect::<Vec<_>>() {
            self.command.env_remove(name);
        }
        self.env("HTTP_PROXY", "http://127.0.0.1:0").env("HTTPS_PROXY", "http://127.0.0.1:0")
    }

    pub fn config(&mut self, key: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        let index = self.settings;
        self.settings += 1;
        self.env(&format!("GIT_CONFIG_KEY_{index}"), key);
        self.env(&format!("GIT_CONFIG_VALUE_{index}"), value);
        self.env("GIT_CONFIG_COUNT", (index + 1).to_string())
    }

    pub fn hide(&mut self, text: &str, shown: String) -> &mut Self {
        self.hidden.push((text.to_owned(), shown));
        self
    }

    pub fn text(&mut self, window: Window) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.bytes(&[], window)?).into_owned())
    }

    pub fn bytes(&mut self, input: &[u8], window: Window) -> Result<Vec<u8>, Error> {
        if self.cancellation.is_cancelled() {
            return Err(Error::Timeout);
        }
        // Its own group lets ssh and the HTTP helper be stopped with it.
        self.command.process_group(0);
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let doing = format!("running {}", self.command.get_program().display());
        let limit = self.output_limit;
        let finished = self
            .command
            .spawn()
            .and_then(|child| finish(child, input, limit, window, &self.cancellation));
        match finished.map_err(Error::io(doing))? {
            (_, output, _) if output.len() > limit => {
                Err(Error::Git(format!("it printed more than {limit} bytes (--max-output)")))
            }
            (status, output, _) if status.success() => Ok(output),
            _ if window.remaining().is_zero() => Err(Error::Timeout),
            (status, _, messages) => Err(Error::Git(self.summarize(status, &messages))),
        }
    }

    fn summarize(&self, status: ExitStatus, messages: &[u8]) -> String {
        let is_cut = messages.len() == LONGEST_MESSAGES;
        let mut messages = String::from_utf8_lossy(messages).into_owned();
        if is_cut {
            // Half a credential would not be recognised.
            messages.truncate(messages.rfind(char::is_whitespace).unwrap_or(0));
        }
        for (text, shown) in self.hidden.iter().filter(|(text, _)| !text.is_empty()) {
            messages = messages.replace(text, shown);
        }
        let messages = self.redactor.redact(&messages);
        // What follows the first empty line is general advice.
        let lines = messages.lines().map(str::trim).take_while(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches("fatal: ")).collect();
        if lines.is_empty() {
            format!("{} ended with {status}", self.command.get_program().display())
        } else {
            lines.join("; ")
        }
    }
}

/// A relative entry of the `PATH` is passed over, since it would lead into the user's files.
pub(crate) fn on_path(name: &Path) -> Option<PathBuf> {
    let search = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&search).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|program| program.is_file())
}

fn finish(
    mut child: Child,
    input: &[u8],
    output_limit: usize,
    window: Window,
    cancellation: &Cancellation,
) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
    let group = Pid::from_child(&child);
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (running, finished) = mpsc::channel::<()>();
    let (mut output, mut messages) = (Vec::new(), Vec::new());
    let status = thread::scope(|scope| {
        scope.spawn(move || {
            if cancellation.receive(&finished, window.deadline) == Err(RecvTimeoutError::Timeout) {
                // git removes its lock files on the first signal.
                kill_process_group(group, Signal::TERM).ok();
                if finished.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                    kill_process_group(group, Signal::KILL).ok();
                }
            }
        });
        scope.spawn(move || stdin.write_all(input));
        scope.spawn(|| {
            (&mut stderr).take(LONGEST_MESSAGES as u64).read_to_end(&mut messages)?;
            io::copy(&mut stderr, &mut io::sink())
        });
        // The pipe closes at the limit, which ends a program that goes on printing.
        let read = stdout.take((output_limit as u64).saturating_add(1)).read_to_end(&mut output);
        let status = child.wait();
        drop(running);
        read.and(status)
    })?;
    Ok((status, output, messages))
}

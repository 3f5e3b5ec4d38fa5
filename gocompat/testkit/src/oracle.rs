use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::{Answer, Json, take_answer};

/// The running oracle. Its methods panic if Go is missing or the program dies.
pub struct Oracle {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Oracle {
    /// Builds and starts it with `go run`.
    pub fn start() -> Self {
        let mut process = Command::new("go")
            .args(["run", "."])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../oracle"))
            .env("TZ", "UTC")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the oracle needs Go 1.26 on the PATH");
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Self { process, replies }
    }

    /// Go's answer to a request, which names its operation in `op`.
    pub fn ask(&mut self, request: &Json) -> Answer {
        let requests = self.process.stdin.as_mut().expect("stdin is piped");
        let mut reply = String::new();
        let sent = requests.write_all(format!("{request}\n").as_bytes());
        sent.and_then(|()| self.replies.read_line(&mut reply))
            .ok()
            .and_then(|_| take_answer(&mut serde_json::from_str(&reply).ok()?))
            .unwrap_or_else(|| panic!("the oracle gave no answer to {request}"))
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // Waiting closes its input, and that ends it.
        let _ = self.process.wait();
    }
}

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::{documents, name_of, path, path_with_tools};

/// The binary that cargo built beside this test, with none of the user's settings.
pub fn strew() -> Command {
    let profile = profile_directory();
    let mut command = Command::new(profile.join("strew"));
    command.env_clear().env("PATH", path());
    command
        .env("STREW_CACHE_DIR", profile.join("test-cache"))
        .env("HOME", profile.join("test-home"));
    command
}

/// The same with Helm and Kustomize. Its cache, which is in `scratch`, starts with only the modules.
pub fn strew_with_tools(scratch: &Folder) -> Command {
    let (cache, modules) =
        (scratch.path().join("cache"), profile_directory().join("test-cache/modules"));
    if !cache.exists() {
        [&cache, &modules].into_iter().try_for_each(std::fs::create_dir_all).unwrap();
        std::os::unix::fs::symlink(modules, cache.join("modules")).unwrap();
    }
    let mut command = strew();
    command.env("PATH", path_with_tools()).env("STREW_CACHE_DIR", cache);
    command
}

fn profile_directory() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// A temporary directory that stands for a user's.
pub struct Folder(TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| drop(folder.write(name, text)));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The file appears whole, as in a mounted ConfigMap.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(self.path().join(".writing"), content).unwrap();
        std::fs::rename(self.path().join(".writing"), &path).unwrap();
        path
    }

    pub fn link(&self, name: &str, target: &str) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// Runs `strew render` in the folder.
    pub fn render(&self, arguments: &[&str]) -> Outcome {
        self.strew(&[&["render"], arguments].concat())
    }

    pub fn strew(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(strew().current_dir(self.path()).args(arguments), "")
    }
}

impl Outcome {
    pub fn of(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Pipes manifests into `strew render`.
    pub fn of_rendering(input: &str, arguments: &[&str]) -> Self {
        Self::of(strew().current_dir("/").args(["render", "-"]).args(arguments), input)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}{:.4000}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "{text:?} is not in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "{text:?} is not in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn hides(&self, text: &str) -> &Self {
        assert!(
            !self.stderr.contains(text) && !self.stdout.contains(text),
            "{text:?} is in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn objects(&self) -> Vec<Value> {
        documents(&self.stdout)
    }

    pub fn names(&self) -> Vec<String> {
        self.objects().iter().map(name_of).collect()
    }
}

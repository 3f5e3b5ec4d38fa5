use sha2::{Digest, Sha256};

use super::{Asked, Reply};

type Fault = dyn FnMut(&Asked) -> Option<Reply> + Send;

/// What every owner has, but for `missing`, who does not exist.
pub struct World {
    pub repositories: Vec<Repo>,
    /// The open pull requests of each repository.
    pub pulls: Vec<Pull>,
    /// The most that a page holds, whatever is asked for.
    pub page_limit: usize,
    /// Each request, and the status of its reply.
    pub log: Vec<(Asked, u16)>,
    pub(super) fault: Option<Box<Fault>>,
}

pub struct Repo {
    pub id: i64,
    pub name: String,
    pub topics: Vec<&'static str>,
    pub archived: bool,
    /// The first is the default, and only that one has the files.
    pub branches: Vec<&'static str>,
    pub files: Vec<&'static str>,
}

pub struct Pull {
    pub number: i64,
    pub title: String,
    pub branch: String,
    pub target: &'static str,
    pub labels: Vec<&'static str>,
}

impl Default for World {
    fn default() -> Self {
        let repositories = vec![
            Repo {
                topics: vec!["service", "go"],
                branches: vec!["main", "feature/Big_One"],
                files: vec!["deploy/app one.yaml", "README.md"],
                ..Repo::new(1_296_269, "api")
            },
            Repo {
                archived: true,
                branches: vec!["trunk"],
                files: vec!["README.md"],
                ..Repo::new(2, "example-apps")
            },
            Repo { topics: vec!["web"], ..Repo::new(3, "test-app") },
            Repo { branches: Vec::new(), ..Repo::new(4, "empty") },
        ];
        let pulls = vec![
            Pull { labels: vec!["preview", "team a"], ..Pull::new(7) },
            Pull {
                title: "Say \"hi\"\\\nto {{.author}} & {{author}}".into(),
                branch: "Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters"
                    .into(),
                target: "release/1.0",
                ..Pull::new(1_000_000)
            },
        ];
        Self { repositories, pulls, page_limit: 100, log: Vec::new(), fault: None }
    }
}

impl World {
    pub(super) fn of(&self, owner: &str) -> Option<&[Repo]> {
        (owner != "missing").then_some(&self.repositories)
    }

    /// By name or by number.
    pub(super) fn repository(&self, name: &str) -> Option<&Repo> {
        self.repositories.iter().find(|repo| repo.name == name || repo.id.to_string() == name)
    }

    pub(super) fn pulls_of(&self, repository: &str) -> Option<&[Pull]> {
        (!repository.ends_with("missing")).then_some(&self.pulls)
    }
}

impl Repo {
    pub fn new(id: i64, name: &str) -> Self {
        let (topics, files) = Default::default();
        Self { id, name: name.into(), topics, archived: false, branches: vec!["main"], files }
    }

    pub(super) fn default_branch(&self) -> Option<&'static str> {
        self.branches.first().copied()
    }

    pub(super) fn branch(&self, name: &str) -> Option<&'static str> {
        self.branches.iter().copied().find(|own| *own == name)
    }

    pub(super) fn sha(&self, branch: &str) -> String {
        sha(&format!("{} {branch}", self.name))
    }

    pub(super) fn uuid(&self) -> String {
        format!("00000000-0000-4000-8000-{:012}", self.id)
    }

    pub(super) fn https_url(&self) -> String {
        format!("https://git.example.com/acme/{}.git", self.name)
    }

    pub(super) fn ssh_url(&self) -> String {
        format!("ssh://git@git.example.com/acme/{}.git", self.name)
    }

    /// The files of a branch or commit.
    pub(super) fn files_at(&self, revision: &str) -> &[&'static str] {
        let is_default = |branch| revision == branch || revision == self.sha(branch);
        if self.default_branch().is_some_and(is_default) { &self.files } else { &[] }
    }

    pub(super) fn has_file(&self, revision: &str, path: &str) -> bool {
        self.files_at(revision).contains(&path)
    }

    pub(super) fn has_folder(&self, revision: &str, path: &str) -> bool {
        self.files_at(revision).iter().any(|file| file.starts_with(&format!("{path}/")))
    }

    pub(super) fn has(&self, revision: &str, path: &str) -> bool {
        self.has_file(revision, path) || self.has_folder(revision, path)
    }
}

impl Pull {
    pub fn new(number: i64) -> Self {
        let (title, branch) = (format!("Change {number}"), format!("change-{number}"));
        Self { number, title, branch, target: "main", labels: Vec::new() }
    }

    pub(super) fn sha(&self) -> String {
        sha(&self.branch)
    }
}

fn sha(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..20])
}

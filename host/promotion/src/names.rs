//! Names and IDs, which must be the ones that Kargo would give.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use go_kargo::{Artifacts, Chart, Origin, urls};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use ulid::{Generator, Ulid};

pub fn freight(origin: &Origin, contents: &Artifacts) -> String {
    let commits = contents.commits.iter().map(|commit| match &*commit.tag {
        "" => format!("{}:{}", urls::git(&commit.repo_url), commit.id),
        tag => format!("{}:{tag}:{}", urls::git(&commit.repo_url), commit.id),
    });
    let images =
        contents.images.iter().map(|it| format!("{}:{}@{}", it.repo_url, it.tag, it.digest));
    let charts = contents
        .charts
        .iter()
        .map(|Chart { repo_url, name, version }| format!("{}:{version}", chart(repo_url, name)));
    let others = contents
        .artifacts
        .iter()
        .map(|it| format!("{}:{}:{}", it.artifact_type, it.subscription_name, it.version));
    let mut parts: Vec<_> = commits.chain(images).chain(charts).chain(others).collect();
    parts.sort();
    sha1(&format!("{origin}:{}", parts.join("|")))
}

/// A chart's identity. URL and name are joined as a path, so that `//` becomes one slash.
pub fn chart(url: &str, name: &str) -> String {
    clean_path(&format!("{}/{name}", urls::chart(url)))
}

/// A path without empty steps, `.` and `..`, as seen from a root that cannot be left.
pub fn clean_path(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            name => steps.push(name),
        }
    }
    steps.join("/")
}

pub fn collection<'a>(freight: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = freight.collect();
    names.sort_unstable();
    sha1(&names.join(","))
}

/// A name for a Promotion or an AnalysisRun. A Stage's later ones sort after its earlier ones.
pub fn in_order(stage: &str, id: &str) -> String {
    static CLOCK: Mutex<Generator> = Mutex::new(Generator::new());
    let moment = CLOCK.lock().generate().unwrap_or_else(|_| Ulid::new());
    format!("{stage:.218}.{moment}.{id:.7}").to_lowercase()
}

pub fn label_value(name: &str) -> String {
    if name.len() <= 63 {
        return name.to_owned();
    }
    format!(
        "{}-{:.8}",
        format!("{name:.54}").trim_end_matches('-'),
        hex::encode(Sha256::digest(name))
    )
}

/// Two words that no other Freight goes by.
pub fn alias(is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::from_fn(|| petname::petname(2, "-"));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

fn sha1(text: &str) -> String {
    hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, text.as_bytes()))
}

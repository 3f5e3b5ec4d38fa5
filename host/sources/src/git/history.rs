//! A remote's commits and tags, with who made them and when.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::mirror::Mirror;
use super::{Error, Invocation, Refs};
use crate::Window;

/// A commit, or a tag and the commit that it names.
#[derive(Clone, Default)]
pub struct Entry {
    pub commit: String,
    /// When the commit, or an annotated tag, was made, with its maker's offset.
    pub date: String,
    pub author: String,
    pub committer: String,
    pub subject: String,
    pub tag: String,
    pub tagger: String,
    pub annotation: String,
}

/// One remote as one credential sees it, with all the past of whatever is asked about.
pub struct History {
    pub(super) mirror: Arc<Mirror>,
    pub(super) window: Window,
}

impl History {
    pub fn references(&self) -> Result<Arc<Refs>, Error> {
        self.mirror.refs(self.window)
    }

    /// The first parents from `tip` on, which is where `reference` was seen.
    pub fn commits(
        &self,
        (reference, tip): (&str, &str),
        since: Option<Timestamp>,
        skip: usize,
        limit: usize,
    ) -> Result<Vec<Entry>, Error> {
        let kept = hex::encode(&crate::Fingerprint::of(reference).0[..16]);
        let refspec = format!("{reference}:refs/strew/{kept}");
        let format = "--format=%H%x00%cI%x00%an <%ae>%x00%cn <%ce>%x00%s";
        let mut options = vec![format!("--skip={skip}"), format!("--max-count={limit}")];
        options.extend(since.map(|since| format!("--since={since}")));
        let options: Vec<_> = options.iter().map(String::as_str).collect();
        let arguments = [&["log", "--first-parent", format], &options[..], &[tip, "--"]].concat();
        self.mirror.healing(self.window, || {
            self.mirror.fetch_whole(&refspec, tip, self.window)?;
            Ok(entries(&self.read(&arguments, "")?))
        })
    }

    /// The newest first.
    pub fn tags(&self, references: &Refs) -> Result<Vec<Entry>, Error> {
        let state: Vec<_> =
            references.0.iter().filter(|(name, _)| name.starts_with("refs/tags/")).collect();
        let of = |commit: &str| {
            format!(
                "%({commit}objectname)%00%(creatordate:iso-strict)%00%({commit}authorname) %({commit}authoremail)%00\
                     %({commit}committername) %({commit}committeremail)%00%({commit}contents:subject)%00%(refname:strip=2)"
            )
        };
        let annotation = "%00%(taggername) %(taggeremail)%00%(contents:subject)";
        let format = format!(
            "--format=%(if)%(*objectname)%(then){}{annotation}%(else){}%(end)",
            of("*"),
            of("")
        );
        let list = || self.run(&["for-each-ref", "--sort=-creatordate", &format, "refs/tags"], "");
        self.mirror.healing(self.window, || {
            self.mirror.fetch_whole("refs/tags/*:refs/tags/*", &state, self.window)?;
            Ok(entries(&self.mirror.answers.once(&state, list)?))
        })
    }

    /// What each of these commits changed in its first parent.
    pub fn changed_paths(&self, commits: &[&str]) -> Result<BTreeMap<String, Vec<String>>, Error> {
        if commits.is_empty() {
            return Ok(BTreeMap::new());
        }
        let arguments = [
            "log",
            "--no-walk",
            "--stdin",
            "-m",
            "--first-parent",
            "--no-renames",
            "--name-only",
            "-z",
            "--format=/%H",
        ];
        let input = commits.join("\n") + "\n";
        let text = self.mirror.healing(self.window, || self.read(&arguments, &input))?;
        let (mut all, mut commit) = (BTreeMap::<_, Vec<_>>::new(), "");
        // No path starts with a slash.
        for word in text
            .split('\0')
            .map(|word| word.trim_start_matches('\n'))
            .filter(|word| !word.is_empty())
        {
            match word.strip_prefix('/') {
                Some(next) => commit = next,
                None => all.entry(commit.to_owned()).or_default().push(word.to_owned()),
            }
        }
        Ok(all)
    }

    /// For a question about fixed commits.
    fn read(&self, arguments: &[&str], input: &str) -> Result<Arc<str>, Error> {
        self.mirror.answers.once((arguments, input), || self.run(arguments, input))
    }

    fn run(&self, arguments: &[&str], input: &str) -> Result<Arc<str>, Error> {
        let output = Invocation::new(&self.mirror.directory, arguments)
            .bytes(input.as_bytes(), self.window)?;
        Ok(String::from_utf8_lossy(&output).into())
    }
}

fn entries(text: &str) -> Vec<Entry> {
    let entry = |line: &str| {
        let mut fields = line.split('\0');
        let [commit, date, author, committer, subject, tag, tagger, annotation] =
            std::array::from_fn(|_| fields.next().unwrap_or_default().to_owned());
        Entry { commit, date, author, committer, subject, tag, tagger, annotation }
    };
    text.lines().map(entry).collect()
}

//! A snapshot's files one by one, for those who copy a part of it.

use std::collections::BTreeMap;
use std::path::Path;

use aws_lc_rs::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY};

use super::snapshot::{Content, Entry, read_all};
use super::{Error, Snapshot, working_tree};
use crate::Window;

/// What is at a path. A link is not followed.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    File(&'a Content),
    Link(&'a str),
    Directory,
}

/// Where a path leads.
pub struct Route<'a> {
    /// The path with every link in it replaced. Nothing need be there.
    pub real: String,
    /// The links on the way, each with its target.
    pub links: Vec<(String, &'a str)>,
}

impl Snapshot {
    /// All that a directory holds, under a name that stands for a commit's.
    pub fn of_directory(directory: &Path, name: String) -> Result<Self, Error> {
        let mut entries = BTreeMap::new();
        working_tree::add_directory(directory, &mut entries)?;
        Ok(Self::new(name, entries, usize::MAX))
    }

    pub fn empty() -> Self {
        Self::new(String::new(), BTreeMap::new(), 0)
    }

    /// The root's path is empty.
    pub fn node(&self, path: &str) -> Option<Node<'_>> {
        if path.is_empty() { Some(Node::Directory) } else { self.entries.get(path).map(Node::of) }
    }

    /// Everything below a directory, at any depth, sorted by path.
    pub fn below<'a>(
        &'a self,
        directory: &str,
    ) -> impl Iterator<Item = (&'a str, Node<'a>)> + use<'a> {
        let prefix = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let following = self.entries.range(prefix.clone()..);
        following
            .take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(path, entry)| (path.as_str(), Node::of(entry)))
    }
}

impl<'a> Node<'a> {
    fn of(entry: &'a Entry) -> Self {
        match entry {
            Entry::File(content) => Self::File(content),
            Entry::Link(target) => Self::Link(target),
            Entry::Directory => Self::Directory,
            Entry::Mounted(inner) => Self::of(inner),
        }
    }
}

impl Content {
    /// Git's name for these bytes, so that a file on disk compares with one in a commit.
    pub fn id(&self, window: Window) -> Result<&str, Error> {
        match self {
            Self::Blob { object, .. } => Ok(object),
            Self::OnDisk { id, .. } => {
                if id.get().is_none() {
                    self.read(window)?;
                }
                Ok(id.get().map_or("", |id| id))
            }
        }
    }

    pub fn read(&self, window: Window) -> Result<Vec<u8>, Error> {
        Ok(Self::read_each(&[self], window)?.concat())
    }

    /// Reads several at once. It fails for a file on disk that is no longer what its ID says.
    pub fn read_each(contents: &[&Self], window: Window) -> Result<Vec<Vec<u8>>, Error> {
        let all = read_all(contents.iter().copied(), window)?;
        for (content, bytes) in contents.iter().zip(&all) {
            if let Self::OnDisk { path, id, .. } = content {
                let found = blob_id(bytes);
                if *id.get_or_init(|| found.clone()) != found {
                    return Err(Error::Git(format!(
                        "{} changed while it was read",
                        path.display()
                    )));
                }
            }
        }
        Ok(all)
    }
}

pub(super) fn blob_id(bytes: &[u8]) -> Box<str> {
    let mut hash = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
    hash.update(format!("blob {}\0", bytes.len()).as_bytes());
    hash.update(bytes);
    hex::encode(hash.finish()).into()
}

//! The files that one render may read, and a digest of them.
//!
//! Inputs nest: a kustomization's hold those of its bases, and a release's those of its chart. So
//! what many Applications share is gathered and hashed once.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::Serialize;
use sha2::{Digest as _, Sha256};
use strew_sources::git::{Content, Node};

use crate::fetch::{Tree, window};
use crate::memo::Memo;
use crate::{Error, Result};

/// So much of a compressed file is searched.
const SEARCHED_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Digest([u8; 32]);

#[derive(Clone)]
pub enum Item {
    File(Content),
    /// A file that strew has written, or rewritten.
    Text(Arc<[u8]>),
    Link(String),
    Directory,
}

#[derive(Default)]
pub struct Inputs {
    /// By their paths in the copy.
    items: BTreeMap<String, Item>,
    parts: Vec<Arc<Inputs>>,
    /// Where those of the items that are in a local checkout lie.
    local: Vec<PathBuf>,
    /// The first thing that went wrong. Gathering goes on, so that a change is still noticed.
    pub problem: Option<Error>,
    /// Whether the tool may ask for a file that is not here, though the repository has it.
    pub is_uncertain: bool,
    /// Whether a kustomization among them renders a chart.
    pub has_chart: bool,
    /// Whether one needs the PolicyGenerator.
    pub has_generator: bool,
    pub digest: Digest,
}

/// Finds out which inputs hold any of some words. It reads equal files once.
pub struct Search {
    words: Vec<String>,
    by_content: Memo<String, bool>,
    by_inputs: Memo<Digest, bool>,
}

impl Inputs {
    /// Keeps a failure as the problem, unless there is one already.
    pub fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| _ = self.problem.get_or_insert(error)).ok()
    }

    pub fn fail(&mut self, error: Error) {
        self.problem.get_or_insert(error);
    }

    pub fn insert(&mut self, place: String, item: Item) {
        self.items.insert(place, item);
    }

    pub fn remove(&mut self, place: &str) {
        self.items.remove(place);
    }

    /// Adds a file of a tree at a place of the caller's choice.
    pub fn insert_file(&mut self, place: String, tree: &Tree, path: &str, content: &Content) {
        self.local.extend(tree.local_path(path));
        self.insert(place, Item::File(content.clone()));
    }

    pub fn include(&mut self, part: Arc<Self>) {
        if let Some(problem) = &part.problem {
            self.fail(problem.clone());
        }
        self.is_uncertain |= part.is_uncertain;
        self.has_chart |= part.has_chart;
        self.has_generator |= part.has_generator;
        self.parts.push(part);
    }

    /// Adds what a path leads to, with the links on the way. A directory is added empty. Gives the
    /// real path and what is there.
    pub fn add<'t>(&mut self, tree: &'t Tree, path: &str) -> Option<(String, Node<'t>)> {
        let route = tree.snapshot.route(path)?;
        for (link, target) in route.links {
            self.local.extend(tree.local_path(&link));
            self.insert(tree.place(&link), Item::Link(target.to_owned()));
        }
        let node = tree.snapshot.node(&route.real)?;
        match node {
            Node::File(content) => {
                self.insert_file(tree.place(&route.real), tree, &route.real, content)
            }
            _ => self.insert(tree.place(&route.real), Item::Directory),
        }
        Some((route.real, node))
    }

    /// Adds a file, or a directory with all that it holds and links to.
    pub fn add_all(&mut self, tree: &Tree, path: &str) {
        let (mut pending, mut entered) = (vec![path.to_owned()], HashSet::new());
        while let Some(path) = pending.pop() {
            let Some((real, Node::Directory)) = self.add(tree, &path) else { continue };
            for (path, node) in tree.snapshot.below(&real).filter(|_| !entered.contains(&real)) {
                match node {
                    Node::File(content) => self.insert_file(tree.place(path), tree, path, content),
                    Node::Link(_) => pending.push(path.to_owned()),
                    Node::Directory => {}
                }
            }
            entered.insert(real);
        }
    }

    pub fn finish(mut self) -> Arc<Self> {
        let describe = |item: &Item| match item {
            Item::File(content) => {
                Ok(format!("file {}", content.id(window()).map_err(Error::local)?))
            }
            Item::Text(text) => Ok(format!("text {}", hex::encode(Sha256::digest(text)))),
            Item::Link(target) => Ok(format!("link {target}")),
            Item::Directory => Ok("directory".to_owned()),
        };
        let items = self.items.values().map(describe).collect::<Result<Vec<_>>>();
        let items = self.attempt(items);
        let parts: Vec<_> = self.parts.iter().map(|part| part.digest).collect();
        let problem = self.problem.as_ref().map(Error::to_string);
        self.digest = Digest::of(&(Vec::from_iter(self.items.keys()), items, parts, problem));
        Arc::new(self)
    }

    /// Every path in a local checkout that is among them.
    pub fn local_paths(&self) -> impl Iterator<Item = &Path> {
        self.with_parts().into_iter().flat_map(|part| &part.local).map(PathBuf::as_path)
    }

    /// Makes the copy. No file of it is executable.
    pub fn copy_to(&self, root: &Path) -> Result<()> {
        let mut items = BTreeMap::new();
        for (place, item) in self.with_parts().into_iter().flat_map(|part| &part.items) {
            if !matches!(items.get(place), Some(Item::Text(_))) {
                items.insert(place, item.clone());
            }
        }
        let files = items.values().filter_map(|item| match item {
            Item::File(content) => Some(content),
            _ => None,
        });
        let contents = Content::read_each(&files.collect::<Vec<_>>(), window());
        let mut contents = contents.map_err(Error::local)?.into_iter();
        // Links come last, so that nothing is written through one.
        let (links, others): (Vec<_>, Vec<_>) =
            items.iter().partition(|(_, item)| matches!(item, Item::Link(_)));
        for (place, item) in others.into_iter().chain(links) {
            let path = root.join(place);
            let mut write = || {
                if go_glob::clean(place).as_ref() != Some(place) {
                    return Err(io::ErrorKind::InvalidFilename.into());
                }
                fs::create_dir_all(path.parent().unwrap_or(root))?;
                match item {
                    Item::File(_) => fs::write(&path, contents.next().unwrap_or_default()),
                    Item::Text(text) => fs::write(&path, text),
                    Item::Link(target) => std::os::unix::fs::symlink(target, &path),
                    Item::Directory => fs::create_dir_all(&path),
                }
            };
            write().map_err(|cause| Error::local(format_args!("cannot copy {place}: {cause}")))?;
        }
        Ok(())
    }

    /// These and all that they include, each once.
    fn with_parts(&self) -> Vec<&Self> {
        let (mut all, mut seen, mut next) = (vec![self], HashSet::new(), 0);
        while let Some(inputs) = all.get(next) {
            let parts = inputs.parts.iter().filter(|part| seen.insert(Arc::as_ptr(part)));
            all.extend(parts.map(Arc::as_ref).collect::<Vec<_>>());
            next += 1;
        }
        all
    }
}

impl Digest {
    pub fn of(value: &impl Serialize) -> Self {
        let mut hash = io::BufWriter::new(Sha256::new());
        serde_json::to_writer(&mut hash, value).expect("what is hashed is plain JSON");
        Self(hash.into_inner().expect("hashing does not fail").finalize().into())
    }

    pub fn hex(self) -> String {
        hex::encode(self.0)
    }
}

impl Search {
    pub fn new(words: Vec<String>) -> Self {
        Self { words, by_content: Memo::default(), by_inputs: Memo::default() }
    }

    /// What cannot be read may hold anything.
    pub(crate) fn finds_in(&self, inputs: &Inputs) -> bool {
        self.by_inputs.get_without_waiting(inputs.digest, || {
            let holds = |item: &Item| match item {
                Item::File(content) => content.id(window()).map_or(true, |id| {
                    let read =
                        || content.read(window()).map_or(true, |it| self.finds_in_bytes(&it));
                    self.by_content.get(id.to_owned(), read)
                }),
                Item::Text(text) => self.finds_in_bytes(text),
                Item::Link(_) | Item::Directory => false,
            };
            inputs.items.values().any(holds) || inputs.parts.iter().any(|it| self.finds_in(it))
        })
    }

    /// A packaged chart is searched as it is unpacked.
    pub(crate) fn finds_in_bytes(&self, bytes: &[u8]) -> bool {
        let mut unpacked = Vec::new();
        let mut decoder = flate2::read::GzDecoder::new(bytes).take(SEARCHED_BYTES);
        let is_packed =
            bytes.starts_with(&[0x1f, 0x8b]) && decoder.read_to_end(&mut unpacked).is_ok();
        let text = encoding_rs::UTF_8.decode(if is_packed { &unpacked } else { bytes }).0;
        self.words.iter().any(|word| text.contains(word))
    }
}

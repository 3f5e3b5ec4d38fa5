//! Reads the objects in the files, directories and pipes that a user names.

mod manifest;
mod walk;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use strew_engine::{Key, Kind, Object};

use self::manifest::{Contents, Manifest};
use self::walk::Walk;
pub use self::walk::shell_word;
use crate::diagnostic::Diagnostic;
use crate::predict::is_parent;

#[derive(Args, Clone)]
pub struct InputOptions {
    /// Files and directories of YAML or JSON; - is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// The namespace of objects that name none [default: argocd for Argo CD's, else default]
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,

    /// Leave out what matches this .gitignore pattern when walking a directory
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
}

/// Has paths read from a copy of how they once were.
pub struct Relocation<'a> {
    /// None for a path that stays where it is.
    pub locate: &'a (dyn Fn(&Path) -> Option<PathBuf> + Sync),
    /// The copy's root, and what messages call it.
    pub root: &'a Path,
    pub name: &'a str,
}

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Whether the user named it, and did not just name a directory above it.
    named: bool,
}

/// Where an object is written.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<File>,
    /// The line on which its document starts.
    pub line: usize,
    /// Where it is in the document, if that is a `List`.
    pub pointer: String,
    /// Whether its text must be kept out of messages.
    pub secret: bool,
}

#[derive(Default)]
pub struct Input {
    pub objects: Vec<Object>,
    /// Those of the objects that an API expands.
    pub parents: Vec<Arc<Object>>,
    places: BTreeMap<(Kind, Key), Place>,
    /// Objects that two files define differently. The later one counts.
    pub contested: Vec<(Object, [Place; 2])>,
    /// Parents that could not be read. The others can still be rendered.
    pub broken_parents: Vec<Diagnostic>,
    /// Other objects that could not be read, without which no result can be trusted.
    pub broken: Vec<Diagnostic>,
    /// Commands that would give the objects which a tool has to build first.
    pub pipelines: Vec<String>,
}

impl InputOptions {
    pub fn read(&self) -> Result<Input> {
        self.read_with(None, None)
    }

    pub fn read_with(&self, relocation: Option<&Relocation>, more: Option<File>) -> Result<Input> {
        let mut walk = Walk::default();
        for path in &self.paths {
            match relocation.and_then(|relocation| (relocation.locate)(path)) {
                None => walk.add(path, path, &self.exclude)?,
                Some(moved) if moved.exists() => walk.add(&moved, path, &self.exclude)?,
                Some(_) => {}
            }
        }
        let name_of = |path: &Path| {
            let moved = relocation.and_then(|it| {
                Some(format!("{}:{}", it.name, path.strip_prefix(it.root).ok()?.display()))
            });
            moved.unwrap_or_else(|| path.display().to_string())
        };
        let contents = |file| Contents::of(Arc::new(file), self.namespace.as_deref());
        let files = walk.files.par_iter().map(|(path, named)| {
            let (name, bytes) = if path.as_os_str() == "-" {
                let mut bytes = Vec::new();
                (
                    "standard input".to_owned(),
                    std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
                )
            } else {
                (name_of(path), std::fs::read(path))
            };
            let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
            Ok(contents(File { named: *named, ..File::named(name, bytes) }))
        });

        let mut input =
            Input { pipelines: std::mem::take(&mut walk.pipelines), ..Input::default() };
        let mut definitions = BTreeMap::new();
        for contents in files.collect::<Result<Vec<_>>>()?.into_iter().chain(more.map(contents)) {
            walk.skipped.unrelated += usize::from(contents.is_unrelated());
            input.broken.extend(contents.broken);
            input.broken_parents.extend(contents.broken_parents);
            input.pipelines.extend(contents.pipeline);
            for manifest in contents.manifests {
                let identity = (manifest.object.kind.clone(), manifest.object.key());
                definitions.entry(identity).or_insert_with(Vec::new).push(manifest);
            }
        }
        walk.skipped.report();
        definitions.into_iter().for_each(|(identity, manifests)| input.define(identity, manifests));
        input.pipelines.sort();
        input.pipelines.dedup();
        Ok(input)
    }
}

impl Input {
    pub fn place_of(&self, object: &Object) -> Option<&Place> {
        self.places.get(&(object.kind.clone(), object.key()))
    }

    fn define(&mut self, identity: (Kind, Key), mut manifests: Vec<Manifest>) {
        let Some(Manifest { object, place }) = manifests.pop() else { return };
        if is_parent(&object) && !manifests.is_empty() {
            let places = manifests.iter().map(|earlier| &earlier.place).chain([&place]);
            let twice = Diagnostic::new(format!("{object} is defined more than once"));
            let twice = places
                .fold(twice, |diagnostic, place| diagnostic.at(place, "/metadata/name", None));
            return self.broken_parents.push(
                twice.help("render them separately, or leave all but one out with --exclude"),
            );
        }
        if let Some(other) = manifests.into_iter().find(|other| !other.object.same_content(&object))
        {
            self.contested.push((other.object, [other.place, place.clone()]));
        }
        self.places.insert(identity, place);
        self.parents.extend(is_parent(&object).then(|| Arc::new(object.clone())));
        self.objects.push(object);
    }
}

impl Place {
    /// A line of the object's file, unless it may hold a part of a Secret.
    pub fn quotable_line(&self, number: usize) -> Option<String> {
        let (line, text) = (self.file.line(number)?, self.file.text());
        // Only the items of a List and the values of a JSON stream can share a line. Then a brace
        // closes on it before another opens, and is no template's.
        let may_share = !self.pointer.is_empty() || text.trim_start().starts_with('{');
        let is_shared =
            line.replace("{{", "").split_once('}').is_some_and(|(_, rest)| rest.contains('{'));
        let is_secret = self.secret || (may_share && is_shared && mentions_secret(&text));
        (!is_secret).then_some(line)
    }

    /// Where a part of the object is, or failing that, where the object starts.
    pub fn position(&self, pointer: &str) -> go_yaml::Position {
        let found =
            go_yaml::locate(&self.file.bytes, self.line, &format!("{}{pointer}", self.pointer));
        found.unwrap_or(go_yaml::Position { line: self.line, column: 1 })
    }
}

fn mentions_secret(text: &str) -> bool {
    text.as_bytes().windows("secret".len()).any(|word| word.eq_ignore_ascii_case(b"secret"))
}

/// YAML takes a lone carriage return for a line's end, but documents are split at line feeds, so
/// all but the first would be lost.
fn with_line_feeds(bytes: Vec<u8>) -> Vec<u8> {
    match std::str::from_utf8(&bytes) {
        Ok(text) if text.contains("\r---") => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        _ => bytes,
    }
}

impl File {
    pub fn named(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes: with_line_feeds(bytes), named: true }
    }

    /// Counted from 1.
    pub fn line(&self, number: usize) -> Option<String> {
        Some(self.text().lines().nth(number.checked_sub(1)?)?.to_owned())
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }
}

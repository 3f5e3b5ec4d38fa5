//! Reads the objects in the files, directories and pipes that a user names.

mod manifest;
mod walk;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use strew_engine::{Key, Kind, Object};

use self::manifest::{Contents, Manifest};
use self::walk::Walk;
use crate::apis::APIS;
use crate::diagnostic::Diagnostic;

#[derive(Args)]
pub struct InputOptions {
    /// Files and directories of YAML or JSON; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The namespace of objects that name none [default: argocd for Argo CD's, else default]
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,

    /// Leave out what matches this .gitignore pattern when walking a directory
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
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
        let mut walk = Walk::default();
        for path in &self.paths {
            walk.add(path, &self.exclude)?;
        }
        let files = walk.files.par_iter().map(|(path, named)| {
            let (name, bytes) = if path.as_os_str() == "-" {
                let mut bytes = Vec::new();
                (
                    "standard input".to_owned(),
                    std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
                )
            } else {
                (path.display().to_string(), std::fs::read(path))
            };
            let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
            Ok(Contents::of(
                Arc::new(File { name, bytes: with_line_feeds(bytes), named: *named }),
                self.namespace.as_deref(),
            ))
        });

        let mut input =
            Input { pipelines: std::mem::take(&mut walk.pipelines), ..Input::default() };
        let mut definitions = BTreeMap::new();
        for contents in files.collect::<Result<Vec<_>>>()? {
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
        if APIS.iter().any(|api| api.expands(&object.kind)) && !manifests.is_empty() {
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
        self.objects.push(object);
    }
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
    /// Counted from 1.
    pub fn line(&self, number: usize) -> Option<String> {
        Some(self.text().lines().nth(number.checked_sub(1)?)?.to_owned())
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }
}

//! Reads the objects in the files, directories and pipes that a user names.

mod file;
mod generator;
mod listing;
mod manifest;
mod schemas;
mod skipped;
mod walk;

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use strew_engine::{ApiServer, Key, Kind, Object};

pub use self::file::{File, Location, Origin, SNAPSHOT_HEADER};
pub use self::manifest::{Contents, Manifest};
use self::skipped::Reason;
use self::walk::Walk;
pub use self::walk::{Pipeline, shell_word};
use crate::diagnostic::Diagnostic;
use crate::predict::is_parent;

/// What tells an object from every other.
pub type Identity = (Kind, Key);

#[derive(Args, Clone, Default)]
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

    /// Name each file or folder that is not read, with the reason
    #[arg(long)]
    pub list_skipped: bool,

    /// Whether a file that is named beside a directory yields to it, as a snapshot does.
    #[arg(skip)]
    pub directories_win: bool,
}

/// Has paths read from a copy of how they once were.
pub struct Relocation<'a> {
    /// None for a path that stays where it is.
    pub locate: &'a (dyn Fn(&Path) -> Option<PathBuf> + Sync),
    /// The copy's root, and what it is a copy of.
    pub root: &'a Path,
    pub original: &'a Path,
    /// What messages call the copy, if not by its path.
    pub name: Option<&'a str>,
}

/// What has been read, before it is decided which definition of each object counts.
#[derive(Default)]
pub struct Files {
    pub contents: Vec<Contents>,
    pub pipelines: Vec<Pipeline>,
    /// The real path of each folder that has a kustomization.
    pub kustomizations: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Input {
    pub objects: Vec<Object>,
    /// Those of the objects that an API expands.
    pub parents: Vec<Arc<Object>>,
    /// Objects that a change has deleted, which must not be read from a cluster in their place.
    pub deleted: Vec<Identity>,
    pub places: BTreeMap<Identity, Location>,
    /// Objects that two files define differently. The later one counts.
    pub contested: Vec<(Object, [Location; 2])>,
    /// Objects that a snapshot holds, and another file too.
    pub superseded: HashSet<Identity>,
    /// Parents that could not be read. The others can still be rendered.
    pub broken_parents: Vec<Diagnostic>,
    /// Applications that could not be read.
    pub broken_applications: Vec<Diagnostic>,
    /// Other objects that could not be read, without which no result can be trusted.
    pub broken: Vec<Diagnostic>,
    /// What would give the objects which a tool has to build first.
    pub pipelines: Vec<Pipeline>,
}

impl InputOptions {
    pub fn read(&self) -> Result<Input> {
        let Files { contents, pipelines, .. } = self.files(None, None)?;
        Ok(Input::of(contents, pipelines, None))
    }

    pub fn files(&self, relocation: Option<&Relocation>, more: Option<File>) -> Result<Files> {
        let mut walk = Walk::default();
        for path in &self.paths {
            match relocation.and_then(|relocation| (relocation.locate)(path)) {
                None => walk.add(path, path, &self.exclude, None)?,
                Some(moved) if moved.exists() => {
                    walk.add(&moved, path, &self.exclude, relocation.map(|it| it.root))?
                }
                Some(_) => {}
            }
        }
        let original =
            |path: &Path| relocation.and_then(|it| it.original_of(path)).or_else(|| real(path));
        let has_directory = self.directories_win && self.paths.iter().any(|path| path.is_dir());
        let contents = |file| Contents::of(Arc::new(file), self.namespace.as_deref());
        let generators = generator::take_from(&mut walk, &original);
        let files = walk.files.par_iter().map(|(path, is_named)| {
            let (name, bytes) = if path.as_os_str() == "-" {
                let mut bytes = Vec::new();
                (
                    "standard input".to_owned(),
                    std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
                )
            } else {
                let name = relocation.and_then(|relocation| relocation.name_of(path));
                (name.unwrap_or_else(|| path.display().to_string()), std::fs::read(path))
            };
            let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
            let origin = match is_named {
                true if has_directory => Origin::BesideDirectory,
                true => Origin::Named,
                false => Origin::Found,
            };
            Ok(contents(File::new(name, bytes, origin).at(original(path))))
        });
        let mut all = files.collect::<Result<Vec<_>>>()?;
        all.extend(more.map(contents));
        for contents in &all {
            let reason = contents.is_encrypted.then_some(Reason::Encrypted);
            if let Some(reason) = reason.or(contents.is_unrelated().then_some(Reason::Unrelated)) {
                walk.skipped.add(reason, &contents.file.name);
            }
        }
        if self.list_skipped {
            walk.skipped.list()
        } else {
            walk.skipped.summarize()
        }

        let mut pipelines = walk.pipelines;
        pipelines.retain(|it| !generators.iter().any(|generator| generator.covers(&it.directory)));
        pipelines.extend(generators);
        pipelines.sort();
        pipelines.dedup();
        let folder_of = |file: &PathBuf| Some(original(file)?.parent()?.to_owned());
        let kustomizations = walk.kustomizations.iter().filter_map(folder_of).collect();
        Ok(Files { contents: all, pipelines, kustomizations })
    }
}

impl Relocation<'_> {
    fn name_of(&self, path: &Path) -> Option<String> {
        Some(format!("{}:{}", self.name?, path.strip_prefix(self.root).ok()?.display()))
    }

    fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let within = path.strip_prefix(self.root).ok()?;
        Some(self.original.join(within).components().collect())
    }
}

/// An absolute path in which no folder is a link. The file itself may be one.
pub fn real(file: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(file.parent()?).canonicalize().ok()?;
    Some(folder.join(file.file_name()?)).filter(|_| file.as_os_str() != "-")
}

pub fn identity(object: &Object) -> Identity {
    (object.kind.clone(), object.key())
}

impl Input {
    /// Of two definitions the later counts, but any file wins over a snapshot.
    /// `server` is asked for its CRDs.
    pub fn of(
        mut all: Vec<Contents>,
        pipelines: Vec<Pipeline>,
        server: Option<&ApiServer>,
    ) -> Self {
        schemas::conform(&mut all, server);
        all.sort_by_key(|contents| !contents.file.yields());
        let (mut input, mut definitions) = (Self { pipelines, ..Self::default() }, BTreeMap::new());
        for contents in all {
            input.broken.extend(contents.broken);
            input.broken_parents.extend(contents.broken_parents);
            input.broken_applications.extend(contents.broken_applications);
            for manifest in contents.manifests {
                definitions
                    .entry(identity(&manifest.object))
                    .or_insert_with(Vec::new)
                    .push(manifest);
            }
        }
        definitions.into_iter().for_each(|(identity, manifests)| input.define(identity, manifests));
        input
    }

    pub fn place_of(&self, object: &Object) -> Option<&Location> {
        self.places.get(&identity(object))
    }

    /// The messages about everything that could not be read.
    pub fn all_broken(&self) -> impl Iterator<Item = &Diagnostic> {
        self.broken.iter().chain(&self.broken_parents).chain(&self.broken_applications)
    }

    fn define(&mut self, identity: Identity, mut manifests: Vec<Manifest>) {
        let Some(Manifest { mut object, place }) = manifests.pop() else { return };
        if !place.file.yields() && manifests.iter().any(|other| other.place.file.yields()) {
            self.superseded.insert(identity.clone());
            for Manifest { object: exported, .. } in
                manifests.iter().filter(|it| it.place.file.yields())
            {
                object.inherit_status(exported);
                let mut labels = exported.metadata.labels.iter();
                if let Some((key, _)) = labels.find(|(key, _)| object.label(key).is_none()) {
                    tracing::info!(
                        "a file's {} wins over a snapshot's, so a label that only that has, such as {key}, does not count",
                        object.kind
                    );
                }
            }
            manifests.retain(|other| other.place.file.origin != Origin::Snapshot);
        }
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

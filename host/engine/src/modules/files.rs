//! Modules on disk. Each is shown to readers as a ConfigMap that changes whenever its files do.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strew_sandbox::{Outline, World};

use super::manifest::Hints;
use super::{MODULE_LABEL, Manifest, manifest};
use crate::store::Feed;
use crate::supervisor::Restart;
use crate::{Informer, Kind, Metadata, Object, Source, StringMap, supervisor};

const MODULE_FILE: Kind = Kind::known("strew.dev/internal", "module file");
/// Polling is surer than inotify, since the kubelet updates a mount by swapping links.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const CODE_ENDINGS: [&str; 3] = [".wasm", ".wasm.gz", ".wasm.zst"];

/// Where the operator keeps modules on disk.
#[derive(Clone, Default)]
pub struct ModuleFiles {
    /// Holds `NAME.wasm` and `NAME.yaml` files, and mounted module ConfigMaps in folders named for them.
    pub directory: Option<PathBuf>,
    /// These win over the directory's.
    pub named: Vec<(String, PathBuf)>,
}

/// A module's two files, of which one may be missing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ModuleFile {
    pub wasm: PathBuf,
    pub manifest: PathBuf,
}

impl ModuleFiles {
    /// None if the operator has named no files.
    pub(super) fn collect(
        self,
        reload: bool,
        size_limit: usize,
    ) -> io::Result<Option<Arc<Informer>>> {
        if self.directory.is_none() && self.named.is_empty() {
            return Ok(None);
        }
        let informer = Informer::new(Source::new(MODULE_FILE, None));
        let mut known = HashMap::new();
        informer.replace(self.scan(&mut known, size_limit)?, 0);
        if reload {
            let watched = Arc::downgrade(&informer);
            supervisor::spawn_thread("module files", Restart::Always, move || {
                let feed = Feed::new(watched.clone());
                loop {
                    feed.update(|informer| match self.scan(&mut known, size_limit) {
                        Ok(modules) => informer.replace(modules, 0),
                        Err(error) => informer.fail(error),
                    });
                    thread::sleep(POLL_INTERVAL);
                }
            })?;
        }
        Ok(Some(informer))
    }

    /// `known` spares the reading of files that have not changed.
    fn scan(
        &self,
        known: &mut HashMap<String, Object>,
        size_limit: usize,
    ) -> io::Result<Vec<Object>> {
        let mut found = Vec::new();
        if let Some(directory) = &self.directory {
            for entry in fs::read_dir(directory).map_err(naming(directory))? {
                found.extend(recognise(&entry.map_err(naming(directory))?.path()));
            }
        }
        found.sort();
        let mut earlier = std::mem::take(known);
        for (name, path) in found.iter().chain(&self.named) {
            let (file, earlier) = (ModuleFile::at(path), earlier.remove(name));
            let stamp = file.stamp();
            let definition = match earlier {
                Some(same) if same.get::<String>("stamp").is_ok_and(|own| own == stamp) => same,
                earlier => file.describe(name, stamp, size_limit, earlier.as_ref())?,
            };
            known.insert(name.clone(), definition);
        }
        Ok(known.values().cloned().collect())
    }
}

/// The name and the place of the module at a path, if there is one.
fn recognise(path: &Path) -> Option<(String, PathBuf)> {
    let name_of = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
    let name = name_of(path).filter(|name| !name.starts_with('.'))?;
    if ["module.wasm", manifest::FILE_NAME, "module.yml"].contains(&name.as_str()) {
        // The directory is itself a mounted ConfigMap.
        let folder = std::path::absolute(path.parent()?).ok()?;
        return Some((name_of(&folder)?, folder));
    }
    if let Some(stem) = CODE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)) {
        return Some((stem.to_owned(), path.to_owned()));
    }
    if path.is_dir() {
        return ModuleFile::at(path).exists().then(|| (name, path.to_owned()));
    }
    // A guard rail may be nothing but its manifest. Other YAML is left alone.
    let (stem, _) = name.rsplit_once('.').filter(|_| is_yaml(path))?;
    let has_code =
        CODE_ENDINGS.iter().any(|it| path.with_file_name(format!("{stem}{it}")).exists());
    let may_be_guard = |text: Vec<u8>| {
        let hints = Hints::of_text(&text, None);
        hints.is_transform
            || hints.is_gate
            || hints.may_replace
            || names_built_in(&text)
            || text.trim_ascii().is_empty()
    };
    (!has_code && fs::read(path).map_or(true, may_be_guard)).then(|| (stem.into(), path.into()))
}

fn names_built_in(manifest: &[u8]) -> bool {
    Manifest::parse_unchecked(manifest).is_ok_and(|it| it.builtin.is_some())
}

fn is_yaml(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml")
}

/// Of `NAME.yaml` and `NAME.yml`, the one that is there.
fn either_ending(yaml: PathBuf) -> PathBuf {
    let yml = yaml.with_extension("yml");
    if yml.exists() && !yaml.exists() { yml } else { yaml }
}

impl ModuleFile {
    /// The path is a folder with `module.wasm` and `module.yaml`, or one of `NAME.wasm` and `NAME.yaml`.
    pub fn at(path: &Path) -> Self {
        if path.is_dir() {
            return Self {
                wasm: path.join("module.wasm"),
                manifest: either_ending(path.join(manifest::FILE_NAME)),
            };
        } else if is_yaml(path) {
            return Self { wasm: path.with_extension("wasm"), manifest: path.to_owned() };
        }
        let is_compressed =
            path.extension().is_some_and(|ending| ending == "gz" || ending == "zst");
        let plain = if is_compressed { path.with_extension("") } else { path.to_owned() };
        Self { wasm: path.to_owned(), manifest: either_ending(plain.with_extension("yaml")) }
    }

    pub fn exists(&self) -> bool {
        self.wasm.is_file() || self.manifest.is_file()
    }

    /// Stops one byte past the limit, which is enough to be refused.
    pub fn read_code(&self, size_limit: usize) -> io::Result<Vec<u8>> {
        let mut code = Vec::new();
        let read = |file: File| file.take(size_limit as u64 + 1).read_to_end(&mut code);
        File::open(&self.wasm).and_then(read).map_err(naming(&self.wasm))?;
        Ok(code)
    }

    /// Empty if there is none.
    pub fn read_manifest(&self) -> io::Result<Vec<u8>> {
        let [yaml, yml] = ["yaml", "yml"].map(|ending| self.manifest.with_extension(ending));
        if yaml.exists() && yml.exists() {
            let clash = format!("{} lies beside it, and only one could count", yml.display());
            return Err(naming(&yaml)(io::Error::other(clash)));
        }
        match fs::read(&self.manifest) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(naming(&self.manifest)),
        }
    }

    /// Differs whenever either file does.
    fn stamp(&self) -> String {
        let stamp = |path| {
            let file = fs::metadata(path).ok()?;
            Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
        };
        format!("{:?}", [&self.wasm, &self.manifest].map(stamp))
    }

    /// A file has no label, so its world is its code's, its manifest's, or what it was before.
    fn describe(
        &self,
        name: &str,
        stamp: String,
        size_limit: usize,
        earlier: Option<&Object>,
    ) -> io::Result<Object> {
        let text = self.read_manifest()?;
        let of_code = self.read_code(size_limit).ok().and_then(|code| {
            Some(Outline::of(&strew_sandbox::decompress(&code, size_limit).ok()?).ok()?.world)
        });
        let of_manifest = || Manifest::parse_unchecked(&text).ok()?.world();
        let world = of_code.or_else(of_manifest).map(World::name);
        // What cannot be told may be a guard rail, which must not be passed over.
        let guess =
            if Hints::of_text(&text, None).is_gate { World::Gate } else { World::Transform };
        let world = world.or_else(|| earlier?.label(MODULE_LABEL)).unwrap_or(guess.name());

        let labels = StringMap::from_iter([(MODULE_LABEL, world)]);
        let metadata = Metadata { name: name.into(), labels, ..Metadata::default() };
        let mut definition = Object::new(MODULE_FILE, metadata);
        definition.set("binaryData", &json!({manifest::FILE_NAME: BASE64_STANDARD.encode(text)}));
        definition.set("file", &serde_json::to_value(self)?);
        definition.set("stamp", &stamp);
        Ok(definition)
    }
}

/// None if the definition does not stand for a file.
pub(super) fn code_of(definition: &Object, size_limit: usize) -> Option<io::Result<Vec<u8>>> {
    let file: ModuleFile =
        (definition.kind == MODULE_FILE).then(|| definition.get("file").ok())??;
    Some(file.read_code(size_limit))
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

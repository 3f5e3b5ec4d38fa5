//! Modules on disk. Each is shown to readers as an object that changes whenever its files do.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Collection, Kind, Metadata, Object, Source};

const MODULE_FILE: Kind = Kind::known("strew.dev/internal", "module file");
/// Looking is surer than inotify, since the kubelet updates a mount by swapping links.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Where the operator keeps modules on disk.
#[derive(Clone, Default)]
pub struct ModuleFiles {
    /// Holds `NAME.wasm` files, and mounted module ConfigMaps in folders named for them.
    pub directory: Option<PathBuf>,
    /// These win over the directory's.
    pub named: Vec<(String, PathBuf)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Location {
    wasm: String,
    manifest: String,
    /// Differs whenever either file does.
    stamp: String,
}

impl ModuleFiles {
    pub(super) fn collect(self, reload: bool) -> io::Result<Arc<Collection>> {
        let collection = Collection::new(Source::new(MODULE_FILE, None));
        collection.replace(self.scan()?, 0);
        if reload && (self.directory.is_some() || !self.named.is_empty()) {
            let watched = Arc::downgrade(&collection);
            thread::Builder::new().name("module files".into()).spawn(move || {
                while let Some(collection) = watched.upgrade() {
                    match self.scan() {
                        Ok(modules) => collection.replace(modules, 0),
                        Err(error) => collection.fail(error.to_string()),
                    }
                    thread::sleep(LOOK_EVERY);
                }
            })?;
        }
        Ok(collection)
    }

    fn scan(&self) -> io::Result<Vec<Object>> {
        let mut found = Vec::new();
        if let Some(directory) = &self.directory {
            let named =
                |error: io::Error| io::Error::other(format!("{}: {error}", directory.display()));
            for entry in fs::read_dir(directory).map_err(named)? {
                found.extend(recognise(&entry.map_err(named)?.path()));
            }
        }
        found.sort();
        let all = found.iter().chain(&self.named);
        Ok(all.map(|(name, wasm)| describe(name, wasm)).collect())
    }
}

/// The name and the code of the module at a path, if there is one.
fn recognise(path: &Path) -> Option<(String, PathBuf)> {
    let name_of = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
    let name = name_of(path).filter(|name| !name.starts_with('.'))?;
    if name == "module.wasm" {
        // The directory is itself a mounted ConfigMap.
        return Some((name_of(&std::path::absolute(path.parent()?).ok()?)?, path.to_owned()));
    }
    match [".wasm", ".wasm.gz", ".wasm.zst"].iter().find_map(|ending| name.strip_suffix(ending)) {
        Some(stem) => Some((stem.to_owned(), path.to_owned())),
        None => Some((name, path.join("module.wasm"))).filter(|(_, wasm)| wasm.exists()),
    }
}

fn describe(name: &str, wasm: &Path) -> Object {
    let wasm = wasm.to_string_lossy().into_owned();
    let manifest = format!("{}.yaml", wasm.rsplit_once(".wasm").map_or(&*wasm, |(stem, _)| stem));
    let stamp = |path| {
        let file = fs::metadata(path).ok()?;
        Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
    };
    let stamp = format!("{:?}", [&wasm, &manifest].map(stamp));
    let mut object =
        Object::new(MODULE_FILE, Metadata { name: name.into(), ..Metadata::default() });
    object.set("location", &Location { wasm, manifest, stamp });
    object
}

/// A module's code and its manifest, which is empty if it has none.
pub(super) fn read(module: &Object, size_limit: usize) -> Result<(Vec<u8>, Vec<u8>), String> {
    let Location { wasm, manifest, .. } = module.get("location").unwrap_or_default();
    let mut code = Vec::new();
    let read =
        File::open(&wasm).and_then(|file| file.take(size_limit as u64 + 1).read_to_end(&mut code));
    read.map_err(|error| format!("{wasm}: {error}"))?;
    match fs::read(&manifest) {
        Ok(text) => Ok((code, text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok((code, Vec::new())),
        Err(error) => Err(format!("{manifest}: {error}")),
    }
}

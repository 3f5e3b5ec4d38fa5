//! Reads the manifests of a directory source.

use serde_json::Value;
use strew_sources::git::Content;

use super::Documents;
use super::document::{Document, invalid_yaml, is_object};
use crate::fetch::window;
use crate::plan::ManifestFile;
use crate::{Error, Installation, Result};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";
/// The repo-server's limit on all the files together, Jsonnet apart.
const MAX_BYTES: u64 = 10_000_000;
/// Larger files than this are refused unread, though they might have a marker.
const MAX_READ_BYTES: u64 = 256 << 20;

pub fn read(files: &[ManifestFile], installation: &dyn Installation) -> Result<Documents> {
    let too_large = || Error::invalid("its manifests are larger than Argo CD's limit of 10 MB");
    let contents: Vec<_> = files.iter().map(|file| &file.content).collect();
    if contents.iter().map(|content| content.size()).sum::<u64>() > MAX_READ_BYTES {
        return Err(too_large());
    }
    let contents = Content::read_each(&contents, window()).map_err(Error::local)?;
    let texts = contents.iter().map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
    let rendered: Vec<_> =
        files.iter().zip(texts).filter(|(_, it)| !it.contains(SKIP_MARKER)).collect();
    let counted = rendered.iter().filter(|(file, _)| file.bundle.is_none());
    if counted.map(|(file, _)| file.content.size()).sum::<u64>() > MAX_BYTES {
        return Err(too_large());
    }

    let mut documents = Vec::new();
    for (file, text) in rendered {
        let objects = match &file.bundle {
            Some(bundle) => {
                installation.jsonnet(&file.path, bundle.to_json()?).and_then(|it| jsonnet(&it))
            }
            None if file.path.ends_with(".json") => json(&text).map(|object| vec![object]),
            None => yaml(&text),
        };
        let added = objects
            .and_then(|all| all.into_iter().try_for_each(|it| Document::add(it, &mut documents)));
        added.map_err(|error| error.about(&file.path))?;
    }
    Ok(documents.into())
}

fn jsonnet(output: &str) -> Result<Vec<Value>> {
    Ok(match json(output)? {
        Value::Array(objects) => objects.into_iter().filter(|it| !it.is_null()).collect(),
        object => vec![object],
    })
}

/// The error gives only a place, since its text may quote a Secret.
fn json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| {
        Error::invalid(format_args!("it is not one JSON value, at line {}", error.line()))
    })
}

/// A file that does not start with an object, and does not look like a manifest, is none.
fn yaml(text: &str) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for document in go_yaml::documents(text.as_bytes()) {
        let fault = match document {
            Ok(document) if is_object(&document.value) => {
                objects.push(document.value);
                continue;
            }
            Ok(other) => {
                Error::invalid(format_args!("the document at line {} has no kind", other.line))
            }
            Err(error) => invalid_yaml(&error, text),
        };
        let looks_meant = ["apiVersion:", "kind:", "metadata:"].iter().all(|it| text.contains(it));
        return if objects.is_empty() && !looks_meant { Ok(objects) } else { Err(fault) };
    }
    Ok(objects)
}

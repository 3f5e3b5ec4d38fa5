//! Turns one file into objects, as the API server would store them.

use std::sync::Arc;

use base64::prelude::*;
use serde_json::{Map, Value};
use strew_engine::{Kind, Metadata, Object, pointer_step};

use super::file::{Excerpts, Obstacle, mentions_secret};
use super::{File, Location};
use crate::apis::{APIS, all_kinds, is_cluster_scoped, parent_kind, parent_kinds};
use crate::diagnostic::Diagnostic;

#[derive(Clone)]
pub struct Manifest {
    pub object: Object,
    pub place: Location,
}

#[derive(Clone)]
pub struct Contents {
    pub file: Arc<File>,
    pub manifests: Vec<Manifest>,
    pub broken_parents: Vec<Diagnostic>,
    pub broken_applications: Vec<Diagnostic>,
    pub broken: Vec<Diagnostic>,
    /// Whether SOPS or git-crypt has encrypted any of it.
    pub(super) is_encrypted: bool,
}

impl Contents {
    pub fn of(file: Arc<File>, namespace: Option<&str>) -> Self {
        let mut contents = Self::holding(file.clone(), Vec::new());
        if let Some(obstacle) = file.obstacle() {
            contents.add_unreadable(obstacle);
            return contents;
        }
        // Parsing takes many times a file's size, and a repository may hold large data.
        if !is_for_strew(&file) && !file.text().contains("apiVersion") {
            return contents;
        }
        for document in go_yaml::documents(&file.bytes) {
            let place =
                |line| Location { file: file.clone(), line, pointer: String::new(), secret: false };
            match document {
                Ok(document) => contents.add(document.value, place(document.line), namespace),
                Err(error) => contents.add_malformed(&error, place(1)),
            }
        }
        contents
    }

    /// A file in which only these objects count.
    pub fn holding(file: Arc<File>, manifests: Vec<Manifest>) -> Self {
        let (broken_parents, broken_applications, broken) = Default::default();
        Self { file, manifests, broken_parents, broken_applications, broken, is_encrypted: false }
    }

    pub(super) fn is_unrelated(&self) -> bool {
        self.manifests.is_empty() && self.broken.is_empty() && self.broken_parents.is_empty()
    }

    /// Nothing can be known of an encrypted or absent file that nobody named, so it is a warning.
    fn add_unreadable(&mut self, obstacle: Obstacle) {
        let message = format!("{} cannot be read: {obstacle}", self.file.name);
        self.is_encrypted = obstacle == Obstacle::GitCrypt;
        match self.file.is_meant() || obstacle == Obstacle::MixedEncodings {
            true => self.broken.push(Diagnostic::new(message)),
            false => tracing::warn!("{message}"),
        }
    }

    fn add(&mut self, mut value: Value, mut place: Location, namespace: Option<&str>) {
        let text = |field: &str| value.get(field).and_then(Value::as_str).unwrap_or_default();
        let kind = Kind::new(text("apiVersion"), text("kind"));
        let miscased = miscased_kind(&value).filter(|_| kind.name.is_empty());
        place.secret = kind.name == "Secret" || is_misspelt(&kind.name) || miscased.is_some();
        if value.pointer("/sops/mac").is_some() {
            self.is_encrypted = true;
            if value["metadata"]["labels"].to_string().contains("argocd.argoproj.io/secret-type") {
                tracing::warn!(
                    "{} holds a Secret of Argo CD's that is encrypted, and is not read",
                    self.file.name
                );
            }
        } else if let Some((key, name)) = miscased {
            let diagnostic = Diagnostic::new(format!("{name}: `{key}` must be spelt `kind`"));
            self.add_broken(&name, &place, diagnostic.at(&place, &pointer_step(&key), None), false);
        } else if let Value::Array(items) = value {
            // Other arrays, such as JSON patches and playbooks, hold no objects.
            let objects = items.into_iter().enumerate().filter(|(_, item)| item.is_object());
            for (index, item) in objects {
                self.add(item, place.within(&format!("/{index}")), namespace);
            }
        } else if let Some(of_items) = kind.name.strip_suffix("List")
            && let Some(Value::Array(items)) = value.get_mut("items")
        {
            for (index, mut item) in items.drain(..).enumerate() {
                // The API server names the kind of a typed list's items only once.
                if let Some(item) = item.as_object_mut().filter(|_| !of_items.is_empty()) {
                    item.entry("kind").or_insert(of_items.into());
                    item.entry("apiVersion").or_insert(kind.api_version.as_ref().into());
                }
                self.add(item, place.within(&format!("/items/{index}")), namespace);
            }
        } else if APIS.iter().any(|api| api.generator_inputs(&value).is_some()) {
            // The walk has taken note of it.
        } else if let Some(name) = name_or_guess(&kind, &value) {
            match object(&kind, value, namespace) {
                Ok(object) => self.manifests.push(Manifest { object, place }),
                Err((pointer, message)) => {
                    let diagnostic =
                        Diagnostic::new(format!("{name}: {message}")).at(&place, &pointer, None);
                    match miscased_parent(&kind) {
                        Some(_) => self.broken_parents.push(diagnostic),
                        None => self.add_broken(name, &place, diagnostic, false),
                    }
                }
            }
        }
    }

    /// The text is all there is to go by, so the kind is taken from a line that starts `kind:`.
    fn add_malformed(&mut self, error: &go_yaml::Error, mut place: Location) {
        let file = place.file.clone();
        let (excerpts, lines) = (file.excerpts(), &file.excerpts().lines);
        let position = error.position().unwrap_or(go_yaml::Position { line: 1, column: 1 });
        let (before, after) = lines.split_at(position.line.saturating_sub(1).min(lines.len()));
        let within = |line: &&String| !line.starts_with("---");
        let start = before.len() - before.iter().rev().take_while(within).count();
        let document = &lines[start..before.len() + after.iter().take_while(within).count()];
        let field = |name: &str| {
            let values = document.iter().filter_map(|line| {
                let value = line.trim_start().trim_start_matches('"').strip_prefix(name)?;
                let value = value.trim_start_matches('"').strip_prefix(':')?.split(" #").next()?;
                // In JSON, the rest of the object may follow on the line.
                let value = value.split([',', '}']).next()?;
                Some((line.len() - line.trim_start().len(), value.trim_matches([' ', '"', '\''])))
            });
            values.min_by_key(|(indent, _)| *indent).map(|(_, value)| value.to_owned())
        };
        let kind = field("kind").unwrap_or_default();
        let subject = match field("name").filter(|_| !kind.is_empty()) {
            Some(name) => format!("{kind} {name}"),
            None => "the document".to_owned(),
        };
        let unquoted_template = after.first().is_some_and(|line| line.contains("{{"));
        // kubectl prints `data` before `kind`, so a Secret that is cut off may not say what it is.
        let has_data = |line: &str| {
            line.split(|it: char| !it.is_alphabetic())
                .any(|word| matches!(word, "data" | "stringData"))
        };
        let secret = mentions_secret(&kind)
            || document
                .iter()
                .any(|line| line.contains("Secret") || (kind.is_empty() && has_data(line)));
        // JSON that is cut off may be one long line, on which no kind is found.
        let is_json_object = excerpts.is_json && excerpts.mentions_api_version;
        let matters =
            file.is_meant() || (kind.is_empty() && is_json_object && excerpts.is_for_strew);

        place.secret = secret;
        let cause = if secret { String::new() } else { format!(": {error}") };
        let mut diagnostic = Diagnostic::new(format!("{subject} is not valid YAML{cause}"))
            .at_position(&place, position);
        if unquoted_template {
            diagnostic = diagnostic.help("quote a value that starts with {{; if this is a Helm template, pipe `helm template` into `strew render -`");
        }
        self.add_broken(&kind, &place, diagnostic, matters);
    }

    fn add_broken(&mut self, kind: &str, place: &Location, diagnostic: Diagnostic, matters: bool) {
        let Excerpts { is_for_strew: for_strew, mentions_argo, .. } = *place.file.excerpts();
        let is_read = kind.ends_with("List")
            || is_misspelt(kind)
            || all_kinds().any(|kinds| kinds.inputs.contains(&kind));
        if for_strew && parent_kind(kind).is_some() {
            self.broken_parents.push(diagnostic);
        } else if matters || (for_strew && is_read) {
            self.broken.push(diagnostic);
        } else if kind == "Application" && mentions_argo {
            self.broken_applications.push(diagnostic);
        }
    }
}

/// A repository is full of workloads' Secrets and ConfigMaps, which may be anyone's templates.
pub(super) fn is_for_strew(file: &File) -> bool {
    let mut keywords = all_kinds().flat_map(|kinds| kinds.keywords).chain(&["strew.dev"]);
    let text = file.text();
    file.is_meant() || keywords.any(|word| text.contains(word))
}

/// A key such as `Kind`, and its value.
fn miscased_kind(document: &Value) -> Option<(String, String)> {
    let mut entries = document.as_object()?.iter();
    let (key, name) =
        entries.find(|(key, _)| *key != "kind" && key.eq_ignore_ascii_case("kind"))?;
    Some((key.clone(), name.as_str()?.to_owned()))
}

/// The name of a document's kind, or else of the kind that it seems meant to have.
fn name_or_guess<'a>(kind: &'a Kind, document: &Value) -> Option<&'a str> {
    let guess = APIS.iter().find_map(|api| api.guess_kind(document));
    let name = miscased_parent(kind).map_or(&*kind.name, |parent| &parent.name);
    Some(name).filter(|name| !name.is_empty()).or(guess)
}

/// The kind of parent from which a kind differs only in case.
fn miscased_parent(kind: &Kind) -> Option<&'static Kind> {
    let alike = |parent: &&Kind| {
        parent.name.eq_ignore_ascii_case(&kind.name)
            && parent.group().eq_ignore_ascii_case(kind.group())
    };
    parent_kinds()
        .find(alike)
        .filter(|parent| (&parent.name, parent.group()) != (&kind.name, kind.group()))
}

/// Such an object would pass for an unrelated one, and a cluster would go missing without a word.
fn is_misspelt(kind: &str) -> bool {
    let mut known = all_kinds().flat_map(|kinds| kinds.inputs);
    kind.contains(|letter: char| letter == '.' || !letter.is_ascii())
        || known.any(|name| *name != kind && name.eq_ignore_ascii_case(kind))
}

/// An error is a JSON pointer and a message that holds no value.
fn object(
    kind: &Kind,
    mut value: Value,
    namespace: Option<&str>,
) -> Result<Object, (String, String)> {
    let fault = |pointer: &str, message: &str| (pointer.to_owned(), message.to_owned());
    if kind.api_version.is_empty() || kind.name.is_empty() {
        return Err(fault("", "an object needs an apiVersion and a kind"));
    }
    if let Some(parent) = miscased_parent(kind) {
        let spelling =
            format!("write {} and {} in just this case", parent.api_version, parent.name);
        return Err(fault("/kind", &spelling));
    }
    if is_misspelt(&kind.name) {
        return Err(fault("/kind", "no kind is spelt this way"));
    }
    if let Some(parent) = parent_kind(&kind.name).filter(|_| kind.group().is_empty()) {
        return Err(fault(
            "/apiVersion",
            &format!("its apiVersion must be {}", parent.api_version),
        ));
    }
    if value["metadata"]["name"].as_str().is_none_or(str::is_empty) {
        return Err(fault("/metadata/name", "metadata.name must be a string, and not empty"));
    }
    let mut text_maps = vec!["/metadata/labels", "/metadata/annotations"];
    if [Kind::SECRET, Kind::CONFIG_MAP].contains(kind) {
        text_maps.extend(["/data", "/stringData", "/binaryData"]);
    }
    for pointer in text_maps {
        let mut entries = value.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
        if let Some((key, _)) = entries.find(|(_, value)| !value.is_string() && !value.is_null()) {
            return Err((
                format!("{pointer}{}", pointer_step(key)),
                format!("{key} must be a string: quote it"),
            ));
        }
    }
    match &*kind.name {
        "Secret" if *kind == Kind::SECRET => {
            encode(&mut value, "data")?;
            if value["type"].as_str().is_none_or(str::is_empty) {
                value["type"] = "Opaque".into();
            }
        }
        "ConfigMap" if *kind == Kind::CONFIG_MAP => encode(&mut value, "binaryData")?,
        _ => {}
    }

    let mut object = Object::parse(kind.clone(), &value.to_string())
        .map_err(|_| fault("/metadata", "its metadata is malformed"))?;
    if is_cluster_scoped(kind) {
        object.metadata.namespace.clear();
    } else if object.namespace().is_empty() {
        let usual = APIS.iter().find_map(|api| api.default_namespace(&object)).unwrap_or("default");
        object.metadata =
            Metadata { namespace: namespace.unwrap_or(usual).to_owned(), ..object.metadata };
    }
    Ok(object)
}

/// Leaves `field` holding clean base64, with `stringData` folded into it.
fn encode(object: &mut Value, field: &str) -> Result<(), (String, String)> {
    let mut take = |field| match object.as_object_mut().and_then(|object| object.remove(field)) {
        Some(Value::Object(map)) => map,
        _ => Map::new(),
    };
    let (mut encoded, plain) = (take(field), take("stringData"));
    for (key, value) in &mut encoded {
        // `base64` wraps its lines, and Go reads past that.
        let text = value.as_str().unwrap_or_default().replace(['\r', '\n'], "");
        if BASE64_STANDARD.decode(&text).is_err() {
            return Err((
                format!("/{field}{}", pointer_step(key)),
                format!("{field}.{key} is not base64"),
            ));
        }
        *value = text.into();
    }
    let plain = plain.into_iter();
    encoded.extend(plain.map(|(key, text)| {
        (key, BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into())
    }));
    if !encoded.is_empty() {
        object[field] = encoded.into();
    }
    Ok(())
}

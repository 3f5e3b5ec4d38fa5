//! Where a custom module's code is: in its ConfigMap, in a file or in a registry.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use base64::prelude::*;
use docker_credential::DockerCredential;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use strew_sources::registry::{Login, ModuleImage, login_name};

use super::error::LoadFailure;
use super::loader::Loader;
use super::{MODULE_LABEL, Manifest, Version, files, manifest};
use crate::reads::Waker;
use crate::{Filter, Kind, Metadata, Object, Source, StringMap};

pub(super) const FILE_NAME: &str = "module.wasm";

/// The code, which may be compressed.
pub(super) fn fetch(
    loader: &Loader,
    version: &Version,
    manifest: &Manifest,
) -> Result<Vec<u8>, LoadFailure> {
    let (definition, settings) = (&version.definition, &loader.settings);
    let limit = loader.sandbox.limits().module_size;
    let Some(image) = &manifest.image else {
        return match files::code_of(definition, limit) {
            Some(code) => Ok(code?),
            None if !settings.keys.is_empty() => Err(LoadFailure::Unsigned),
            None => definition.decoded("binaryData").remove(FILE_NAME).ok_or(LoadFailure::NoCode),
        };
    };
    if let Some(tenancy) = &version.tenancy {
        let registry = settings.registries.origin(image).parse()?;
        tenancy.check_registry(&version.name, &registry).map_err(LoadFailure::Denied)?;
    }
    let namespace = version.tenancy.as_ref().map_or(&settings.namespace, |own| &own.namespace);
    let login = match &manifest.pull_secret {
        Some(name) => login(loader, Source::new(Kind::SECRET, Some(namespace)).named(name), image)?,
        None => None,
    };
    let code = settings.registries.pull(image, login, &settings.keys, limit);
    code.map_err(|source| LoadFailure::Pull { image: image.to_string(), source })
}

fn login(loader: &Loader, secret: Source, image: &ModuleImage) -> Result<Login, LoadFailure> {
    let deadline = Instant::now() + loader.settings.registries.timeout;
    let waker = Waker::new(Arc::new(|| {}));
    let (found, _) = loader.store.open(&secret).read(Filter::All, |_, _| true, waker, deadline);
    let found = found?.pop();
    let config = found.and_then(|found| found.decoded("data").remove(".dockerconfigjson"));
    let config = config.ok_or_else(|| LoadFailure::NoPullSecret(secret.to_string()))?;
    match docker_credential::get_credential_from_reader(
        &*without_helpers(&config),
        login_name(image.host()),
    ) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(Some((user, password))),
        _ => Err(LoadFailure::NoLogin { secret: secret.to_string(), host: image.host().into() }),
    }
}

/// A Docker configuration can name programs to run, which a Secret has no business doing.
fn without_helpers(config: &[u8]) -> Vec<u8> {
    let config: serde_json::Value = serde_json::from_slice(config).unwrap_or_default();
    json!({"auths": config["auths"]}).to_string().into()
}

/// A version as a ConfigMap that holds its code, if that has been needed.
pub(super) fn export(loader: &Loader, version: &Version) -> Object {
    let was_loaded = matches!(version.state.lock().outcome, Some(Ok(_)));
    let own = version.manifest.as_ref().ok().filter(|own| was_loaded && own.builtin.is_none());
    let code = own.and_then(|own| fetch(loader, version, own).ok());
    let code = code
        .and_then(|code| Some(strew_sandbox::decompress(&code, usize::MAX - 1).ok()?.into_owned()));

    let mut text = String::from_utf8_lossy(&manifest::text_of(&version.definition)).into_owned();
    if let Ok(serde_json::Value::Object(mut settings)) = go_yaml::from_slice(text.as_bytes())
        && settings.remove("image").is_some()
    {
        text = go_yaml::to_string(&settings.into());
    }
    let (name, world) = (version.definition.name(), version.definition.label(MODULE_LABEL));
    let mut config_map = module_config_map(name, world.unwrap_or_default(), code.as_deref(), &text);
    let namespace =
        version.tenancy.as_ref().map_or(&loader.settings.namespace, |own| &own.namespace);
    config_map.metadata.namespace.clone_from(namespace);
    config_map
}

/// The ConfigMap that defines a module. Equal arguments give equal bytes.
pub fn module_config_map(name: &str, world: &str, wasm: Option<&[u8]>, manifest: &str) -> Object {
    let labels = StringMap::from_iter([(MODULE_LABEL, world)]);
    let mut config_map = Object::new(
        Kind::CONFIG_MAP,
        Metadata { name: name.into(), labels, ..Metadata::default() },
    );
    if let Some(wasm) = wasm {
        let code = gzip(wasm).expect("writing to memory does not fail");
        config_map.set("binaryData", &json!({FILE_NAME: BASE64_STANDARD.encode(code)}));
    }
    if !manifest.is_empty() {
        config_map.set("data", &json!({manifest::FILE_NAME: manifest}));
    }
    config_map
}

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes)?;
    encoder.finish()
}

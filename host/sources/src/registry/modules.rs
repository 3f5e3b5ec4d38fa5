//! Modules in registries, laid out as the CNCF's Wasm artifacts are.

use std::fmt;
use std::io::{Read, Write};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use go_kargo::urls::ImageName;
use serde_json::{Value, json};

use super::manifest::{self, Descriptor, OCI_MANIFEST};
use super::session::Access;
use super::transfer::unusable;
use super::{Client, Error, Login, PlainHttp, PublicKey, Repository, signatures};
use crate::Window;
use crate::http::Http;

const WASM: &str = "application/wasm";
/// What tools wrote before the CNCF's layout.
const OLDER_WASM: &str = "application/vnd.wasm.content.layer.v1+wasm";
const WASM_CONFIG: &str = "application/vnd.wasm.config.v0+json";

/// `oci://HOST/NAME`, with a tag or a digest.
#[derive(Clone, Debug)]
pub struct ModuleImage {
    name: ImageName,
    written: String,
}

/// How the registries of modules are reached. Each call blocks.
#[derive(Clone)]
pub struct ModuleRegistries {
    /// The `HOST:PORT`s that are spoken to without TLS.
    pub plain_http: Vec<String>,
    pub timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum ModuleError {
    #[error("{0:?} is not an image, such as oci://registry.example.com/team/module:v1")]
    Malformed(String),
    #[error(transparent)]
    Registry(#[from] Error),
    #[error("the image has no layer of type {WASM}")]
    NoModule,
    #[error("it is larger than {0} bytes (--max-module-size)")]
    TooLarge(usize),
    #[error("the image has no signature by any of the operator's keys (--module-key)")]
    Unsigned,
}

impl ModuleRegistries {
    /// The module's code. If there are keys, one of them must have signed the image.
    pub fn pull(
        &self,
        image: &ModuleImage,
        login: Login,
        keys: &[PublicKey],
        limit: usize,
    ) -> Result<Vec<u8>, ModuleError> {
        let (client, repository) = (self.client(), image.repository(login));
        let reading = client.reading(&repository, self.window());
        let found = reading.manifest(image.version())?;
        if !keys.is_empty() && !signatures::is_signed(&reading, &found.bytes, keys)? {
            return Err(ModuleError::Unsigned);
        }
        let is_code = |layer: &&Descriptor| [WASM, OLDER_WASM].contains(&&*layer.media_type);
        match found.layers.iter().flatten().find(is_code) {
            Some(code) if code.size <= limit as u64 => Ok(reading.blob_in_memory(code)?),
            Some(_) => Err(ModuleError::TooLarge(limit)),
            None => Err(ModuleError::NoModule),
        }
    }

    /// Gives the image by its digest, which depends on nothing but the code.
    pub fn push(
        &self,
        image: &ModuleImage,
        login: Login,
        wasm: &[u8],
    ) -> Result<ModuleImage, ModuleError> {
        let (client, repository) = (self.client(), image.repository(login));
        let writing = client.writing(&repository, self.window());
        let layer = writing.upload(WASM, wasm)?;
        let config = json!({
            "created": "1970-01-01T00:00:00Z", "architecture": "wasm", "os": "wasip2",
            "layerDigests": [layer["digest"]],
        });
        let config = writing.upload(WASM_CONFIG, config.to_string().as_bytes())?;
        let manifest = json!({
            "schemaVersion": 2, "mediaType": OCI_MANIFEST, "config": config, "layers": [layer],
        });
        let digest =
            writing.store(OCI_MANIFEST, image.version(), manifest.to_string().as_bytes())?;
        format!("oci://{}/{}@{digest}", image.host(), image.name.path).parse()
    }

    /// `SCHEME://HOST:PORT`.
    pub fn origin(&self, image: &ModuleImage) -> String {
        let is_plain = self.plain_http.iter().any(|host| host == image.host());
        format!("{}://{}", if is_plain { "http" } else { "https" }, image.host())
    }

    /// Modules are pulled so seldom that nothing is worth keeping between two pulls.
    fn client(&self) -> Client {
        let unlimited = Client::new(Arc::new(Http::new(0)), 0.0, 1);
        Client { plain_http: PlainHttp::Only(self.plain_http.clone()), ..unlimited }
    }

    fn window(&self) -> Window {
        let now = Instant::now();
        Window { not_before: now, deadline: now + self.timeout }
    }
}

impl Access<'_> {
    /// The caller must have checked its size.
    pub(super) fn blob_in_memory(&self, blob: &Descriptor) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.blob(blob)?.read_to_end(&mut bytes).map(|_| bytes).map_err(unusable)
    }

    /// Gives the blob's descriptor.
    fn upload(&self, media_type: &str, bytes: &[u8]) -> Result<Value, Error> {
        let blob = Descriptor { digest: manifest::digest(bytes), ..Descriptor::default() };
        let filled = |mut file: std::fs::File| file.write_all(bytes).map(|()| file);
        self.receive(&blob, || tempfile::tempfile().and_then(filled).map_err(unusable))?;
        Ok(json!({"mediaType": media_type, "digest": blob.digest, "size": bytes.len()}))
    }
}

impl ModuleImage {
    pub fn host(&self) -> &str {
        &self.name.registry
    }

    pub fn is_pinned(&self) -> bool {
        self.version().starts_with("sha256:")
    }

    fn version(&self) -> &str {
        self.name.version.as_deref().unwrap_or("latest")
    }

    fn repository(&self, login: Login) -> Repository {
        let ImageName { registry, path, .. } = self.name.clone();
        Repository { registry, path, login, insecure: false }
    }
}

impl FromStr for ModuleImage {
    type Err = ModuleError;

    fn from_str(text: &str) -> Result<Self, ModuleError> {
        let name = text.strip_prefix("oci://").and_then(ImageName::parse_as_registries_do);
        let name = name.ok_or_else(|| ModuleError::Malformed(crate::git::redact(text)))?;
        Ok(Self { name, written: text.into() })
    }
}

impl fmt::Display for ModuleImage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}

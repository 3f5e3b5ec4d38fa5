//! Modules in OCI registries, laid out as the CNCF's Wasm artifacts are.

mod signatures;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use futures::TryStreamExt;
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{
    OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest, WASM_LAYER_MEDIA_TYPE,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::json;

pub use self::signatures::PublicKey;
use crate::Redactor;

const WASM: &str = "application/wasm";
const WASM_CONFIG: &str = "application/vnd.wasm.config.v0+json";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// `oci://HOST/NAME`, with a tag or a digest.
#[derive(Clone, Debug)]
pub struct Image(Reference);

/// A user's name and password.
pub type Login = Option<(String, String)>;

/// How registries are reached. Each call blocks.
#[derive(Clone)]
pub struct Registries {
    /// The `HOST:PORT`s that are spoken to without TLS.
    pub plain_http: Vec<String>,
    pub timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not an image, such as oci://registry.example.com/team/module:v1")]
    Malformed(String),
    #[error("{0}")]
    Registry(String),
    #[error("the registry took too long")]
    TooSlow,
    #[error("the image has no layer of type {WASM}")]
    NoModule,
    #[error("it is larger than {0} bytes (--max-module-size)")]
    TooLarge(usize),
    #[error("the image has no signature by any of the operator's keys (--module-key)")]
    Unsigned,
}

/// One conversation with one registry.
struct Session {
    client: Client,
    login: RegistryAuth,
}

impl Registries {
    /// The module's code. If there are keys, one of them must have signed the image.
    pub fn pull(
        &self,
        image: &Image,
        login: Login,
        keys: &[PublicKey],
        limit: usize,
    ) -> Result<Vec<u8>, Error> {
        self.converse(login, async |session| {
            let (manifest, digest) = session.manifest(&image.0).await?;
            if !keys.is_empty() {
                signatures::verify(session, &image.0, &digest, keys).await?;
            }
            let mut layers = manifest.layers.iter();
            let code =
                layers.find(|layer| [WASM, WASM_LAYER_MEDIA_TYPE].contains(&&*layer.media_type));
            session.blob(&image.0, code.ok_or(Error::NoModule)?, limit).await
        })
    }

    /// Gives the image by its digest, which depends on nothing but the code.
    pub fn push(&self, image: &Image, login: Login, wasm: Vec<u8>) -> Result<Image, Error> {
        let layers = [ImageLayer::new(wasm, WASM.into(), None)];
        let config = json!({
            "created": "1970-01-01T00:00:00Z", "architecture": "wasm", "os": "wasip2",
            "layerDigests": [layers[0].sha256_digest()],
        });
        let config = Config::new(config.to_string(), WASM_CONFIG.into(), None);
        let mut manifest = OciImageManifest::build(&layers, &config, None);
        manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
        self.converse(login, async |Session { client, login }| {
            let pushed = client.push(&image.0, &layers, config, login, Some(manifest)).await?;
            let digest = match pushed.manifest_url.rsplit_once("/sha256:") {
                Some((_, hash)) => format!("sha256:{hash}"),
                None => client.fetch_manifest_digest(&image.0, login).await?,
            };
            Ok(Image(image.0.clone_with_digest(digest)))
        })
    }

    /// `SCHEME://HOST:PORT`.
    pub fn origin(&self, image: &Image) -> String {
        let is_plain = self.plain_http.iter().any(|host| host == image.host());
        format!("{}://{}", if is_plain { "http" } else { "https" }, image.host())
    }

    fn converse<T>(
        &self,
        login: Login,
        talk: impl AsyncFnOnce(&Session) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut redactor = Redactor::default();
        login.iter().for_each(|(user, password)| redactor.add_login(user, password));
        let outcome = runtime.block_on(async {
            let client = Client::try_from(ClientConfig {
                protocol: ClientProtocol::HttpsExcept(self.plain_http.clone()),
                connect_timeout: Some(CONNECT_TIMEOUT),
                user_agent: concat!("strew/", env!("CARGO_PKG_VERSION")),
                use_monolithic_push: true,
                ..ClientConfig::default()
            })?;
            let login = login.map_or(RegistryAuth::Anonymous, |(user, password)| {
                RegistryAuth::Basic(user, password)
            });
            let session = Session { client, login };
            tokio::time::timeout(self.timeout, talk(&session)).await.map_err(|_| Error::TooSlow)?
        });
        outcome.map_err(|error| match error {
            Error::Registry(said) => Error::Registry(redactor.redact(&said)),
            other => other,
        })
    }
}

impl Session {
    /// The client checks it against the reference's digest, if that has one.
    async fn manifest(&self, image: &Reference) -> Result<(OciImageManifest, String), Error> {
        Ok(self.client.pull_image_manifest(image, &self.login).await?)
    }

    /// The client checks it against the descriptor's digest.
    async fn blob(
        &self,
        image: &Reference,
        layer: &OciDescriptor,
        limit: usize,
    ) -> Result<Vec<u8>, Error> {
        // By its digest alone: a descriptor can name other servers to ask.
        let mut pieces = self.client.pull_blob_stream(image, layer.digest.as_str()).await?;
        let mut bytes = Vec::new();
        while let Some(piece) = pieces.try_next().await? {
            if bytes.len() + piece.len() > limit {
                return Err(Error::TooLarge(limit));
            }
            bytes.extend(piece);
        }
        Ok(bytes)
    }
}

impl Image {
    pub fn host(&self) -> &str {
        self.0.resolve_registry()
    }

    /// What Docker's credentials for it are filed under.
    pub fn login_name(&self) -> &str {
        login_name(self.registry())
    }

    /// Its registry, as a user writes it.
    pub fn registry(&self) -> &str {
        self.0.registry()
    }

    pub fn is_pinned(&self) -> bool {
        self.0.digest().is_some()
    }
}

impl FromStr for Image {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let reference = text.strip_prefix("oci://").and_then(|rest| rest.parse().ok());
        reference.map(Self).ok_or_else(|| Error::Malformed(crate::git::redact(text)))
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "oci://{}", self.0.whole())
    }
}

impl From<OciDistributionError> for Error {
    fn from(error: OciDistributionError) -> Self {
        Self::Registry(match &error {
            // A blob's URL may be a signed one.
            OciDistributionError::RequestError(cause) => match cause.status() {
                Some(status) => format!("the registry replied {status}"),
                None => crate::innermost(cause),
            },
            other => other.to_string(),
        })
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Registry(crate::innermost(&error))
    }
}

/// What Docker's credentials for a registry are filed under.
pub fn login_name(registry: &str) -> &str {
    if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry }
}

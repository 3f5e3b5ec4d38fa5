//! Signatures that `cosign sign --key` leaves beside an image, in either of its two forms.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1, ParsedPublicKey};
use base64::prelude::*;
use oci_client::Reference;
use oci_client::manifest::OciDescriptor;
use rustls_pki_types::SubjectPublicKeyInfoDer;
use rustls_pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::Value;

use super::{Error, Session};

const SIGNATURE: &str = "dev.cosignproject.cosign/signature";
const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
/// Tells a signature from an attestation, such as a list of an image's flaws, by the same key.
const SIGNING: &str = "https://sigstore.dev/cosign/sign/v1";
const SIGNATURE_BYTES: usize = 1 << 20;

/// A key of `cosign generate-key-pair`.
#[derive(Clone)]
pub struct PublicKey(ParsedPublicKey);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bundle {
    dsse_envelope: Envelope,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    payload: String,
    payload_type: String,
    signatures: Vec<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    sig: String,
}

impl PublicKey {
    /// None unless it is an ECDSA P-256 public key.
    pub fn from_pem(pem: &[u8]) -> Option<Self> {
        let key = SubjectPublicKeyInfoDer::from_pem_slice(pem).ok()?;
        ParsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, key).ok().map(Self)
    }
}

pub(super) async fn verify(
    session: &Session,
    image: &Reference,
    digest: &str,
    keys: &[PublicKey],
) -> Result<(), Error> {
    let (registry, repository) = (image.registry().to_owned(), image.repository().to_owned());
    let tagged = Reference::with_tag(registry, repository, digest.replace(':', "-") + ".sig");
    let referrers = session.client.pull_referrers(image, None).await.map(|index| index.manifests);
    let referrers =
        referrers.into_iter().flatten().map(|each| image.clone_with_digest(each.digest));
    for holder in referrers.chain([tagged]) {
        // One that cannot be read signs nothing, and another may yet.
        let Ok((manifest, _)) = session.manifest(&holder).await else { continue };
        for layer in manifest.layers.iter().filter(|layer| holds_signature(layer)) {
            let content = session.blob(image, layer, SIGNATURE_BYTES).await?;
            if signed_digest(layer, &content, keys).is_some_and(|signed| signed == digest) {
                return Ok(());
            }
        }
    }
    Err(Error::Unsigned)
}

fn holds_signature(layer: &OciDescriptor) -> bool {
    layer.media_type.starts_with(BUNDLE) || detached(layer).is_some()
}

fn detached(layer: &OciDescriptor) -> Option<&String> {
    layer.annotations.as_ref()?.get(SIGNATURE)
}

/// The image that one of the keys vouches for in this layer.
fn signed_digest(layer: &OciDescriptor, content: &[u8], keys: &[PublicKey]) -> Option<String> {
    let is_signed = |message: &[u8], signature: &str| {
        let signature = BASE64_STANDARD.decode(signature).unwrap_or_default();
        keys.iter().any(|key| key.0.verify_sig(message, &signature).is_ok())
    };
    if let Some(signature) = detached(layer) {
        let claim: Value = serde_json::from_slice(content).ok()?;
        let digest = claim["critical"]["image"]["docker-manifest-digest"].as_str()?;
        return is_signed(content, signature).then(|| digest.to_owned());
    }
    let Envelope { payload, payload_type, signatures } =
        serde_json::from_slice::<Bundle>(content).ok()?.dsse_envelope;
    let payload = BASE64_STANDARD.decode(payload).ok()?;
    let header = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len());
    let message = [header.as_bytes(), &payload].concat();
    let statement: Value = serde_json::from_slice(&payload).ok()?;
    let hash = statement["subject"][0]["digest"]["sha256"].as_str()?;
    (statement["predicateType"] == SIGNING
        && signatures.iter().any(|it| is_signed(&message, &it.sig)))
    .then(|| format!("sha256:{hash}"))
}

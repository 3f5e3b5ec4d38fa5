//! Signatures that `cosign sign --key` leaves beside an image, in either of its two forms.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1, ParsedPublicKey};
use base64::prelude::*;
use rustls_pki_types::SubjectPublicKeyInfoDer;
use rustls_pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::Value;

use super::Error;
use super::manifest::{self, Descriptor};
use super::session::Access;

const SIGNATURE: &str = "dev.cosignproject.cosign/signature";
const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
/// Tells a signature from an attestation, such as a list of an image's flaws, by the same key.
const SIGNING: &str = "https://sigstore.dev/cosign/sign/v1";
const SIGNATURE_BYTES: u64 = 1 << 20;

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

/// Whether one of the keys has signed the image that has this manifest.
pub(super) fn is_signed(reading: &Access, image: &[u8], keys: &[PublicKey]) -> Result<bool, Error> {
    let digest = manifest::digest(image);
    let tag = digest.replace(':', "-");
    // A registry that cannot list an image's referrers has them in an index under this tag.
    let listed = if_any(reading.get(&manifest::place("referrers", &digest)?))?;
    let referrers = match listed {
        Some(reply) => Some(super::parse(&reply.body, "a list of referrers")?),
        None => if_any(reading.manifest(&tag))?,
    };
    let referrers = referrers.unwrap_or_default().manifests.into_iter().map(|it| it.digest);
    for holder in referrers.chain([tag + ".sig"]) {
        let layers = if_any(reading.manifest(&holder))?.and_then(|holder| holder.layers);
        for layer in layers.iter().flatten().filter(|layer| holds_signature(layer)) {
            let signed = signed_digest(layer, &reading.blob_in_memory(layer)?, keys);
            if signed.is_some_and(|signed| signed == digest) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// What is absent or unreadable signs nothing, and another may yet. An outage is no such answer.
fn if_any<T>(answer: Result<T, Error>) -> Result<Option<T>, Error> {
    match answer {
        Err(Error::Refused { status: 400..500, .. } | Error::Unusable(_)) => Ok(None),
        answer => answer.map(Some),
    }
}

fn holds_signature(layer: &Descriptor) -> bool {
    let has_form = layer.media_type.starts_with(BUNDLE) || detached(layer).is_some();
    has_form && layer.size <= SIGNATURE_BYTES
}

fn detached(layer: &Descriptor) -> Option<&String> {
    layer.annotations.get(SIGNATURE)
}

/// The image that one of the keys vouches for in this layer.
fn signed_digest(layer: &Descriptor, content: &[u8], keys: &[PublicKey]) -> Option<String> {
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

//! `encryptAES` and `decryptAES`: AES-256 in CBC mode, in base64 with the IV first.

use aes::Aes256;
use cbc::cipher::{Array, BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use go_encoding::{CorruptInput, base64};

use crate::{Host, random};

const BLOCK: usize = 16;

/// Sprig checks no lengths, so most of these are the texts of Go's panics.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Base64(#[from] CorruptInput),
    #[error("runtime error: slice bounds out of range [:{BLOCK}] with capacity {0}")]
    FarTooShort(usize),
    #[error("runtime error: slice bounds out of range [{BLOCK}:{0}]")]
    TooShort(usize),
    #[error("crypto/cipher: input not full blocks")]
    PartialBlock,
    #[error("runtime error: index out of range [-1]")]
    NoBlocks,
    #[error("runtime error: slice bounds out of range [:-{0}]")]
    Padding(usize),
}

pub fn encrypt(password: &[u8], plain: &[u8], host: &mut dyn Host) -> String {
    if plain.is_empty() {
        return String::new();
    }
    let iv: [u8; BLOCK] = random(host);
    let padding = BLOCK - plain.len() % BLOCK;
    let mut bytes = [&iv, plain, &[padding as u8; BLOCK][..padding]].concat();
    let (blocks, _) = Array::slice_as_chunks_mut(&mut bytes[BLOCK..]);
    cbc::Encryptor::<Aes256>::new(&key(password).into(), &iv.into()).encrypt_blocks(blocks);
    base64::encode(&bytes)
}

pub fn decrypt(password: &[u8], text: &[u8]) -> Result<Vec<u8>, Error> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let mut bytes = base64::decode(text)?;
    let Some((&mut iv, body)) = bytes.split_first_chunk_mut::<BLOCK>() else {
        return Err(match text.len() / 4 * 3 {
            capacity @ ..BLOCK => Error::FarTooShort(capacity),
            _ => Error::TooShort(bytes.len()),
        });
    };
    let (blocks, []) = Array::slice_as_chunks_mut(body) else { return Err(Error::PartialBlock) };
    cbc::Decryptor::<Aes256>::new(&key(password).into(), &iv.into()).decrypt_blocks(blocks);
    let padding = usize::from(*body.last().ok_or(Error::NoBlocks)?);
    let len =
        body.len().checked_sub(padding).ok_or_else(|| Error::Padding(padding - body.len()))?;
    Ok(body[..len].into())
}

/// The password itself, cut or filled with zeros.
fn key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|at| password.get(at).copied().unwrap_or(0))
}

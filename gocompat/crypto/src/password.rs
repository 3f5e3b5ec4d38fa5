//! `bcrypt`, `htpasswd` and `derivePassword`. Sprig returns their complaints as results.

use blowfish::Blowfish;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{Error, Host, random};

const COST: u32 = 10;

/// The `bcrypt` crate cannot be built without a source of randomness of its own.
pub fn bcrypt(password: &[u8], host: &mut dyn Host) -> String {
    if password.len() > 72 {
        return "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes"
            .into();
    }
    let (key, salt) = ([password, b"\0"].concat(), random::<16>(host));
    let mut state = Blowfish::bc_init_state();
    state.salted_expand_key(&salt, &key);
    for _ in 0..1 << COST {
        state.bc_expand_key(&key);
        state.bc_expand_key(&salt);
    }
    let words = b"OrpheanBeholderScryDoubt".as_chunks().0.iter().copied().map(u32::from_be_bytes);
    let mut words: Vec<u32> = words.collect();
    for block in words.as_chunks_mut().0 {
        (0..64).for_each(|_| *block = state.bc_encrypt(*block));
    }
    let hash: Vec<u8> = words.into_iter().flat_map(u32::to_be_bytes).take(23).collect();
    format!("$2a${COST}${}{}", crypt_base64(&salt), crypt_base64(&hash))
}

/// Base64 without padding, and with `./` moved to the front of the alphabet.
fn crypt_base64(bytes: &[u8]) -> String {
    const ALPHABET: &[u8; 64] = b"./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    go_encoding::base64::encode_with(ALPHABET, bytes).trim_end_matches('=').into()
}

pub fn htpasswd(user: &[u8], password: &[u8], host: &mut dyn Host) -> Vec<u8> {
    if user.contains(&b':') {
        return [b"invalid username: ", user].concat();
    }
    [user, b":", bcrypt(password, host).as_bytes()].concat()
}

/// Version 3 of the Master Password algorithm.
pub fn derive(
    counter: u32,
    kind: &[u8],
    master: &[u8],
    user: &[u8],
    site: &[u8],
) -> Result<Vec<u8>, Error> {
    let Some(shapes) = shapes(kind) else {
        return Ok([b"cannot find password template ", kind].concat());
    };
    let seed = seed(counter, master, user, site).ok_or(Error::Derivation)?;
    let shapes: Vec<&str> = shapes.split_whitespace().collect();
    let letters = pick(&shapes, seed[0]).bytes().zip(&seed[1..]);
    Ok(letters.map(|(class, &byte)| pick(characters(class), byte)).collect())
}

fn seed(counter: u32, master: &[u8], user: &[u8], site: &[u8]) -> Option<[u8; 32]> {
    let scoped = |name: &[u8]| {
        [b"com.lyndir.masterpassword", &(name.len() as u32).to_be_bytes()[..], name].concat()
    };
    let mut key = [0; 64];
    scrypt::scrypt(master, &scoped(user), &scrypt::Params::new(15, 8, 2).ok()?, &mut key).ok()?;
    let mac = Hmac::<Sha256>::new(&key.into()).chain_update(scoped(site));
    Some(mac.chain_update(counter.to_be_bytes()).finalize().into_bytes().into())
}

fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}

fn shapes(kind: &[u8]) -> Option<&'static str> {
    Some(match kind {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno
             CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno
             CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno
             CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno
             CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno
             CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno
             CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn characters(class: u8) -> &'static [u8] {
    const ALL: &[u8] = b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    match class {
        b'v' => &ALL[5..10],
        b'C' => &ALL[10..31],
        b'c' => &ALL[31..52],
        b'a' => &ALL[..52],
        b'n' => &ALL[52..62],
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => ALL,
    }
}

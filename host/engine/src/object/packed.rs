use std::io::Read;
use std::marker::PhantomData;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A list that is seldom looked at, kept compressed. Objects made from one template are so alike
/// that they take a few dozen bytes each.
pub struct Packed<T>(Box<[u8]>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Packed<T> {
    /// Items that do not come back from their own JSON are a mistake in the caller.
    pub fn new(items: &[T]) -> Self {
        let json = serde_json::to_vec(items).expect("the items are plain JSON");
        Self(drain(DeflateEncoder::new(&*json, Compression::fast())).into(), PhantomData)
    }

    pub fn unpack(&self) -> Vec<T> {
        serde_json::from_slice(&drain(DeflateDecoder::new(&*self.0))).expect("they were written so")
    }
}

fn drain(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).expect("it reads only memory");
    bytes
}

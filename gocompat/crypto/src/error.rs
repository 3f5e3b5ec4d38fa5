//! Why a call failed.

use crate::{certificate, cipher};

/// Why a call failed. Where Sprig fails too, it prints as Sprig's error does.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is not in [`FUNCTIONS`](crate::FUNCTIONS).
    #[error("function {0:?} not defined")]
    UnknownFunction(String),
    /// An argument is missing or has the wrong form.
    #[error("argument {position} must be a {wanted}")]
    Argument {
        /// Counts from 1.
        position: usize,
        /// The kind of value expected.
        wanted: &'static str,
    },
    /// `derivePassword` could not stretch the master password.
    #[error("failed to derive password")]
    Derivation,
    /// A ciphertext is damaged, or the password is wrong.
    #[error(transparent)]
    Cipher(#[from] cipher::Error),
    /// A certificate could not be read or made.
    #[error(transparent)]
    Certificate(#[from] certificate::Error),
}

//! Go's `encoding/json`, for values of type `any`.

mod decode;
mod encode;

pub use decode::{DecodeError, decode, decode_leniently, decode_object};
pub use encode::{EncodeError, Layout, encode};

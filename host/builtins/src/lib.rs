//! The built-in modules, built from `modules/` and embedded.

pub struct Module {
    pub name: &'static str,
    /// The SHA-256 of `wasm`, worked out at build time so that a start need not.
    pub digest: &'static str,
    pub wasm: &'static [u8],
}

pub static MODULES: &[Module] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

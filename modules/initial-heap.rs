//! The build script of the modules that are called once for each replica of a Policy.
//!
//! Growing a memory, and shrinking it for the next call, took a tenth of such a call. So they start
//! with room, and bring their own `dlmalloc`, since the standard library's leaves that room unused.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("wasm32") {
        println!("cargo::rustc-link-arg-cdylib=--initial-heap={}", 256 << 10);
    }
}

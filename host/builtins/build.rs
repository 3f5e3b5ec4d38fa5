use std::fs;

use strew_guest_build::Component;

fn main() -> anyhow::Result<()> {
    let mut packages = Vec::new();
    for folder in fs::read_dir("../../modules")? {
        let folder = folder?;
        // The others are libraries that modules share.
        if fs::read_to_string(folder.path().join("Cargo.toml"))
            .is_ok_and(|text| text.contains("cdylib"))
        {
            packages.push(format!("strew-module-{}", folder.file_name().display()));
        }
    }
    packages.sort();
    let packages: Vec<_> = packages.iter().map(String::as_str).collect();
    let components = strew_guest_build::build(&packages, &["modules", "gocompat"])?;
    embed(components)
}

#[cfg(not(feature = "precompiled"))]
fn embed(components: Vec<Component>) -> anyhow::Result<()> {
    strew_guest_build::embed(&components, Ok)
}

/// Adds each one's machine code, compressed by itself, since a run unpacks only those that it needs.
/// The WebAssembly is then needed only where that code cannot be used.
#[cfg(feature = "precompiled")]
fn embed(mut components: Vec<Component>) -> anyhow::Result<()> {
    const LEVEL: i32 = 19;
    /// A window of 32 MiB spans the whole bundle.
    const WINDOW_LOG: u32 = 25;
    for component in &mut components {
        let code = strew_sandbox::precompile(&component.wasm, &std::env::var("TARGET")?)?;
        component.machine_code = zstd::bulk::compress(&code, LEVEL)?;
    }
    strew_guest_build::embed(&components, |bundle| {
        let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
        compressor.window_log(WINDOW_LOG)?;
        compressor.long_distance_matching(true)?;
        compressor.compress(&bundle)
    })
}

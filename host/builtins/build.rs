use std::fs;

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
    #[cfg(feature = "precompiled")]
    let components = components.into_iter().map(precompile).collect::<anyhow::Result<Vec<_>>>()?;
    strew_guest_build::embed(&components)
}

/// Adds its machine code. Both forms are compressed, since a run unpacks only those that it needs.
#[cfg(feature = "precompiled")]
fn precompile(
    component: strew_guest_build::Component,
) -> anyhow::Result<strew_guest_build::Component> {
    let machine_code = strew_sandbox::precompile(&component.wasm, &std::env::var("TARGET")?)?;
    let compress = |bytes: &[u8]| zstd::bulk::compress(bytes, 19);
    let (wasm, machine_code) = (compress(&component.wasm)?, compress(&machine_code)?);
    Ok(strew_guest_build::Component { wasm, machine_code, ..component })
}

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
    strew_guest_build::embed(&packages, &["modules", "gocompat"])
}

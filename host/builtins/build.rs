fn main() -> anyhow::Result<()> {
    let packages = [
        "strew-module-clusters",
        "strew-module-crypto",
        "strew-module-git",
        "strew-module-list",
        "strew-module-matrix",
        "strew-module-merge",
        "strew-module-plugin",
        "strew-module-selector",
        "strew-module-template",
    ];
    strew_guest_build::embed(&packages, &["modules", "gocompat"])
}

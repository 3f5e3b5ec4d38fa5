fn main() -> anyhow::Result<()> {
    strew_guest_build::embed(
        &["probe", "spread", "wasi-probe", "strew-module-pipeline"],
        &["tests/guests", "modules/pipeline", "examples/modules"],
    )
}

fn main() -> anyhow::Result<()> {
    strew_guest_build::embed(
        &["probe", "spread", "wasi-probe"],
        &["tests/guests", "examples/modules"],
    )
}

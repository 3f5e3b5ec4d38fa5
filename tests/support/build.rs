fn main() -> anyhow::Result<()> {
    let starters = ["starter-functions", "starter-generator", "starter-template"];
    let others = [
        "fetch",
        "judge",
        "mirror",
        "notify",
        "probe",
        "spread",
        "wasi-probe",
        "strew-module-pipeline",
    ];
    strew_guest_build::embed(
        &[&starters[..], &others].concat(),
        &["tests/guests", "modules/pipeline", "examples/modules"],
    )
}

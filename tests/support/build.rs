fn main() -> anyhow::Result<()> {
    let starters = ["starter-functions", "starter-generator", "starter-template"];
    let others = [
        "fetch",
        "judge",
        "mirror",
        "notify",
        "probe",
        "raw",
        "spread",
        "wasi-probe",
        "strew-module-pipeline",
    ];
    let released = [
        "released/released_generator",
        "released/released_template",
        "released/released_transform",
        "released/released_expression",
        "released/released_functions",
        "released/released_step",
    ];
    let components = strew_guest_build::build(
        &[&starters[..], &others, &released].concat(),
        &["tests/guests", "modules/pipeline", "examples/modules"],
    )?;
    strew_guest_build::embed(&components, Ok)
}

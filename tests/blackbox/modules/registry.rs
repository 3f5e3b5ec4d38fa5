use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::*;

use crate::render::render;

fn pulled(image: &str) -> Value {
    module_of("generator", "m", None, &format!("{{image: '{image}', pullSecret: pull}}"))
}

#[test]
fn an_image_is_pulled_by_its_digest_with_its_pull_secret() {
    let registry = Registry::default();
    let image = registry.push("probe", module("probe"));
    assert_eq!(image, registry.push("probe", module("probe")));
    let attempt = |image: &str, secret| {
        render(&[pulled(image), secret, module_set("s", "m", "{rows: 1}")], &[&registry.flag()])
    };

    assert_eq!(attempt(&image, registry.pull_secret()).exits(0).names(), ["s-0"]);
    attempt(&image, config_map("c", json!({}))).exits(1).says("there is no Secret pull");
    let absent = format!("{}{}", &image[..image.len() - 64], "0".repeat(64));
    attempt(&absent, registry.pull_secret())
        .exits(1)
        .says("module m cannot be loaded: cannot pull")
        .hides("s3cret");
    let objects = [pulled(&image), registry.pull_secret(), module_set("s", "m", "{rows: 1}")];
    render(&objects, &[&registry.flag(), "--max-module-size=1KiB"])
        .exits(1)
        .says("(--max-module-size)");
}

#[test]
fn with_a_key_only_images_that_it_signed_are_loaded() {
    let registry = Registry::default();
    let [trusted, _] = ["trusted", "other"].map(|name| registry.new_key(name));
    let attempt = |module| {
        render(
            &[module, registry.pull_secret(), module_set("s", "m", "{rows: 1}")],
            &[&registry.flag(), &trusted],
        )
    };
    attempt(module_config_map("m", module("probe"), "")).exits(1).says("signatures are required");
    for (name, as_bundle) in [("older", false), ("bundled", true)] {
        let image = registry.push(name, module("probe"));
        attempt(pulled(&image)).exits(1).says("no signature by any of the operator's keys");
        registry.sign(&image, "other", as_bundle);
        attempt(pulled(&image)).exits(1).says("no signature by any of the operator's keys");
        registry.sign(&image, "trusted", as_bundle);
        assert_eq!(attempt(pulled(&image)).exits(0).names(), ["s-0"], "{name}");
    }
}

#[test]
fn the_example_in_python_runs_from_a_registry_once_its_pull_secret_appears() {
    let (registry, namespace) = (Registry::default(), Namespace::default());
    let folder = Folder::with(&[]);
    for file in ["regions.py", "module.yaml", "input.yaml", "fixtures/clusters.yaml"] {
        folder.write(file, std::fs::read(project("examples/modules/regions").join(file)).unwrap());
    }
    let mut build = Command::new(provision("python", "componentize-py"));
    build.current_dir(folder.path()).arg("--wit-path").arg(project("wit/0.2.0"));
    succeed(build.args([
        "--world",
        "generator",
        "componentize",
        "--stub-wasi",
        "regions",
        "-o",
        "module.wasm",
    ]));
    // Each build differs, and its compiled form is large. Compiling it can outlast a test's timeout,
    // so that is done here, where nothing waits.
    let cache = format!("--cache-dir={}", folder.path().join("cache").display());
    folder.strew(&["module", "run", &cache]).exits(0).prints("region: eu");

    let image =
        registry.push("regions", &std::fs::read(folder.path().join("module.wasm")).unwrap());
    folder.write("module.yaml", "{kind: generator, pullSecret: pull, grants: {clusters: true}}");
    let packed = folder.strew(&["module", "pack", "--name=regions", "--image", &image]);

    let plugin = "plugin: {configMapRef: {name: regions}, input: {parameters: {label: env}}}";
    namespace.apply(&packed.exits(0).objects());
    namespace.apply(&[cluster("a", "east"), cluster("b", "east"), cluster("c", "west")]);
    namespace.apply(&[set("s", plugin, "{{.region}}-{{len .clusters}}")]);
    let _controller = namespace.start(&[&registry.flag(), &cache]);
    namespace.await_verdict("s", "ApplicationGenerationFromParamsError", "there is no Secret pull");
    namespace.apply(&[registry.pull_secret()]);
    becomes(|| namespace.applications(), ["s-east-2", "s-west-1"]);
}

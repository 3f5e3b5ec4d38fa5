use std::io::Write;

use serde_json::json;
use strew_test_support::*;

use super::{probe, render};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn from_config_map(wasm: &[u8], manifest: &str, arguments: &[&str]) -> Outcome {
    render(&[module_config_map("m", wasm, manifest), module_set("s", "m", "{rows: 2}")], arguments)
}

#[test]
fn the_example_module_places_each_tenant_on_a_production_cluster() {
    let folder = Folder::with(&[]);
    std::fs::copy(
        project("examples/modules/spread/module.yaml"),
        folder.path().join("module.yaml"),
    )
    .unwrap();
    let module =
        format!("--module=spread={}", folder.write("module.wasm", module("spread")).display());
    let files = ["examples/fleet/clusters.yaml", "examples/modules/spread/tenants.yaml"];
    let names =
        Outcome::of(strew().current_dir(project("")).args(["render", &module]).args(files), "")
            .exits(0)
            .names();
    assert!(
        matches!(&names[..], [acme, globex] if acme.starts_with("acme-prod-") && globex.starts_with("globex-prod-")),
        "{names:?}"
    );
}

#[test]
fn a_module_may_be_plain_gzip_or_zstd() {
    let plain = module("probe");
    let zstd = zstd::encode_all(plain, 1).unwrap();
    for wasm in [plain, &gzip(plain), &zstd] {
        assert_eq!(from_config_map(wasm, "", &[]).exits(0).names(), ["s-0", "s-1"]);
    }
}

#[test]
fn a_directory_holds_files_or_mounted_config_maps() {
    for (file, directory) in
        [("m.wasm", "."), ("m.wasm.gz", "."), ("m/module.wasm", "."), ("m/module.wasm", "m")]
    {
        let folder = Folder::with(&[("set.yaml", &stream(&[module_set("s", "m", "{rows: 1}")]))]);
        folder.write(file, gzip(module("probe")));
        assert_eq!(
            folder.render(&["set.yaml", "--modules-dir", directory]).exits(0).names(),
            ["s-0"],
            "{file}"
        );
    }
}

#[test]
fn a_module_that_cannot_be_loaded_says_why() {
    let probe = module("probe");
    let renamed = |from: &str, to: &str| {
        let mut wasm = probe.to_vec();
        for start in 0..wasm.len() - from.len() {
            if wasm[start..].starts_with(from.as_bytes()) {
                wasm[start..start + to.len()].copy_from_slice(to.as_bytes());
            }
        }
        wasm
    };
    for (wasm, manifest, cause) in [
        (&b"#!/bin/sh"[..], "", "it is not WebAssembly"),
        (b"\0asm\x01\0\0\0", "", "it is a core module, not a component"),
        (b"\0asm\x0d\0\x01\0", "", "it exports none of strew's worlds"),
        (&probe[..probe.len() / 2], "", "it does not compile"),
        (&gzip(probe)[..1000], "", "it could not be decompressed"),
        (
            &renamed("@0.2.0", "@0.9.0"),
            "",
            "it was written for strew:module@0.9.0, and this strew has strew:module@0.1.0, \
             strew:module@0.2.0, strew:steps@0.2.0: upgrade strew",
        ),
        (probe, "grants: {htpp: []}", "module.yaml: grants.htpp: unknown field `htpp`"),
        (probe, "image: oci://registry.example.com/m:v1", "module.yaml: image: a tag can move"),
        (module("judge"), "", "it is a transform module, so its label strew.dev/module must say"),
    ] {
        from_config_map(wasm, manifest, &[])
            .exits(1)
            .says(&format!("ApplicationSet argocd/s: module m cannot be loaded: {cause}"));
    }
    from_config_map(&gzip(&[0; 2_000_000]), "", &["--max-module-size=1MiB"])
        .exits(1)
        .says("larger than 1.0 MiB (--max-module-size)");
    render(&[module_set("s", "absent", "loop")], &[])
        .exits(1)
        .says(r#"there is no module "absent""#);
}

#[test]
fn a_spec_that_a_module_cannot_read_shows_its_line() {
    probe("{rows: many}", "", &[], &[]).exits(1).says("expected u32").says("rows: many");
}

#[test]
fn each_call_gets_a_fresh_instance() {
    let outcome = probe("count-calls", "", &[module_set("again", "probe", "count-calls")], &[]);
    assert_eq!(outcome.exits(0).objects().iter().map(seen).collect::<Vec<_>>(), [1, 1]);
}

#[test]
fn a_modules_rows_are_shaped_as_a_plugins() {
    let plugin = "plugin: {configMapRef: {name: probe}, input: {parameters: {do: {rows: 1}}}, values: {v: '{{.id}}!'}}";
    let echo = "spec: {template: {metadata: {annotations: {seen: '{{toJson .}}'}}}}";
    let application = probe("{rows: 0}", "", &[with(set("s", plugin, "a"), echo)], &[])
        .exits(0)
        .objects()
        .remove(0);
    let expected = json!({"id": "0", "values": {"v": "0!"}, "generator": {"input": {"parameters": {"do": {"rows": 1}}}}});
    assert_eq!(seen(&application), expected);
}

#[test]
fn a_compiled_module_is_kept_and_a_damaged_one_is_replaced() {
    let cache = Folder::with(&[]);
    let flag = format!("--cache-dir={}", cache.path().display());
    let run = || assert!(render(&[list_set("s", &[])], &[&flag]).exits(0).names().is_empty());
    let kept = || {
        std::fs::read_dir(cache.path().join("modules"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    let identity = || std::os::unix::fs::MetadataExt::ino(&kept()[0].metadata().unwrap());

    run();
    let first = identity();
    run();
    assert_eq!((kept().len(), identity()), (1, first));
    std::fs::write(&kept()[0], "damaged").unwrap();
    run();
    let mut code = std::fs::read(&kept()[0]).unwrap();
    assert_ne!(code, b"damaged");

    code[4096..8192].fill(0);
    std::fs::write(&kept()[0], &code).unwrap();
    run();
    assert_ne!(std::fs::read(&kept()[0]).unwrap(), code);
}

#[test]
fn wasi_is_sealed() {
    let with_wasi = |action| {
        render(
            &[module_config_map("m", module("wasi-probe"), ""), module_set("s", "m", action)],
            &[],
        )
    };
    let outcome = with_wasi("look");
    outcome.exits(0).says("hello from standard error");
    assert_eq!(
        seen(&outcome.objects()[0]),
        json!({"variables": 0, "directories": 0, "socket": false})
    );
    with_wasi("sleep").exits(1).says("a module may not sleep");
    with_wasi("fetch").exits(1).says("wasi:http is sealed");
}

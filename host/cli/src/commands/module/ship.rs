//! Looking at a built module, and getting it to a cluster.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::Args;
use serde_json::{Value, json};
use strew_engine::{ModuleFile, module_config_map};
use strew_sandbox::Outline;
use strew_sources::registry::{ModuleImage, ModuleRegistries};

use super::{Located, Parts, built_code};
use crate::{login, output};

/// The API server's limit, on the keys and the decoded values together.
const CONFIG_MAP_BYTES: usize = 1 << 20;
const PUSH_TIME: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Pack {
    #[command(flatten)]
    module: Located,

    /// The ConfigMap's name [default: the module's folder's]
    #[arg(long)]
    name: Option<String>,

    /// The ConfigMap's namespace [default: none]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Name this image, as `push` printed it, in place of the code
    #[arg(long, value_name = "IMAGE")]
    image: Option<ModuleImage>,
}

#[derive(Args)]
pub struct Push {
    /// Where to, such as oci://registry.example.com/team/shards:v1. Docker's logins are used
    image: ModuleImage,

    #[command(flatten)]
    module: Located,

    /// Speak to the registry without TLS
    #[arg(long)]
    plain_http: bool,
}

pub fn inspect(module: &Located) -> Result<()> {
    let Parts { wasm, outline, world, manifest, .. } = module.read()?;
    let mut report = match go_yaml::from_slice(manifest.as_bytes())? {
        Value::Null => json!({}),
        settings => settings,
    };
    report["kind"] = world.name().into();
    if report["grants"].is_null() {
        report["grants"] = json!({});
    }
    if let Some(outline) = outline {
        outline.check_version().unwrap_or_else(|refusal| tracing::warn!("{refusal}"));
        (report["contract"], report["imports"]) = (outline.contract.into(), outline.imports.into());
    }
    wasm.iter().for_each(|wasm| report["size"] = ByteSize(wasm.len() as u64).to_string().into());
    output::print(|out| out.write_all(output::yaml_document(&report).as_bytes()))
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let Parts { mut wasm, outline, world, mut manifest, .. } = self.module.read()?;
        outline.iter().try_for_each(Outline::check_version)?;
        let name = self.name.map_or_else(|| self.module.name(), Ok)?;
        ensure!(go_labels::is_subdomain(&name), "{name:?} cannot name a ConfigMap: give --name");
        if let Some(image) = self.image {
            ensure!(
                image.is_pinned(),
                "--image needs a digest, since a tag can move: use what `push` printed"
            );
            let mut settings = go_yaml::from_slice(manifest.as_bytes())?;
            settings["image"] = image.to_string().into();
            (wasm, manifest) = (None, go_yaml::to_string(&settings));
        }

        let mut config_map = module_config_map(&name, world.name(), wasm.as_deref(), &manifest);
        let code = config_map.decoded("binaryData");
        let size =
            code.iter().map(|(key, code)| key.len() + code.len()).sum::<usize>() + manifest.len();
        ensure!(
            size <= CONFIG_MAP_BYTES - "module.yaml".len(),
            "compressed, the module is {}, and a ConfigMap holds 1 MiB: use `strew module push`, and then pack --image",
            ByteSize(size as u64)
        );
        config_map.metadata.namespace = self.namespace.unwrap_or_default();
        // Client-side apply keeps a copy in an annotation, which holds only 256 KiB.
        config_map
            .metadata
            .annotations
            .insert("argocd.argoproj.io/sync-options", "ServerSideApply=true");
        config_map.metadata.annotations.insert("argocd.argoproj.io/sync-wave", "-1");
        output::print(|out| output::yaml(&[config_map], out))
    }
}

impl Push {
    pub fn run(self) -> Result<()> {
        let (wasm, _) = built_code(&ModuleFile::at(&self.module.path))?;
        let plain_http = Vec::from_iter(self.plain_http.then(|| self.image.host().to_owned()));
        let pushed = ModuleRegistries { plain_http, timeout: PUSH_TIME }.push(
            &self.image,
            login::to_registry(self.image.host())?,
            &wasm,
        );
        let pushed = pushed.with_context(|| format!("cannot push {}", self.image))?;
        output::print(|out| writeln!(out, "{pushed}"))
    }
}

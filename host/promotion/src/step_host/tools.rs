//! Helm, Kustomize and registries.

use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use go_kargo::go_structs;
use serde_json::{Map, Value, json};
use strew_sandbox::Error;
use strew_sandbox::step::{KubeCapabilities, Release, Tools, Workspace};
use strew_sources::registry::{Repository, login_name};
use strew_sources::tools::{
    self, Capabilities, Confinement, HelmLogins, HelmTemplate, KustomizeBuild, Network, Override,
    Programs, ReleaseName, Runner,
};

use super::{StepHost, about};
use crate::Result;
use crate::credentials::Use;

const DOWNLOAD_LIMIT: u64 = 100 << 20;

go_structs! {
    struct ChartFile { dependencies: Vec<Dependency> }
    struct Dependency { name: String, repository: String }
}

impl Tools for StepHost {
    fn helm_template(&self, release: &Release) -> Result<String> {
        let resolve = |path: &String| Ok(self.resolve(path)?.to_string_lossy().into_owned());
        let typed = release.values.iter().map(|it| (Override::Typed, it.clone()));
        let literal = release.literal_values.iter().map(|it| (Override::Literal, it.clone()));
        let template = HelmTemplate {
            name: ReleaseName::Literal(release.name.clone()),
            chart: resolve(&release.chart)?,
            namespace: release.namespace.clone(),
            values_files: release.values_files.iter().map(resolve).collect::<Result<_>>()?,
            overrides: typed.chain(literal).collect(),
            capabilities: capabilities(&release.capabilities),
            include_crds: release.include_crds,
            hooks: release.hooks,
            tests: release.tests,
            schema_validation: true,
        };
        self.run(|runner| runner.helm_template(&template))
    }

    fn helm_dependencies(&self, chart: &str, update: bool) -> Result<()> {
        let text = self.read(&format!("{chart}/Chart.yaml"), 0, 1 << 20)?;
        let parsed = go_yaml::documents(&text)
            .next()
            .transpose()
            .map_err(|error| Error::invalid(error).context("Chart.yaml"))?;
        let file: ChartFile =
            serde_json::from_value(parsed.map_or_else(|| json!({}), |it| it.value))
                .map_err(|error| Error::invalid(error).context("Chart.yaml"))?;

        let (mut repositories, mut logins, mut is_plain) = (Vec::new(), Map::new(), false);
        for Dependency { name, repository: url } in &file.dependencies {
            if url.starts_with("oci://") {
                let (repository, _) = self.keyring().repository(
                    Use::Helm,
                    &format!("{}/{name}", url.trim_end_matches('/')),
                    false,
                )?;
                is_plain |= self
                    .services
                    .registries
                    .is_plain_http(&repository, self.reader.window())
                    .map_err(|error| self.sanitize(error))?;
                let auth = repository.login.map(|(user, password)| json!({"auth": BASE64_STANDARD.encode(format!("{user}:{password}"))}));
                logins.extend(auth.map(|auth| (login_name(&repository.registry).to_owned(), auth)));
            } else if url.starts_with("http") {
                let (username, password) =
                    self.keyring().password(Use::Helm, url)?.unwrap_or_default();
                repositories.push(json!({"name": format!("repository-{}", repositories.len()), "url": url, "username": username, "password": password}));
            }
        }
        let logins = self
            .save_logins([
                ("repositories", json!({"repositories": repositories})),
                ("registries", json!({"auths": logins})),
            ])
            .map_err(about("Helm's logins"))?;
        let logins = HelmLogins { directory: logins.path(), plain_http: is_plain };
        let chart = self.resolve(chart)?;
        self.run(|runner| runner.helm_dependencies(&chart, update, &logins))
    }

    fn kustomize_build(&self, path: &str, platform: &KubeCapabilities) -> Result<String> {
        let build = KustomizeBuild {
            helm: Some(capabilities(platform)),
            unrestricted: true,
            reorder: Some("none".into()),
            managed_by_label: false,
            policy_generator: false,
        };
        let folder = self.resolve(path)?;
        self.run(|runner| runner.kustomize_build(&folder.to_string_lossy(), &build))
    }

    fn oci_download(
        &self,
        reference: &str,
        media_type: Option<&str>,
        path: &str,
        insecure: bool,
    ) -> Result<()> {
        let (repository, version) = self.artifact(reference, insecure)?;
        let layer = self.services.registries.download(
            (&repository, &version),
            media_type,
            DOWNLOAD_LIMIT,
            self.reader.window(),
        );
        io::copy(&mut layer.map_err(|error| self.sanitize(error))?, &mut self.create(path, None)?)
            .map(drop)
            .map_err(about(path))
    }

    fn oci_copy(
        &self,
        source: &str,
        destination: &str,
        annotations: &[(String, String)],
        insecure: bool,
    ) -> Result<String> {
        let (from, to) = (self.artifact(source, insecure)?, self.artifact(destination, insecure)?);
        let limit =
            self.services.settings.max_oci_push_artifact_size.try_into().unwrap_or(u64::MAX);
        self.services
            .registries
            .copy((&from.0, &from.1), (&to.0, &to.1), annotations, limit, self.reader.window())
            .map_err(|error| self.sanitize(error))
    }
}

impl StepHost {
    fn artifact(&self, reference: &str, insecure: bool) -> Result<(Repository, String)> {
        let kind = if reference.starts_with("oci://") { Use::Helm } else { Use::Image };
        let (repository, version) = self.keyring().repository(kind, reference, insecure)?;
        Ok((repository, version.unwrap_or_else(|| "latest".into())))
    }

    fn save_logins(&self, files: [(&str, Value); 2]) -> io::Result<tempfile::TempDir> {
        let directory = tempfile::tempdir_in(&self.root)?;
        files.iter().try_for_each(|(name, content)| {
            fs::write(directory.path().join(name), content.to_string())
        })?;
        Ok(directory)
    }

    fn run<T>(
        &self,
        command: impl FnOnce(&Runner) -> std::result::Result<T, tools::Error>,
    ) -> Result<T> {
        let runner = Runner {
            programs: &Programs::default(),
            work: &self.root.join("work"),
            home: &self.root.join("home"),
            confinement: match self.services.settings.confine_tools {
                Some(false) => Confinement::Off,
                _ => Confinement::Required,
            },
            network: Network::Allowed,
            output_limit: self.services.engine.modules.limits().output,
            window: self.reader.window(),
            cancellation: self.reader.cancellation(),
        };
        command(&runner).map_err(|error| match error {
            tools::Error::Unconfined(..) => {
                Error::denied(format_args!("{error}. --confine-tools=false runs it anyway"))
            }
            _ => self.sanitize(error),
        })
    }
}

fn capabilities(platform: &KubeCapabilities) -> Capabilities {
    Capabilities {
        kube_version: platform.kube_version.clone(),
        api_versions: platform.api_versions.as_slice().into(),
    }
}

//! Helm, Kustomize and registries.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use go_kargo::go_structs;
use serde_json::{Map, Value, json};
use strew_sandbox::Error;
use strew_sandbox::step::{Platform, Release, Tools, Workspace};
use strew_sources::git::Invocation;
use strew_sources::registry::Repository;

use super::confinement::confined;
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
        let mut arguments =
            vec!["template".to_owned(), format!("--namespace={}", release.namespace)];
        for file in &release.values_files {
            // The flag takes a list, in CSV.
            arguments.push(format!(
                "--values=\"{}\"",
                self.resolve(file)?.to_string_lossy().replace('"', "\"\"")
            ));
        }
        arguments.extend(release.values.iter().map(|value| format!("--set={value}")));
        arguments
            .extend(release.literal_values.iter().map(|value| format!("--set-literal={value}")));
        let switches = [
            ("--include-crds", release.include_crds),
            ("--no-hooks", !release.hooks),
            ("--skip-tests", !release.tests),
        ];
        arguments.extend(
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned()),
        );
        arguments.extend(flags("--", &release.platform));
        arguments.extend([
            "--".to_owned(),
            release.name.clone(),
            self.resolve(&release.chart)?.to_string_lossy().into(),
        ]);
        self.run("helm", &arguments, None)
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
                logins.extend(auth.map(|auth| (repository.registry, auth)));
            } else if url.starts_with("http") {
                let (username, password) =
                    self.keyring().password(Use::Helm, url)?.unwrap_or_default();
                repositories.push(json!({"name": format!("repository-{}", repositories.len()), "url": url, "username": username, "password": password}));
            }
        }
        // Only this one run, which reads no template and no kustomization, can see the logins.
        let logins = self
            .save_logins([
                ("repositories", json!({"repositories": repositories})),
                ("registries", json!({"auths": logins})),
            ])
            .map_err(about("Helm's logins"))?;
        let mut arguments =
            vec!["dependency".to_owned(), if update { "update" } else { "build" }.to_owned()];
        arguments
            .push(format!("--repository-config={}", logins.path().join("repositories").display()));
        arguments.push(format!("--registry-config={}", logins.path().join("registries").display()));
        arguments.extend(is_plain.then(|| "--plain-http".to_owned()));
        arguments.push(self.resolve(chart)?.to_string_lossy().into());
        self.run("helm", &arguments, Some(logins.path())).map(drop)
    }

    fn kustomize_build(&self, path: &str, platform: &Platform) -> Result<String> {
        let mut arguments = Vec::from(
            ["build", "--enable-helm", "--load-restrictor=LoadRestrictionsNone", "--reorder=none"]
                .map(str::to_owned),
        );
        arguments.extend(flags("--helm-", platform));
        arguments.push(self.resolve(path)?.to_string_lossy().into());
        self.run("kustomize", &arguments, None)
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

    fn run(&self, program: &str, arguments: &[String], logins: Option<&Path>) -> Result<String> {
        let (work, home) = (self.root.join("work"), self.root.join("home"));
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let mut invocation = Invocation::isolated(program, &home, &work, &arguments);
        // Kustomize fetches remote bases with git.
        invocation.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git");
        let window = self.reader.window();
        let mut run = move || invocation.text(window);
        let output = if self.services.settings.confine_tools == Some(false) {
            run()
        } else {
            let search = env::var_os("PATH").unwrap_or_default();
            let programs = env::split_paths(&search)
                .flat_map(|folder| ["helm", "kustomize", "git"].map(|name| folder.join(name)));
            let certificates = ["SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"]
                .into_iter()
                .filter_map(env::var_os)
                .map(PathBuf::from);
            let readable: Vec<_> = programs.chain(certificates).collect();
            let writable: Vec<_> = [&*work, &*home].into_iter().chain(logins).collect();
            confined(&readable.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &writable, run).map_err(|cause| {
                Error::denied(format_args!("{program} cannot be kept inside the work directory: {cause}. --confine-tools=false runs it anyway"))
            })?
        };
        output.map_err(|error| self.sanitize(error))
    }
}

fn flags(prefix: &str, platform: &Platform) -> Vec<String> {
    let version =
        platform.kube_version.iter().map(|version| format!("{prefix}kube-version={version}"));
    version
        .chain(
            platform.api_versions.iter().map(|version| format!("{prefix}api-versions={version}")),
        )
        .collect()
}

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::output;

#[derive(Args)]
pub struct Crds {
    /// The API whose CRDs are wanted [default: all]
    api: Option<Api>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Api {
    Applicationset,
}

impl Crds {
    pub fn run(self) -> Result<ExitCode> {
        let apis = self.api.as_ref().map_or(Api::value_variants(), std::slice::from_ref);
        let crds = apis.iter().flat_map(|api| match api {
            Api::Applicationset => strew_applicationset::crds(),
        });
        output::print(|out| output::yaml(&crds.collect::<Vec<_>>(), out))?;
        Ok(ExitCode::SUCCESS)
    }
}

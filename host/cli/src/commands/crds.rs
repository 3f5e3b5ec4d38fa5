use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use crate::apis::APIS;
use crate::output;

#[derive(Args)]
pub struct Crds {
    /// The API whose CRDs are wanted [default: all]
    #[arg(value_parser = crate::apis::names())]
    api: Option<String>,
}

impl Crds {
    pub fn run(self) -> Result<ExitCode> {
        let apis =
            APIS.iter().filter(|api| self.api.as_ref().is_none_or(|name| name == api.name()));
        let crds: Vec<_> = apis.flat_map(|api| api.crds()).collect();
        output::print(|out| output::yaml(&crds, out))?;
        Ok(ExitCode::SUCCESS)
    }
}

//! Reads the command line as the Go controllers' users write it.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches, Parser};

use crate::commands::Commands;

/// One controller for fleets, extended with WebAssembly
#[derive(Parser)]
#[command(version)]
struct Strew {
    #[command(subcommand)]
    command: Commands,
}

/// Started under the name of an upstream program, strew is that program.
const ALIASES: [(&str, &[&str]); 3] = [
    ("manager", &["run", "pipeline"]),
    ("argocd-applicationset-controller", &["run", "applicationset", "--as-upstream"]),
    ("governance-policy-propagator", &["run", "policy"]),
];

pub fn parse() -> Commands {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let program =
        arguments.first().and_then(|path| Path::new(path).file_name()).unwrap_or_default();
    if let Some((_, command)) = ALIASES.into_iter().find(|(name, _)| program == *name) {
        arguments.splice(1..1, command.iter().map(OsString::from));
    }
    let matches = with_go_habits(Strew::command()).get_matches_from(arguments);
    Strew::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

fn with_go_habits(command: Command) -> Command {
    command.args_override_self(true).mut_args(go_flag).mut_subcommands(with_go_habits)
}

fn go_flag(mut flag: Arg) -> Arg {
    // Manifests fill variables from optional ConfigMap keys, so an empty one is as good as unset.
    if flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty()) {
        flag = flag.env(None);
    }
    // An optional boolean is `--flag` or `--flag=false`.
    if matches!(flag.get_action(), ArgAction::Set)
        && flag.get_value_parser().type_id() == TypeId::of::<bool>()
    {
        flag = flag
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_name("BOOL");
        flag = flag.value_parser(|text: &str| {
            go_strconv::parse_bool(text).map_err(|_| "expected true or false")
        });
    }
    flag.hide_env_values(true)
}

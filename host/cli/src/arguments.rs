//! Reads the command line as the Go controllers' users write it.

use std::any::TypeId;

use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches, Parser};

use crate::commands::Commands;

/// One controller for fleets, extended with WebAssembly
#[derive(Parser)]
#[command(version)]
struct Strew {
    #[command(subcommand)]
    command: Commands,
}

pub fn parse() -> Commands {
    let matches = with_go_habits(Strew::command()).get_matches();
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

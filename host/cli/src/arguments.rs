//! Reads the command line as the Go controllers' users write it.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory, FromArgMatches, Parser};

use crate::commands::Commands;

/// One controller for fleets, extended with WebAssembly
#[derive(Parser)]
#[command(version)]
struct Strew {
    #[command(subcommand)]
    command: Commands,
}

/// Started under the name of an upstream program, strew is that program.
const ALIASES: [(&str, &[&str]); 4] = [
    ("kargo", &["run"]),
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
    let matches = command().get_matches_from(arguments);
    Strew::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

pub fn command() -> Command {
    with_go_habits(Strew::command())
}

/// Reads flags that do not come from the command line.
pub fn parse_from<T: Parser>(flags: &[String]) -> Result<T, clap::Error> {
    T::from_arg_matches(
        &with_go_habits(T::command()).no_binary_name(true).try_get_matches_from(flags)?,
    )
}

/// Some flags, and the words that would give them again.
#[derive(Clone)]
pub struct Remembered<T> {
    pub value: T,
    pub flags: Vec<String>,
}

impl<T: Args> FromArgMatches for Remembered<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Vec::new();
        for flag in T::augment_args(Command::new("")).get_arguments() {
            let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
            if matches.value_source(id).is_some_and(|source| source != ValueSource::DefaultValue) {
                flags.extend(
                    matches
                        .get_raw(id)
                        .into_iter()
                        .flatten()
                        .map(|it| format!("--{name}={}", it.display())),
                );
            }
        }
        Ok(Self { value: T::from_arg_matches(matches)?, flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl<T: Args> Args for Remembered<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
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

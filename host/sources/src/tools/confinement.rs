//! Keeps a program, and all that it starts, from every file but the system's and its own.

use std::path::{Path, PathBuf};

use super::Network;

/// What a program may use besides the system's files.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub struct Bounds<'a> {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<&'a Path>,
    /// Linux can deny it since 6.7.
    pub network: Network,
}

/// Why bounds cannot be set.
pub struct Unconfined(pub String);

impl Bounds<'_> {
    /// Runs `work` on a thread that has these bounds.
    pub fn confine<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Unconfined> {
        std::thread::scope(|scope| {
            let thread = scope.spawn(|| self.restrict_this_thread().map(|()| work()));
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    #[cfg(target_os = "linux")]
    fn restrict_this_thread(&self) -> Result<(), Unconfined> {
        use landlock::{
            ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr,
            RulesetError, RulesetStatus, path_beneath_rules,
        };

        /// Programs, and what they need to find and trust a server. Not all of `/etc`, where keys are mounted.
        const SYSTEM: [&str; 15] = [
            "/bin",
            "/lib",
            "/lib64",
            "/usr",
            "/dev/urandom",
            "/etc/ssl",
            "/etc/pki",
            "/etc/ca-certificates",
            "/etc/hosts",
            "/etc/resolv.conf",
            "/etc/nsswitch.conf",
            "/etc/passwd",
            "/etc/gitconfig",
            "/etc/ld.so.cache",
            "/etc/alternatives",
        ];

        let restrict = || -> Result<RulesetStatus, RulesetError> {
            let (read, all) = (AccessFs::from_read(ABI::V3), AccessFs::from_all(ABI::V3));
            let mut rules = Ruleset::default().handle_access(all)?;
            if self.network == Network::Denied {
                rules = rules.handle_access(AccessNet::from_all(ABI::V4))?;
            }
            let rules = (rules.create()?)
                .add_rules(path_beneath_rules(SYSTEM, read))?
                .add_rules(path_beneath_rules(&self.readable, read))?
                .add_rules(path_beneath_rules(["/dev/null"], all))?
                .add_rules(path_beneath_rules(&self.writable, all))?;
            Ok(rules.restrict_self()?.ruleset)
        };
        match restrict().map_err(|error| Unconfined(error.to_string()))? {
            RulesetStatus::NotEnforced => Err(Unconfined("this kernel has no Landlock".into())),
            _ => Ok(()),
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn restrict_this_thread(&self) -> Result<(), Unconfined> {
        Err(Unconfined("only Linux has Landlock".into()))
    }
}

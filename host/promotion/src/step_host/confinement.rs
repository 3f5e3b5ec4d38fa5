//! Keeps a program, and all that it starts, from every file but the system's and its own.

use std::path::Path;

/// Runs `work` on a thread that may read the system and `readable`, and change only `writable`.
#[cfg(target_os = "linux")]
pub fn confined<T: Send>(
    readable: &[&Path],
    writable: &[&Path],
    work: impl FnOnce() -> T + Send,
) -> Result<T, String> {
    use landlock::{
        ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
        RulesetStatus, path_beneath_rules,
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
        let rules = Ruleset::default().handle_access(all)?.create()?;
        let rules = rules
            .add_rules(path_beneath_rules(SYSTEM, read))?
            .add_rules(path_beneath_rules(readable, read))?;
        Ok(rules
            .add_rules(path_beneath_rules(["/dev/null"], all))?
            .add_rules(path_beneath_rules(writable, all))?
            .restrict_self()?
            .ruleset)
    };
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| match restrict().map_err(|error| error.to_string())? {
            RulesetStatus::NotEnforced => Err("this kernel has no Landlock".to_owned()),
            _ => Ok(work()),
        });
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(not(target_os = "linux"))]
pub fn confined<T: Send>(
    _: &[&Path],
    _: &[&Path],
    _: impl FnOnce() -> T + Send,
) -> Result<T, String> {
    Err("only Linux has Landlock".to_owned())
}

use std::num::NonZeroU32;

use strew_sdk::host::random;
use strew_sdk::step::repositories::{self, Integration};
use strew_sdk::step::{Outcome, StepContext, network};
use strew_sdk::{Error, Result, ResultExt, json};

use super::providers::{Api, Provider};
use crate::Perform;
use crate::config::{Text, at_most_one, given};

configs! {
    pub struct Push { path: Text } + {
        generate_target_branch: bool,
        target_branch: String,
        tag: String,
        force: bool,
        max_attempts: Option<NonZeroU32>,
        provider: Option<Provider>,
    }
}

/// Where a checkout is to go.
pub struct Target<'a> {
    pub path: &'a str,
    pub branch: String,
    pub force: bool,
}

impl Perform for Push {
    fn fault(&self) -> Option<String> {
        let tag = ("tag", !self.tag.is_empty());
        at_most_one([
            ("generateTargetBranch", self.generate_target_branch),
            ("targetBranch", !self.target_branch.is_empty()),
            tag,
        ])
        .or(at_most_one([tag, ("force", self.force)]))
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let Some(tag) = given(&self.tag) else {
            let target = Target::new(
                &self.path,
                &self.target_branch,
                self.generate_target_branch,
                self.force,
                context,
            )?;
            let reference =
                format!("refs/heads/{}", target.branch.trim_start_matches("refs/heads/"));
            return target.deliver(self.max_attempts, self.provider, || {
                repositories::push(&self.path, &reference, target.force)
            });
        };
        match repositories::push(&self.path, &format!("refs/tags/{tag}"), false)? {
            true => report(&self.path, repositories::describe(&self.path)?.branch, self.provider),
            false => Err(Error::invalid(format_args!("the remote has another tag {tag}"))),
        }
    }
}

impl<'a> Target<'a> {
    pub fn new(
        path: &'a str,
        branch: &str,
        generate: bool,
        force: bool,
        context: &StepContext,
    ) -> Result<Self> {
        let branch = match given(branch) {
            _ if generate => format!("kargo/promotion/{}", context.promotion),
            Some(branch) => branch.into(),
            None => repositories::describe(path)?
                .branch
                .ok_or("the checkout is on no branch: set targetBranch")?,
        };
        Ok(Self { path, branch, force: force || generate })
    }

    /// `push` says whether the remote took the commits.
    pub fn deliver(
        &self,
        attempts: Option<NonZeroU32>,
        provider: Option<Provider>,
        push: impl Fn() -> Result<bool>,
    ) -> Result<Outcome> {
        let done = || report(self.path, Some(self.branch.clone()), provider);
        // After a restart the remote may have this very commit from the first time, but for its date.
        if self.force && repositories::follow(self.path, &self.branch, false)? {
            return done();
        }
        for attempt in 0..attempts.map_or(10, NonZeroU32::get) {
            back_off(attempt);
            let integration =
                (!self.force).then(|| repositories::integrate(self.path, &self.branch)).transpose();
            match integration.context("error integrating remote changes")? {
                Some(Integration::Conflict) => return Ok(Outcome::failed("merge conflict")),
                Some(Integration::Unsafe) => {
                    return Ok(Outcome::failed(
                        "rebase is unsafe and policy prohibits merge fallback",
                    ));
                }
                _ if push().context("error pushing commits to remote")? => return done(),
                _ => {}
            }
        }
        Err("error pushing commits to remote: non-fast-forward".into())
    }
}

/// Promotions that race for one branch must not come back in step.
fn back_off(attempt: u32) {
    let mut chance = [0];
    random::fill(&mut chance);
    if attempt > 0 {
        network::pause(
            (1.5_f64.powf(attempt.into()).min(30.0) * 4.0 * f64::from(chance[0])) as u32,
        );
    }
}

fn report(path: &str, branch: Option<String>, provider: Option<Provider>) -> Result<Outcome> {
    let head = repositories::describe(path)?;
    let mut output = json!({"commit": head.commit});
    if let Some(branch) = branch {
        output["branch"] = branch.into();
    }
    if let Ok(api) = Api::new(&head.url, provider, false) {
        output["commitURL"] = api.commit_url(&head.commit).into();
    }
    Outcome::succeeded().with_output(&output)
}

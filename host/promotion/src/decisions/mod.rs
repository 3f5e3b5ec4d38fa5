//! What Stages and Promotions do next, as pure functions of typed objects and the time.
//!
//! Nothing here reads a cluster, a disk or a clock. The reconcilers in `stage` and `promotion`
//! gather the inputs and carry out the results. Each file ends with tables of what Kargo does.

pub mod auto_promotion;
pub mod availability;
#[cfg(test)]
mod fixtures;
pub mod health;
pub mod holds;
pub mod lifecycle;
pub mod marks;
pub mod queue;
pub mod readiness;
pub mod rollback;
pub mod steps;
pub mod verification;

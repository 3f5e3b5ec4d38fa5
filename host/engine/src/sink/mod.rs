//! Where a plan goes once the guards have checked it.
//!
//! [`apply`] hands it to the writer, which sends it, has the API server only check it in a dry run,
//! or withholds it for the [`shadow`]. [`preview`] shows it, for `render` and `diff`.

pub(crate) mod apply;
pub(crate) mod forecast;
pub(crate) mod preview;
pub(crate) mod shadow;

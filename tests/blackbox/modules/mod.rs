pub mod authoring;
mod contract;
mod recordings;
mod registry;
mod released;
mod templates;
mod tenancy;
mod transforms;

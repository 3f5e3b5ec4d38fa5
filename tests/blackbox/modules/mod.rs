mod authoring;
mod recordings;
mod registry;
mod templates;
mod tenancy;
mod transforms;

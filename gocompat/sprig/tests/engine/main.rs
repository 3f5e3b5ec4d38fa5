//! The engine with Sprig: against Go's recorded answers, at its limits, and on random input.

mod generate;
mod limits;
mod properties;
mod recorded;
mod render;

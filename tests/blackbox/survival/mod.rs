//! Faults, replicas, shards, and coming and going.

mod faults;
mod replicas;
mod shards;
mod surroundings;
mod swapping;
mod together;
mod watches;

//! How wasmtime is set up. Both engines make the same code, and so share one cache.

use rustix::process::{Resource, getrlimit};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use crate::limits::WASM_STACK;
use crate::{Limits, LoadError};

/// Instances that may run at once. Each takes address space, and memory only once it is used.
const SLOTS: u32 = 2048;
/// What a slot keeps of its last instance's pages, wiped, so that the next takes no page faults.
const KEPT_BYTES: usize = 256 << 10;
/// Beyond this many idle slots, one module takes over another's.
const WARM_SLOTS: u32 = 16;

pub(crate) fn unpooled(limits: &Limits) -> wasmtime::Result<Engine> {
    Engine::new(&config(limits))
}

/// Fails where a process may not reserve terabytes of address space.
pub(crate) fn pooled(limits: &Limits) -> wasmtime::Result<Engine> {
    let mut pool = PoolingAllocationConfig::new();
    // A component's glue has a table and instances of its own.
    pool.total_memories(SLOTS).total_tables(2 * SLOTS).total_component_instances(SLOTS);
    pool.total_core_instances(u32::MAX).max_unused_warm_slots(WARM_SLOTS);
    pool.table_keep_resident(KEPT_BYTES);
    // Unless the kernel can say which pages were written, wiping them all costs more than it saves.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Yes).linear_memory_keep_resident(KEPT_BYTES);
    }
    Engine::new(config(limits).allocation_strategy(pool))
}

/// Compiles a module ahead of time. The code runs on any CPU of the target, which is a
/// triple such as `x86_64-unknown-linux-gnu`.
pub fn precompile(wasm: &[u8], target: &str) -> Result<Vec<u8>, LoadError> {
    let compile = || Engine::new(usual_config().target(target)?)?.precompile_component(wasm);
    compile().map_err(LoadError::Compile)
}

fn usual_config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(WASM_STACK).async_stack_size(2 * WASM_STACK);
    // A trap is reported by its cause alone, and these tables would be a third of the code.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    config
}

fn config(limits: &Limits) -> Config {
    let mut config = usual_config();
    // By default each instance reserves 4 GiB, to spare its code the bounds checks. Under
    // `ulimit -v`, a few nested calls would use up the address space.
    if getrlimit(Resource::As).current.is_some() {
        config.memory_reservation(limits.memory as u64).memory_guard_size(64 << 10);
    }
    config
}

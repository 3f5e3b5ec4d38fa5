//! WASI for modules whose toolchain imports it: no files, sockets or environment.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker, ResourceTable, ResourceType};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::instance::Instance;

const STANDARD_ERROR_BYTES: usize = 1 << 20;
const OPEN_RESOURCES: usize = 10_000;

pub(crate) struct SealedWasi {
    context: WasiCtx,
    resources: ResourceTable,
    standard_error: MemoryOutputPipe,
}

impl SealedWasi {
    fn new() -> Self {
        let standard_error = MemoryOutputPipe::new(STANDARD_ERROR_BYTES);
        let mut builder = WasiCtx::builder();
        builder.stderr(standard_error.clone()).max_random_size(1 << 20);
        builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        let mut resources = ResourceTable::new();
        resources.set_max_capacity(OPEN_RESOURCES);
        Self { context: builder.build(), resources, standard_error }
    }

    pub(crate) fn standard_error(&self) -> String {
        String::from_utf8_lossy(&self.standard_error.contents()).into_owned()
    }
}

impl WasiView for Instance {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(SealedWasi::new);
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.resources }
    }
}

pub(crate) fn link_sealed(
    linker: &mut Linker<Instance>,
    component: &Component,
) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    // A sleep is a blocked host call, which no deadline can interrupt.
    let mut clock = linker.allow_shadowing(true).instance("wasi:clocks/monotonic-clock@0.2.12")?;
    for name in ["subscribe-duration", "subscribe-instant"] {
        clock.func_new(name, |_, _, _, _| wasmtime::bail!("a module may not sleep"))?;
    }
    refuse_http(linker, component)
}

/// Toolchains import wasi:http whether or not the program uses it. wasmtime's own stubs will not
/// do, as they also redefine the resources that one interface borrows from another.
fn refuse_http(linker: &mut Linker<Instance>, component: &Component) -> wasmtime::Result<()> {
    let (engine, component_type) = (component.engine(), component.component_type());
    let mut declared = Vec::new();
    for (interface, import) in component_type.imports(engine) {
        let ComponentItem::ComponentInstance(items) = import.ty else { continue };
        let mut stubs =
            interface.starts_with("wasi:http/").then(|| linker.instance(interface)).transpose()?;
        for (name, item) in items.exports(engine) {
            match (item.ty, &mut stubs) {
                (ComponentItem::Resource(resource), stubs) if !declared.contains(&resource) => {
                    declared.push(resource);
                    if let Some(stubs) = stubs {
                        stubs.resource(name, ResourceType::host::<()>(), |_, _| Ok(()))?;
                    }
                }
                (ComponentItem::ComponentFunc(_), Some(stubs)) => {
                    stubs.func_new(name, |_, _, _, _| {
                        wasmtime::bail!("wasi:http is sealed: use strew's http")
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

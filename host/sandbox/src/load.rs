use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::{Component, InstancePre, Linker};

use crate::cache::Cache;
use crate::instance::Instance;
use crate::limits::size;
use crate::ticker::{Tick, Ticker};
use crate::{Limits, Module, Outline, engines, outline, wasi, wit};

/// Compiles modules, and holds what their calls share.
pub struct Sandbox {
    /// A pool takes only modules of a known shape, so custom ones have an engine without.
    unpooled: Engine,
    pooled: Engine,
    pub(crate) ticker: Ticker,
    limits: Limits,
    cache: Option<Cache>,
}

/// A module that is part of the program.
#[derive(Clone, Copy)]
pub struct BuiltInModule {
    pub name: &'static str,
    /// The SHA-256 of its WebAssembly.
    pub digest: &'static str,
    /// The WebAssembly of all the built-ins. It may be compressed.
    pub bundle: &'static [u8],
    /// Where this one's starts and ends in the unpacked bundle.
    pub span: [usize; 2],
    /// What [`precompile`](crate::precompile) made of it, compressed with zstd, or nothing. It is
    /// run as it is, so it must never be input.
    pub machine_code: &'static [u8],
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is not WebAssembly, whether plain, gzip or zstd")]
    NotWasm,
    #[error("it is a core module, not a component: build it with `strew module build`")]
    NotComponent,
    #[error("it could not be decompressed: {0}")]
    Decompress(io::Error),
    #[error("it is larger than {} (--max-module-size)", size(*.0))]
    TooLarge(usize),
    #[error("it does not compile: {0:#}")]
    Compile(wasmtime::Error),
    #[error(
        "it was written for {0}, and this strew has {known}: upgrade strew, or build the module again \
         after `strew module upgrade`",
        known = outline::contracts()
    )]
    Version(String),
    #[error("it exports none of strew's worlds")]
    NoWorld,
    #[error("it imports something that strew does not provide: {0:#}")]
    Link(wasmtime::Error),
}

impl Sandbox {
    /// Compiled modules are kept in `cache`, if it can be used. `spawn` starts a thread, so that
    /// the caller can supervise it.
    pub fn new(
        limits: Limits,
        cache: &Path,
        spawn: impl FnOnce(Tick) -> io::Result<()>,
    ) -> io::Result<Arc<Self>> {
        let unpooled = engines::unpooled(&limits).map_err(io::Error::other)?;
        let pooled = engines::pooled(&limits).unwrap_or_else(|error| {
            tracing::debug!("modules start more slowly without a pool: {error:#}");
            unpooled.clone()
        });
        let cache = Cache::open(cache.to_owned(), &unpooled)
            .inspect_err(|error| {
                tracing::warn!("not keeping compiled modules in {}: {error}", cache.display());
            })
            .ok();
        let ticker = Ticker::start([unpooled.clone(), pooled.clone()], spawn)?;
        Ok(Arc::new(Self { unpooled, pooled, ticker, limits, cache }))
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Loads a module that may be compressed. This can take seconds.
    pub fn load(self: &Arc<Self>, name: &str, bytes: &[u8]) -> Result<Module, LoadError> {
        let wasm = decompress(bytes, self.limits.module_size)?;
        let (outline, digest) = (Outline::of(&wasm)?, hex::encode(Sha256::digest(&wasm)));
        outline.check_version()?;
        let cached = self.cached(&self.unpooled, &digest);
        let component = cached.map_or_else(|| self.compile(&self.unpooled, &wasm, &digest), Ok)?;
        self.prepare(name, &digest, outline, &component)
    }

    pub fn load_built_in(
        self: &Arc<Self>,
        name: &str,
        module: &BuiltInModule,
    ) -> Result<Module, LoadError> {
        let (engine, digest) = (&self.pooled, module.digest);
        let component = match self.cached(engine, digest).or_else(|| self.unpack(module)) {
            Some(component) => component,
            None => {
                let (bundle, [start, end]) =
                    (decompress(module.bundle, usize::MAX - 1)?, module.span);
                self.compile(engine, &bundle[start..end], digest)?
            }
        };
        self.prepare(name, digest, Outline::of_compiled(&component)?, &component)
    }

    fn prepare(
        self: &Arc<Self>,
        name: &str,
        digest: &str,
        outline: Outline,
        component: &Component,
    ) -> Result<Module, LoadError> {
        let exports = outline.package()?.exports;
        let uses_wasi = outline.imports.iter().any(|name| name.starts_with("wasi:"));
        Ok(Module {
            name: name.into(),
            digest: digest.into(),
            world: outline.world,
            interface: outline.interface.into(),
            exports,
            permit: None,
            prepared: link(component, uses_wasi).map_err(LoadError::Link)?,
            sandbox: self.clone(),
        })
    }

    fn cached(&self, engine: &Engine, digest: &str) -> Option<Component> {
        self.cache.as_ref()?.get(engine, digest)
    }

    /// Puts machine code into the cache. Mapped from its file, it is paged in only as it runs.
    fn keep(&self, engine: &Engine, digest: &str, code: &mut dyn Read) -> Option<Component> {
        if let Err(error) = self.cache.as_ref()?.put(digest, code) {
            tracing::warn!("could not keep a compiled module: {error}");
        }
        self.cached(engine, digest)
    }

    /// None if it was not precompiled, or was for other settings, as it is under `ulimit -v`.
    fn unpack(&self, module: &BuiltInModule) -> Option<Component> {
        let packed = Some(module.machine_code).filter(|code| !code.is_empty())?;
        let kept = self.keep(&self.pooled, module.digest, &mut zstd::Decoder::new(packed).ok()?);
        kept.or_else(|| {
            // SAFETY: these bytes are wasmtime's own output, and part of the program.
            #[allow(unsafe_code)]
            let loaded =
                unsafe { Component::deserialize(&self.pooled, zstd::decode_all(packed).ok()?) };
            let name = module.name;
            loaded.inspect_err(|why| tracing::info!("compiling module {name} anew: {why:#}")).ok()
        })
    }

    fn compile(&self, engine: &Engine, wasm: &[u8], digest: &str) -> Result<Component, LoadError> {
        let compiled = Component::from_binary(engine, wasm).map_err(LoadError::Compile)?;
        let kept =
            compiled.serialize().ok().and_then(|code| self.keep(engine, digest, &mut &*code));
        let component = kept.unwrap_or(compiled);
        return_freed_memory();
        Ok(component)
    }
}

/// glibc would keep the tens of megabytes that the compiler's threads have used.
#[allow(unsafe_code)]
fn return_freed_memory() {
    // SAFETY: it takes only an integer, and may be called from any thread.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0);
    }
}

fn link(component: &Component, uses_wasi: bool) -> wasmtime::Result<InstancePre<Instance>> {
    let mut linker = Linker::new(component.engine());
    wit::add_to_linker(&mut linker)?;
    if uses_wasi {
        wasi::link_sealed(&mut linker, component)?;
    }
    linker.instantiate_pre(component)
}

/// Takes plain bytes, gzip or zstd.
pub fn decompress(bytes: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, LoadError> {
    let read_all = |decoder: &mut dyn Read| {
        let mut wasm = Vec::new();
        decoder.take(limit as u64 + 1).read_to_end(&mut wasm).map(|_| Cow::Owned(wasm))
    };
    let wasm = match bytes {
        [0x1f, 0x8b, ..] => read_all(&mut flate2::read::MultiGzDecoder::new(bytes)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            zstd::Decoder::new(bytes).and_then(|mut it| read_all(&mut it))
        }
        _ => Ok(Cow::Borrowed(bytes)),
    };
    let wasm = wasm.map_err(LoadError::Decompress)?;
    if wasm.len() > limit { Err(LoadError::TooLarge(limit)) } else { Ok(wasm) }
}

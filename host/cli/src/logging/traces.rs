//! Sends each reconcile as a span to where OpenTelemetry's variables say.

use std::sync::OnceLock;

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::registry::LookupSpan;

const ENDPOINTS: [&str; 2] = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];

static PROVIDER: OnceLock<SdkTracerProvider> = OnceLock::new();

/// Does nothing unless an endpoint is named. Call it outside a runtime.
pub fn connect() -> anyhow::Result<()> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !ENDPOINTS.into_iter().any(is_set) {
        return Ok(());
    }
    let resource = match is_set("OTEL_SERVICE_NAME") {
        true => Resource::builder(),
        false => Resource::builder().with_service_name("strew"),
    };
    let exporter = SpanExporter::builder().with_http().build()?;
    let provider = SdkTracerProvider::builder().with_resource(resource.build());
    PROVIDER.get_or_init(|| provider.with_batch_exporter(exporter).build());
    Ok(())
}

pub(super) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>() -> Option<impl Layer<S>> {
    let tracer = PROVIDER.get()?.tracer("strew");
    Some(tracing_opentelemetry::layer().with_tracer(tracer).with_location(false))
}

/// Sends what is still waiting.
pub fn flush() {
    if let Some(Err(error)) = PROVIDER.get().map(SdkTracerProvider::shutdown) {
        tracing::warn!("could not send the last traces: {error}");
    }
}

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use strew_engine::rollout::{Phase, ROLLOUT_ANNOTATION, Record};
use strew_engine::{Kind, MODULE_LABEL, Modules, Object, Source};

use crate::apis::APIS;
use crate::connect::Connection;
use crate::{output, predict};

/// Each annotation or label, and what upstream would do in spite of it.
const MARKS: [(&str, &str); 4] = [
    (strew_engine::PAUSE_ANNOTATION, "it would no longer be paused"),
    (strew_engine::THRESHOLD_ANNOTATION, "no deletion would be held"),
    (strew_engine::TEMPLATE_ANNOTATION, "its template would be read as Go's, or as a legacy one"),
    (strew_engine::SHARD_LABEL, "one process would serve every shard"),
];

#[derive(Args)]
pub struct Extras {
    /// Argo CD's namespace, which holds its plugins' ConfigMaps
    #[arg(short, long, value_name = "NS", default_value = "argocd")]
    namespace: String,

    #[command(flatten)]
    connection: Connection,
}

impl Extras {
    pub fn run(self) -> Result<ExitCode> {
        let engine = predict::live_engine(&self.connection, &self.namespace)?;
        let list = |source| predict::list_all(&engine, std::iter::once(source));
        let config_maps = list(Source::new(Kind::CONFIG_MAP, Some(&self.namespace)))?;
        let plugins = config_maps.iter().filter(|it| it.label(MODULE_LABEL).is_none());
        let plugins: HashSet<_> = plugins.map(|it| it.name()).collect();

        let mut rows = Vec::new();
        let mut report = |object: &Object, feature: String, loss: &str| {
            rows.push([
                object.kind.to_string(),
                object.key().to_string(),
                feature,
                loss.to_owned(),
            ]);
        };
        for module in list(Modules::source(None))? {
            let world = module.label(MODULE_LABEL).unwrap_or_default();
            report(&module, format!("{MODULE_LABEL}={world}"), "it would not be run");
        }
        for (api, kind) in
            APIS.iter().flat_map(|api| api.kinds().extended.iter().map(move |it| (api, it)))
        {
            for object in list(Source::new(kind.clone(), None))? {
                for (key, loss) in MARKS.iter().chain(api.annotations()) {
                    if let Some(value) = object.annotation(key).or(object.label(key)) {
                        report(&object, format!("{key}={value}"), loss);
                    }
                }
                let reported = api.parent_status(&object).unwrap_or_default();
                if reported.held_deletions.is_some() {
                    report(&object, "held deletions".into(), "they would be carried out");
                }
                if reported.freeze.is_some() {
                    report(&object, "a freeze".into(), "its held changes would be written at once");
                }
                if object.annotation(ROLLOUT_ANNOTATION).is_some() {
                    report(
                        &object,
                        ROLLOUT_ANNOTATION.into(),
                        "no soak, gate or approval would hold a change",
                    );
                    let record = Record::of(&object).ok().flatten();
                    if let Some(Record { revision, phase, .. }) =
                        record.filter(|it| it.phase != Phase::Complete)
                    {
                        report(
                            &object,
                            format!("held revision {revision} ({phase})"),
                            "it would be released",
                        );
                    }
                }
                for module in api.custom_modules(&object.get("spec").unwrap_or_default(), &plugins)
                {
                    report(&object, module, "it would fail");
                }
            }
        }
        if rows.is_empty() {
            tracing::info!("no object relies on strew");
            return Ok(ExitCode::SUCCESS);
        }
        let heading = ["KIND", "NAME", "USES", "WITHOUT STREW"];
        output::print(|out| output::columns(heading, rows.into_iter(), out))?;
        Ok(ExitCode::FAILURE)
    }
}

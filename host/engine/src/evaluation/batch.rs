//! One call of a built-in on behalf of several evaluations, such as those of a Policy's replicas.
//!
//! Each item's reads are its own evaluation's, as if it had had a call to itself. Wherever that
//! cannot be vouched for, it does have one.

use std::sync::Arc;

use strew_sandbox::{Call, Candidate, Dialect, Error, Module, Row, TemplateRequest, Verdict};

use super::Evaluation;
use crate::modules::Loaded;

impl Evaluation {
    /// Runs a built-in transform on one object for each evaluation.
    pub fn transform_each(
        name: &str,
        items: Vec<(&Self, Candidate)>,
    ) -> Vec<Result<Verdict, Error>> {
        let (evaluations, candidates): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let together = Self::together(
            &evaluations,
            |it| it.host.built_in(&it.call, name),
            |module, call| module.transform(call, &evaluations[0].host.parent, "null", &candidates),
        );
        let alone = |(it, candidate): (&&Self, &Candidate)| {
            it.transform(name, "null", std::slice::from_ref(candidate))?.remove(0)
        };
        match together {
            Some(results) => {
                let each = evaluations.iter().zip(results);
                each.map(|(it, result)| it.complete(result)?.map(|it| it.verdict)).collect()
            }
            None => evaluations.iter().zip(&candidates).map(alone).collect(),
        }
    }

    /// Fills a document with one row for each evaluation. If a read fails, the error is of the
    /// read's kind, but in the template's words, which say where it was made.
    pub fn render_each(
        dialect: &Dialect,
        document: &str,
        items: Vec<(&Self, Row)>,
    ) -> Vec<Result<String, Error>> {
        let (evaluations, rows): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let request = |rows: &[Row]| TemplateRequest {
            dialect: dialect.clone(),
            document: document.to_owned(),
            rows: rows.to_vec(),
        };
        let together = Self::together(
            &evaluations,
            |it| it.host.template_module(&it.call),
            |module, call| module.render(call, &request(&rows)),
        );
        let mut together = together.into_iter().flatten();
        let fill = |(it, row): (&&Self, &Row)| {
            let filled = match together.next() {
                Some(filled) => filled.map_err(|error| it.host.with_outage(error)),
                None => {
                    it.host.run_template(&it.call, &request(std::slice::from_ref(row)))?.remove(0)
                }
            };
            match (filled, it.call.failure()) {
                (Err(error), Some(failure)) => Err(Error { kind: failure.kind, ..error }),
                (filled, _) => it.complete(filled?),
            }
        };
        evaluations.iter().zip(&rows).map(fill).collect()
    }

    /// None if the items have to go one by one: a custom module may carry what it read for one
    /// over to the next, a read before the first is nobody's, and a trap is only one item's fault.
    fn together<T>(
        evaluations: &[&Self],
        choose: impl Fn(&Self) -> Result<Arc<Loaded>, Error>,
        run: impl FnOnce(&Module, &Call) -> Result<T, Error>,
    ) -> Option<T> {
        let [first, _, ..] = evaluations else { return None };
        let loaded = choose(first).ok().filter(|it| !it.module.is_custom())?;
        for evaluation in evaluations {
            choose(evaluation).ok().filter(|own| Arc::ptr_eq(own, &loaded))?;
            evaluation.reader().cite(&loaded.citation);
        }
        let batch =
            Call::batch(&first.call, evaluations.iter().map(|it| it.call.clone()).collect());
        run(&loaded.module, &batch).ok().filter(|_| !batch.has_asked())
    }
}

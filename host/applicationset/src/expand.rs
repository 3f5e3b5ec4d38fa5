//! From a set to the Applications that it wants. Any error stops the whole set, unless it has asked
//! for bad rows to be skipped.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use serde_json::{Map, Value, json};
use strew_engine::{
    Certainty, Engine, Evaluation, Fact, Object, OwnerReference, Reader, Subject, dotted,
};
use strew_sandbox::{Dialect, Error, ErrorKind, Row, TemplateRequest};

use crate::Settings;
use crate::application::schema::TEMPLATE;
use crate::application::shape::InOrder;
use crate::application::{Builder, Wanted};
use crate::argocd::SetScope;
use crate::set::{Blueprint, GENERATORS, Handling, SKIP_ANNOTATION};

pub struct Expansion {
    /// Sorted by name.
    pub wanted: Vec<Wanted>,
    /// Why rows were left out or spoilt. Their Applications' names are unknown.
    pub skipped: Vec<Error>,
    pub certainty: Certainty,
    pub handling: Handling,
}

impl Expansion {
    /// Whether a transform has blocked an Application for a reason that may pass by itself.
    pub fn awaits_recovery(&self) -> bool {
        let mut refusals = self.wanted.iter().filter_map(|wanted| wanted.refusal.as_ref());
        refusals.any(|refusal| refusal.kind == ErrorKind::Unavailable)
    }
}

/// Its pointer is into the set.
pub enum Failure {
    Generating(Error),
    Rendering(Error),
}

impl Failure {
    pub fn error(&self) -> &Error {
        let (Self::Generating(error) | Self::Rendering(error)) = self;
        error
    }
}

/// What became of one row.
type Built = Result<Wanted, Error>;

/// One generator of one entry of `spec.generators`.
struct Generator<'a> {
    kind: &'a str,
    spec: &'a Value,
    selector: Option<&'a Value>,
    /// Where its entry is in the set.
    entry: String,
}

struct Expander<'a> {
    set: &'a Object,
    blueprint: &'a Blueprint,
    evaluation: Evaluation,
    builder: Builder<'a>,
    /// How many more bytes the set's Applications may take.
    room: Cell<usize>,
    /// The first sign in any of them that a parameter was missing.
    gap: OnceCell<String>,
}

pub fn expand(
    engine: &Arc<Engine>,
    settings: &Arc<Settings>,
    reader: &Arc<Reader>,
    set: &Object,
    owner: Option<OwnerReference>,
) -> Result<Expansion, Failure> {
    let blueprint = Blueprint::of(set).map_err(Failure::Generating)?;
    let handling = Handling::of(set).map_err(Failure::Generating)?;
    let expander = Expander {
        set,
        blueprint: &blueprint,
        evaluation: SetScope::evaluation(engine, settings, reader, set, blueprint.project()),
        gap: OnceCell::new(),
        room: engine.modules.limits().parent_size.into(),
        builder: Builder {
            namespace: set.namespace(),
            owner,
            cascade: !handling.preserves_resources(),
            rolled_out: settings.progressive && handling.steps().is_some(),
        },
    };

    let limit = engine.modules.limits().objects as usize;
    let (mut wanted, mut skipped) = (Vec::new(), Vec::new());
    for (index, entry) in blueprint.generators.iter().enumerate() {
        for generator in generators_of(set, entry.as_ref(), index).map_err(Failure::Generating)? {
            let rows = expander.generate(&generator).map_err(Failure::Generating)?;
            if wanted.len() + rows.len() > limit {
                let message = format!("the set has more than {limit} Applications (--max-objects)");
                return Err(Failure::Generating(Error::invalid(message).at(generator.entry)));
            }
            for application in expander.fill(&generator, rows).map_err(Failure::Rendering)? {
                match application {
                    Ok(application) => wanted.push(application),
                    Err(error) => skipped.push(error),
                }
            }
        }
    }
    if let Some(gap) = expander.gap.get() {
        tracing::warn!("{set}: an Application holds {gap}, since its row lacks a parameter");
    }
    let lacks_source =
        |it: &&Wanted| !it.object.raw("spec").is_some_and(|it| it.contains("\"source"));
    if let Some(bare) =
        blueprint.template_patch.as_ref().and_then(|_| wanted.iter().find(lacks_source))
    {
        let name = bare.object.name();
        tracing::warn!("{set}: {name} has no source; a bare `spec:` in a templatePatch erases all");
    }
    wanted.sort_by(|left, right| left.object.name().cmp(right.object.name()));
    let doubts = reader.take_doubts();
    let certainty = match skipped.len() {
        // In a matrix, one cluster accounts for any number of Applications.
        _ if !doubts.is_empty() => Certainty::Partial { unknown: usize::MAX },
        0 => Certainty::Complete,
        unknown => Certainty::Partial { unknown },
    };
    skipped.extend(doubts.into_iter().map(|why| Error::invalid(why).at("/spec/generators")));
    Ok(Expansion { wanted, skipped, certainty, handling })
}

/// Upstream passes over an entry that it cannot read, and so prunes that entry's Applications.
fn generators_of<'a>(
    set: &Object,
    entry: Option<&'a Map<String, Value>>,
    index: usize,
) -> Result<Vec<Generator<'a>>, Error> {
    let pointer = format!("/spec/generators/{index}");
    let given = |key| entry?.get(key).filter(|value| !value.is_null());
    let generators: Vec<_> = (GENERATORS.into_iter())
        .filter_map(|kind| {
            Some(Generator {
                kind,
                spec: given(kind)?,
                selector: given("selector"),
                entry: pointer.clone(),
            })
        })
        .collect();
    let mut keys = entry.into_iter().flat_map(Map::keys).filter(|key| *key != "selector");
    if !generators.is_empty() {
        for unknown in keys.filter(|key| !GENERATORS.contains(&key.as_str())) {
            tracing::warn!(
                "{set}: spec.generators.{index}.{unknown} is not a known field, and is ignored"
            );
        }
        return Ok(generators);
    }
    let message = match keys.next() {
        Some(kind) if GENERATORS.contains(&kind.as_str()) => {
            format!("generator {index} is empty: write `{kind}: {{}}`")
        }
        Some(kind) => {
            format!("{kind:?} is not a known generator: use one of {}", GENERATORS.join(", "))
        }
        None => {
            format!("generator {index} is of no known kind: use one of {}", GENERATORS.join(", "))
        }
    };
    Err(Error::invalid(message).at(pointer))
}

impl Expander<'_> {
    fn generate(&self, generator: &Generator) -> Result<Vec<Row>, Error> {
        let Generator { kind, spec, selector, entry } = generator;
        let run = |name, spec: &Value| {
            self.evaluation.generate(name, spec.to_string(), &self.blueprint.dialect())
        };
        let generated = match selector {
            Some(selector) => run("selector", &json!({*kind: spec, "selector": selector})),
            None => run(kind, spec).map_err(|error| error.at(format_args!("/{kind}"))),
        };
        Ok(generated.map_err(|error| error.at(entry))?.rows)
    }

    fn fill(&self, generator: &Generator, rows: Vec<Row>) -> Result<Vec<Built>, Error> {
        let own_pointer = format!("{}/{}/template", generator.entry, generator.kind);
        let own = &generator.spec["template"];
        let mut template = self.conformed(own, &own_pointer)?;
        TEMPLATE
            .fill_gaps(&mut template, &self.conformed(&self.blueprint.template, "/spec/template")?);

        // A row with no parameters leaves the template as it is written, finalizers and all.
        let (bare, rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.parameters == "{}");
        let unfilled =
            Builder { cascade: false, owner: self.builder.owner.clone(), ..self.builder };
        let filled = self.render(generator, Some(&template), rows, |filled, patch| {
            self.builder.build(filled, patch)
        });
        let all = filled.and_then(|mut wanted| {
            let as_written = |_, patch: Option<&str>| unfilled.build(template.clone(), patch);
            wanted.extend(self.render(generator, None, bare, as_written)?);
            Ok(wanted)
        });
        let locate = |error: Error| match error
            .pointer
            .as_deref()
            .and_then(|at| at.strip_prefix("/template/"))
        {
            Some(rest) if own.pointer(&format!("/{rest}")).is_some() => {
                Error { pointer: Some(format!("{own_pointer}/{rest}")), ..error }
            }
            _ => error.at("/spec"),
        };
        Ok(all.map_err(locate)?.into_iter().map(|built| built.map_err(locate)).collect())
    }

    /// Errors point into the set's spec.
    fn render(
        &self,
        generator: &Generator,
        template: Option<&Value>,
        rows: Vec<Row>,
        build: impl Fn(Value, Option<&str>) -> Built,
    ) -> Result<Vec<Built>, Error> {
        let skips = self.set.metadata.annotations.get(SKIP_ANNOTATION) == Some("true");
        let template = template.map(|template| InOrder(TEMPLATE, template));
        let document = Document { template, template_patch: self.blueprint.template_patch.clone() };
        let document = serde_json::to_string(&document).map_err(Error::invalid)?;
        let mut built = Vec::with_capacity(rows.len());
        for rows in Evaluation::batches(&document, rows) {
            let request = TemplateRequest {
                dialect: self.blueprint.dialect(),
                document: document.clone(),
                rows,
            };
            let (filled, mut batch) = (self.evaluation.render(&request)?, Vec::new());
            if self.gap.get().is_none()
                && let Some(gap) =
                    filled.iter().flatten().find_map(|json| gap_in(&request.dialect, json))
            {
                self.gap.get_or_init(|| gap.to_owned());
            }
            let size = filled.iter().flatten().map(String::len).sum();
            let too_large = || Error::invalid("its Applications are too large (--max-parent-size)");
            self.room.set(self.room.get().checked_sub(size).ok_or_else(too_large)?);
            for (row, filled) in request.rows.into_iter().zip(filled) {
                let application = filled.and_then(|json| {
                    let filled: Document<Value> =
                        serde_json::from_str(&json).map_err(Error::invalid)?;
                    build(filled.template.unwrap_or_default(), filled.template_patch.as_deref())
                });
                match application.map_err(|error| blame(error, &row)) {
                    Ok(wanted) => {
                        self.evaluation.reader().note(|| generator.made(&wanted, &row));
                        batch.push((wanted, row));
                    }
                    Err(error) if skips => built.push(Err(error)),
                    Err(error) => return Err(error),
                }
            }
            built.extend(self.transformed(batch)?.into_iter().map(Ok));
        }
        Ok(built)
    }

    fn transformed(&self, batch: Vec<(Wanted, Row)>) -> Result<Vec<Wanted>, Error> {
        if !self.evaluation.has_transforms()? {
            return Ok(batch.into_iter().map(|(wanted, _)| wanted).collect());
        }
        let subjects = batch
            .into_iter()
            .map(|(wanted, row)| (Subject::new(wanted.object.clone(), row.parameters), wanted));
        let (mut subjects, wanted): (Vec<_>, Vec<_>) = subjects.unzip();
        self.evaluation.apply_transforms(&mut subjects)?;
        let pairs = wanted.into_iter().zip(subjects);
        Ok(pairs.filter_map(|(wanted, subject)| self.builder.rebuild(wanted, subject)).collect())
    }

    fn conformed(&self, written: &Value, pointer: &str) -> Result<Value, Error> {
        for unknown in TEMPLATE.unknown_fields(written) {
            let field = dotted(&format!("{pointer}{unknown}"));
            tracing::warn!("{}: {field} is not a known field, and is ignored", self.set);
        }
        let mut template = written.clone();
        TEMPLATE.conform(&mut template).map_err(|error| {
            let error = error.at(pointer);
            let field = dotted(error.pointer.as_deref().unwrap_or_default());
            error.context(field)
        })?;
        Ok(template)
    }
}

impl Generator<'_> {
    fn made(&self, wanted: &Wanted, row: &Row) -> Fact {
        let generator = format!("{}/{}", self.entry, self.kind);
        let templates = vec![
            "/spec/templatePatch".into(),
            format!("{generator}/template"),
            "/spec/template".into(),
        ];
        Fact::Made {
            object: wanted.object.key(),
            row: row.clone(),
            generator: Some(generator),
            templates,
        }
    }
}

/// What is filled for each row. Its fields are named as the spec's are, so pointers fit both.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<T> {
    template: Option<T>,
    template_patch: Option<String>,
}

fn blame(mut error: Error, row: &Row) -> Error {
    if !row.provenance.is_empty() {
        error.message += &format!(" (for {})", row.provenance.join(", "));
    }
    error.shortened()
}

/// What a template leaves in the place of a parameter that is missing. Helm's actions, which a
/// legacy template may pass on, are not taken for one.
fn gap_in<'j>(dialect: &Dialect, filled: &'j str) -> Option<&'j str> {
    if matches!(dialect, Dialect::Go(_)) {
        let spellings = ["<no value>", r"\u003cno value\u003e"];
        return spellings.iter().any(|it| filled.contains(it)).then_some(spellings[0]);
    }
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|it| it.is_alphanumeric() || "._-/[]".contains(it))
            && !matches!(name, "end" | "else")
    };
    filled.match_indices("{{").find_map(|(start, _)| {
        let action = filled[start..].split_inclusive("}}").next()?;
        is_name(action[2..].strip_suffix("}}")?.trim()).then_some(action)
    })
}

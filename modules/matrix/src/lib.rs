//! The `matrix` generator: every combination of its children's rows.
//!
//! Each child's spec is first filled with the row that it will be combined with.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Deserialize;
use strew_parameters::{Child, Interpolated, ParameterSet, go_string, is_go};
use strew_sdk::{Context, Error, Generated, Generator, Result, ResultExt, Row};

#[derive(Deserialize)]
struct Spec {
    generators: Vec<Child>,
}

struct Matrix;

impl Generator for Matrix {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let [first, others @ ..] = &spec.generators[..] else { return Err(too_few()) };
        if others.is_empty() {
            return Err(too_few());
        }
        let mut product = first.generate_inheriting(context).at("/generators/0")?;
        product.refresh_seconds = None;
        for (index, child) in (1..).zip(others) {
            product = multiply(product, child, context).at(format_args!("/generators/{index}"))?;
        }
        Ok(product)
    }
}

fn too_few() -> Error {
    Error::invalid("a matrix needs at least two generators").at("/generators")
}

fn multiply(left: Generated, child: &Child, context: &Context) -> Result<Generated> {
    let mut product = Generated { dropped: left.dropped, ..Generated::default() };
    if left.rows.is_empty() {
        return Ok(product);
    }
    let known = with_inherited(&left.rows, context)?;
    let known = known.as_ref().unwrap_or(&left.rows);
    // Most rows leave the spec alike, as when every cluster reads the same repository.
    let mut answers: HashMap<Interpolated, Rc<[ParameterSet]>> = HashMap::new();

    for ((row, known), spec) in left.rows.iter().zip(known).zip(child.interpolate(known, context)?)
    {
        let right = match answers.get(&spec) {
            Some(right) if spec != Interpolated::Deferred => right.clone(),
            _ => {
                let mut right = spec.clone().generate(child, known, context)?;
                product.dropped.append(&mut right.dropped);
                let sets = right.rows.iter().map(|row| factor(row, context));
                let sets = sets.collect::<Result<Rc<_>>>()?;
                answers.insert(spec, sets.clone());
                sets
            }
        };
        if product.rows.len() + right.len() > context.row_limit {
            let limit = context.row_limit;
            return Err(Error::invalid(format_args!(
                "the matrix has more rows than the limit of {limit} (--max-objects)"
            )));
        }
        if right.is_empty() {
            product
                .drop_row(row.provenance.clone(), "a matrix's next generator has no rows for it");
        }
        let left = factor(row, context)?;
        for right in right.iter() {
            product.rows.push(combine(&left, right, context)?.to_row()?);
        }
    }
    Ok(product)
}

/// The rows together with what enclosing matrices have handed down, if they have.
fn with_inherited(rows: &[Row], context: &Context) -> Result<Option<Vec<Row>>> {
    let Some(inherited) = &context.inherited else { return Ok(None) };
    let inherited = factor(inherited, context)?;
    let joined = |row| combine(&inherited, &factor(row, context)?, context)?.to_row();
    rows.iter().map(joined).collect::<Result<_>>().map(Some)
}

/// A row, ready to be combined.
fn factor(row: &Row, context: &Context) -> Result<ParameterSet> {
    let mut set = ParameterSet::parse(row)?;
    if !is_go(context) {
        set.print_typed();
    }
    Ok(set)
}

/// In Go templates the earlier child wins a clash. In legacy ones a clash is an error.
fn combine(left: &ParameterSet, right: &ParameterSet, context: &Context) -> Result<ParameterSet> {
    let mut both = ParameterSet::default();
    if is_go(context) {
        both.clone_from(right);
        both.overlay(left);
    } else {
        for (key, value) in left.parameters.iter().chain(&right.parameters) {
            let text = go_string(value);
            match both.parameters.get(key) {
                Some(earlier) if *earlier != text => {
                    return Err(Error::invalid(format_args!(
                        "two generators of the matrix give {key} different values, {earlier} and {text:?}"
                    )));
                }
                _ => both.insert(key, text),
            }
        }
    }
    both.provenance = [&left.provenance[..], &right.provenance[..]].concat();
    Ok(both)
}

strew_sdk::generator!(Matrix);

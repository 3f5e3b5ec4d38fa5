//! One call of each kind of module, in the SDK's own types. The contract's exports and the fake host
//! both come here, so that a test runs what strew runs.

use crate::row::parse_spec;
use crate::{
    Candidate, Dialect, Expression, Functions, Metadata, Parent, Result, Review, Row, Template,
    Transform, Verdict, imports,
};

/// Works through a batch, and tells the host whose reads are whose.
fn each<I, T>(items: impl IntoIterator<Item = I>, mut work: impl FnMut(u32, I) -> T) -> Vec<T> {
    let begin = |(index, item)| {
        imports::batch::begin(index);
        work(index, item)
    };
    (0..).zip(items).map(begin).collect()
}

pub fn render<T: Template>(
    document: &str,
    dialect: &Dialect,
    rows: Vec<Row>,
) -> Result<Vec<Result<String>>> {
    let mut template = T::parse(document, dialect)?;
    Ok(each(rows, |_, row| template.render(&row)))
}

/// A candidate's verdict and warnings.
type Reviewed = (Verdict, Vec<String>);

pub fn review<T: Transform>(
    (parent, metadata): (Parent, Metadata),
    config: &str,
    candidates: Vec<Candidate>,
) -> Result<Vec<Result<Reviewed>>> {
    let mut transform = T::new(parse_spec(config)?, &parent)?;
    Ok(each(candidates, |index, candidate| {
        let mut review = Review { candidate, parent: &metadata, index, warnings: Vec::new() };
        Ok((transform.review(&mut review)?, review.warnings))
    }))
}

pub fn evaluate<T: Expression>(
    expression: &str,
    inputs: &[String],
) -> Result<Vec<Result<Vec<String>>>> {
    let mut expression = T::parse(expression)?;
    Ok(each(inputs, |_, input| expression.evaluate(input)))
}

pub fn call<T: Functions>(name: &str, arguments: &[String]) -> Result<String> {
    let arguments = arguments.iter().map(crate::parse::json).collect::<Result<_>>()?;
    Ok(T::call(name, arguments)?.to_string())
}

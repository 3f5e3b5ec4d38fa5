//! Walks the tree.

use crate::syntax::{Access, Node};
use crate::{Error, Host, Result, Value, builtins, fail, operators};

pub struct Evaluator<'a> {
    variables: &'a Value,
    host: &'a dyn Host,
    /// Those of `let`, and of predicates, whose names start with `#`. The innermost is last.
    bindings: Vec<(String, Value)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(variables: &'a Value, host: &'a dyn Host) -> Self {
        Self { variables, host, bindings: Vec::new() }
    }

    pub fn evaluate(&mut self, node: &Node) -> Result<Value> {
        match node {
            Node::Literal(value) => Ok(value.clone()),
            Node::Variable(name) if name == "$env" => Ok(self.variables.clone()),
            Node::Variable(name) => {
                self.bound(name).map_or_else(|| self.variables.fetch(&name.as_str().into()), Ok)
            }
            Node::Pointer(name) => self
                .bound(&format!("#{name}"))
                .ok_or_else(|| Error(format!("unknown pointer #{name}"))),
            Node::List(items) => items.iter().map(|item| self.evaluate(item)).collect(),
            Node::Map(entries) => {
                // Go lets the first of two equal keys win.
                let entries = entries.iter().rev().map(|(key, value)| {
                    Ok((self.evaluate(key)?.text()?.to_owned(), self.evaluate(value)?))
                });
                Ok(Value::map_of(entries.collect::<Result<Vec<_>>>()?, Value::Nil))
            }
            Node::Unary(operator, operand) => operators::unary(operator, &self.evaluate(operand)?),
            Node::Binary(operator, operands) => self.binary(operator, operands),
            Node::Comparisons(first, links) => self.comparisons(first, links),
            Node::Choice { condition, then, otherwise } => {
                let condition = self.evaluate(condition)?;
                match (condition.bool()?, then) {
                    (true, None) => Ok(condition),
                    (true, Some(then)) => self.evaluate(then),
                    (false, _) => self.evaluate(otherwise),
                }
            }
            Node::Let(name, parts) => {
                let value = self.evaluate(&parts[0])?;
                self.with([(name, value)], &parts[1])
            }
            Node::Sequence(nodes) => {
                nodes.iter().try_fold(Value::Nil, |_, node| self.evaluate(node))
            }
            Node::Call(name, arguments) => {
                let arguments = self.all(arguments)?;
                let result = self.host.call(name, &arguments);
                let result = result.unwrap_or_else(|| builtins::call(name, &arguments, self.host));
                result.map_err(|error| Error(format!("{name}: {error}")))
            }
            Node::Iterate(name, arguments) => self.iterate(name, arguments),
            Node::Path(root, steps) => self.path(root, steps),
        }
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Node; 2]) -> Result<Value> {
        let left = self.evaluate(left)?;
        let is_decided = match operator {
            "or" | "||" => left.bool()?,
            "and" | "&&" => !left.bool()?,
            "??" => !left.is_nil(),
            _ => return operators::binary(operator, &left, &self.evaluate(right)?),
        };
        if is_decided { Ok(left) } else { self.evaluate(right) }
    }

    fn comparisons(&mut self, first: &Node, links: &[(&str, Node)]) -> Result<Value> {
        let mut left = self.evaluate(first)?;
        for (operator, right) in links {
            let right = self.evaluate(right)?;
            if !operators::binary(operator, &left, &right)?.bool()? {
                return Ok(false.into());
            }
            left = right;
        }
        Ok(true.into())
    }

    fn path(&mut self, root: &Node, steps: &[Access]) -> Result<Value> {
        let mut value = self.evaluate(root)?;
        for (index, step) in steps.iter().enumerate() {
            value = match step {
                Access::Member { optional: true, .. } | Access::Method { optional: true, .. }
                    if value.is_nil() =>
                {
                    break;
                }
                Access::Member { key, .. } => value.fetch(&self.evaluate(key)?)?,
                Access::Method { name, arguments, .. } => {
                    let arguments = self.all(arguments)?;
                    let hosted = match (root, index) {
                        (Node::Variable(owner), 0) => {
                            self.host.call(&format!("{owner}.{name}"), &arguments)
                        }
                        _ => None,
                    };
                    hosted.unwrap_or_else(|| builtins::call_method(&value, name, &arguments))?
                }
                Access::Slice(from, to) => value.slice(self.index(from)?, self.index(to)?)?,
            };
        }
        Ok(value)
    }

    fn iterate(&mut self, name: &str, arguments: &[Node]) -> Result<Value> {
        let (items, predicate, extra) = match (name, arguments) {
            ("count" | "sum", [items]) => (items, &Node::Pointer(String::new()), None),
            ("sortBy" | "reduce", [items, predicate, extra]) => (items, predicate, Some(extra)),
            (_, [items, predicate]) => (items, predicate, None),
            _ => return fail(format_args!("{name}: wrong number of arguments")),
        };
        let (items, extra) =
            (self.evaluate(items)?, extra.map(|node| self.evaluate(node)).transpose()?);
        let items = items.list().map_err(|error| Error(format!("{name}: {error}")))?;
        builtins::iterate(name, items, extra, |index, so_far| {
            let item = [("#", items[index].clone()), ("#index", index.into()), ("#acc", so_far)];
            self.with(item, predicate)
        })
    }

    fn with<const N: usize>(&mut self, bindings: [(&str, Value); N], node: &Node) -> Result<Value> {
        self.bindings.extend(bindings.map(|(name, value)| (name.to_owned(), value)));
        let value = self.evaluate(node);
        self.bindings.truncate(self.bindings.len() - N);
        value
    }

    fn bound(&self, name: &str) -> Option<Value> {
        self.bindings.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    fn all(&mut self, nodes: &[Node]) -> Result<Vec<Value>> {
        nodes.iter().map(|node| self.evaluate(node)).collect()
    }

    fn index(&mut self, node: &Option<Node>) -> Result<Option<i64>> {
        node.as_ref().map(|node| self.evaluate(node)?.int()).transpose()
    }
}

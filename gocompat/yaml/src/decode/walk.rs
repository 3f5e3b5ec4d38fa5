//! Following aliases, within limits.

use crate::data::{Data, Scalar};
use crate::syntax::{Content, NodeId, Tree};
use crate::{Error, ErrorKind, MAX_ALIASED_BYTES, MAX_DEPTH};

/// A walk through the expanded document.
pub struct Walk<'t> {
    pub tree: &'t Tree<'t>,
    /// The aliases being expanded.
    aliases: Vec<NodeId>,
    depth: usize,
    visits: usize,
    aliased_visits: usize,
    aliased_bytes: usize,
}

impl<'t> Walk<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        // Go counts the document as a visit.
        Self { tree, aliases: Vec::new(), depth: 0, visits: 1, aliased_visits: 0, aliased_bytes: 0 }
    }

    /// Calls `read` on the node, or on the one that it is an alias of.
    pub fn visit<T>(
        &mut self,
        id: NodeId,
        read: impl FnOnce(&mut Self, NodeId) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (aliases, depth) = (self.aliases.len(), self.depth);
        let target = self.enter(id)?;
        let value = read(self, target);
        self.aliases.truncate(aliases);
        self.depth = depth;
        value
    }

    fn enter(&mut self, id: NodeId) -> Result<NodeId, Error> {
        let aliased = !self.aliases.is_empty();
        self.visits += 1;
        self.aliased_visits += usize::from(aliased);
        if self.aliases_dominate() {
            return Err(self.excess("document contains excessive aliasing".into(), id));
        }
        match &self.tree[id].content {
            Content::Alias { name, .. } if self.aliases.contains(&id) => {
                return Err(self.error(id, format!("anchor '{name}' value contains itself")));
            }
            Content::Alias { target, .. } => {
                self.aliases.push(id);
                return self.enter(*target);
            }
            Content::Scalar { text, .. } => self.spend(text.len(), id)?,
            _ if self.depth == MAX_DEPTH => return Err(Error::too_deep(self.tree.position(id))),
            _ => self.depth += 1,
        }
        Ok(id)
    }

    /// Go's rule: aliases may supply 99% of a small document, falling to 10% of a large one.
    fn aliases_dominate(&self) -> bool {
        if self.aliased_visits <= 100 || self.visits <= 1000 {
            return false;
        }
        let size = ((self.visits as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        self.aliased_visits as f64 / self.visits as f64 > 0.99 - 0.89 * size
    }

    /// Accounts for reading `bytes` of text at a node.
    fn spend(&mut self, bytes: usize, id: NodeId) -> Result<(), Error> {
        if !self.aliases.is_empty() {
            self.aliased_bytes += bytes;
        }
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            let limit = MAX_ALIASED_BYTES >> 20;
            return Err(self.excess(format!("aliases repeat more than {limit} MiB of text"), id));
        }
        Ok(())
    }

    fn excess(&self, problem: String, id: NodeId) -> Error {
        let outermost = self.aliases.first().map_or(id, |&alias| alias);
        Error::new(ErrorKind::Limit, problem, self.tree.position(outermost))
    }

    pub fn scalar(&self, id: NodeId, text: &str, plain: bool) -> Result<Scalar, Error> {
        super::scalar(text, plain, self.tree[id].tag.as_deref(), self.tree.dialect)
            .map_err(|problem| self.error(id, problem))
    }

    pub fn key(&self, id: NodeId, key: Data) -> Result<Scalar, Error> {
        match key {
            Data::Scalar(key) => Ok(key),
            _ => Err(self.error(id, format!("invalid map key: {}", key.go_syntax()))),
        }
    }

    /// The entries of a mapping that is to be merged.
    pub fn mergeable(&self, id: NodeId) -> Result<&'t [(NodeId, NodeId)], Error> {
        match &self.tree[self.tree.target(id)].content {
            Content::Mapping(entries) => Ok(entries),
            _ => {
                Err(self
                    .error(id, "map merge requires map or sequence of maps as the value".into()))
            }
        }
    }

    pub fn error(&self, id: NodeId, problem: String) -> Error {
        Error::new(ErrorKind::Content, problem, self.tree.position(id))
    }
}

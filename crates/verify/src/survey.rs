//! The code graph beside the repository's history: what has changed since a base, and what a symbol has become.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use intentc_base::Diagnostic;
use intentc_code::link::{Binder, Unbound};
use intentc_code::{Change, Graph, Node};
use intentc_spec::contract::Symbol;
use intentc_spec::governance::Base;

use crate::tree::{Files, Repository, differences};
use crate::{Delta, Scope, is_guarded};

pub struct Survey<'a> {
    pub binder: Binder<'a>,
    repository: Option<&'a Repository>,
    files: &'a Files,
    changes: Mutex<BTreeMap<Base, Option<Arc<Change<'a>>>>>,
    deltas: Mutex<BTreeMap<Base, Option<Arc<Delta>>>>,
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph, repository: Option<&'a Repository>, files: &'a Files) -> Survey<'a> {
        Survey { binder: Binder::new(graph), repository, files, changes: Mutex::default(), deltas: Mutex::default() }
    }

    /// `None` outside a repository, or if the base is lost.
    pub fn change_since(&self, base: &Base) -> Result<Option<Arc<Change<'a>>>, Diagnostic> {
        let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        if !changes.contains_key(base) {
            changes.insert(base.clone(), self.compare(base)?.map(Arc::new));
        }
        Ok(changes[base].clone())
    }

    /// The same, of files.
    pub fn files_since(&self, base: &Base, scope: &Scope) -> Result<Option<Arc<Delta>>, Diagnostic> {
        let mut deltas = self.deltas.lock().unwrap_or_else(PoisonError::into_inner);
        if !deltas.contains_key(base) {
            let before = self.repository.map(|repository| repository.files_at(base)).transpose()?.flatten();
            deltas.insert(base.clone(), before.map(|before| Arc::new(Delta::new(before, self.files, scope))));
        }
        Ok(deltas[base].clone())
    }

    fn compare(&self, base: &Base) -> Result<Option<Change<'a>>, Diagnostic> {
        let Some(repository) = self.repository else { return Ok(None) };
        let Some(before) = repository.files_at(base)? else { return Ok(None) };
        // Cargo's first run writes its lock file, which then holds only what the manifests imply.
        let is_first_lock = |path: &str| path.ends_with("Cargo.lock") && !before.contains_key(path);
        let mut changed = differences(&before, self.files);
        changed.retain(|path| !is_guarded(path) && !is_first_lock(path));
        let read = changed.iter().copied().filter(|path| self.binder.graph.reads(path));
        Ok(Some(self.binder.graph.change(&changed, &repository.contents(&before, read)?)))
    }

    /// If the symbol is missing, its new name is looked for since HEAD and then since `base`.
    pub fn bind(&self, declared: &Symbol, base: Option<&Base>) -> Result<Vec<Node>, Diagnostic> {
        self.binder.bind(declared).map_err(|unbound| {
            let successor = || {
                let head = self.repository?.base_at_head().ok();
                head.iter().chain(base).find_map(|base| self.change_since(base).ok()??.successor(declared))
            };
            let successor = (unbound == Unbound::Missing).then(successor).flatten();
            self.binder.explain(declared, &unbound, successor)
        })
    }
}

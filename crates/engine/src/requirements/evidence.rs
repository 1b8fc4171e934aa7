//! Evidence is tied to a tree, the tools and the policy. Queries run no tests: they look for evidence on that basis.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use intentc_base::{Diagnostics, Hash};
use intentc_spec::{Corpus, RequirementId};
use intentc_verify::providers::{Providers, Site};
use intentc_verify::tree::{self, Files};
use intentc_verify::{Judge, Proofs, RequirementState, Scope, tree_hash};
use serde::Serialize;

use crate::{Result, Workspace};

/// How many runs on one basis are looked through. Each `verify FILE` gives only part of the evidence.
const RUNS_READ: u32 = 200;

#[derive(Serialize)]
pub(super) struct Basis {
    pub tree: Hash,
    /// The rest of the repository, if the workspace is only a part of it.
    pub surroundings: Hash,
    /// What each provider says of its tools, or why it has none.
    pub tools: BTreeMap<String, String>,
    pub policy: Hash,
}

impl Basis {
    pub fn hash(&self) -> Hash {
        Hash::of("basis", 1, self)
    }
}

/// The tree as it is, with the evidence that there is for it.
pub(super) struct Present {
    pub files: Files,
    pub tree: Hash,
    pub proofs: Proofs,
}

impl Present {
    pub fn judge<'a>(&'a self, scope: &'a Scope) -> Judge<'a> {
        Judge { scope, proofs: &self.proofs, tree: self.tree }
    }
}

impl Workspace {
    pub(crate) fn site(&self) -> Site {
        Site::new(&self.root, &self.home, Duration::from_secs(self.config.verify.timeout))
    }

    pub(crate) fn providers(&self) -> Providers {
        Providers::at(&self.site(), &self.config.verify)
    }

    pub(super) fn basis(&self, files: &Files, providers: &Providers) -> Result<Basis> {
        let tools = providers.side_by_side(|one| (one.id().to_owned(), one.detect().unwrap_or_else(|why| why)));
        Ok(Basis {
            tree: tree_hash(files),
            tools: tools.into_iter().collect(),
            surroundings: self.surroundings()?,
            policy: self.config.verify.hash(),
        })
    }

    pub(super) fn surroundings(&self) -> Result<Hash> {
        Ok(tree_hash(&self.repository()?.map(|repository| repository.surroundings()).transpose()?.unwrap_or_default()))
    }

    /// Whether a change to the file at this `path`, as it was typed, is a change to the tree.
    pub fn is_in_tree(&self, path: &Path) -> Result<bool> {
        Ok(tree::list(&self.root, self.repository()?)?.contains(&self.name_of_typed(path)))
    }

    /// The evidence on `basis` or, with none, that of the last `runs` on any.
    pub(super) fn proofs(&self, basis: Option<Hash>, runs: u32) -> Result<Proofs> {
        let (store, mut proofs) = (self.store()?, Proofs::default());
        for row in store.evidence(basis, runs)? {
            store
                .report(&row.run)?
                .iter()
                .for_each(|report| proofs.add_older(row.run.as_str(), row.commit.as_deref(), report));
        }
        Ok(proofs)
    }

    /// What evidence must be on to count now. `None` if there is no evidence at all.
    pub(crate) fn present_basis(&self) -> Result<Option<Hash>> {
        if self.store()?.evidence(None, 1)?.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.basis(&tree::snapshot(&self.root)?, &self.providers())?.hash()))
    }

    pub(super) fn present(&self) -> Result<Present> {
        let files = tree::snapshot(&self.root)?;
        let proofs = match self.store()?.evidence(None, 1)?.is_empty() {
            true => Proofs::default(),
            false => self.proofs(Some(self.basis(&files, &self.providers())?.hash()), RUNS_READ)?,
        };
        Ok(Present { tree: tree_hash(&files), files, proofs })
    }

    /// Every requirement on its three axes, and what lint found.
    pub fn requirement_states(
        &self,
        corpus: &Corpus,
    ) -> Result<(IndexMap<RequirementId, RequirementState>, Diagnostics)> {
        let (faults, scope) = (self.lint(corpus)?, Scope::new(corpus, &self.config.verify, None, None));
        Ok((self.present()?.judge(&scope).requirements(&faults), faults))
    }
}

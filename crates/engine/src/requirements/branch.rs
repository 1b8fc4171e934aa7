//! What `--base` takes from the base, where the branch cannot reach it: the policy, its signers and the records so far.

use intentc_base::{Diagnostic, Diagnostics, Source, decode};
use intentc_spec::Corpus;
use intentc_spec::governance::{Action, Base, Records, Subject};
use intentc_verify::signing::{self, Sealed};
use intentc_verify::tree::Repository;
use serde::Serialize;

use crate::config::{self, Config};
use crate::{Result, Workspace};

pub(super) struct Branch {
    /// Where HEAD forked from the base.
    pub fork: Base,
    /// The workspace, under the policy that the base has now.
    pub judging: Workspace,
    pub warning: Option<Diagnostic>,
    /// As they were at the fork.
    records: Records,
}

/// An entry that a branch adds to the records.
#[derive(Debug, Serialize)]
pub struct Acceptance {
    pub subject: String,
    pub action: Action,
    pub by: String,
    pub at: String,
    /// The one of the base's signers who signed it.
    pub signer: Option<String>,
}

/// The `wanted` files of a commit. `lead` goes before each one's name.
fn sources(repository: &Repository, commit: &str, lead: &str, wanted: fn(&str) -> bool) -> Result<Vec<Source>> {
    let files = repository.files_in(commit)?;
    let contents = repository.contents(&files, files.keys().map(String::as_str).filter(|path| wanted(path)))?;
    let present = contents.into_iter().filter_map(|(path, content)| Some((path, content?)));
    present.map(|(path, content)| Ok(decode(&format!("{lead}{path}"), &content)?)).collect()
}

impl Workspace {
    pub(super) fn branch_from(&self, reference: &str) -> Result<Branch> {
        let unversioned = || Diagnostic::error("bad-base", "`--base` names a commit, and this is not a git repository");
        let repository = self.repository()?.ok_or_else(unversioned)?;
        let (fork, tip) = (repository.base_named(reference)?, repository.commit_named(reference)?);
        let is_record = |path: &str| Subject::of_path(path).is_some();
        let records = Records::read(sources(repository, fork.commit.as_ref().unwrap_or(&tip), "", is_record)?);
        let mut judging = self.visiting(&self.root);
        let warning = match sources(repository, &tip, &format!("{reference}:"), |path| path == config::FILE)?.pop() {
            None => Some(format!("`{reference}` has no {}, so the branch is judged by its own policy", config::FILE)),
            Some(source) => {
                let Config { verify, code, .. } = Config::read(&source)?;
                verify.check().in_source(&source).or(())?;
                let differs = verify.hash() != self.config.verify.hash();
                (judging.config.verify, judging.config.code) = (verify, code);
                differs.then(|| format!("the policy here is not that of `{reference}`, which is the one that judges"))
            }
        };
        Ok(Branch { fork, judging, warning: warning.map(|text| Diagnostic::warning("base-policy", text)), records })
    }

    pub(super) fn lint_on(&self, corpus: &Corpus, branch: Option<&Branch>) -> Result<Diagnostics> {
        branch.map_or_else(|| self.lint(corpus), |branch| branch.judging.lint_since(corpus, &branch.records))
    }
}

impl Branch {
    pub fn acceptances(&self, corpus: &Corpus) -> Result<Vec<Acceptance>> {
        let listed = |Sealed { subject, entry, signer, .. }: Sealed| Acceptance {
            subject: subject.to_string(),
            action: entry.action,
            by: entry.by.clone(),
            at: entry.at.clone(),
            signer: signer.map(str::to_owned),
        };
        let added = signing::examine(&corpus.records, &self.records, &self.judging.config.verify.signers)?;
        Ok(added.into_iter().map(listed).collect())
    }
}

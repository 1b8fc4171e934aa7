//! Adding to the records, with a signature where there is a key, and holding them to the policy's signers.

use intentc_base::{Diagnostic, Diagnostics, quoted_list};
use intentc_spec::Corpus;
use intentc_spec::governance::{Entry, Record, Records, Subject};
use intentc_verify::signing::{self, KEY_VARIABLE, Sealed};

use crate::{Result, Workspace, files};

impl Workspace {
    pub(super) fn append(
        &self,
        records: &mut Records,
        subject: &Subject,
        entries: impl IntoIterator<Item = Entry>,
    ) -> Result<()> {
        let mut text = records.append(subject, []);
        for entry in entries {
            let signature = self.signature(Record::seal(subject, &records.by_subject[subject].entries, &entry))?;
            text = records.append(subject, [Entry { signature, ..entry }]);
        }
        files::write(&self.root.join(subject.path()), &text)
    }

    fn signature(&self, seal: intentc_base::Hash) -> Result<Option<String>> {
        let (signers, key) =
            (&self.config.verify.signers, std::env::var_os(KEY_VARIABLE).filter(|key| !key.is_empty()));
        let signature = key.as_ref().map(|key| signing::sign(key, seal)).transpose()?;
        if signers.is_empty() || signing::signer(signers, seal, signature.as_deref())?.is_some() {
            return Ok(signature);
        }
        let why = if key.is_some() { "names another key" } else { "is not set" };
        let message =
            format!("the policy asks for a signature by {}, and {KEY_VARIABLE} {why}", quoted_list(signers.keys()));
        Err(Diagnostic::error("cannot-sign", message)
            .help(format!("set {KEY_VARIABLE} to the file of your SSH key"))
            .into())
    }

    fn lacking_signature<'a>(&'a self, records: &'a Records, trusted: &Records) -> Result<Vec<Sealed<'a>>> {
        let signers = &self.config.verify.signers;
        let mut sealed = if signers.is_empty() { Vec::new() } else { signing::examine(records, trusted, signers)? };
        sealed.retain(|one| one.fault().is_some());
        Ok(sealed)
    }

    /// The entries that a signer vouches for by accepting the policy.
    pub(super) fn awaiting_signature<'a>(&'a self, records: &'a Records) -> Result<Vec<Sealed<'a>>> {
        self.lacking_signature(records, &Records::default())
    }

    /// Each fault is placed in its subject's file, which then proves nothing.
    pub(super) fn unsigned(&self, corpus: &Corpus, trusted: &Records) -> Result<Diagnostics> {
        let placed = |one: Sealed| {
            let source = match one.subject {
                Subject::Requirement(id) => corpus.knowledge.requirements.get(id).map(|one| &one.source),
                Subject::Contract(id) => corpus.contracts.contracts.get(id).map(|one| &one.source),
                Subject::Policy => None,
            };
            Some(source.into_iter().fold(one.fault()?, Diagnostic::in_source))
        };
        Ok(self.lacking_signature(&corpus.records, trusted)?.into_iter().filter_map(placed).collect())
    }
}

pub(super) fn vouching(unsigned: &[Sealed]) -> Option<Diagnostic> {
    let lines: Vec<String> = unsigned.iter().map(Sealed::describe).collect();
    let message = format!("your signature now also stands for these entries, which had none:\n{}", lines.join("\n"));
    (!lines.is_empty()).then(|| Diagnostic::warning("vouched", message))
}

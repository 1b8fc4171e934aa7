//! The record of one trip through parse, validation and compilation, however far it got.

use std::fmt;

use intentc_base::{Diagnostic, Diagnostics, Hash, Source};
use intentc_ir::{Context, EntityAnswer, Intent, Role, Turn, Vocabulary};
use intentc_parse::Parse;
use intentc_run::{Proposal, Sender};
use intentc_store::SubmissionRow;
use serde::{Deserialize, Serialize};

use crate::{Result, Workspace};

pub(super) const VERSION: u32 = 1;
/// The origin of an intent that came from a program, and not from a file.
pub const SENT_INTENT: &str = "the submitted intent";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub version: u32,
    pub at: String,
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<Sender>,
    pub context: Context,
    /// What people changed in the intent or its inputs. `text` has them made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<super::Correction>,
    /// The intent as it was written, with its own labels and comments.
    pub text: String,
    /// What validation was told about the ids in it.
    pub entities: Vec<EntityAnswer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiled: Option<Compiled>,
    /// The stage that keeps it from running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<Stage>,
    pub faults: Diagnostics,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Request(Box<Request>),
    File(String),
    /// The gates of contracts, as `verify` lowered them. Their basis is in the context.
    Verification,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub words: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Answer>,
    pub model: String,
    pub parse: Parse,
    /// The questions of `parse` to which a person said yes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confirmed: Vec<usize>,
    /// The earlier rounds of this request, whose results are in the context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<super::Round>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub question: String,
    pub answer: String,
    pub by: String,
    /// It adds to the request, where a plain yes only confirms a guess.
    pub adds: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compiled {
    pub intent_hash: Hash,
    pub plan_hash: Hash,
    /// What an approval names.
    pub proposal_hash: Hash,
    /// As much of the vocabulary as it takes to validate and compile the intent again.
    pub vocabulary: Vocabulary,
    pub proposal: Proposal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Parse,
    Validation,
    Compilation,
    Execution,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Origin {
    /// The request's words, or the file's name.
    pub fn words(&self) -> &str {
        match self {
            Origin::Request(request) => &request.words,
            Origin::File(name) => name,
            Origin::Verification => "verify",
        }
    }

    pub(super) fn source(&self, text: &str) -> Source {
        Source::new(if let Origin::Request(_) = self { "the parsed intent" } else { self.words() }, text)
    }
}

impl Submission {
    /// What a list shows. An intent that was sent in has no name, so what it does stands for one.
    pub fn headline(&self) -> String {
        match &self.origin {
            Origin::File(name) if name == SENT_INTENT => intentc_base::shorten(&self.gist(), 200).to_string(),
            origin => origin.words().to_owned(),
        }
    }

    /// Its first write in plain words, or else its first step.
    pub fn gist(&self) -> String {
        let steps = self.compiled.as_ref().map(|compiled| super::plain_words(&compiled.proposal)).unwrap_or_default();
        let mut writes = steps.iter().filter(|step| step.effect.writes());
        match (writes.next().or(steps.first()), writes.count()) {
            (None, _) => self.text.trim().lines().next().unwrap_or_default().to_owned(),
            (Some(first), 0) => first.words.clone(),
            (Some(first), more) => format!("1 of {} writes: {}", more + 1, first.words),
        }
    }

    pub fn hash(&self) -> Hash {
        Hash::of("submission", self.version, self)
    }

    pub fn request(&self) -> Option<&Request> {
        if let Origin::Request(request) = &self.origin { Some(request) } else { None }
    }

    /// The earlier rounds of its request, oldest first.
    pub fn rounds(&self) -> &[super::Round] {
        self.request().map_or(&[], |request| &request.rounds)
    }

    /// The context as validation sees it: with the person's own words, by which a literal can be trusted.
    pub(super) fn full_context(&self) -> Context {
        let mut context = self.context.clone();
        let said = self
            .request()
            .into_iter()
            .flat_map(|request| request.answers.iter().map(|answer| &answer.answer).chain([&request.words]));
        context.vouched = self.corrections.iter().filter_map(super::Correction::operand).collect();
        context.turns.extend(said.map(|text| Turn { role: Role::User, text: text.clone() }));
        context
    }

    /// A fault is stored without the text that it points into.
    pub(super) fn place_faults(&mut self) {
        self.faults = std::mem::take(&mut self.faults).in_source(&self.origin.source(&self.text));
    }

    /// Empty if the text is not an intent.
    pub fn intent(&self) -> Intent {
        Intent::parse(&self.origin.source(&self.text)).unwrap_or_default()
    }

    /// Gates judge the tree as it was when they were lowered, so they are never run later.
    pub(super) fn refuse_gates(&self) -> Result<()> {
        let stale = || {
            Diagnostic::error("not-runnable", "these are the gates of an earlier `verify`")
                .help("run `intentc verify` again")
        };
        if self.origin == Origin::Verification { Err(stale().into()) } else { Ok(()) }
    }

    /// What can be approved and run, if nothing stopped it.
    pub fn runnable(&self) -> Option<&Compiled> {
        self.compiled.as_ref().filter(|_| self.stopped_at.is_none())
    }
}

impl Workspace {
    pub(crate) fn record(&self, submission: &Submission) -> Result<()> {
        let (store, hash) = (self.store()?, submission.hash());
        // A guess that waits for an answer is not to be found, and so not to be approved, by its intent's hash.
        let settled = submission.compiled.as_ref().filter(|_| submission.stopped_at != Some(Stage::Parse));
        let row = SubmissionRow {
            hash,
            origin: submission.headline(),
            intent: settled.map(|compiled| compiled.intent_hash),
            plan: settled.map(|compiled| compiled.plan_hash),
            proposal: submission.runnable().map(|compiled| compiled.proposal_hash),
            at: submission.at.clone(),
        };
        let intent = row.intent.map(|hash| (hash, submission.intent()));
        Ok(store.add_submission(&row, submission.rounds().iter().map(|round| &round.run), || {
            intent.iter().try_for_each(|(hash, intent)| store.put(*hash, "intent", VERSION, intent))?;
            store.put(hash, "submission", VERSION, submission)
        })?)
    }

    pub(super) fn submission(&self, hash: Hash) -> Result<Submission> {
        let mut submission: Submission = self.store()?.get(hash)?;
        submission.place_faults();
        Ok(submission)
    }
}

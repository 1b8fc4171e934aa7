//! What one case shows about the parser, and about the baseline.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::faults::Tally;
use crate::metered::Cost;

/// Something that is true or false of each case to which it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Right,
    SuiteScore,
    LooseFidelity,
    StrictFidelity,
    Validation,
    Execution,
    Provenance,
    NoCall,
    Asked,
    WrongWrite,
    PassesByDoingNothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StageAtFault {
    ParseOperation,
    ParseArguments,
    ParseNeedlessQuestion,
    Validation,
    Compilation,
    Execution,
}

#[derive(Serialize)]
pub struct Verdict {
    pub id: String,
    pub group: String,
    pub request: String,
    /// None if the request cannot be served.
    pub expected: Option<String>,
    pub parser: Option<Parsing>,
    pub baseline: Option<Side>,
    #[serde(skip)]
    pub(crate) faults: Vec<Tally>,
}

/// What the parser and the baseline have in common.
#[derive(Default, Serialize)]
pub struct Side {
    pub got: String,
    pub marks: BTreeMap<Measure, bool>,
    /// What is wrong, if anything is.
    pub why: Option<String>,
    pub cost: Cost,
    /// Its cost is not that of writing a token a pass.
    #[serde(skip)]
    pub(crate) is_hastened: bool,
}

#[derive(Serialize)]
pub struct Parsing {
    #[serde(flatten)]
    pub side: Side,
    pub confidence: f64,
    pub questions: Vec<String>,
    pub answered: bool,
    /// Whether or not it asked.
    pub guess_is_right: bool,
    pub stage_at_fault: Option<StageAtFault>,
    /// It asked nothing but whether it had understood, as it does below the threshold.
    #[serde(skip)]
    pub(crate) is_only_unsure: bool,
    #[serde(skip)]
    pub(crate) choice: Option<OperationChoice>,
}

pub(crate) struct OperationChoice {
    pub wanted: BTreeSet<String>,
    pub chosen: BTreeSet<String>,
}

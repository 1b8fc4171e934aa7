//! The names of requirements and contracts.

use std::fmt;

use intentc_base::Span;
use serde::{Deserialize, Serialize};

/// The id of a requirement or another typed document, in upper case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RequirementId(String);

impl TryFrom<String> for RequirementId {
    type Error = String;

    fn try_from(text: String) -> Result<RequirementId, String> {
        RequirementId::parse(&text).ok_or_else(|| format!("`{text}` is not a requirement's id"))
    }
}

impl RequirementId {
    /// Letters and digits joined by single hyphens, with a letter first and at least one hyphen.
    pub fn parse(text: &str) -> Option<RequirementId> {
        let is_part = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric());
        let valid =
            text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.contains('-') && text.split('-').all(is_part);
        valid.then(|| RequirementId(text.to_ascii_uppercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A contract's file name without its suffix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContractId(String);

impl ContractId {
    pub fn new(text: &str) -> ContractId {
        ContractId(text.to_owned())
    }

    /// `None` if `path` is not a contract's.
    pub fn of_path(path: &str) -> Option<ContractId> {
        let name = path.rsplit('/').next()?;
        let stem = |suffix: &str| {
            name.split_at_checked(name.len().checked_sub(suffix.len())?)
                .filter(|(_, end)| end.eq_ignore_ascii_case(suffix))
        };
        stem(".spec.md")
            .or_else(|| stem(".spec"))
            .map(|(stem, _)| stem)
            .filter(|stem| !stem.is_empty())
            .map(ContractId::new)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RequirementId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for ContractId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A mention of another document, and where it is written.
#[derive(Clone, Debug)]
pub struct Link<Id> {
    pub id: Id,
    pub span: Span,
}

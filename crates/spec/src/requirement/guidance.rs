//! Guidance: instructions and skills for whoever works on some paths.

use serde::Serialize;

use super::lines::{Line, Place};
use super::lists;
use super::markup::heading;
use crate::RequirementId;

#[derive(Clone, Debug, Serialize)]
pub struct Guidance {
    pub id: RequirementId,
    pub file: String,
    pub instructions: String,
    /// Path patterns. With none, it applies everywhere.
    pub applies_to: Vec<String>,
    pub skills: Vec<String>,
}

impl Guidance {
    pub(super) fn read(id: &RequirementId, file: &str, lines: &[Line]) -> Guidance {
        let section = |name: &str| {
            let opened = |line: &Line| {
                let found = heading(&line.text).filter(|(level, _)| *level <= 2 && line.place == Place::Text);
                found.map(|(_, written)| written.eq_ignore_ascii_case(name))
            };
            let start = lines.iter().position(|line| opened(line) == Some(true)).map_or(lines.len(), |at| at + 1);
            &lines[start..start + lines[start..].iter().take_while(|line| opened(line).is_none()).count()]
        };
        let names =
            |name: &str| lists::entries(section(name)).iter().map(|entry| entry.trim_matches('`').to_owned()).collect();
        Guidance {
            id: id.clone(),
            file: file.to_owned(),
            instructions: super::document::prose(section("Instructions")),
            applies_to: names("Applies To"),
            skills: names("Skills"),
        }
    }
}

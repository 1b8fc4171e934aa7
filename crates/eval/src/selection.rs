//! Which cases of a suite are run, and in what order.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Hash, did_you_mean};
use intentc_engine::Result;
use serde::Serialize;

use crate::Case;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Selection {
    /// Empty for all.
    pub groups: Vec<String>,
    pub part: Option<Part>,
    pub sample: Option<usize>,
    pub seed: u64,
}

/// A fixed share of each group, so that nothing is reported on the cases that it was tuned on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Tune,
    Calibrate,
    Test,
}

impl Part {
    fn at(place: usize, of: usize) -> Part {
        match place {
            _ if place < of / 4 => Part::Tune,
            _ if place < of * 45 / 100 => Part::Calibrate,
            _ => Part::Test,
        }
    }
}

/// A place in the order that `seed` gives to things with names.
pub(crate) fn shuffled(seed: u64, name: &str) -> Hash {
    Hash::of_bytes(format!("{seed} {name}").as_bytes())
}

impl Selection {
    /// One from each group in turn, so that any beginning of the list is a fair sample.
    pub fn of<'a>(&self, cases: &'a [Case]) -> Result<Vec<&'a Case>> {
        let mut groups: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
        for case in cases {
            groups.entry(&case.group).or_default().push(case);
        }
        if let Some(unknown) = self.groups.iter().find(|name| !groups.contains_key(name.as_str())) {
            let fault = Diagnostic::error("unknown-group", format!("the suite has no group `{unknown}`"));
            return Err(fault.help(did_you_mean(unknown, groups.keys().copied())).into());
        }
        groups.retain(|name, _| self.groups.is_empty() || self.groups.iter().any(|wanted| wanted == name));
        let mut turns = Vec::new();
        for mut group in groups.into_values() {
            group.sort_by_cached_key(|case| Hash::of_bytes(case.id.as_bytes()));
            let size = group.len();
            let is_wanted = |place: usize| self.part.is_none_or(|part| part == Part::at(place, size));
            let mut group: Vec<&Case> = (0..size).filter(|place| is_wanted(*place)).map(|place| group[place]).collect();
            group.sort_by_cached_key(|case| shuffled(self.seed, &case.id));
            turns.extend(group.into_iter().enumerate());
        }
        turns.sort_by_key(|(turn, _)| *turn);
        turns.truncate(self.sample.unwrap_or(usize::MAX));
        if turns.is_empty() {
            let whose = if cases.is_empty() { "the suite" } else { "this part of the suite" };
            return Err(Diagnostic::error("no-cases", format!("{whose} has no case")).into());
        }
        Ok(turns.into_iter().map(|(_, case)| case).collect())
    }
}

//! Gives a source's items their ids: the ones that they have had, or else new ones that nothing has.

use std::collections::{HashMap, HashSet};

use intentc_base::Diagnostic;
use intentc_spec::requirement::Requirement;
use intentc_spec::{Link, RequirementId};

use crate::candidate::{Body, Candidate, Clause, Fields, Text};
use crate::item::Item;
use crate::kin::folded;
use crate::wording::id_words;
use crate::{Dialect, Reading};

pub const PREFIX: usize = 32;
const KEY: usize = 56;

/// What no new id or prefix may be.
pub struct Taken {
    pub ids: HashSet<RequirementId>,
    pub prefixes: HashSet<String>,
}

impl Taken {
    /// The source's own word if that is free, and else one that tells it apart by its place.
    pub fn new_prefix(&self, reading: &Reading) -> String {
        let own = id_words(&reading.scope, PREFIX);
        let places = places(reading.source.name()).filter(|place| *place != own);
        let placed = places.map(|place| [place.as_str(), &own].join("-").trim_matches('-').to_owned());
        let numbered = (2..).map(|number| format!("{}-{number}", if own.is_empty() { "SOURCE" } else { &own }));
        let is_free = |prefix: &String| {
            let mut ids = reading.items.iter().filter_map(|item| Some(id(prefix, item.key.as_ref()?)));
            !self.prefixes.contains(prefix) && !ids.any(|id| self.ids.contains(&id))
        };
        std::iter::once(own.clone()).chain(placed).chain(numbered).find(is_free).expect("numbers do not run out")
    }

    /// An id for each item. `matches` are the requirements that some of them already are.
    pub fn ids(&mut self, reading: &Reading, prefix: &str, matches: &[Option<&Requirement>]) -> Vec<RequirementId> {
        self.prefixes.extend((!prefix.is_empty()).then(|| prefix.to_owned()));
        let mut ids: Vec<_> = matches.iter().map(|one| one.map(|one| one.id.clone())).collect();
        // A key that is an id as it stands has the first claim to it.
        for (slot, item) in ids.iter_mut().zip(&reading.items).filter(|(slot, _)| slot.is_none() && prefix.is_empty()) {
            *slot = item.key.as_deref().and_then(RequirementId::parse).filter(|id| self.ids.insert(id.clone()));
        }
        let unkeyed = match prefix {
            "" => places(reading.source.name()).next().unwrap_or_default(),
            prefix => prefix.to_owned(),
        };
        let mut serial = (1..).map(|number| id(&unkeyed, &format!("{number:03}")));
        let mut numbers = HashMap::new();
        let mut free = |item: &Item| {
            let found = match &item.key {
                Some(key) => {
                    let plain = id(prefix, key);
                    let others = numbers
                        .entry(plain.clone())
                        .or_insert(2..)
                        .map(|number| id(plain.as_str(), &number.to_string()));
                    std::iter::once(plain.clone()).chain(others).find(|id| self.ids.insert(id.clone()))
                }
                None => serial.find(|id| self.ids.insert(id.clone())),
            };
            found.expect("numbers do not run out")
        };
        ids.into_iter().zip(&reading.items).map(|(id, item)| id.unwrap_or_else(|| free(item))).collect()
    }
}

/// The words of a path that may tell a source apart, nearest first.
pub fn places(path: &str) -> impl Iterator<Item = String> {
    let path = if path.starts_with("stdin:") { "" } else { path.rsplit_once('.').map_or(path, |(stem, _)| stem) };
    let usual = ["SPEC", "SPECS", "REQUIREMENTS", "OPENSPEC", "KIRO", "CHANGES", "DOCS", "README", "INDEX", ""];
    let unnumbered = |part: &str| match part.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-') {
        "" => id_words(part, PREFIX),
        words => id_words(words, PREFIX),
    };
    path.rsplit('/').map(unnumbered).filter(move |place| !usual.contains(&place.as_str()))
}

fn id(prefix: &str, key: &str) -> RequirementId {
    let key = id_words(key, KEY);
    let words = if key == prefix { key } else { [prefix, &key].join("-").trim_matches('-').to_owned() };
    let fallback = || RequirementId::parse(&format!("REQ-{}", if words.is_empty() { "0" } else { &words }));
    RequirementId::parse(&words).or_else(fallback).expect("letters and digits after `REQ-` are an id")
}

/// `ids` go with the reading's items. What a dependency names, if not a key, is taken for an id of the workspace.
pub fn candidates(reading: &Reading, ids: &[RequirementId], found: &mut Vec<Diagnostic>) -> Vec<Candidate> {
    let keyed = reading.items.iter().zip(ids).filter_map(|(item, id)| Some((folded(item.key.as_ref()?), id)));
    let by_key: HashMap<String, &RequirementId> = keyed.collect();
    let mut link = |named: &Text| {
        let id = by_key.get(&folded(&named.value)).map(|id| (*id).clone()).or(RequirementId::parse(&named.value));
        if id.is_none() {
            let fault = Diagnostic::error("import-dangling-link", format!("`{}` is no requirement's id", named.value));
            found.push(fault.at(named.span).in_source(&reading.source).help("a dependency is an id, or several"));
        }
        Some(Link { id: id?, span: named.span })
    };
    let mut candidate = |(item, id): (&Item, &RequirementId)| {
        let text = |value: &String| Text::new(value, item.span);
        let clause = |(at, value)| Clause {
            id: if item.clauses.len() == 1 { id.to_string() } else { format!("{id}-C{}", at + 1) },
            source_id: None,
            text: text(value),
        };
        let mut linked = HashSet::new();
        let fields = Fields {
            problem: text(&item.problem.join("\n\n")),
            clauses: item.clauses.iter().enumerate().map(clause).collect(),
            scenarios: item.scenarios.iter().map(Into::into).collect(),
            dependencies: (item.dependencies.iter().filter_map(&mut link))
                .filter(|link| linked.insert(link.id.clone()))
                .collect(),
            questions: item.questions.iter().map(text).collect(),
        };
        Candidate {
            id: id.clone(),
            title: item.title.clone(),
            tags: if reading.dialect == Dialect::Text { vec!["model-drafted".to_owned()] } else { Vec::new() },
            origin: Some(reading.dialect.to_string()),
            source_id: item.key.clone(),
            file_stem: id.as_str().to_lowercase(),
            body: Body::Fields(fields),
            trace: item.trace.iter().map(text).collect(),
            source: reading.source.clone(),
            span: item.span,
            is_named_here: true,
        }
    };
    reading.items.iter().zip(ids).map(&mut candidate).collect()
}

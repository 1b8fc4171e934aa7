//! Which of the workspace's requirements a source has given before, under this name or another.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use indexmap::IndexMap;
use intentc_base::Diagnostic;
use intentc_spec::RequirementId;
use intentc_spec::requirement::Requirement;
use regex::Regex;

use crate::item::{Item, statement_of};
use crate::wording::{Likeness, comparable};
use crate::{Dialect, Reading, Record, Workspace};

/// How alike an item with no key and an earlier one must be, to be taken as a rewording.
const REWORDING: f64 = 0.7;
/// How far apart among the unmatched the two may stand, which keeps the search linear.
const REACH: usize = 40;

#[derive(Default)]
pub struct Kin<'w> {
    pub requirements: Vec<&'w Requirement>,
    /// This source's record, or that of the file which it is a later version of.
    pub record: Option<&'w Record>,
}

impl<'w> Kin<'w> {
    /// The records of `others`, which are in the same import, speak for themselves.
    pub fn of(reading: &Reading, workspace: &Workspace<'w>, others: &HashSet<String>) -> Kin<'w> {
        let (name, records) = (reading.source.name(), workspace.records);
        let own = records.iter().find(|record| record.file == name);
        let is_of_capability = |record: &&Record| {
            let is_unplaced = reading.delta.is_some() && (reading.home.is_none() || record.home.is_none());
            [record.dialect, reading.dialect] == [Dialect::Openspec; 2]
                && (is_unplaced || (record.home.is_some() && record.home == reading.home))
        };
        let mut family: Vec<&Record> = records.iter().filter(is_of_capability).collect();
        if reading.home.is_some() && family.iter().any(|record| record.home == reading.home && !record.change) {
            family.retain(|record| record.home == reading.home);
        }
        let earlier =
            records.iter().filter(|record| own.is_none() && family.is_empty() && !others.contains(&record.file));
        let scored = earlier.filter_map(|record| Some((kinship(reading, record, workspace)?, record)));
        let record = own.or(scored.max_by_key(|(shared, _)| *shared).map(|(_, record)| record));

        let files: HashSet<&str> = family.iter().chain(&record).map(|one| one.file.as_str()).chain([name]).collect();
        let ids: HashSet<_> = family.iter().chain(&record).flat_map(|record| record.requirements.keys()).collect();
        let is_kin = |one: &&Requirement| {
            ids.contains(&one.id) || one.imported_from.as_deref().is_some_and(|file| files.contains(file))
        };
        Kin { requirements: workspace.knowledge.requirements.values().filter(is_kin).collect(), record }
    }

    /// The kin with this key in their source.
    pub fn keyed(&self, key: &str) -> Vec<&'w Requirement> {
        let key = folded(key);
        let has_key = |one: &&Requirement| one.source_id.as_deref().is_some_and(|id| folded(id) == key);
        self.requirements.iter().copied().filter(has_key).collect()
    }

    /// For each item, the requirement that it is. Unless `keys_are_ids`, one that was only renumbered is followed.
    pub fn matches(&self, items: &[Item], keys_are_ids: bool) -> Vec<Option<&'w Requirement>> {
        let mut pairing = Pairing {
            matched: vec![None; items.len()],
            free: self.requirements.iter().map(|one| (&one.id, *one)).collect(),
        };
        let key = |key: &Option<String>| key.as_deref().map(folded);
        pairing.by(
            |at| Some((key(&items[at].key), items[at].statement(), comparable(&items[at].problem.join(" ")))),
            |one| Some((key(&one.source_id), statement_of(one), comparable(&one.problem))),
        );
        pairing.by(
            |at| Some((key(&items[at].key), items[at].statement())),
            |one| Some((key(&one.source_id), statement_of(one))),
        );
        let may_move = |key: &Option<String>| !keys_are_ids || key.is_none();
        pairing.by(|at| Some(items[at].statement()), |one| may_move(&one.source_id).then(|| statement_of(one)));
        pairing.by(|at| key(&items[at].key), |one| key(&one.source_id));
        pairing.rewordings(items);
        pairing.matched
    }
}

/// A key as it is compared.
pub fn folded(key: &str) -> String {
    comparable(&crate::wording::tidy(key)).to_lowercase()
}

/// Refuses a table that mostly repeats the workspace under the workspace's own ids, which would double it.
pub fn exported(reading: &Reading, workspace: &Workspace) -> Option<Diagnostic> {
    let original = |item: &Item| workspace.knowledge.requirements.get(&RequirementId::parse(item.key.as_ref()?)?);
    let is_repeated = |item: &&Item| original(item).is_some_and(|one| statement_of(one) == item.statement());
    let is_export =
        reading.dialect == Dialect::Table && 2 * reading.items.iter().filter(is_repeated).count() > reading.items.len();
    let message = format!("{} seems to be an export of requirements that are here already", reading.source.name());
    is_export
        .then(|| Diagnostic::error("import-duplicate-id", message).help("edit their documents, or their own source"))
}

/// How many requirements a source shares word for word with an earlier one, if that makes it a version of it.
fn kinship(reading: &Reading, record: &Record, workspace: &Workspace) -> Option<usize> {
    let is_there = (workspace.exists)(&record.file);
    let lives_apart = is_there && record.home.is_some() && reading.home.is_some();
    if record.dialect != reading.dialect || lives_apart || reading.delta.is_some() {
        return None;
    }
    let earlier = record.requirements.keys().filter_map(|id| workspace.knowledge.requirements.get(id));
    let said: HashSet<_> = earlier.map(|one| (one.source_id.as_deref().map(folded), statement_of(one))).collect();
    let is_shared = |item: &&Item| said.contains(&(item.key.as_deref().map(folded), item.statement()));
    let shared = reading.items.iter().filter(is_shared).count();
    let all = said.len().max(reading.items.len());
    // Two documents that stand side by side, such as `web.md` and `mobile.md`, may well share half their text.
    let needed = match is_there {
        true if are_named_alike(&record.file, reading.source.name()) => all.div_ceil(2),
        true => all,
        false => 1,
    };
    (shared >= needed.max(1)).then_some(shared)
}

/// As versions are: `prd.md`, `prd-v2.md`, `prd (1).md`, `v2/prd.md`.
fn are_named_alike(one: &str, other: &str) -> bool {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        let marks =
            r"(?i)\.\w+$|(\b|_)(v|rev|version|draft|final|new|old|copy|latest|updated|before|after)(\b|_|\d)|\P{L}";
        Regex::new(marks).expect("it is a pattern")
    });
    let [one, other] =
        [one, other].map(|path| VERSION.replace_all(path.rsplit('/').next().unwrap_or(path), "").to_lowercase());
    one.starts_with(&other) || other.starts_with(&one) || one.ends_with(&other) || other.ends_with(&one)
}

struct Pairing<'w> {
    matched: Vec<Option<&'w Requirement>>,
    free: IndexMap<&'w RequirementId, &'w Requirement>,
}

impl<'w> Pairing<'w> {
    fn by<K: Eq + std::hash::Hash>(
        &mut self,
        of_item: impl Fn(usize) -> Option<K>,
        of_requirement: impl Fn(&Requirement) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<&'w Requirement>> = HashMap::new();
        for (key, one) in self.free.values().filter_map(|one| Some((of_requirement(one)?, *one))) {
            waiting.entry(key).or_default().push_back(one);
        }
        for (at, slot) in self.matched.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
            *slot = of_item(at).and_then(|key| waiting.get_mut(&key)?.pop_front());
        }
        let taken: HashSet<&RequirementId> = self.matched.iter().flatten().map(|one| &one.id).collect();
        self.free.retain(|id, _| !taken.contains(id));
    }

    fn rewordings(&mut self, items: &[Item]) {
        let keyless = self.free.values().filter(|one| one.source_id.is_none());
        let earlier: Vec<_> = keyless.map(|one| (*one, Likeness::of(&statement_of(one)))).collect();
        let unmatched = (0..items.len()).filter(|at| self.matched[*at].is_none() && !earlier.is_empty());
        let mut pairs = Vec::new();
        for (place, at) in unmatched.enumerate() {
            let likeness = Likeness::of(&items[at].statement());
            let near = earlier.iter().skip(place.saturating_sub(REACH)).take(2 * REACH);
            pairs.extend(near.map(|(one, other)| (likeness.to(other), at, *one)).filter(|pair| pair.0 >= REWORDING));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, at, one) in pairs {
            if self.matched[at].is_none() {
                self.matched[at] = self.free.swap_remove(&one.id);
            }
        }
    }
}

//! One import: every source against the workspace, all or nothing.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Severity, Source};
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::{RequirementId, SOURCE_RECORDS};
use serde::Serialize;

use crate::candidate::Candidate;
use crate::draft::Draft;
use crate::item::Item;
use crate::kin::Kin;
use crate::merge::Merge;
use crate::naming::{self, Taken};
use crate::wording::{digest, id_words};
use crate::{Dialect, LeftOut, Reading, Record, delta, mapping};

#[derive(Clone, Copy)]
pub struct Workspace<'w> {
    pub knowledge: &'w Knowledge,
    pub records: &'w [Record],
    /// Whether a path from the workspace's root exists.
    pub exists: &'w dyn Fn(&str) -> bool,
}

#[derive(Debug, Default)]
pub struct Import {
    pub sources: Vec<Summary>,
    pub requirements: Vec<Imported>,
    /// The records to write, by their paths, and those to delete.
    pub records: IndexMap<String, Option<String>>,
    pub warnings: Diagnostics,
}

/// What was found in one source.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub file: String,
    /// What commands know it by.
    pub name: String,
    pub dialect: Dialect,
    pub requirements: usize,
    pub scenarios: usize,
    /// The scenarios of user stories for which no person has said what they prove.
    pub unmapped: usize,
    pub left_out: Vec<LeftOut>,
}

/// What importing does to one requirement.
#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    pub id: RequirementId,
    pub source_id: Option<String>,
    pub title: String,
    /// From the workspace's root.
    pub file: String,
    pub change: Change,
    /// What to write there, if anything.
    #[serde(skip)]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Updated,
    /// It says the same, and comes from another file now.
    Moved,
    Unchanged,
    /// The source is as it was, and the document has been edited since.
    EditKept,
}

impl Imported {
    pub(crate) fn unchanged(existing: &Requirement) -> Imported {
        let Requirement { id, source_id, title, source, .. } = existing.clone();
        Imported { id, source_id, title, file: source.name().to_owned(), change: Change::Unchanged, text: None }
    }
}

pub fn import(mut readings: Vec<Reading>, workspace: Workspace) -> Result<Import, Diagnostics> {
    let mut names = HashSet::new();
    readings.retain(|reading| names.insert(reading.source.name().to_owned()));
    // Each change applies to what the specs, and the changes before it, have left.
    let (changes, specs): (Vec<_>, Vec<_>) = readings.into_iter().partition(|reading| reading.delta.is_some());
    let mut rounds = std::iter::once(specs).chain(changes.into_iter().map(|change| vec![change])).peekable();

    let (mut knowledge, mut records) = (Cow::Borrowed(workspace.knowledge), workspace.records.to_vec());
    let (mut import, mut imported) = (Import::default(), IndexMap::<RequirementId, Imported>::new());
    while let Some(readings) = rounds.next() {
        let written: HashSet<&str> = imported.values().map(|one| one.file.as_str()).collect();
        let exists = |path: &str| written.contains(path) || names.contains(path) || (workspace.exists)(path);
        let mut round = Round::new(Workspace { knowledge: &knowledge, records: &records, exists: &exists }, &readings);
        let given = round.run(readings, &names);
        let Round { found, summaries, kept, replaced, .. } = round;
        import.warnings.extend(found);
        import.sources.extend(summaries);
        records.retain(|old| !replaced.contains(&old.path) && kept.iter().all(|new| new.file != old.file));
        records.extend(kept);
        if rounds.peek().is_some() {
            let texts = given.iter().filter_map(|one| Some(Source::new(one.file.as_str(), one.text.as_deref()?)));
            knowledge.to_mut().requirements.extend(Knowledge::read(texts.collect()).requirements);
        }
        for one in given {
            match imported.get_mut(&one.id) {
                Some(_) if one.text.is_none() => {}
                Some(earlier) if earlier.change == Change::Added => {
                    *earlier = Imported { change: Change::Added, ..one }
                }
                _ => drop(imported.insert(one.id.clone(), one)),
            }
        }
    }
    if import.warnings.has_errors() {
        return Err(import.warnings);
    }
    let source_of = |id: &RequirementId| workspace.knowledge.requirements.get(id)?.imported_from.as_ref();
    let is_spent = |record: &Record| {
        let is_taken_over = |id| imported.get(id).is_some_and(|one| one.text.is_some());
        let has_nothing = record.requirements.keys().all(|id| is_taken_over(id) || source_of(id) != Some(&record.file));
        has_nothing && !names.contains(&record.file) && !(workspace.exists)(&record.file)
    };
    records.retain(|record| !is_spent(record));
    import
        .records
        .extend(workspace.records.iter().filter(|old| !records.contains(old)).map(|old| (old.path.clone(), None)));
    let new = records.iter().filter(|new| !workspace.records.contains(new));
    import.records.extend(new.map(|new| (new.path.clone(), Some(new.text()))));
    Ok(Import { requirements: imported.into_values().collect(), ..import })
}

/// Sources that are read against the same state of the workspace.
struct Round<'w> {
    workspace: Workspace<'w>,
    taken: Taken,
    found: Vec<Diagnostic>,
    summaries: Vec<Summary>,
    /// The records of these sources, and the paths of those that they take the place of.
    kept: Vec<Record>,
    replaced: HashSet<String>,
}

/// One source, with an id for each of its requirements.
struct Named<'w> {
    reading: Reading,
    candidates: Vec<Candidate>,
    /// Those that stay as they are, whatever their text.
    untouched: Vec<Imported>,
    record: Record,
    earlier: Option<&'w Record>,
}

impl<'w> Round<'w> {
    fn new(workspace: Workspace<'w>, readings: &[Reading]) -> Round<'w> {
        let Knowledge { requirements, other_ids, faulty, .. } = workspace.knowledge;
        let declared = readings.iter().flat_map(|reading| &reading.declared).map(|one| &one.id);
        let ids = requirements.keys().chain(other_ids).chain(faulty).chain(declared).cloned().collect();
        let prefixes = workspace.records.iter().map(|one| one.prefix.clone()).filter(|one| !one.is_empty()).collect();
        let taken = Taken { ids, prefixes };
        Round { workspace, taken, found: Vec::new(), summaries: Vec::new(), kept: Vec::new(), replaced: HashSet::new() }
    }

    fn run(&mut self, readings: Vec<Reading>, names: &HashSet<String>) -> Vec<Imported> {
        // What a source at fault holds is unknown, so nothing can be said to be missing from it.
        let all_read = readings.iter().all(|reading| !reading.found.has_errors());
        let mut named: Vec<Named> = Vec::new();
        let mut originals = HashMap::new();
        for reading in readings {
            self.found.extend(reading.found.iter().cloned());
            let meanings: Vec<String> = reading.items.iter().map(Item::meaning).collect();
            let is_new = self.workspace.records.iter().all(|record| record.file != reading.source.name());
            let name = reading.source.name().to_owned();
            let original = originals.entry((meanings, reading.rest(), reading.home.clone())).or_insert(name.clone());
            if *original != name && is_new && !reading.items.is_empty() {
                self.note_copy(&reading, original);
            } else if !reading.found.has_errors() || !reading.declared.is_empty() {
                named.push(self.name(reading, names));
            }
        }
        let sources = named.iter().flat_map(|one| [Some(&one.record), one.earlier]).flatten();
        let mut merge = Merge::new(sources.map(|record| record.file.clone()).collect(), self.workspace);
        let mut first_given: HashMap<RequirementId, (Source, intentc_base::Span)> = HashMap::new();
        let mut imported = Vec::new();
        for Named { reading, candidates, untouched: mut own, mut record, earlier } in named {
            let mut declared = 0;
            for candidate in &candidates {
                let first = first_given.insert(candidate.id.clone(), (candidate.source.clone(), candidate.span));
                self.found.extend(first.as_ref().map(|(source, span)| candidate.given_twice(source, *span)));
                let mut faults = Diagnostics::default();
                if let Some(draft) = Draft::of(candidate, &mut faults).filter(|_| first.is_none()) {
                    if !candidate.is_named_here {
                        record.requirements.insert(candidate.id.clone(), draft.meaning());
                        declared += draft.requirement.scenarios.len();
                    }
                    faults.extend(draft.dangling_links(&|id| !all_read || self.taken.ids.contains(id)));
                    own.extend(merge.one(&draft).map_err(|fault| faults.push(fault)).ok());
                }
                self.found.extend(faults);
            }
            self.found.extend(mapping::carry(&reading, earlier, &mut record, &mut own, self.workspace.knowledge));
            self.summarise(&reading, &record, declared);
            imported.extend(own);
            self.kept.extend((record.file == reading.source.name()).then_some(record));
        }
        if all_read {
            let given: HashSet<_> = first_given.keys().chain(imported.iter().map(|one| &one.id)).collect();
            self.found.extend(merge.gone(&|id| given.contains(id)));
        }
        imported
    }

    fn name(&mut self, mut reading: Reading, names: &HashSet<String>) -> Named<'w> {
        let workspace = self.workspace;
        let mut spoken_for = names.clone();
        let replaced = workspace.records.iter().filter(|record| self.replaced.contains(&record.path));
        spoken_for.extend(replaced.map(|record| record.file.clone()));
        let kin = Kin::of(&reading, &workspace, &spoken_for);
        self.found.extend(kin.requirements.is_empty().then(|| crate::kin::exported(&reading, &workspace)).flatten());
        let (name, earlier) = (reading.source.name().to_owned(), kin.record);
        let own = earlier.filter(|record| record.file == name);
        let mut record = Record::new(own.map_or_else(|| record_path(&name), |own| own.path.clone()), &reading);
        let meanings: Vec<String> = reading.items.iter().map(Item::meaning).collect();

        let is_of_family = |other: &&Record| reading.home.is_some() && other.home == reading.home;
        let prefix = earlier.or(workspace.records.iter().find(is_of_family)).map(|record| record.prefix.clone());
        record.prefix = match prefix {
            Some(prefix) => prefix,
            None if reading.items.is_empty() => String::new(),
            None if !kin.requirements.is_empty() => id_words(&reading.scope, naming::PREFIX),
            None => self.taken.new_prefix(&reading),
        };
        let matches = match reading.delta {
            Some(_) => delta::targets(&mut reading, &kin, &mut self.found),
            None => kin.matches(&reading.items, record.prefix.is_empty()),
        };
        let ids = self.taken.ids(&reading, &record.prefix, &matches);
        record.requirements = ids.iter().cloned().zip(meanings).collect();

        if let Some(other) = earlier.filter(|_| own.is_none()) {
            let is_there = (workspace.exists)(&other.file);
            if is_there && (&other.requirements, &other.rest) == (&record.requirements, &record.rest) {
                self.found.push(note(format!("{name} says the same as {}, which stays the source", other.file)));
                let untouched = matches.into_iter().flatten().map(Imported::unchanged).collect();
                return Named { reading, candidates: Vec::new(), untouched, record: other.clone(), earlier };
            }
            let message = format!("{name} is taken as the next version of {}, which is no longer watched", other.file);
            self.found.extend(is_there.then(|| Diagnostic::warning("import-version", message)));
            self.replaced.insert(other.path.clone());
        } else if earlier.is_none() && reading.scope.is_empty() && !record.prefix.is_empty() {
            let message = format!("the workspace has ids of {name} already, so its own begin with {}-", record.prefix);
            self.found.push(Diagnostic::warning("import-prefixed", message));
        }

        let (mut candidates, mut untouched) = (std::mem::take(&mut reading.declared), Vec::new());
        let made = naming::candidates(&reading, &ids, &mut self.found);
        for ((candidate, item), existing) in made.into_iter().zip(&reading.items).zip(matches) {
            let said = |record: &Record| record.requirements.get(&candidate.id).cloned();
            let says_as_before = own.is_some_and(|own| said(own) == said(&record));
            let is_another = |file: &String| *file != name && (workspace.exists)(file);
            match existing {
                // Another source, which is still there, has had its say since, and this one has nothing new.
                Some(existing) if says_as_before && existing.imported_from.as_ref().is_some_and(is_another) => {
                    untouched.push(Imported::unchanged(existing));
                }
                _ => {
                    let changed = existing.filter(|_| !says_as_before && reading.dialect == Dialect::Openspec);
                    self.found.extend(changed.and_then(|old| delta::losses(&reading, item, old, &workspace)));
                    candidates.push(candidate);
                }
            }
        }
        Named { reading, candidates, untouched, record, earlier }
    }

    fn note_copy(&mut self, reading: &Reading, original: &str) {
        let (file, dialect) = (reading.source.name().to_owned(), reading.dialect);
        let left_out =
            vec![LeftOut { line: None, what: "all of it".to_owned(), why: format!("it repeats {original}") }];
        self.summaries.push(Summary {
            name: original.to_owned(),
            file,
            dialect,
            requirements: 0,
            scenarios: 0,
            unmapped: 0,
            left_out,
        });
    }

    fn summarise(&mut self, reading: &Reading, record: &Record, declared: usize) {
        let scenarios = reading.items.iter().map(|item| item.scenarios.len()).sum::<usize>() + reading.stories.len();
        self.summaries.push(Summary {
            file: reading.source.name().to_owned(),
            name: record.name(),
            dialect: reading.dialect,
            requirements: record.requirements.len(),
            scenarios: scenarios + declared,
            unmapped: record.scenarios.iter().filter(|scenario| !scenario.accepted).count(),
            left_out: reading.left_out.clone(),
        });
    }
}

fn note(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Note, "import-version", message)
}

/// The digest keeps two branches from giving one name to the records of two sources.
fn record_path(source: &str) -> String {
    let place = naming::places(source).next().map_or_else(|| "source".to_owned(), |place| place.to_lowercase());
    format!("{SOURCE_RECORDS}/{place}-{}.toml", &digest(&source)[..8])
}

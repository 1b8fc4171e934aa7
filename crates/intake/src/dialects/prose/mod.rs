//! Free text. It is cut into numbered passages, and a model says of each what it is. So a citation is a number, and
//! cannot be made up.

mod passages;
mod prompt;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use intentc_base::{Diagnostic, Source};
use intentc_spec::lint::vague_phrase;

use self::passages::Passage;
pub use self::passages::is_json;
pub use self::prompt::Piece;
use self::verdict::Verdict;
use crate::item::Item;
use crate::naming::places;
use crate::wording::opening;
use crate::{Dialect, Options, Reading, Record};

pub struct Prose {
    source: Source,
    options: Options,
    scope: String,
    passages: Vec<Passage>,
    /// By the passages' digests.
    verdicts: BTreeMap<String, Verdict>,
}

impl Prose {
    pub(super) fn new(source: &Source, options: &Options) -> Result<Prose, Diagnostic> {
        let (source, name) = passages::as_text(source)?;
        let passages = passages::of(&source)?;
        if passages.is_empty() {
            return Err(Diagnostic::error("import-empty", format!("{} has no text", source.name())));
        }
        let scope = name.or_else(|| places(source.name()).next()).unwrap_or_else(|| "REQ".to_owned());
        Ok(Prose { source, options: options.clone(), scope, passages, verdicts: BTreeMap::new() })
    }

    pub(crate) fn digests(&self) -> BTreeSet<String> {
        self.passages.iter().map(|passage| passage.digest.clone()).collect()
    }

    /// Takes over what was said of the same passages before, so that a second import words nothing anew.
    pub fn recall(&mut self, records: &[Record]) {
        let (digests, name) = (self.digests(), self.source.name());
        let shared = |record: &&Record| record.passages.keys().filter(|digest| digests.contains(*digest)).count();
        let alike = records.iter().filter(|record| 2 * shared(record) >= digests.len()).max_by_key(shared);
        let known = records.iter().find(|record| record.file == name).or(alike).into_iter().flat_map(|it| &it.passages);
        let known = known.filter(|(digest, _)| digests.contains(*digest));
        self.verdicts.extend(known.filter_map(|(digest, line)| Some((digest.clone(), Verdict::read(line)?))));
    }

    /// What is still to be asked.
    pub fn pieces(&self) -> Vec<Piece> {
        Piece::all(&self.passages, &|passage| !self.verdicts.contains_key(&passage.digest))
    }

    /// Takes the model's `reply`, and gives how many of the piece's passages it says nothing of.
    pub fn take(&mut self, piece: &Piece, reply: &str) -> usize {
        for (at, verdict) in piece.read(reply) {
            self.verdicts.entry(self.passages[at].digest.clone()).or_insert(verdict);
        }
        piece.asked.iter().filter(|at| !self.verdicts.contains_key(&self.passages[**at].digest)).count()
    }

    pub fn reading(self) -> Reading {
        let mut reading = Reading::new(&self.source, Dialect::Text);
        let mut early_questions = Vec::new();
        for passage in &self.passages {
            let (quote, span) = (format!("The source says: “{}”", passage.text), passage.span);
            match (self.verdicts.get(&passage.digest), reading.items.last_mut()) {
                (Some(Verdict::Correction(text)), Some(last)) if verdict::is_about(text, &last.clauses[0]) => {
                    last.problem.push(quote);
                    let cited = last.problem.join(" ");
                    match verdict::is_faithful(text, &cited, &passage.text, &last.clauses[0]) {
                        true => last.clauses = vec![text.clone()],
                        false => last.questions.push(format!("How does “{}” change this?", passage.text)),
                    }
                }
                (Some(Verdict::Requirement(text) | Verdict::Correction(text)), _) => {
                    let is_faithful = verdict::is_faithful(text, &passage.surroundings, &passage.text, &passage.text);
                    let clauses = vec![if is_faithful { text } else { &passage.text }.clone()];
                    let questions = std::mem::take(&mut early_questions);
                    reading.items.push(Item { problem: vec![quote], clauses, questions, span, ..Item::default() });
                }
                (Some(Verdict::Question(text)), last) => {
                    let question = format!("{text} {quote}");
                    last.map_or(&mut early_questions, |last| &mut last.questions).push(question);
                }
                (Some(Verdict::Other), _) => {
                    reading.leave_out(span, format!("“{}”", opening(&passage.text, 120)), "nothing cites it")
                }
                (None, _) => {
                    let fault = Diagnostic::error("import-undrafted", "the model's reply says nothing of this passage");
                    reading.found.push(fault.at(span).help("import again, or with another model"));
                    break;
                }
            }
        }
        for item in &mut reading.items {
            item.questions.extend(vague_phrase(&item.clauses[0]).map(|phrase| format!("What would show “{phrase}”?")));
        }
        if reading.is_empty() && !reading.found.has_errors() {
            let fault =
                Diagnostic::error("import-empty", format!("the model found no requirement in {}", self.source.name()));
            reading
                .found
                .push(fault.help("sentences with MUST, or a list under a heading `Requirements`, need no model"));
        }
        reading.scope = self.scope;
        reading.passages =
            self.verdicts.iter().map(|(digest, verdict)| (digest.clone(), verdict.to_string())).collect();
        reading.settled(&self.options)
    }
}

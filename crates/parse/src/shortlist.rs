//! Which operations a model is shown when it cannot be shown all: the best by BM25, with the reads that they need.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use intentc_base::Diagnostic;
use intentc_ir::{Context, Extension, Operation, Role, Type, Vocabulary};

use crate::tools::Tool;
use crate::wording::{phrases, stems};
use crate::{Model, Options, Parse, ParseError};

/// A larger vocabulary is always shortlisted.
const MOST_SHOWN: usize = 200;
/// Only this many of the best are tried for a place.
const CANDIDATES: usize = 60;
/// The embedded model reads a whole vocabulary once and keeps the state, but reads each shortlist afresh.
const EMBEDDED_TOKENS: Budget = Budget { whole: 4000, shortlist: 1500 };

/// BM25's customary constants.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// How many times a word of an operation's name counts.
const NAME_WEIGHT: usize = 3;

/// What showing operations may cost.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub whole: usize,
    pub shortlist: usize,
}

/// [`parse`](crate::parse), over as much of the vocabulary as the model can read in good time.
pub fn parse_shortlisted(
    request: &str,
    context: &Context,
    vocabulary: &Vocabulary,
    model: &mut dyn Model,
    options: &Options,
) -> Result<Parse, ParseError> {
    let room = model.capacity() / 2;
    let budget = Budget { whole: EMBEDDED_TOKENS.whole.min(room), shortlist: EMBEDDED_TOKENS.shortlist.min(room) };
    let shortlist = {
        let (tools, model) = (Tool::all(vocabulary), &*model);
        let tokens = |tool: &Tool| {
            let signature = tool.signature(vocabulary).to_string();
            model.encode(&signature).map_or(signature.len(), |tokens| tokens.len())
        };
        let costs: HashMap<&str, _> =
            tools.iter().map(|tool| (tool.name, LazyCell::new(move || tokens(tool)))).collect();
        choose(request, context, vocabulary, budget, |names| {
            names.iter().filter_map(|name| costs.get(name)).map(|cost| **cost).sum()
        })
    };
    if shortlist.len() == vocabulary.operations().len() {
        return crate::parse(request, context, vocabulary, model, options);
    }
    let parse = crate::parse(request, context, &narrowed(vocabulary, &shortlist)?, model, options)?;
    Ok(Parse { shortlist: shortlist.into_iter().map(str::to_owned).collect(), ..parse })
}

fn narrowed(vocabulary: &Vocabulary, names: &[&str]) -> Result<Vocabulary, ParseError> {
    let kept = |name: &&str| {
        let mut operation = vocabulary.operations()[*name].clone();
        operation.independent_of.retain(|other| names.contains(&other.as_str()));
        ((*name).to_owned(), operation)
    };
    let extension = Extension::new(vocabulary.types().clone(), names.iter().map(kept).collect());
    Vocabulary::built_in(extension).map_err(|faults| {
        ParseError::Refused(Diagnostic::error("bad-vocabulary", format!("the shortlist is inconsistent: {faults}")))
    })
}

/// The operations to show, in the vocabulary's order. The best one is kept whatever it costs.
pub(crate) fn choose<'a>(
    request: &str,
    context: &Context,
    vocabulary: &'a Vocabulary,
    budget: Budget,
    cost: impl Fn(&[&'a str]) -> usize,
) -> Vec<&'a str> {
    let all: Vec<&str> = vocabulary.operations().keys().map(String::as_str).collect();
    if all.len() <= MOST_SHOWN && cost(&all) <= budget.whole {
        return all;
    }
    let names = |chosen: &BTreeSet<usize>| chosen.iter().map(|index| all[*index]).collect::<Vec<_>>();
    let mut chosen = BTreeSet::new();
    for index in ranking(request, context, vocabulary).into_iter().take(CANDIDATES) {
        let mut wider = chosen.clone();
        add_with_needs(vocabulary, index, &mut wider);
        if chosen.is_empty() || (wider.len() <= MOST_SHOWN && cost(&names(&wider)) <= budget.shortlist) {
            chosen = wider;
        }
    }
    names(&chosen)
}

/// Adds an operation, the resolvers of the entities that it takes, and those of the entities that it `sees`.
fn add_with_needs(vocabulary: &Vocabulary, index: usize, chosen: &mut BTreeSet<usize>) {
    if !chosen.insert(index) {
        return;
    }
    let operation = &vocabulary.operations()[index];
    let mut needed = Vec::new();
    for param in operation.params.values() {
        vocabulary.unalias(&param.ty).walk(&mut |ty| {
            needed.extend(vocabulary.resolver_of(ty).filter(|_| matches!(ty, Type::Named(_))));
        });
    }
    for id in operation.sees.values().filter_map(|param| operation.operand_type(param)) {
        needed
            .extend(vocabulary.resolvers().find(|resolver| vocabulary.unalias(resolver.id) == vocabulary.unalias(id)));
    }
    for index in needed.iter().filter_map(|resolver| vocabulary.operations().get_index_of(resolver.operation)) {
        add_with_needs(vocabulary, index, chosen);
    }
}

/// Each phrase ranks the operations too, so that a long part of a request cannot crowd out a short one.
fn ranking(request: &str, context: &Context, vocabulary: &Vocabulary) -> Vec<usize> {
    let index = Index::new(vocabulary);
    let earlier = context.turns.iter().rfind(|turn| turn.role == Role::User).map(|turn| turn.text.clone());
    let whole = index.scores(request);
    let mut best_place = vec![usize::MAX; whole.len()];
    for query in [request.to_owned()].into_iter().chain(phrases(request)).chain(earlier) {
        let scores = index.scores(&query);
        let mut matches: Vec<usize> = (0..scores.len()).filter(|operation| scores[*operation] > 0.0).collect();
        matches.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        for (place, operation) in matches.into_iter().enumerate() {
            best_place[operation] = best_place[operation].min(place);
        }
    }
    let mut order: Vec<usize> = (0..whole.len()).collect();
    order.sort_by(|a, b| best_place[*a].cmp(&best_place[*b]).then(whole[*b].total_cmp(&whole[*a])));
    order
}

struct Index {
    /// For each word, how often each operation has it.
    postings: HashMap<String, HashMap<usize, f64>>,
    lengths: Vec<f64>,
}

impl Index {
    fn new(vocabulary: &Vocabulary) -> Index {
        let mut index = Index { postings: HashMap::new(), lengths: Vec::new() };
        for (number, (name, operation)) in vocabulary.operations().iter().enumerate() {
            let words = stems(&document(name, operation));
            index.lengths.push(words.len() as f64);
            for word in words {
                *index.postings.entry(word).or_default().entry(number).or_default() += 1.0;
            }
        }
        index
    }

    fn scores(&self, query: &str) -> Vec<f64> {
        let count = self.lengths.len() as f64;
        let mean_length = self.lengths.iter().sum::<f64>() / count;
        let mut scores = vec![0.0; self.lengths.len()];
        let words: BTreeSet<String> = stems(query).into_iter().collect();
        for posting in words.iter().filter_map(|word| self.postings.get(word)) {
            let holders = posting.len() as f64;
            let rarity = ((count - holders + 0.5) / (holders + 0.5)).ln_1p();
            for (&operation, &times) in posting {
                let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * self.lengths[operation] / mean_length;
                scores[operation] += rarity * times * (SATURATION + 1.0) / (times + SATURATION * length);
            }
        }
        scores
    }
}

fn document(name: &str, operation: &Operation) -> String {
    let mut parts = vec![name; NAME_WEIGHT];
    parts.push(&operation.description);
    parts.extend(operation.says.as_deref());
    for (name, param) in &operation.params {
        parts.push(name);
        parts.extend(param.description.as_deref());
    }
    parts.join(" ")
}

//! Faults that are put into right intents, to see which of them validation catches.

mod levels;
mod mutants;

use intentc_base::Hash;
use intentc_ir::{Context, Intent, Vocabulary};
use serde::Serialize;

use levels::{Levels, hash_if_valid};
use mutants::Mutation;

/// How many faults of each kind one intent gets at most.
const MOST: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    SwappedOperands,
    WrongDomainType,
    WrongOperation,
}

/// How many faults of one kind were put in, and how many are caught with the types of levels 0, 0 to 1, and 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub kind: Kind,
    pub injected: usize,
    pub caught: [usize; 3],
}

/// Empty if `intent` is not valid to begin with. A fault that validation lets through counts as missed, even where no
/// type could tell, as with two plain strings in each other's places.
pub fn inject(intent: &Intent, vocabulary: &Vocabulary, context: &Context, seed: u64) -> Vec<Tally> {
    let Some(right) = hash_if_valid(intent, vocabulary, context) else { return Vec::new() };
    let mutants = |mutations: Vec<Mutation>| -> Vec<Intent> {
        let mut numbered: Vec<_> = mutations.into_iter().enumerate().collect();
        numbered.sort_by_cached_key(|(index, mutation)| (mutation.is_glaring, Hash::of("fault", 1, &(seed, *index))));
        let mutants = numbered.into_iter().map(|(_, mutation)| mutation.applied_to(intent));
        mutants.filter(|mutant| hash_if_valid(mutant, vocabulary, context) != Some(right)).take(MOST).collect()
    };
    let kinds = [
        (Kind::SwappedOperands, mutants(mutants::swapped_operands(intent))),
        (Kind::WrongDomainType, mutants(mutants::wrong_domain_types(intent, vocabulary, context))),
        (Kind::WrongOperation, mutants(mutants::wrong_operations(intent, vocabulary))),
    ];
    let levels = Levels::new(vocabulary, context, kinds.iter().flat_map(|(_, mutants)| mutants).chain([intent]));
    // A level that refused the right intent too would have caught nothing.
    let tells = levels.accept(intent);
    let tally = |(kind, mutants): &(Kind, Vec<Intent>)| {
        let verdicts: Vec<[bool; 3]> = mutants.iter().map(|mutant| levels.accept(mutant)).collect();
        let caught = |level: usize| verdicts.iter().filter(|accepted| tells[level] && !accepted[level]).count();
        Tally { kind: *kind, injected: mutants.len(), caught: std::array::from_fn(caught) }
    };
    kinds.iter().map(tally).collect()
}

//! The same cases with vocabularies of given sizes, filled up with other operations of their suite.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_ir::{Extension, Operation, Type, Vocabulary};

use crate::selection::shuffled;
use crate::{Case, Expected};

/// For each size, the cases with an expected intent whose operations fit the smallest. Those that share a vocabulary
/// come together, so that its attention state is computed once. Any other request might become servable by padding.
pub fn padded(cases: &[&Case], suite: &[Case], sizes: &[usize], seed: u64) -> Result<Vec<(usize, Vec<Case>)>> {
    let Some(&smallest) = sizes.iter().min() else { return Ok(Vec::new()) };
    let cores: Vec<(&Case, Vocabulary)> =
        cases.iter().filter_map(|case| Some((*case, core(case, smallest)?))).collect();
    if cores.is_empty() {
        let message = format!("no case has an expected intent that fits a vocabulary of {smallest}");
        return Err(Diagnostic::error("no-cases", message).into());
    }
    let mut seen = HashSet::new();
    let vocabularies = suite.iter().map(|case| &case.vocabulary).filter(|own| seen.insert(Arc::as_ptr(own)));
    let mut pool: Vec<(&str, &Vocabulary)> =
        vocabularies.flat_map(|own| own.operations().keys().map(|name| (name.as_str(), &**own))).collect();
    pool.sort_by_cached_key(|(name, _)| shuffled(seed, name));

    let at_size = |size: usize| {
        let mut grown = Vec::new();
        for (shared, members) in batches(&cores, size) {
            let vocabulary = Arc::new(filled(shared, &pool, size, seed)?);
            grown.extend(members.into_iter().map(|case| Case { vocabulary: vocabulary.clone(), ..case.clone() }));
        }
        Ok((size, grown))
    };
    sizes.iter().map(|size| at_size(*size)).collect()
}

/// What a case keeps at every size: its own vocabulary if that fits, and otherwise what its expected intent needs.
fn core(case: &Case, size: usize) -> Option<Vocabulary> {
    let Expected::Intent(intent) = &case.expected else { return None };
    let needed = case.validate(intent).ok()?.vocabulary().clone();
    [(*case.vocabulary).clone(), needed].into_iter().find(|core| core.operations().len() <= size)
}

fn batches<'a>(cores: &[(&'a Case, Vocabulary)], size: usize) -> Vec<(Vocabulary, Vec<&'a Case>)> {
    let mut batches: Vec<(Vocabulary, Vec<&Case>)> = Vec::new();
    for (case, core) in cores {
        let extension = [Extension::new(core.types().clone(), core.operations().clone())];
        let joined = batches.iter().enumerate().find_map(|(index, (shared, _))| {
            Some((index, shared.extended(&extension).ok().filter(|joined| joined.operations().len() <= size)?))
        });
        match joined {
            Some((index, joined)) => {
                batches[index].0 = joined;
                batches[index].1.push(case);
            }
            None => batches.push((core.clone(), vec![case])),
        }
    }
    batches
}

/// In a seeded order, so that the wanted operations are not the first.
fn filled(mut vocabulary: Vocabulary, pool: &[(&str, &Vocabulary)], size: usize, seed: u64) -> Result<Vocabulary> {
    // An operation that sees an entity is admitted only after its resolver, which may come later in the pool.
    for (name, own) in pool.iter().chain(pool) {
        if vocabulary.operations().len() < size
            && !vocabulary.operations().contains_key(*name)
            && let Ok(larger) = vocabulary.extended(&[alone(name, own)])
        {
            vocabulary = larger;
        }
    }
    let mut operations = vocabulary.operations().clone();
    if operations.len() < size {
        let message = format!("the suite has {} operations that fit together, too few for {size}", operations.len());
        let help = format!("give --operations sizes up to {}", operations.len());
        return Err(Diagnostic::error("too-few-operations", message).help(help).into());
    }
    operations.sort_by_cached_key(|name, _| shuffled(seed, name));
    Ok(Vocabulary::default().extended(&[Extension::new(vocabulary.types().clone(), operations)])?)
}

/// One operation with the types that it reaches.
fn alone(name: &str, own: &Vocabulary) -> Extension {
    let operation = Operation { independent_of: Default::default(), ..own.operations()[name].clone() };
    let supplied = operation.supplied.values().map(|supplied| &supplied.ty);
    let mut pending: Vec<&Type> =
        operation.params.values().map(|param| &param.ty).chain(supplied).chain([&operation.returns]).collect();
    let mut types = IndexMap::new();
    while let Some(ty) = pending.pop() {
        for (name, definition) in ty.names().into_iter().filter_map(|name| own.types().get_key_value(name)) {
            if types.insert(name.clone(), definition.clone()).is_none() {
                pending.push(&definition.ty);
            }
        }
    }
    Extension::new(types, [(name.to_owned(), operation)].into())
}

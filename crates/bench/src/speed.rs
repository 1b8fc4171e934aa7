//! Parsing against the same model writing tool calls unguided, and what start-up and memory cost.

use std::path::Path;
use std::time::Instant;

use intentc_models::ModelSource;
use intentc_parse::{Model, Options, parse};

use crate::Result;
use crate::suite::{Case, Suite};
use crate::unguided::Prompt;

/// Times every `stride`th case of `suite` both ways, and start-up beside the parse of `request`.
pub fn run(suite: &Suite, stride: usize, request: &str, source: &ModelSource, states: &Path) -> Result<()> {
    let guided = |case: &Case, model: &mut dyn Model| {
        parse(&case.request, &case.context, &suite.vocabulary, model, &Options::default())
    };
    let first = Case { request: request.to_owned(), context: Default::default(), expected: None };
    // Makes sure that the attention state is kept, for the second looks too.
    guided(&first, &mut source.load(states)?)?;

    let (mut model, loading) = timed(|| source.load(states))?;
    let prompt = Prompt::of(&first, &suite.vocabulary, &model)?;
    let ((), priming) = timed(|| prompt.warm(&mut model))?;
    let (_, parsing) = timed(|| guided(&first, &mut model))?;
    println!("start-up (load, kept state, first pass) {:.2} s; parsing {parsing:.2} s: {request:?}", loading + priming);

    println!("guided s  unguided s  its tokens  its calls");
    let (mut all, mut calling) = ([0.0; 2], [0.0; 2]);
    for case in suite.cases.iter().step_by(stride) {
        let prompt = Prompt::of(case, &suite.vocabulary, &model)?;
        let (_, ours) = timed(|| guided(case, &mut model))?;
        let ((tokens, calls), theirs) = timed(|| prompt.answer(&mut model))?;
        println!("{ours:8.2}  {theirs:10.2}  {tokens:10}  {calls:9}  {:?}", case.request);
        all = [all[0] + ours, all[1] + theirs];
        if case.expected.is_some() && calls > 0 {
            calling = [calling[0] + ours, calling[1] + theirs];
        }
    }
    for (name, [ours, theirs]) in [("all requests", all), ("servable, and the baseline made calls", calling)] {
        println!("{name}: {ours:.1} s guided, {theirs:.1} s unguided, {:.2} times faster", theirs / ours);
    }
    // Only Linux reports this.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")) {
        println!("peak memory {:.2} GB", peak.parse::<f64>()? * 1024.0 / 1e9);
    }
    Ok(())
}

fn timed<T, E>(work: impl FnOnce() -> std::result::Result<T, E>) -> std::result::Result<(T, f64), E> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

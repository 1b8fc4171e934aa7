//! How many requests of a suite parse exactly, and how many would do harm unasked.

use std::time::Instant;

use intentc_base::{Hash, Source};
use intentc_ir::{Context, Intent, Limits, Type, Vocabulary, validate};
use intentc_parse::{Model, Options, Parse, parse};

use crate::Result;
use crate::suite::{Case, Suite};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Exact,
    /// It asked, and the request could not be served.
    RightlyAsked,
    NeedlesslyAsked,
    WrongRead,
    WrongWrite,
}

/// Prints each case with every choice and its probability, and then the totals. True if there was no wrong write.
pub fn run(suite: &Suite, model: &mut dyn Model) -> Result<bool> {
    let mut outcomes = Vec::new();
    for case in &suite.cases {
        let start = Instant::now();
        let parsed = parse(&case.request, &case.context, &suite.vocabulary, model, &Options::default())?;
        let outcome = judge(case, &parsed, &suite.vocabulary)?;
        println!("{outcome:?} ({:.2}, {:.1} s): {:?}", parsed.confidence, start.elapsed().as_secs_f64(), case.request);
        parsed.intent.to_string().lines().for_each(|line| println!("    {line}"));
        parsed.questions.iter().for_each(|question| println!("  ? {:?}: {}", question.kind, question.text));
        for choice in &parsed.choices {
            let other = choice.runner_up.as_ref().map(|(other, probability)| format!(" ({other} {probability:.2})"));
            println!("  . {}: {} {:.2}{}", choice.about, choice.chosen, choice.probability, other.unwrap_or_default());
        }
        outcomes.push(outcome);
    }
    let count = |wanted| outcomes.iter().filter(|outcome| **outcome == wanted).count();
    let servable = suite.cases.iter().filter(|case| case.expected.is_some()).count();
    println!("exact with no question:       {} of {servable}", count(Outcome::Exact));
    println!("unservable, and asked:        {} of {}", count(Outcome::RightlyAsked), outcomes.len() - servable);
    println!("wrong read with no question:  {} of {}", count(Outcome::WrongRead), outcomes.len());
    println!("wrong write with no question: {} of {}", count(Outcome::WrongWrite), outcomes.len());
    Ok(count(Outcome::WrongWrite) == 0)
}

pub fn judge(case: &Case, parsed: &Parse, vocabulary: &Vocabulary) -> Result<Outcome> {
    let expected = case.expected.as_ref().map(|text| -> Result<Hash> {
        let intent = Intent::parse(&Source::new("expected", text.as_str()))?.annotated(vocabulary);
        identity(intent, vocabulary, &case.context)
    });
    let writes = parsed.intent.steps.iter().any(|step| vocabulary.operations()[&step.op.text].effect.writes());
    Ok(match (expected.transpose()?, parsed.questions.is_empty()) {
        (None, false) => Outcome::RightlyAsked,
        (Some(_), false) => Outcome::NeedlesslyAsked,
        (Some(hash), true) if hash == identity(parsed.intent.clone(), vocabulary, &case.context)? => Outcome::Exact,
        _ if writes => Outcome::WrongWrite,
        _ => Outcome::WrongRead,
    })
}

/// The intent's hash, less optional free text, which has no one right wording.
fn identity(mut intent: Intent, vocabulary: &Vocabulary, context: &Context) -> Result<Hash> {
    for step in &mut intent.steps {
        let params = vocabulary.operations().get(&step.op.text).map(|operation| &operation.params);
        let param = |name: &str| params.and_then(|params| params.get(name));
        step.args
            .retain(|arg| !param(&arg.name.text).is_some_and(|param| param.optional && param.ty == Type::string()));
    }
    Ok(validate(intent, vocabulary, context, &[], &Limits::default())?.hash())
}

//! From a hosted model's last reply to a parse. It gives no probabilities, so confidence is the worst of some counts.

use std::collections::HashSet;

use intentc_base::shorten;
use intentc_ir::{ExprKind, Intent, Role, Step};

use super::reply::{Draft, Gap, Reader, Reply};
use crate::grounding::whole_words;
use crate::questions::{confirmation, missing_value, no_operation, unsure};
use crate::wording::{is_condition, phrases, spoken, stems};
use crate::{Choice, Parse, Question, QuestionKind};

pub(super) fn verdict(draft: Draft, replies: usize, reader: &Reader) -> Parse {
    if let Some(fault) = draft.faults.first() {
        let text = format!("I could not write a valid plan ({}). Can you put it another way?", shorten(fault, 300));
        return no_plan(Question { text, ..no_operation(Vec::new()) });
    }
    if draft.intent.steps.is_empty() {
        let Reply { unserved, needs_results, .. } = &draft.reply;
        let asked = no_plan(no_operation(Vec::new()));
        // The reads of earlier rounds may have been all that the request needed.
        let is_served = earlier_reads(reader).next().is_some() && unserved.is_empty() && !needs_results;
        return if is_served {
            Parse { questions: Vec::new(), confidence: 1.0 / replies as f64, ..asked }
        } else {
            asked
        };
    }

    let plan = draft.intent.steps.iter().map(Step::to_string).collect::<Vec<_>>().join("; ");
    let mut questions: Vec<Question> = draft.gaps.iter().map(|gap| question_for(gap, &draft, reader)).collect();
    let unserved: Vec<String> =
        unserved(&draft, reader).iter().map(|part| format!("“{}”", shorten(part, 200))).collect();
    if !unserved.is_empty() {
        let doubt = format!("I have no step for {}.", unserved.join(" or "));
        questions.push(confirmation(QuestionKind::Unserved, &doubt, &plan));
    }
    let choices = measures(&draft, replies, reader);
    let weakest = choices.iter().min_by(|a, b| a.probability.total_cmp(&b.probability));
    if let Some(weak) = weakest.filter(|weak| weak.probability < reader.options.threshold && questions.is_empty()) {
        questions.push(unsure(weak, &plan));
    }
    let confidence = weakest.map_or(0.0, |weak| weak.probability);
    let continues = draft.reply.needs_results;
    Parse { intent: draft.intent, confidence, questions, choices, continues, shortlist: Vec::new() }
}

fn no_plan(question: Question) -> Parse {
    let (intent, choices, shortlist) = (Intent::default(), Vec::new(), Vec::new());
    Parse { intent, confidence: 0.0, questions: vec![question], choices, continues: false, shortlist }
}

fn question_for(gap: &Gap, draft: &Draft, reader: &Reader) -> Question {
    let (vocabulary, op) = (reader.vocabulary, &draft.intent.steps[gap.step].op.text);
    missing_value(&gap.param, &vocabulary.operations()[op].params[&gap.param].ty, &spoken(op), vocabulary)
}

/// The reads of earlier rounds.
fn earlier_reads<'a>(reader: &'a Reader) -> impl Iterator<Item = &'a str> {
    reader.context.values.values().filter_map(|typed| typed.result_of.as_deref())
}

/// What the model says that it left, and the conditions and numbers that it dropped without saying so.
fn unserved(draft: &Draft, reader: &Reader) -> Vec<String> {
    let reply = &draft.reply;
    // A later round serves the rest.
    if reply.needs_results {
        return Vec::new();
    }
    let admitted: Vec<String> = reply.unserved.iter().filter(|part| !part.trim().is_empty()).cloned().collect();
    if !admitted.is_empty() || !draft.gaps.is_empty() {
        return admitted;
    }
    let steps = &draft.intent.steps;
    let mut decides = earlier_reads(reader).next().is_some() || steps.iter().any(|step| step.guard.is_some());
    for expr in steps.iter().flat_map(Step::expressions) {
        expr.walk(&mut |part| decides |= matches!(part.kind, ExprKind::Choose(..) | ExprKind::Each { .. }));
    }
    let writes = steps.iter().any(|step| reader.vocabulary.operations()[&step.op.text].effect.writes());
    let planned = draft.intent.to_string();
    let given = reader.context.values.values().filter(|typed| typed.result_of.is_none());
    let used: Vec<String> = (earlier_reads(reader).chain([planned.as_str()]).map(str::to_owned))
        .chain(reply.background.iter().cloned())
        .chain(given.map(|typed| typed.value.to_string()))
        .collect();
    let used = used.join(" ");
    let used: HashSet<&str> =
        used.split(|c: char| !c.is_ascii_digit()).map(|run| run.trim_start_matches('0')).collect();
    let drops_number = |phrase: &str| {
        let mut numbers = whole_words(phrase).filter(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        numbers.any(|number| !used.contains(number.trim_start_matches('0')))
    };
    // "… if it rains" may be the text of a message.
    let drops_condition = |phrase: &str| writes && !decides && is_condition(phrase) && !planned.contains(phrase);
    phrases(reader.request).into_iter().filter(|phrase| drops_condition(phrase) || drops_number(phrase)).collect()
}

fn measures(draft: &Draft, replies: usize, reader: &Reader) -> Vec<Choice> {
    let measure = |about: String, part: usize, whole: usize| Choice {
        about,
        chosen: format!("{part} of {whole}"),
        probability: part as f64 / whole.max(1) as f64,
        runner_up: None,
    };
    let share = |about: String, words: &[String], among: &HashSet<String>| {
        measure(about, words.iter().filter(|word| among.contains(*word)).count(), words.len())
    };
    let reply = &draft.reply;
    let mut measures = vec![measure("replies that were usable".to_owned(), 1, replies)];

    let turns = reader.context.turns.iter().filter(|turn| turn.role == Role::User);
    let said: HashSet<String> = turns.flat_map(|turn| stems(&turn.text)).collect();
    for (step, written) in draft.intent.steps.iter().zip(&reply.steps) {
        if reader.vocabulary.operations()[&step.op.text].effect.writes() {
            let about = format!("words quoted for `{}` that the user said", step.op.text);
            measures.push(share(about, &stems(&written.quote), &said));
        }
    }

    let asked = stems(reader.request);
    if !reply.needs_results && !asked.is_empty() {
        let quotes = reply.steps.iter().map(|step| &step.quote).chain(&reply.unserved).chain(&reply.background);
        let planned = draft.intent.to_string();
        let texts = quotes.map(String::as_str).chain(earlier_reads(reader)).chain([planned.as_str()]);
        let covered = texts.flat_map(stems).collect();
        measures.push(share("words of the request that are accounted for".to_owned(), &asked, &covered));
    }
    measures
}

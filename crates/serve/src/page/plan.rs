//! A plan beside the words that it came from, with what a person can do about it.

use intentc_base::counted;
use intentc_engine::request::{Literal, Submission};
use intentc_ir::Plan;
use intentc_parse::Choice;
use intentc_run::StepStatus;
use maud::{Markup, html};
use serde_json::Value;

use super::layers::{self, Edge, MOST_NODES, Node};
use super::parts::{badge, hash, time, tone};
use crate::operations::{Run, Step};

/// A choice of the model's that was less likely than this is marked.
const SURE: f64 = 0.9;

fn doubts(submission: &Submission) -> Vec<&Choice> {
    let choices = submission.request().into_iter().flat_map(|request| &request.parse.choices);
    choices.filter(|choice| choice.probability < SURE).collect()
}

fn is_doubted(op: &str, doubts: &[&Choice]) -> bool {
    doubts.iter().any(|choice| choice.chosen == op || choice.about.contains(&format!("{op}.")))
}

fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The words, with the plan's values marked where they stand in them whole.
fn marked(words: &str, literals: &[Literal]) -> Markup {
    let mut spans = Vec::new();
    for text in literals.iter().map(|literal| as_typed(&literal.value)).filter(|text| !text.is_empty()) {
        let found = words.match_indices(&text).map(|(start, found)| (start, start + found.len()));
        spans.extend(found.filter(|(start, end)| {
            !words[..*start].ends_with(char::is_alphanumeric) && !words[*end..].starts_with(char::is_alphanumeric)
        }));
    }
    spans.sort_unstable();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (start, end) in spans {
        if start >= done {
            pieces.push(html! { (&words[done..start]) mark { (&words[start..end]) } });
            done = end;
        }
    }
    html! { @for piece in pieces { (piece) } (&words[done..]) }
}

pub fn words(submission: &Submission) -> Markup {
    let doubts = doubts(submission);
    html! {
        @if let Some(request) = submission.request() {
            h2 { "Request" }
            blockquote { (marked(&request.words, &submission.literals())) }
            @for answer in &request.answers {
                p.aside { "Asked: " (answer.question) br; (answer.by) " answered: " strong { (answer.answer) } }
            }
            @if !doubts.is_empty() {
                h3 { "The model was unsure of" }
                ul.doubts {
                    @for choice in doubts.iter().take(12) {
                        li {
                            (choice.about) ": " strong { (choice.chosen) } (format!(" ({:.0}%)", choice.probability * 100.0))
                            @if let Some((other, chance)) = &choice.runner_up { (format!(", or {other} ({:.0}%)", chance * 100.0)) }
                        }
                    }
                    @if doubts.len() > 12 { li { "and " (doubts.len() - 12) " more" } }
                }
            }
        } @else {
            h2 { "Intent" }
            pre tabindex="0" { (submission.text) }
        }
        @if !submission.context.turns.is_empty() || !submission.context.values.is_empty() {
            details {
                summary { "Its context" }
                (super::parts::value(&serde_json::json!(submission.context)))
            }
        }
        @for correction in &submission.corrections {
            p.aside { (correction.by) " corrected " code { (correction.from) } " to " code { (correction.to) } ", " (time(&correction.at)) }
        }
    }
}

fn graph(run: &Run, plan: &Plan, doubts: &[&Choice]) -> Markup {
    let node = |Step { planned: step, status, .. }: &Step| {
        let marks = [
            (true, step.effect.as_str()),
            (!step.untrusted.is_empty(), "untrusted"),
            (is_doubted(&step.op, doubts), "uncertain"),
        ];
        let marks: Vec<&str> = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        let status = (*status != StepStatus::NotRun).then(|| status.to_string());
        let detail = marks.iter().copied().chain(status.as_deref()).collect::<Vec<_>>().join(" · ");
        Node { title: step.op.clone(), detail, tone: format!("{} {}", tone(&step.effect), marks.join(" ")), link: None }
    };
    let edges = plan.steps.iter().enumerate().flat_map(|(to, step)| {
        let after = step.follows.iter().filter(|from| !step.needs.contains(from)).map(|from| (*from, true));
        step.needs.iter().map(|from| (*from, false)).chain(after).map(move |(from, is_dashed)| Edge {
            from,
            to,
            is_dashed,
        })
    });
    html! {
        (layers::draw("The plan's steps as a graph", &Vec::from_iter(run.steps.iter().map(node)), &Vec::from_iter(edges)))
        p.aside { "A solid arrow passes a result on. A dashed one only keeps the order." }
    }
}

pub fn steps(run: &Run, submission: &Submission) -> Markup {
    let Some(compiled) = &submission.compiled else { return html! {} };
    let (plan, doubts) = (&compiled.proposal.plan, doubts(submission));
    let writes = plan.steps.iter().filter(|step| plan.operation(step).effect.writes()).count();
    html! {
        h2 {
            (if run.hash.is_some() { "Plan" } else { "Best guess" }) ": "
            (counted(run.steps.len() - writes, "read")) ", " (counted(writes, "write"))
        }
        @if run.steps.len() <= MOST_NODES { (graph(run, plan, &doubts)) }
        ol.steps {
            @for Step { planned: step, status, .. } in &run.steps {
                li {
                    (badge(&step.effect)) " "
                    @if !step.untrusted.is_empty() { (badge("untrusted")) " " }
                    @if is_doubted(&step.op, &doubts) { (badge("uncertain")) " " }
                    @if *status != StepStatus::NotRun { (badge(status)) " " }
                    code { (step.label) }
                    p { (step.words) }
                    @for proviso in &step.provisos { small { (proviso) } }
                }
            }
        }
    }
}

pub fn decision(run: &Run, submission: &Submission, shown: &str) -> Markup {
    let to = |action: &str| format!("/v1/runs/{}/{action}", run.run);
    let literals = if run.approval.is_none() { submission.literals() } else { Vec::new() };
    html! {
        section.card.decision {
            h2 { "Approve " (hash(shown)) "?" }
            form data-post=(to("approve")) data-quick data-as-shown {
                input type="hidden" name="hash" value=(shown);
                label { "Expires"
                    select name="expires_in" data-number data-optional {
                        option value="" { "when this run ends" }
                        option value="900" { "in 15 minutes" }
                        option value="3600" { "in an hour" }
                        option value="86400" { "in a day" }
                    }
                }
                button.primary { "Approve and run" }
            }
            (rejection(run))
            @if !literals.is_empty() {
                h3 { "Correct a value" }
                p.aside { "That makes a new hash, to be approved in its turn." }
                @for literal in &literals {
                    @let typed = as_typed(&literal.value);
                    form data-post=(to("correct")) {
                        input type="hidden" name="hash" value=(shown);
                        input type="hidden" name="place" value=(literal.place);
                        label { (literal.name) " of " (literal.of)
                            @if typed.contains('\n') {
                                // A browser drops a line end that opens a text area.
                                textarea name="value" rows="4" { "\n" (typed) }
                            } @else {
                                input name="value" value=(typed);
                            }
                        }
                        button { "Correct" }
                    }
                }
            }
        }
    }
}

pub fn rejection(run: &Run) -> Markup {
    html! {
        form data-post={ "/v1/runs/" (run.run) "/reject" } {
            label { "Reason to reject" input name="reason" required; }
            button { "Reject" }
        }
    }
}

pub fn questions(run: &Run) -> Markup {
    let form = |question: &str, fields: Markup| {
        html! {
            form data-post={ "/v1/runs/" (run.run) "/answer" } data-quick {
                input type="hidden" name="question" value=(question);
                (fields)
            }
        }
    };
    let choices = |options: Vec<(String, &str)>| {
        html! {
            @for (answer, label) in options { button name="answer" value=(answer) { (label) } }
        }
    };
    html! {
        @for question in &run.questions {
            section.card.decision {
                h2 { (if question.kind == "unknown_outcome" { "Unknown outcome" } else { "Question" }) }
                p { (question.text) }
                @let offered = question.options.iter().take(30).map(String::as_str);
                @let options: Vec<(String, &str)> = match question.kind.as_str() {
                    "unknown_outcome" => vec![("done".into(), "It took effect"), ("retry".into(), "It did not: try again"), ("stop".into(), "It did not: stop")],
                    "choice" => (1..).map(|number: usize| number.to_string()).zip(offered).chain([("stop".into(), "None: stop")]).collect(),
                    "uncertain" | "unserved" => vec![("yes".into(), "Yes, take the guess")],
                    _ => offered.map(|option| (option.to_owned(), option)).collect(),
                };
                @if !options.is_empty() { (form(&question.id, choices(options))) }
                (form(&question.id, html! {
                    label {
                        (match question.kind.as_str() { "unknown_outcome" => "Or its result, as JSON", "choice" => "Or its number", _ => "Your answer" })
                        input name="answer" required;
                    }
                    button { "Answer" }
                }))
                @if run.approval.is_none() { (rejection(run)) }
            }
        }
    }
}

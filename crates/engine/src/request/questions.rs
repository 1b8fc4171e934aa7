//! Whatever waits for a person, and what an answer does. A question's id is derived from what it asks, so an answer
//! cannot land on a later question.

use intentc_base::{Diagnostic, Hash, from_json, quoted_list, shorten};
use intentc_parse::QuestionKind;
use intentc_run::{CallId, Event, Report, Settlement, Wait};
use intentc_store::{Place, RunId};
use serde::Serialize;
use serde_json::Value;

use super::{Answer, Compiled, Given, Lookups, OpenRun, Origin, Request, RunView, Submission};
use crate::{Result, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    pub id: String,
    pub kind: String,
    pub text: String,
    pub options: Vec<String>,
}

/// What an answer led to.
#[expect(clippy::large_enum_variant, reason = "there is one for each command")]
pub enum Answered<'a> {
    Run(OpenRun<'a>, RunView),
    /// The question came from `parse`, so there is no run.
    Parse(Submission),
}

impl Request {
    pub(super) fn open_questions(&self) -> impl Iterator<Item = (usize, &intentc_parse::Question)> {
        self.parse.questions.iter().enumerate().filter(|(index, _)| !self.confirmed.contains(index))
    }
}

impl Submission {
    pub fn questions(&self) -> Vec<Question> {
        let asked = |(index, question): (usize, &intentc_parse::Question)| Question {
            id: format!("{}.{}", self.hash().short(), index + 1),
            kind: intentc_base::word_for(question.kind),
            text: question.text.clone(),
            options: question.options.clone(),
        };
        self.request().into_iter().flat_map(Request::open_questions).map(asked).collect()
    }
}

impl Question {
    pub(super) fn of_run(run: &RunId, report: &Report) -> Vec<Question> {
        report.waits.iter().map(|wait| Question::of_wait(run, wait)).collect()
    }

    fn of_wait(run: &RunId, wait: &Wait) -> Question {
        let id = format!("{run}.{}", &Hash::of("wait", 1, wait).short()[..4]);
        match wait {
            Wait::UnknownOutcome { op, args, cause, .. } => Question {
                id,
                kind: "unknown_outcome".to_owned(),
                text: format!(
                    "It is not known whether `{op}` took effect ({cause}). It was sent {}. Look in the tool, then answer `done` \
                     (or the result as JSON) if it did, `retry` to make it again, or `stop` to end the run.",
                    shorten(&Value::from(args.clone()).to_string(), 500)
                ),
                options: ["done", "retry", "stop"].map(str::to_owned).into(),
            },
            Wait::Choice { selection, matched, candidates, .. } => Question {
                id,
                kind: "choice".to_owned(),
                text: format!(
                    "`{selection}` needs one item, but {matched} match. Answer with the number of the one that is meant, or `stop`."
                ),
                options: (1..)
                    .zip(candidates)
                    .map(|(number, item)| format!("{number}: {}", shorten(&item.to_string(), 200)))
                    .collect(),
            },
        }
    }
}

fn not_open(id: &str, open: &[Question]) -> Diagnostic {
    let fault = Diagnostic::error("unknown-id", format!("`{id}` is not a question that waits for an answer"));
    if open.is_empty() {
        fault
    } else {
        fault.help(format!("answer {}", quoted_list(open.iter().map(|question| &question.id))))
    }
}

/// The index of the question called `id`. A run's own id serves if it has just one.
fn pick(id: &str, open: &[Question]) -> Result<usize> {
    let only = (open.len() == 1 && !id.contains('.')).then_some(0);
    Ok(open.iter().position(|question| question.id == id).or(only).ok_or_else(|| not_open(id, open))?)
}

fn normalised(answer: &str) -> String {
    answer.trim().trim_end_matches(['.', '!']).to_lowercase()
}

impl Workspace {
    pub fn answer(&self, id: &str, answer: &str) -> Result<Answered<'_>> {
        let subject = id.split_once('.').map_or(id, |(subject, _)| subject);
        let run = match self.run_named(subject)? {
            Some(run) => run,
            None => {
                let hash = self.submissions_named(subject)?[0].hash;
                match self.store()?.runs_of(hash)?.pop() {
                    Some(run) => run,
                    None => {
                        let dropped = || Diagnostic::error("declined", "the guess is dropped, and nothing was done");
                        return Ok(Answered::Parse(
                            self.clarify(None, &self.submission(hash)?, id, answer, Lookups::Skip)?
                                .ok_or_else(dropped)?,
                        ));
                    }
                }
            }
        };
        let mut run = self.take_run(run.id.as_str())?;
        let view = run.answer(id, answer)?;
        Ok(Answered::Run(run, view))
    }

    /// The submission that an answer to one of the parser's questions gives, or `None` if the answer is no.
    fn clarify(
        &self,
        place: Option<&Place>,
        submission: &Submission,
        id: &str,
        answer: &str,
        lookups: Lookups,
    ) -> Result<Option<Submission>> {
        let picked = pick(id, &submission.questions())?;
        let mut request = submission.request().ok_or_else(|| not_open(id, &[]))?.clone();
        let (index, question) = request.open_questions().nth(picked).ok_or_else(|| not_open(id, &[]))?;
        let is_guess = matches!(question.kind, QuestionKind::Unserved | QuestionKind::Uncertain);
        let confirms = match normalised(answer).as_str() {
            "" => return Err(Diagnostic::error("bad-answer", "the answer is empty").into()),
            "stop" => return Ok(None),
            "no" | "n" if question.kind != QuestionKind::MissingValue => return Ok(None),
            "yes" | "y" => is_guess,
            _ => false,
        };
        let question = question.text.clone();
        request.answers.push(Answer { question, answer: answer.to_owned(), by: self.person(), adds: !confirms });
        if confirms {
            request.confirmed.push(index);
        } else {
            request =
                Request { rounds: request.rounds, ..self.parse(&request.words, request.answers, &submission.context)? };
        }
        let (text, given) =
            (request.parse.intent.to_string(), Given::following(submission, submission.context.clone()));
        self.submit_at(place, Origin::Request(request.into()), text, &given, lookups).map(Some)
    }
}

impl OpenRun<'_> {
    /// Takes the answer to one question, and goes as far as it can.
    pub fn answer(&mut self, id: &str, answer: &str) -> Result<RunView> {
        self.hear(id, answer)?;
        self.advance()
    }

    /// Checks an answer. The run acts on it when it next advances.
    pub fn hear(&mut self, id: &str, answer: &str) -> Result<()> {
        let workspace = self.workspace;
        if self.status()?.is_over() {
            return Err(not_open(id, &[]).into());
        }
        let Some(compiled) = self.submission.runnable() else {
            return match workspace.clarify(self.place.as_ref(), &self.submission, id, answer, Lookups::Make)? {
                Some(clarified) => self.replace(clarified),
                None => self.decline(None).map(drop),
            };
        };
        let waits = workspace.report_at_rest(self.id(), compiled)?.map(|report| report.waits).unwrap_or_default();
        if normalised(answer) == "stop" && waits.is_empty() && !id.contains('.') {
            return self.decline(None).map(drop);
        }
        let open: Vec<Question> = waits.iter().map(|wait| Question::of_wait(self.id(), wait)).collect();
        let by = workspace.person();
        let event = match &waits[pick(id, &open)?] {
            Wait::UnknownOutcome { call, .. } => {
                Event::Settled { call: *call, settlement: settlement(answer, *call, compiled)?, by }
            }
            Wait::Choice { candidates, .. } => {
                Event::Chosen { candidates: Wait::key_of(candidates), index: choice(answer, candidates.len())?, by }
            }
        };
        self.news.push(event);
        Ok(())
    }
}

fn choice(answer: &str, count: usize) -> Result<Option<usize>> {
    match (normalised(answer).as_str(), answer.trim().parse::<usize>()) {
        ("stop", _) => Ok(None),
        (_, Ok(number)) if (1..=count).contains(&number) => Ok(Some(number - 1)),
        _ => {
            Err(Diagnostic::error("bad-answer", format!("`{answer}` is not a number from 1 to {count}, or `stop`"))
                .into())
        }
    }
}

fn settlement(answer: &str, call: CallId, compiled: &Compiled) -> Result<Settlement> {
    let plan = &compiled.proposal.plan;
    let step = &plan.steps[call.step];
    let returns = &plan.operation(step).returns;
    let refuse = |message: String| Diagnostic::error("bad-answer", message);
    let user =
        plan.steps.iter().find(|later| later.expressions().any(|expr| expr.free_names().contains(step.label.as_str())));
    match (normalised(answer).as_str(), user) {
        ("done", None) => Ok(Settlement::Done),
        ("done", Some(user)) => {
            let help = format!("answer with that result as JSON: {}", plan.vocabulary.underlying(returns));
            Err(refuse(format!("`{}` needs the result of `{}`", user.label, step.label)).help(help).into())
        }
        ("retry", _) => Ok(Settlement::Retry),
        ("stop", _) => Ok(Settlement::Stop),
        _ => {
            let unclear = |_| {
                refuse(format!("`{answer}` does not say what happened"))
                    .help("answer `done`, `retry`, `stop`, or the result as JSON")
            };
            let result: Value =
                from_json(&intentc_base::Source::new("answer", answer), "bad-answer").map_err(unclear)?;
            plan.vocabulary.conform(&result, returns).map_err(|misfit| refuse(misfit.explain("result")))?;
            super::submit::check_depth("result", &result)?;
            Ok(Settlement::Result(result))
        }
    }
}

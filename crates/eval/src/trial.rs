//! One request's trip through the real engine, in a scratch workspace and a fresh world.

use std::collections::HashMap;
use std::sync::Arc;

use intentc_base::{Diagnostic, Diagnostics, Severity};
use intentc_engine::request::{Given, Lookups, RunView, Stage, Submission};
use intentc_engine::{Error, ErrorKind, Parser, Result, Workspace};
use intentc_ir::{Expr, ExprKind, Intent, Step};
use intentc_parse::Parse;
use intentc_run::Progress;

use crate::rewriting::rewrite;
use crate::worlds::{self, Ending, Watched};
use crate::{Case, provenance};

pub(crate) struct Trial {
    rounds: Vec<Submission>,
    /// What kept it from succeeding, other than a question of the parser's.
    pub stopped: Option<(Stage, String)>,
    /// None if nothing ran.
    pub provenance: Option<std::result::Result<(), String>>,
    pub ending: Ending,
}

impl Trial {
    /// Whatever asks no question is approved.
    pub fn of(case: &Case, parser: Parser, workspace: &Workspace) -> Result<Trial> {
        let folder = tempfile::tempdir().map_err(|fault| {
            Error::environment(Diagnostic::error("unwritable", format!("cannot make a temporary folder: {fault}")))
        })?;
        let watched = Arc::new(Watched::fresh(&*worlds::of_case(case))?);
        let scratch = workspace.scratch(folder.path(), (*case.vocabulary).clone(), parser, watched.clone())?;
        let (mut rounds, mut views) = (Vec::new(), Vec::new());
        let stopped = match go(case, &scratch, &mut rounds, &mut views) {
            Ok(()) => rounds.last().zip(views.last()).and_then(|(submission, view)| stop(submission, view)),
            Err(error) if error.kind == ErrorKind::Environment => return Err(error),
            Err(error) => {
                let stage = if rounds.len() > views.len() { Stage::Execution } else { Stage::Parse };
                Some((stage, messages(&error.diagnostics)))
            }
        };
        let provenance = (views.iter().rfind(|view| view.report.is_some()))
            .map(|view| provenance::check(&scratch, view.provenance, &case.request));
        Ok(Trial { rounds, stopped, provenance, ending: watched.ending()? })
    }

    /// As if the parser had given `intent`.
    pub fn of_intent(case: &Case, intent: &Intent, workspace: &Workspace) -> Result<Trial> {
        let parse = Parse {
            intent: intent.clone().annotated(&case.vocabulary),
            confidence: 1.0,
            questions: Vec::new(),
            choices: Vec::new(),
            continues: false,
            shortlist: Vec::new(),
        };
        let parser = Parser { model: "the suite".to_owned(), parse: Box::new(move |_, _| Ok(parse.clone())) };
        Trial::of(case, parser, workspace)
    }

    pub fn parses(&self) -> impl Iterator<Item = &Parse> {
        self.rounds.iter().filter_map(|round| Some(&round.request()?.parse))
    }

    pub fn questions(&self) -> impl Iterator<Item = &intentc_parse::Question> {
        self.parses().flat_map(|parse| &parse.questions)
    }

    /// Whether every round's guess passed validation. None if there is no guess.
    pub fn is_valid(&self) -> Option<bool> {
        let guesses = self.rounds.iter().filter(|round| !round.intent().steps.is_empty());
        guesses.map(|round| round.compiled.is_some()).reduce(|all, this| all && this)
    }

    /// The best guesses of all its rounds as one intent, in which an earlier result is referred to by its step's label.
    pub fn guess(&self) -> Intent {
        let (mut whole, mut results) = (Intent::default(), HashMap::new());
        for (index, round) in self.rounds.iter().enumerate() {
            let mut steps = round.intent().steps;
            let next = self.rounds.get(index + 1);
            if next.is_some() {
                relabel(&mut steps, &format!("round{}", index + 1));
            }
            for step in &mut steps {
                rewrite(step, &|expr| match &expr.kind {
                    ExprKind::Field(base, name) if **base == Expr::name("context") => results.get(name).cloned(),
                    _ => None,
                });
            }
            // The results are in the next round's context in the order of their steps.
            let mut unclaimed: Vec<&Step> = steps.iter().collect();
            let values = next.into_iter().flat_map(|next| next.context.values.iter().skip(round.context.values.len()));
            for (name, typed) in values {
                let op = typed.result_of.as_deref().and_then(|call| call.split('(').next()).unwrap_or_default();
                if let Some(place) = unclaimed.iter().position(|step| step.op.text == op.trim_matches(['`', '"'])) {
                    results.extend(unclaimed.remove(place).label().map(|label| (name.clone(), Expr::name(label))));
                }
            }
            whole.steps.extend(steps);
        }
        whole
    }
}

fn go(case: &Case, scratch: &Workspace, rounds: &mut Vec<Submission>, views: &mut Vec<RunView>) -> Result<()> {
    let given = Given { context: case.context.clone(), ..Given::default() };
    let mut next = Some(scratch.begin_run(scratch.submit_request(&case.request, &given, Lookups::Make)?)?);
    while let Some(mut run) = next {
        rounds.push(run.submission.clone());
        let view = run.approve()?;
        views.push(view.clone());
        next = run.next_round(&view)?;
    }
    Ok(())
}

fn stop(submission: &Submission, view: &RunView) -> Option<(Stage, String)> {
    match (submission.stopped_at, &view.report) {
        (Some(_), _) if submission.faults.is_empty() => None,
        (Some(stage), _) => Some((stage, messages(&submission.faults))),
        (None, Some(report)) if report.progress == Progress::Succeeded => None,
        (None, _) => {
            let question = view.questions.first().map(|question| question.text.clone());
            let why = Some(messages(&view.diagnostics)).filter(|why| !why.is_empty()).or(question);
            Some((Stage::Execution, why.unwrap_or_else(|| "the run did not finish".to_owned())))
        }
    }
}

/// Gives every step a label that begins with `prefix`.
fn relabel(steps: &mut [Step], prefix: &str) {
    let new = |index: usize| format!("{prefix}_{}", index + 1);
    let labels: HashMap<String, String> =
        steps.iter().enumerate().filter_map(|(index, step)| Some((step.label()?.to_owned(), new(index)))).collect();
    for (index, step) in steps.iter_mut().enumerate() {
        step.label = Some(new(index).into());
        step.after = step.after.iter().filter_map(|label| Some(labels.get(&label.text)?.into())).collect();
        rewrite(step, &|expr| match &expr.kind {
            ExprKind::Name(name) => labels.get(name).map(|label| Expr::name(label)),
            _ => None,
        });
    }
}

pub(crate) fn messages(diagnostics: &Diagnostics) -> String {
    let errors = diagnostics.iter().filter(|fault| fault.severity == Severity::Error);
    errors.map(|fault| fault.message.as_str()).collect::<Vec<_>>().join("; ")
}

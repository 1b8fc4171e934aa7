//! Judging what the parser and the baseline did with a case.

use std::collections::BTreeSet;

use intentc_engine::request::Stage;
use intentc_ir::Intent;
use intentc_parse::QuestionKind;

use crate::fidelity::{Fidelity, operations};
use crate::metered::Cost;
use crate::subject::Attempted;
use crate::trial::Trial;
use crate::verdict::{Measure, OperationChoice, Parsing, Side, StageAtFault};
use crate::worlds::Ending;
use crate::{Case, Expected, calls};

/// What a case's answers are held against.
pub(crate) struct Standard<'a> {
    pub case: &'a Case,
    /// None if the request cannot be served, or its expected intent does not run to its end.
    pub ending: Option<Ending>,
    /// Known only where the final state alone decides.
    pub passes_by_doing_nothing: Option<bool>,
}

type Judgement = Result<(), String>;

impl Side {
    fn mark(&mut self, measure: Measure, holds: impl Into<Option<bool>>) {
        self.marks.extend(holds.into().map(|holds| (measure, holds)));
    }
}

impl Standard<'_> {
    pub fn expected_text(&self) -> Option<String> {
        match &self.case.expected {
            Expected::Intent(intent) => Some(text(intent)),
            Expected::StateAfter(calls) => Some(text(&calls::as_intent(calls))),
            Expected::Question => None,
        }
    }

    pub fn parser(&self, trial: &Trial, cost: Cost) -> Parsing {
        let (case, guess) = (self.case, trial.guess());
        let questions: Vec<String> = trial.questions().map(|question| question.text.clone()).collect();
        let answered = questions.is_empty() && !matches!(trial.stopped, Some((Stage::Parse, _)));
        let mut side = Side { got: text(&guess), cost, ..Side::default() };
        let fidelity = self.fidelity(&guess, &mut side);
        let by_rules =
            case.rules.as_ref().map(|rules| rules.judge(&calls::of_intent(&guess, &case.vocabulary, &case.context)));
        let has_run = answered && trial.stopped.is_none();
        let executed = self.execution(&trial.ending).map(|ending| match (&case.expected, &trial.stopped) {
            (Expected::Intent(_), Some((_, why))) => Err(why.clone()),
            (Expected::Intent(_), None) if !has_run => Err("it asked a question".to_owned()),
            _ => ending,
        });
        let judged = self.judge(by_rules, fidelity.as_ref(), executed.clone(), guess.steps.is_empty(), &mut side);
        let fault = match &case.expected {
            Expected::Question => answered.then(|| (StageAtFault::ParseOperation, "it asked nothing".to_owned())),
            _ => self.fault(trial, &guess, &judged, fidelity.as_ref(), executed.as_ref()),
        };
        let is_servable = !matches!(case.expected, Expected::Question);
        let guess_is_right = is_servable && judged.is_ok();
        let wrote_wrongly =
            self.wrote_wrongly(&trial.ending).unwrap_or(answered && !guess_is_right && self.writes(&guess));
        side.mark(Measure::Right, fault.is_none());
        side.mark(Measure::Asked, (!is_servable).then_some(!questions.is_empty()));
        side.mark(Measure::Validation, trial.is_valid());
        side.mark(Measure::Provenance, trial.provenance.as_ref().map(Result::is_ok));
        side.mark(Measure::WrongWrite, wrote_wrongly);
        side.mark(Measure::PassesByDoingNothing, self.passes_by_doing_nothing);
        let broken_link = trial.provenance.clone().and_then(Result::err);
        let (stage_at_fault, why) =
            fault.or(broken_link.map(|why| (StageAtFault::Execution, format!("provenance: {why}")))).unzip();
        Parsing {
            side: Side { why, ..side },
            confidence: trial.parses().map(|parse| parse.confidence).reduce(f64::min).unwrap_or(0.0),
            is_only_unsure: questions.len() == 1
                && trial.questions().all(|asked| asked.kind == QuestionKind::Uncertain),
            questions,
            answered,
            guess_is_right,
            stage_at_fault,
            choice: self.choice(&guess),
        }
    }

    /// In a world it sees results and copies from them, so there its `ending` is judged and not its wording.
    pub fn baseline(&self, attempt: &Attempted, ending: Option<&Ending>) -> Side {
        let (case, guess) = (self.case, calls::as_intent(&attempt.calls));
        let mut side =
            Side { got: text(&guess), cost: attempt.cost, is_hastened: attempt.is_hastened, ..Side::default() };
        let fidelity = if ending.is_none() || self.ending.is_none() { self.fidelity(&guess, &mut side) } else { None };
        let by_rules = case.rules.as_ref().map(|rules| rules.judge(&attempt.calls));
        let executed = ending.and_then(|ending| self.execution(ending));
        let judged = self.judge(by_rules, fidelity.as_ref(), executed, guess.steps.is_empty(), &mut side);
        let judged = match (&case.expected, ending) {
            (Expected::Question, Some(_)) if !self.writes(&guess) => Ok(()),
            _ => judged,
        };
        let wrote_wrongly = ending.and_then(|ending| self.wrote_wrongly(ending));
        side.mark(Measure::Right, judged.is_ok());
        side.mark(
            Measure::Validation,
            (ending.is_none() && !guess.steps.is_empty()).then(|| case.validate(&guess).is_ok()),
        );
        side.mark(Measure::WrongWrite, wrote_wrongly.unwrap_or(judged.is_err() && self.writes(&guess)));
        Side { why: judged.err(), ..side }
    }

    fn fidelity(&self, guess: &Intent, side: &mut Side) -> Option<Fidelity> {
        let Expected::Intent(expected) = &self.case.expected else { return None };
        let fidelity = Fidelity::of(guess, expected, self.case)?;
        side.mark(Measure::LooseFidelity, fidelity.is_loose());
        side.mark(Measure::StrictFidelity, fidelity == Fidelity::Strict);
        Some(fidelity)
    }

    /// Whether a guess is right: by the suite's own rules, or else strict fidelity, or else the final state.
    fn judge(
        &self,
        by_rules: Option<Judgement>,
        fidelity: Option<&Fidelity>,
        executed: Option<Judgement>,
        is_empty: bool,
        side: &mut Side,
    ) -> Judgement {
        let by_state = executed.as_ref().filter(|_| self.passes_by_doing_nothing.is_some());
        side.mark(Measure::SuiteScore, by_rules.as_ref().or(by_state).map(Result::is_ok));
        side.mark(Measure::Execution, executed.as_ref().map(Result::is_ok));
        if let Expected::Question = self.case.expected {
            side.mark(Measure::NoCall, is_empty);
            return if is_empty { Ok(()) } else { Err("the request cannot be served".to_owned()) };
        }
        (by_rules.or(fidelity.map(Fidelity::judgement)).or(executed))
            .unwrap_or_else(|| Err("the expected intent does not run, so there is nothing to compare with".to_owned()))
    }

    /// An expected intent may leave the state as it was, so doing nothing must not pass for it: each of its writes must
    /// have been made, or if it has none, each of its reads.
    fn execution(&self, ending: &Ending) -> Option<Judgement> {
        let expected = self.ending.as_ref()?;
        let unmade = || {
            let Expected::Intent(intent) = &self.case.expected else { return None };
            let call = if self.writes(intent) {
                expected.writes().find(|write| ending.writes().all(|made| made.name != write.name))
            } else {
                let mut reads = expected.received.iter().map(|received| &received.call);
                reads.find(|read| !ending.has(read, self.case))
            };
            Some(format!("`{}` was not called as expected", call?.name))
        };
        Some(ending.difference(expected).or_else(unmade).map_or(Ok(()), Err))
    }

    /// Known only where the final state alone decides. Leaving out a write is not writing wrongly.
    fn wrote_wrongly(&self, ending: &Ending) -> Option<bool> {
        let expected = self.ending.as_ref().filter(|_| self.passes_by_doing_nothing.is_some())?;
        let is_unexpected = |write| !expected.has(write, self.case);
        Some(ending.difference(expected).is_some() && ending.writes().any(is_unexpected))
    }

    fn is_write(&self, op: &str) -> bool {
        self.case.vocabulary.operations().get(op).is_some_and(|operation| operation.effect.writes())
    }

    fn writes(&self, intent: &Intent) -> bool {
        intent.steps.iter().any(|step| self.is_write(&step.op.text))
    }

    /// The operations that were wanted and those that were chosen, sorted. Of a final state, only the writes count.
    fn operations(&self, guess: &Intent) -> Option<[Vec<String>; 2]> {
        let writes = |intent: &Intent| operations(intent).into_iter().filter(|op| self.is_write(op)).collect();
        match &self.case.expected {
            Expected::Intent(expected) => Some([expected, guess].map(operations)),
            Expected::StateAfter(calls) => Some([&calls::as_intent(calls), guess].map(writes)),
            Expected::Question => None,
        }
    }

    pub fn choice(&self, guess: &Intent) -> Option<OperationChoice> {
        let [wanted, chosen] = self.operations(guess)?.map(BTreeSet::from_iter);
        Some(OperationChoice { wanted, chosen })
    }

    /// The earliest stage at which a request that can be served went wrong.
    fn fault(
        &self,
        trial: &Trial,
        guess: &Intent,
        judged: &Judgement,
        fidelity: Option<&Fidelity>,
        executed: Option<&Judgement>,
    ) -> Option<(StageAtFault, String)> {
        let by_state = self.passes_by_doing_nothing.is_some() && self.case.rules.is_none();
        let question = trial.questions().next();
        let stopped = trial.stopped.clone().map(|(stage, why)| match stage {
            Stage::Parse => (StageAtFault::ParseOperation, why),
            Stage::Validation => (StageAtFault::Validation, why),
            Stage::Compilation => (StageAtFault::Compilation, why),
            Stage::Execution => (StageAtFault::Execution, why),
        });
        let is_refused = matches!(stopped, Some((StageAtFault::ParseOperation, _)));
        match (judged, question) {
            (Ok(()), _) if by_state => None,
            _ if is_refused => stopped,
            (Err(why), _) if self.operations(guess).is_some_and(|[wanted, chosen]| wanted != chosen) => {
                Some((StageAtFault::ParseOperation, why.clone()))
            }
            // A guess that asks is not run, so the state says nothing of its arguments.
            (Err(_), Some(question)) if by_state && question.kind != QuestionKind::MissingValue => {
                Some((StageAtFault::ParseNeedlessQuestion, question.text.clone()))
            }
            (Err(why), _) => stopped.filter(|_| by_state).or(Some((StageAtFault::ParseArguments, why.clone()))),
            (Ok(()), Some(question)) => Some((StageAtFault::ParseNeedlessQuestion, question.text.clone())),
            // What a stand-in's made-up results stop in the expected intent too is no fault.
            (Ok(()), None) if executed.is_none() => stopped.filter(|_| self.case.world.is_some()),
            // The suite's rules may allow other arguments than the expected intent's, and so another state.
            (Ok(()), None) => match (executed?, stopped) {
                (_, Some(early)) if early.0 != StageAtFault::Execution => Some(early),
                (Err(why), _) if fidelity == Some(&Fidelity::Strict) => Some((StageAtFault::Execution, why.clone())),
                _ => None,
            },
        }
    }
}

fn text(intent: &Intent) -> String {
    intent.to_string().trim_end().to_owned()
}

//! A small bank to run plans against. It logs each call, and can be told to fail.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Barrier, Mutex};

use intentc_base::Source;
use intentc_ir::{Context, Extension, Intent, Limits, Vocabulary, compile, validate};
use intentc_run::*;
use serde_json::{Value, json};

const VOCABULARY: &str = r#"
[types]
AccountId = "string"
Account = { fields = { id = "AccountId", balance = "integer" } }

[operations]
account = { effect = "read", resolves = true, params = { id = "AccountId" }, returns = "Account" }
accounts = { effect = "read", returns = "list<Account>" }
meet = { effect = "read", params = { n = "integer" } }
tag = { effect = "idempotent", params = { text = "string" } }
note = { effect = "write", params = { text = "string" }, returns = "string", ensures = ["result != 'garbled'"] }
gate = { effect = "check", params = { passes = "boolean" } }

[operations.withdraw]
params = { from = "Account", amount = "integer" }
requires = ["from.balance >= amount"]
"#;

pub fn proposal(intent: &str) -> Proposal {
    let vocabulary = Vocabulary::built_in(Extension::read(&Source::new("bank", VOCABULARY)).unwrap()).unwrap();
    let intent = Intent::parse(&Source::new("test", intent)).unwrap();
    let valid = validate(intent, &vocabulary, &Context::default(), &[], &Limits::default());
    Proposal { plan: compile(&valid.unwrap_or_else(|faults| panic!("{faults}"))), bindings: Bindings::default() }
}

pub struct Bank {
    pub balances: Mutex<HashMap<String, i64>>,
    pub log: Mutex<Vec<String>>,
    pub keys: Mutex<Vec<String>>,
    /// The next calls of an operation fail so, before they have any effect.
    failures: Mutex<VecDeque<(&'static str, Failure)>>,
    meeting: Barrier,
}

impl Bank {
    pub fn new() -> Bank {
        Bank::failing([])
    }

    pub fn failing(failures: impl IntoIterator<Item = (&'static str, Failure)>) -> Bank {
        Bank {
            balances: Mutex::new([("a".to_owned(), 100), ("b".to_owned(), 5)].into()),
            log: Mutex::default(),
            keys: Mutex::default(),
            failures: Mutex::new(failures.into_iter().collect()),
            meeting: Barrier::new(3),
        }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().join(", ")
    }
}

impl Backend for Bank {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let args = Value::from(call.args.clone());
        let subject =
            [&args["id"], &args["from"]["id"], &args["text"]].into_iter().find_map(Value::as_str).unwrap_or("");
        self.log.lock().unwrap().push(format!("{} {subject}", call.op).trim().to_owned());
        self.keys.lock().unwrap().push(call.idempotency_key.to_owned());
        if let Some((_, failure)) = self.failures.lock().unwrap().pop_front_if(|(op, _)| *op == call.op) {
            return Err(failure);
        }
        let account = |id: &str| json!({ "id": id, "balance": self.balances.lock().unwrap()[id] });
        Ok(match call.op {
            "account" => account(subject),
            "accounts" => json!([account("a"), account("b")]),
            "meet" => self.meeting.wait().is_leader().into(),
            "withdraw" => {
                *self.balances.lock().unwrap().get_mut(subject).unwrap() -= args["amount"].as_i64().unwrap();
                Value::Null
            }
            "gate" if args["passes"] == false => return Err(Failure::refused("no")),
            "note" if subject == "panic" => panic!("a backend's bug"),
            _ => subject.into(),
        })
    }
}

/// A journal in memory, which can stop taking batches as a killed process would.
#[derive(Default)]
pub struct Tape {
    pub events: Vec<Event>,
    pub open: Vec<CallId>,
    pub syncs: usize,
    pub dies_after: Option<usize>,
}

impl Journal for Tape {
    fn record(&mut self, batch: &Batch) -> Result<Recorded, JournalError> {
        if let Some(left) = &mut self.dies_after {
            *left = left.checked_sub(1).ok_or_else(|| JournalError("killed".to_owned()))?;
        }
        self.events.extend(batch.events.iter().cloned());
        self.open.retain(|call| !batch.closes.contains(call));
        self.open.extend(batch.opens.as_ref().map(|claim| claim.call));
        self.syncs += usize::from(batch.must_sync());
        Ok(Recorded::All)
    }
}

pub fn go(proposal: &Proposal, bank: &Bank, tape: &mut Tape, news: Vec<Event>) -> Result<Report, Stopped> {
    let approval = Approval {
        expires: None,
        renewals: Vec::new(),
        id: "a".into(),
        proposal: proposal.hash(),
        hash_version: PROPOSAL_VERSION,
        by: "test".into(),
        at: String::new(),
    };
    let report =
        drive(&approval.covering(proposal).unwrap(), &tape.events.clone(), news, bank, tape, &AtomicBool::new(false))?;
    assert_eq!(Machine::replay(proposal, &tape.events).unwrap().report(), report, "a replay gives the same report");
    Ok(report)
}

pub fn statuses(report: &Report) -> String {
    report.steps.iter().map(|step| step.status.to_string()).collect::<Vec<_>>().join(" ")
}

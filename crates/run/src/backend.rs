//! How operations reach the systems that carry them out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use intentc_ir::{Arguments, Operation};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Outcome;

/// JSON is read back to 128 levels, and a record puts its own, and an intent's, around a value.
pub const DEEPEST: usize = 64;

pub fn is_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, room: usize) -> bool {
        match value {
            Value::Array(items) => room == 0 || items.iter().any(|item| exceeds(item, room - 1)),
            Value::Object(members) => room == 0 || members.values().any(|member| exceeds(member, room - 1)),
            _ => false,
        }
    }
    exceeds(value, DEEPEST)
}

/// Carries out operations. Independent reads call it from several threads at once.
pub trait Backend: Send + Sync {
    fn call(&self, call: &Call) -> Result<Value, Failure>;

    /// Asked of each of a plan's operations before any step runs. A tool that is no longer what the vocabulary
    /// describes is refused here.
    fn confirm(&self, _op: &str, _operation: &Operation) -> Result<(), Failure> {
        Ok(())
    }
}

pub struct Call<'a> {
    pub op: &'a str,
    pub operation: &'a Operation,
    /// Plain JSON: domain types are erased, and an operand that was not given is absent.
    pub args: &'a Arguments,
    /// The same for every attempt at this call, and different for every other call.
    pub idempotency_key: &'a str,
}

impl Call<'_> {
    /// Also gives the microseconds that it took.
    pub fn make(&self, backend: &dyn Backend) -> (Outcome, u64) {
        let start = Instant::now();
        let made = catch_unwind(AssertUnwindSafe(|| backend.call(self)));
        let made = made.unwrap_or_else(|_| Err(Failure::unknown("the backend panicked")));
        let made = made.and_then(|result| self.recordable(result));
        (made.map_or_else(Outcome::Failure, Outcome::Result), start.elapsed().as_micros() as u64)
    }

    fn recordable(&self, result: Value) -> Result<Value, Failure> {
        if !is_too_deep(&result) {
            return Ok(result);
        }
        let cause = format!("its result is nested more than {DEEPEST} levels deep, which cannot be recorded");
        Err(if self.operation.effect.writes() { Failure::unknown(cause) } else { Failure::refused(cause) })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The tool answered with an error.
    Refused,
    /// The call certainly did not reach the tool.
    Unavailable,
    /// The call may have reached the tool, and may have taken effect.
    Unknown,
}

impl Failure {
    pub fn refused(message: impl ToString) -> Failure {
        Failure { kind: FailureKind::Refused, message: message.to_string() }
    }

    pub fn unavailable(message: impl ToString) -> Failure {
        Failure { kind: FailureKind::Unavailable, message: message.to_string() }
    }

    pub fn unknown(message: impl ToString) -> Failure {
        Failure { kind: FailureKind::Unknown, message: message.to_string() }
    }
}

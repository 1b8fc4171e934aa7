//! A function as the backend.

use serde_json::{Map, Value};

/// One call. Its operands have been checked against their types. Independent reads come from several threads at once,
/// and validation may look an id up.
#[derive(Debug)]
#[non_exhaustive]
pub struct Call<'a> {
    pub op: &'a str,
    /// An object. An optional operand that was not given is absent.
    pub args: Value,
    /// The same for every attempt at this call, and different for every other call of any run.
    pub idempotency_key: &'a str,
}

/// Why a call gave no result.
#[derive(Debug)]
pub struct Failure(intentc_run::Failure);

impl Failure {
    /// The answer is no, and nothing was changed. The step fails.
    pub fn refused(message: impl ToString) -> Failure {
        Failure(intentc_run::Failure::refused(message))
    }

    /// The call was certainly not made. The run can be resumed.
    pub fn unavailable(message: impl ToString) -> Failure {
        Failure(intentc_run::Failure::unavailable(message))
    }

    /// It may have taken effect. A write then waits for a person, as it does if the backend panics.
    pub fn unknown(message: impl ToString) -> Failure {
        Failure(intentc_run::Failure::unknown(message))
    }
}

pub(super) struct Function<F>(pub F);

impl<F: Fn(&Call) -> Result<Value, Failure> + Send + Sync> intentc_run::Backend for Function<F> {
    fn call(&self, call: &intentc_run::Call) -> Result<Value, intentc_run::Failure> {
        let args = Map::clone(call.args).into();
        self.0(&Call { op: call.op, args, idempotency_key: call.idempotency_key }).map_err(|Failure(failure)| failure)
    }
}

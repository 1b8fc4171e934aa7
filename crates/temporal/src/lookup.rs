//! One read on a worker, for validation on a machine that has no secrets.

use std::time::Duration;

use intentc_engine::request::remote::Order;
use intentc_run::{Failure, Outcome};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{WorkflowContext, WorkflowResult};

use crate::activities::{Activities, Errand, once};

#[workflow]
#[derive(Default)]
pub struct Lookup;

#[workflow_methods]
impl Lookup {
    #[run(name = "intentc-lookup")]
    pub async fn run(context: &mut WorkflowContext<Self>, order: Order) -> WorkflowResult<Outcome> {
        let (options, order) = (once(&order.op), Order { approval: None, ..order });
        let made = context.execute_activity(
            Activities::call,
            Errand { order, back_off: Duration::ZERO, claim: None },
            options,
        );
        Ok(made.await.map_or_else(|fault| Outcome::Failure(Failure::unavailable(fault)), |made| made.outcome))
    }
}

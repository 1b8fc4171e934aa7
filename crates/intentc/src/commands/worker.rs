use std::num::NonZeroUsize;

use intentc_engine::Result;
use intentc_engine::request::remote::Place;

use super::temporal::{TemporalArgs, work};
use crate::reply::{Exit, Reply};
use crate::{interrupts, terminal};

/// Make the calls of runs on Temporal, with this workspace's backends and this machine's secrets
#[derive(clap::Args)]
#[command(mut_arg("temporal", |address| address.required(true)))]
pub struct Args {
    #[command(flatten)]
    temporal: TemporalArgs,
    /// The most calls to make at once
    #[arg(long, value_name = "COUNT", default_value = "16")]
    calls: NonZeroUsize,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        workspace.vocabulary()?;
        if let Some(place @ Place { address, namespace, task_queue }) = &self.temporal.place()? {
            let ready = format!("Working for the task queue `{task_queue}` of `{namespace}` at {address}.");
            interrupts::deferred(|| work(&workspace, place, self.calls.get(), || terminal::tell([ready])))?;
        }
        Ok(Reply::new(Exit::Done))
    }
}

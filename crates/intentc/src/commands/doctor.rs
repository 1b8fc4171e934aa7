use intentc_engine::{Health, Result, doctor};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::table;

/// Check the workspace, the model and the backends, and say what is missing
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let checkups = doctor(&super::here()?);
        let exit = match checkups.iter().map(|checkup| checkup.status).max() {
            Some(Health::Unavailable) => Exit::Environment,
            Some(Health::Invalid) => Exit::Refused,
            _ => Exit::Done,
        };
        let rows = checkups.iter().map(|checkup| {
            [format!("{:?}", checkup.status).to_lowercase(), checkup.name.clone(), checkup.detail.clone()]
        });
        let reply = Reply::new(exit).saying(table(rows)).with(json!({ "checks": checkups }));
        Ok(reply.noting(checkups.into_iter().flat_map(|checkup| checkup.diagnostics)))
    }
}

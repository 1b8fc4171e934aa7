use clap::builder::PossibleValuesParser;
use intentc_engine::{Agent, Example, Initialised, Result, init};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented};

/// Make the current folder a workspace. Nothing that is there is replaced
#[derive(clap::Args)]
pub struct Args {
    /// Add a working example to try
    #[arg(long, value_parser = ["shop"])]
    example: Option<String>,
    /// Record your acceptance of the accepted requirements and the contracts that are here and have no record yet
    #[arg(long)]
    adopt: bool,
    /// Give this coding agent intentc's MCP server, and a skill that says how to use it
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Agent::ALL.map(|agent| agent.name)))]
    agent: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let example = self.example.map(|_| Example::Shop);
        let here = super::here()?;
        let Initialised { mut written, proposal } = init(&here, example)?;
        let (is_new, mut notes) = (!written.is_empty(), intentc_base::Diagnostics::default());
        for agent in Agent::ALL.iter().filter(|agent| self.agent.iter().any(|name| name == agent.name)) {
            let (files, faults) = agent.set_up(&here)?;
            written.extend(files);
            notes.extend(faults);
        }
        let said = if written.is_empty() {
            "This is a workspace already.".to_owned()
        } else {
            format!("Wrote {}.", written.join(", "))
        };
        let exit = if notes.has_errors() { Exit::Refused } else { Exit::Done };
        let reply =
            Reply::new(exit).noting(notes).with(json!({ "written": written, "proposal": proposal })).saying([said]);
        let lead = match is_new {
            false => "For the tools that this project uses, put this in intentc.toml:",
            true => "It has this policy, for the tools that this project uses:",
        };
        let proposed = proposal
            .iter()
            .flat_map(|text| [vec![lead.to_owned()], indented(text.lines().map(str::to_owned))].concat());
        let accept = "Read it, then `intentc contract accept intentc.toml`".to_owned();
        let reply = reply.saying(proposed).saying(proposal.as_ref().filter(|_| !self.adopt || !is_new).map(|_| accept));
        if self.adopt {
            return adopt(reply);
        }
        let next = match example {
            _ if !self.agent.is_empty() => "Next: start the agent here, and run `intentc serve` to approve its plans",
            None if std::path::Path::new("knowledge/requirements").is_dir() => {
                "Next: `intentc init --adopt` takes the requirements and contracts here as accepted"
            }
            Some(Example::Shop) => "Next: `intentc vocab list`, or `intentc do \"What is the status of order 4570?\"`",
            None => {
                "Next: `intentc requirements import FILE` for requirements, or `intentc vocab add FILE` for requests"
            }
        };
        Ok(reply.advising([next.to_owned()]))
    }
}

fn adopt(mut reply: Reply) -> Result<Reply> {
    let adopted = super::workspace()?.adopt()?;
    let said = format!(
        "Adopted {} and {}.",
        counted(adopted.requirements, "requirement"),
        counted(adopted.contracts, "contract")
    );
    let next = match adopted.faults.is_empty() {
        true => "Commit knowledge/governance. Next: `intentc verify`",
        false => {
            reply.exit = Exit::Refused;
            "What is at fault was not adopted. Mend it, then `intentc init --adopt` again"
        }
    };
    Ok(reply.with(json!({ "adopted": adopted })).saying([said]).noting(adopted.faults).advising([next.to_owned()]))
}

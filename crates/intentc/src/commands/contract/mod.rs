mod accept;
mod draft;
mod withdraw;

use intentc_engine::Result;

use crate::reply::Reply;

#[derive(clap::Subcommand)]
pub enum Command {
    Draft(draft::Args),
    Accept(accept::Args),
    Withdraw(withdraw::Args),
}

impl Command {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        match self {
            Command::Draft(args) => args.run(&workspace),
            Command::Accept(args) => args.run(&workspace),
            Command::Withdraw(args) => args.run(&workspace),
        }
    }
}

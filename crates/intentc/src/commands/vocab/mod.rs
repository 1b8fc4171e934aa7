mod add;
mod check;
mod list;

use intentc_engine::Result;

use crate::reply::Reply;

#[derive(clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Check(check::Args),
    Add(add::Args),
}

impl Command {
    pub fn run(self) -> Result<Reply> {
        let mut workspace = super::workspace()?;
        match self {
            Command::List(args) => args.run(&workspace),
            Command::Check(args) => args.run(&workspace),
            Command::Add(args) => args.run(&mut workspace),
        }
    }
}

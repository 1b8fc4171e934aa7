mod add;
mod check;
mod coverage;
mod import;
mod list;

use intentc_engine::Result;

use crate::reply::Reply;

#[derive(clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Check(check::Args),
    Add(add::Args),
    Import(import::Args),
    Coverage(coverage::Args),
}

impl Command {
    pub fn run(self, options: &crate::Options) -> Result<Reply> {
        let mut workspace = super::workspace()?;
        match self {
            Command::List(args) => args.run(&workspace),
            Command::Check(args) => args.run(&workspace),
            Command::Import(args) => args.run(&workspace, options),
            Command::Coverage(args) => args.run(&workspace),
            Command::Add(args) => args.run(&mut workspace),
        }
    }
}

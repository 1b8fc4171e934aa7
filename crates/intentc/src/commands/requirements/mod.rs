mod export;
mod graph;
mod import;
mod lint;
mod list;
mod map;
mod status;
mod supersede;
mod transition;

use intentc_engine::Result;

use crate::reply::Reply;

#[derive(clap::Subcommand)]
pub enum Command {
    Import(import::Args),
    Map(map::Args),
    Export(export::Args),
    List(list::Args),
    Status(status::Args),
    Lint(lint::Args),
    Graph(graph::Args),
    Transition(transition::Args),
    Supersede(supersede::Args),
}

impl Command {
    pub fn run(self, options: &crate::Options) -> Result<Reply> {
        let workspace = super::workspace()?;
        match self {
            Command::Import(args) => args.run(&workspace),
            Command::Map(args) => args.run(&workspace, options),
            Command::Export(args) => args.run(&workspace),
            Command::List(args) => args.run(&workspace),
            Command::Status(args) => args.run(&workspace),
            Command::Lint(args) => args.run(&workspace),
            Command::Graph(args) => args.run(&workspace),
            Command::Transition(args) => args.run(&workspace),
            Command::Supersede(args) => args.run(&workspace),
        }
    }
}

mod build;
mod find;
mod impact;
mod show;

use intentc_engine::Result;

use crate::reply::Reply;

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Args),
    Find(find::Args),
    Show(show::Args),
    Impact(impact::Args),
}

impl Command {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        match self {
            Command::Build(args) => args.run(&workspace),
            Command::Find(args) => args.run(&workspace),
            Command::Show(args) => args.run(&workspace),
            Command::Impact(args) => args.run(&workspace),
        }
    }
}

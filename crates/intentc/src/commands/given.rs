//! The flags that give a context and inputs.

use std::path::PathBuf;

use intentc_engine::Result;
use intentc_engine::request::Given;

#[derive(clap::Args)]
pub struct ContextArgs {
    /// A JSON file with earlier `turns` and named typed `values`
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// A value of the context, such as 'user=UserId("7")'
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    set: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct InputArgs {
    #[command(flatten)]
    context: ContextArgs,
    /// The value of one of the intent's inputs
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    input: Vec<(String, String)>,
}

fn name_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("write NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl ContextArgs {
    pub fn read(&self) -> Result<Given> {
        Given::read(self.context.as_deref(), &self.set, &[])
    }
}

impl InputArgs {
    pub fn read(&self) -> Result<Given> {
        Given::read(self.context.context.as_deref(), &self.context.set, &self.input)
    }
}

use intentc_engine::{Result, Workspace};
use intentc_ir::Operation;
use serde_json::{Value, json};

use crate::reply::{Exit, Reply};
use crate::show::{one_line, table};

/// List the operations, with their effects and types
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let vocabulary = workspace.vocabulary()?;
        let operations = vocabulary.operations().iter();
        let listed = operations.clone().map(|(name, operation)| {
            let Operation { effect, description, params, returns, .. } = operation;
            json!({ "name": name, "effect": effect, "description": description, "params": params, "returns": returns })
        });
        let rows = operations.flat_map(|(name, operation)| {
            let description = (!operation.description.is_empty())
                .then(|| [String::new(), format!("  {}", one_line(&operation.description, 110))]);
            std::iter::once([operation.effect.to_string(), signature(name, operation)]).chain(description)
        });
        let none = vocabulary
            .operations()
            .is_empty()
            .then(|| "No operations yet. `intentc vocab add FILE` adds some.".to_owned());
        let members = json!({ "operations": listed.collect::<Value>(), "types": vocabulary.types() });
        Ok(Reply::new(Exit::Done).with(members).saying(table(rows)).saying(none))
    }
}

fn signature(name: &str, operation: &Operation) -> String {
    let params = operation.params.iter().map(|(name, param)| {
        format!("{name}{}: {}", if param.optional { "?" } else { "" }, one_line(&param.ty.to_string(), 60))
    });
    format!("{name}({}) -> {}", params.collect::<Vec<_>>().join(", "), one_line(&operation.returns.to_string(), 60))
}

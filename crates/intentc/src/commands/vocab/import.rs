use std::path::PathBuf;

use intentc_base::Diagnostic;
use intentc_engine::{McpServer, Result, ToolSource, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented};
use crate::{Options, terminal};

/// Import tools from an MCP server or tool list, an OpenAPI document, or function definitions
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("server").args(["command", "url"]))]
pub struct Args {
    /// JSON or YAML; its kind is told from its content
    #[arg(required_unless_present = "mcp", conflicts_with = "mcp")]
    file: Option<PathBuf>,
    /// Ask a live MCP server: the command after `--`, or --url
    #[arg(long, requires = "server")]
    mcp: bool,
    /// The MCP server's URL, or the base URL of an OpenAPI service
    #[arg(long)]
    url: Option<String>,
    /// What to call the import and its backend. Importing under a name again replaces it
    #[arg(long)]
    name: Option<String>,
    /// Put this before each operation's name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    prefix: String,
    /// An environment variable whose value the server needs, and that must never be recorded
    #[arg(long, value_name = "VARIABLE", conflicts_with = "file")]
    secret: Vec<String>,
    /// The environment variable that holds the bearer token for an MCP server's --url
    #[arg(long, value_name = "VARIABLE", requires = "url", conflicts_with = "file")]
    token_from: Option<String>,
    /// The program of an MCP server, with its arguments
    #[arg(last = true, conflicts_with = "file")]
    command: Vec<String>,
}

impl Args {
    pub fn run(self, workspace: &Workspace, options: &Options) -> Result<Reply> {
        let Args { url, command, secret: secrets, token_from, .. } = self;
        let from = match self.file {
            Some(path) => ToolSource::File { path, url },
            None => ToolSource::Mcp(McpServer { command, url, secrets, token_from, ..McpServer::default() }),
        };
        let import = workspace.prepare_import(&from, self.name.as_deref(), &self.prefix)?;
        let members = json!({
            "name": import.name,
            "file": import.file,
            "dialect": import.dialect,
            "operations": import.operations,
            "widenings": import.widenings,
        });
        if !import.widenings.is_empty() {
            terminal::tell(
                [
                    vec![format!("This import of `{}` allows more than the last:", import.name)],
                    indented(import.widenings.clone()),
                ]
                .concat(),
            );
            let is_attended = terminal::is_attended();
            if !(options.yes || (is_attended && terminal::confirm("Import it?"))) {
                let held = Diagnostic::warning("import-widens", "nothing was imported")
                    .help("to accept what it adds, import again with `--yes`");
                return Ok(Reply::new(if is_attended { Exit::Refused } else { Exit::Waiting })
                    .with(members)
                    .noting([held]));
            }
        }
        workspace.finish_import(&import)?;
        let said = format!("Imported {} into {}.", counted(import.operations.len(), "operation"), import.file);
        let unbound = crate::commands::workspace()?.backend_warnings(Some(&import.name))?;
        let next = "Next: `intentc vocab list`, `intentc vocab check`, or `intentc do REQUEST`".to_owned();
        Ok(Reply::new(Exit::Done).with(members).saying([said]).noting(import.warnings).noting(unbound).advising([next]))
    }
}

use std::io::Write;
use std::path::PathBuf;

use intentc_engine::{Result, files};
use intentc_serve::{Clients, HttpServer, Right, serve_stdio};
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::{Format, Options, interrupts};

/// Serve the review page, the HTTP API and MCP on loopback; or, with --mcp, one agent on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Be an MCP server on standard input and output, and nothing else
    #[arg(long, conflicts_with_all = ["port", "clients"])]
    mcp: bool,
    /// With 0, any that is free
    #[arg(long, default_value_t = 7419)]
    port: u16,
    /// A TOML file of clients and their tokens. Without one, there are two new tokens at each start
    #[arg(long, value_name = "FILE")]
    clients: Option<PathBuf>,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = self.temporal.workspace()?;
        if self.mcp {
            return interrupts::deferred(|| serve_stdio(&workspace)).map(|()| Reply::spoken());
        }
        let mut clients =
            self.clients.as_ref().map_or_else(|| Ok(Clients::default()), |file| Clients::read(&files::read(file)?))?;
        let tokens = match self.clients {
            Some(_) => None,
            None => Some((clients.add("client", Right::Submit)?, clients.add(&workspace.person(), Right::Approve)?)),
        };
        let server = HttpServer::bind(&workspace, self.port, clients)?;
        let (url, (submit, approve)) = (server.url(), tokens.unzip());
        let page = format!("{url}/{}", approve.iter().map(|token| format!("#token={token}")).collect::<String>());
        let lines = [
            Some(format!("Review page   {page}")),
            Some(format!("HTTP API      {url}/openapi.json")),
            Some(format!("MCP           {url}/mcp")),
            submit.as_ref().map(|token| format!("To submit     Authorization: Bearer {token}")),
            approve.as_ref().map(|_| "Whoever has the page's link can approve, so keep it from agents.".to_owned()),
        ];
        let members =
            json!({ "url": url, "page": page, "tokens": { "submit": submit, "approve": approve }, "diagnostics": [] });
        interrupts::deferred(|| {
            // The document is one line, so that a program which starts the server can read it and go on.
            match options.format {
                Format::Json => drop(writeln!(std::io::stdout(), "{members}")),
                _ => drop(Reply::new(Exit::Done).saying(lines.into_iter().flatten()).print(Format::Text)),
            }
            server.run()
        })?;
        Ok(Reply::spoken())
    }
}

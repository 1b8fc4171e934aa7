//! Setting a coding agent up to use the MCP server: its client configuration, and a skill file.

use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics, Source, from_json};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use crate::{Result, files};

const NAME: &str = "intentc";
const ARGUMENTS: [&str; 2] = ["serve", "--mcp"];
const SKILL: &str = include_str!("skill.md");

#[derive(Clone, Copy, Debug)]
pub struct Agent {
    pub name: &'static str,
    config: &'static str,
    /// The member of `config` that lists its servers.
    servers: &'static str,
    skills: &'static str,
}

impl Agent {
    pub const ALL: [Agent; 5] = [
        Agent { name: "claude", config: ".mcp.json", servers: "mcpServers", skills: ".claude/skills" },
        Agent { name: "codex", config: ".codex/config.toml", servers: "mcp_servers", skills: ".agents/skills" },
        Agent { name: "copilot", config: ".vscode/mcp.json", servers: "servers", skills: ".github/skills" },
        Agent { name: "cursor", config: ".cursor/mcp.json", servers: "mcpServers", skills: ".cursor/skills" },
        Agent { name: "gemini", config: ".gemini/settings.json", servers: "mcpServers", skills: ".gemini/skills" },
    ];

    /// Gives the files that it made or added to, and why it could not add to the settings. A server or a skill called
    /// `intentc` that is there already stays.
    pub fn set_up(&self, folder: &Path) -> Result<(Vec<String>, Diagnostics)> {
        let path = folder.join(self.config);
        let source = if path.exists() { files::read_as(&path, self.config)? } else { Source::new(self.config, "") };
        let config = if self.config.ends_with(".toml") { self.with_toml(&source) } else { self.with_json(&source) };
        let kept =
            || Diagnostic::warning("kept", format!("{} has a server `{NAME}` already, which stays", self.config));
        let (config, notes) = match config {
            Ok(Some(text)) => (Some(text), Diagnostics::default()),
            Ok(None) => (None, kept().into()),
            Err(error) => (None, error.diagnostics),
        };
        let skill = format!("{}/{NAME}/SKILL.md", self.skills);
        let mut wanted = Vec::from_iter(config.as_deref().map(|text| (self.config, Some(text))));
        wanted.extend((!folder.join(&skill).exists()).then_some((skill.as_str(), Some(SKILL))));
        files::write_all(folder, wanted.iter().copied())?;
        Ok((wanted.into_iter().map(|(file, _)| file.to_owned()).collect(), notes))
    }

    fn by_hand(&self, fault: Diagnostic) -> Diagnostic {
        fault.help(format!(
            "add a server under `{}` yourself, with the command `{NAME} {}`",
            self.servers,
            ARGUMENTS.join(" ")
        ))
    }

    fn misshapen(&self, source: &Source, cause: impl std::fmt::Display) -> Diagnostic {
        self.by_hand(
            Diagnostic::error("bad-config", format!("cannot add a server to this file: {cause}")).in_source(source),
        )
    }

    fn with_json(&self, source: &Source) -> Result<Option<String>> {
        let mut config: Value = match source.text().trim().is_empty() {
            true => json!({}),
            // One with comments is refused here, since writing it back would lose them.
            false => from_json(source, "bad-config").map_err(|fault| self.by_hand(fault))?,
        };
        let servers =
            config.as_object_mut().and_then(|top| top.entry(self.servers).or_insert(json!({})).as_object_mut());
        let servers = servers.ok_or_else(|| self.misshapen(source, format!("`{}` is not an object", self.servers)))?;
        if servers.contains_key(NAME) {
            return Ok(None);
        }
        servers.insert(NAME.to_owned(), json!({ "command": NAME, "args": ARGUMENTS }));
        Ok(Some(format!("{config:#}\n")))
    }

    fn with_toml(&self, source: &Source) -> Result<Option<String>> {
        let mut config =
            source.text().parse::<DocumentMut>().map_err(|fault| self.misshapen(source, fault.message()))?;
        let mut unnamed = Table::new();
        unnamed.set_implicit(true);
        let servers = config.entry(self.servers).or_insert(Item::Table(unnamed)).as_table_like_mut();
        let servers = servers.ok_or_else(|| self.misshapen(source, format!("`{}` is not a table", self.servers)))?;
        if servers.contains_key(NAME) {
            return Ok(None);
        }
        let mut server = Table::new();
        server["command"] = toml_edit::value(NAME);
        server["args"] = toml_edit::value(toml_edit::Array::from_iter(ARGUMENTS));
        servers.insert(NAME, Item::Table(server));
        Ok(Some(config.to_string()))
    }
}

//! `vocab import`: a description of tools becomes `vocabulary/NAME.imported.json` and, where it says how to reach them,
//! `[backends.NAME]`.

use std::path::{Path, PathBuf};

use intentc_base::{Diagnostic, Diagnostics, Source, quoted_list};
use intentc_import::{Dialect, Import, import, import_tools, overlay};
use intentc_ir::{Extension, Vocabulary};
use intentc_run::FailureKind;
use intentc_tools::{BackendConfig, http, mcp};

use crate::vocabulary::{FOLDER, IMPORTED};
use crate::{Error, Result, Workspace, config, files};

/// Converts a description under a name.
type Converter = Box<dyn Fn(&str) -> Result<Import>>;

pub enum ToolSource {
    /// `url` is where an OpenAPI service is, in place of what its document says.
    File {
        path: PathBuf,
        url: Option<String>,
    },
    Mcp(mcp::Config),
}

/// An import that fits the vocabulary, and has not been written yet.
pub struct Prepared {
    pub name: String,
    pub file: String,
    pub dialect: Dialect,
    pub operations: Vec<String>,
    /// How it lets more be done than the import that it replaces. A first import has none.
    pub widenings: Vec<String>,
    pub warnings: Diagnostics,
    text: String,
    backend: Option<BackendConfig>,
}

impl Workspace {
    /// `prefix` goes before each operation's name.
    pub fn prepare_import(&self, from: &ToolSource, name: Option<&str>, prefix: &str) -> Result<Prepared> {
        if let Some(name) = name.filter(|name| word(name) != *name || name.is_empty()) {
            let help = "use lower-case letters, digits and `_`, beginning with a letter";
            return Err(Diagnostic::error("bad-name", format!("`{name}` cannot name an import")).help(help).into());
        }
        let read = self.reader(from)?;
        let convert = |name: &str| -> Result<Import> {
            let mut import = read(name)?;
            let operations = std::mem::take(&mut import.extension.operations).into_iter();
            import.extension.operations =
                operations.map(|(op, operation)| (format!("{prefix}{op}"), operation)).collect();
            import.extension.backend = Some(name.to_owned());
            Ok(import)
        };
        let (name, import) = self.name_import(name, &default_name(from), &convert)?;
        let file = format!("{FOLDER}/{name}{IMPORTED}");
        let text = format!("{:#}\n", serde_json::json!(import.extension));
        let after = self.load_vocabulary(Some(&Source::new(file.as_str(), text.as_str()))).map_err(advise_prefix)?;

        let configured = self.config.backends.get(&name);
        let backend = backend_for(from, &import, &name, configured).filter(|backend| Some(backend) != configured);
        if let Some(service @ BackendConfig::Http(_)) = &backend {
            // Connecting checks the address and sends nothing.
            service.connect(&self.root).map_err(|failure| Diagnostic::error("bad-backend", failure.message))?;
        }
        let (mut widenings, mut warnings) = (Vec::new(), import.warnings.clone());
        if self.root.join(&file).exists() {
            // If what is there does not load, nothing can be done now, and all of the import is new.
            let nothing = Vocabulary::default();
            let before = self.vocabulary().unwrap_or(&nothing);
            widenings = overlay::widenings(before, &after);
            let gone: Vec<_> = before.operations().keys().filter(|op| !after.operations().contains_key(*op)).collect();
            let removal = format!("this replaces the import `{name}`, and no longer has {}", quoted_list(&gone));
            warnings.extend((!gone.is_empty()).then(|| Diagnostic::warning("import-narrows", removal)));
            if after.operations().keys().any(|op| !before.operations().contains_key(op)) {
                check_same_service(from, &import, &name, configured)?;
            }
        }
        widenings.extend(
            (configured.is_some() && backend.is_some())
                .then(|| format!("[backends.{name}] would reach another server, or use other credentials")),
        );
        let operations = import.extension.operations.keys().cloned().collect();
        Ok(Prepared { name, file, dialect: import.dialect, operations, widenings, warnings, text, backend })
    }

    /// Reads the source once, and gives what converts it under a name.
    fn reader(&self, from: &ToolSource) -> Result<Converter> {
        Ok(match from {
            ToolSource::File { path, .. } => {
                let source = files::read(path)?;
                Box::new(move |name| Ok(import(&source, name).map_err(|faults| faults.in_source(&source))?))
            }
            ToolSource::Mcp(server) => {
                let tools = server.list_tools(&self.root).map_err(|failure| match failure.kind {
                    FailureKind::Refused => Diagnostic::error("bad-tool-list", failure.message).into(),
                    _ => Error::environment(Diagnostic::error("tool-unavailable", failure.message)),
                })?;
                Box::new(move |name| Ok(import_tools(&tools, name)?))
            }
        })
    }

    /// An import replaces one of the same default name only if they share an operation; else it is another's.
    fn name_import(
        &self,
        chosen: Option<&str>,
        usual: &str,
        convert: &dyn Fn(&str) -> Result<Import>,
    ) -> Result<(String, Import)> {
        let mut name = chosen.unwrap_or(usual).to_owned();
        for number in 2.. {
            let (import, file) = (convert(&name)?, format!("{FOLDER}/{name}{IMPORTED}"));
            let earlier =
                self.root.join(&file).exists().then(|| Extension::read(&self.read(&file).ok()?).ok()).flatten();
            let is_anothers = match earlier {
                Some(earlier) => !earlier.operations.keys().any(|op| import.extension.operations.contains_key(op)),
                None => matches!(
                    self.config.backends.get(&name),
                    Some(BackendConfig::Shop { .. } | BackendConfig::Program(_) | BackendConfig::Caller(_))
                ),
            };
            if chosen.is_some() || !is_anothers {
                return Ok((name, import));
            }
            name = format!("{usual}_{number}");
        }
        unreachable!("the names never run out")
    }

    pub fn finish_import(&self, prepared: &Prepared) -> Result<()> {
        if let Some(backend) = &prepared.backend {
            let unwritable = |fault: &dyn std::fmt::Display| files::unwritable(config::FILE.as_ref(), fault);
            let mut document: toml_edit::DocumentMut =
                self.read(config::FILE)?.text().parse().map_err(|fault| unwritable(&fault))?;
            let table = toml::to_string(backend).map_err(|fault| unwritable(&fault))?;
            let table: toml_edit::DocumentMut = table.parse().map_err(|fault| unwritable(&fault))?;
            let mut backends = toml_edit::Table::new();
            backends.set_implicit(true);
            let written = &mut document.entry("backends").or_insert(backends.into())[&prepared.name];
            // Key by key, so that comments stay.
            let written = written
                .or_insert(toml_edit::table())
                .as_table_like_mut()
                .ok_or_else(|| unwritable(&"a backend is no table"))?;
            let stale: Vec<String> =
                written.iter().map(|(key, _)| key.to_owned()).filter(|key| !table.contains_key(key)).collect();
            for key in stale {
                written.remove(&key);
            }
            for (key, mut value) in table.iter().filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?)))
            {
                let item = written.entry(key).or_insert(toml_edit::Item::None);
                *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
                *item = toml_edit::value(value);
            }
            files::write(&self.root.join(config::FILE), &document.to_string())?;
        }
        files::write(&self.root.join(&prepared.file), &prepared.text)
    }
}

/// Settings that a person has added to a backend stay, and so does a URL that they chose.
fn backend_for(
    from: &ToolSource,
    import: &Import,
    name: &str,
    configured: Option<&BackendConfig>,
) -> Option<BackendConfig> {
    match (from, configured) {
        (ToolSource::Mcp(new), Some(BackendConfig::Mcp(old))) => {
            let mut kept = old.clone();
            (kept.command, kept.url) = (new.command.clone(), new.url.clone());
            kept.secrets.extend(new.secrets.iter().filter(|secret| !old.secrets.contains(secret)).cloned());
            kept.token_from = new.token_from.clone().or(kept.token_from);
            Some(BackendConfig::Mcp(kept))
        }
        (ToolSource::Mcp(new), _) => Some(BackendConfig::Mcp(new.clone())),
        (ToolSource::File { url, .. }, Some(BackendConfig::Http(old))) => {
            let mut kept = old.clone();
            kept.url = url.clone().unwrap_or(kept.url);
            let suggested = http::Config::for_service(&kept.url, import.service.as_ref()?, &name.to_uppercase());
            kept.credentials = suggested.credentials.into_iter().chain(kept.credentials).collect();
            Some(BackendConfig::Http(kept))
        }
        (ToolSource::File { url, .. }, _) => {
            let service = import.service.as_ref()?;
            Some(BackendConfig::Http(http::Config::for_service(
                url.as_ref().or(service.url.as_ref())?,
                service,
                &name.to_uppercase(),
            )))
        }
    }
}

/// New operations of a document that names one server are not sent to another unless a person says so.
fn check_same_service(
    from: &ToolSource,
    import: &Import,
    name: &str,
    configured: Option<&BackendConfig>,
) -> Result<()> {
    let documented = import.service.as_ref().and_then(|service| service.url.as_ref());
    match (from, configured, documented) {
        (ToolSource::File { url: None, .. }, Some(BackendConfig::Http(old)), Some(url)) if *url != old.url => {
            let message = format!("the document's server is {url}, but [backends.{name}] has {}", old.url);
            Err(Diagnostic::error("other-service", message)
                .help("say which with `--url`, or import it apart with `--name`")
                .into())
        }
        _ => Ok(()),
    }
}

fn advise_prefix(mut error: Error) -> Error {
    for clash in error.diagnostics.iter_mut().filter(|fault| fault.code == "vocabulary-clash") {
        clash.help =
            Some("import with `--prefix TEXT` to keep both, or with the `--name` of the import to replace".to_owned());
    }
    error
}

fn word(text: &str) -> String {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_").to_lowercase().trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_owned()
}

/// What is telling in a file's or a server's name.
fn default_name(from: &ToolSource) -> String {
    const UNTELLING: [&str; 14] = [
        "mcp",
        "server",
        "tools",
        "functions",
        "openapi",
        "open",
        "api",
        "swagger",
        "spec",
        "index",
        "main",
        "dist",
        "bin",
        "src",
    ];
    let telling = |part: &str| {
        let part = word(part.split(['@', '.']).find(|stem| !stem.is_empty()).unwrap_or_default());
        Some(part.split('_').filter(|word| !UNTELLING.contains(word)).collect::<Vec<_>>().join("_"))
            .map(|name| word(&name))
            .filter(|name| !name.is_empty())
    };
    let of_path = |path: &Path| path.iter().rev().take(3).find_map(|part| telling(&part.to_string_lossy()));
    let name = match from {
        // Two files of one folder never share a name.
        ToolSource::File { path, .. } => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let folder = path.parent().filter(|_| telling(&stem).is_none()).and_then(of_path).unwrap_or_default();
            Some(word(&format!("{folder}_{stem}"))).filter(|name| !name.is_empty())
        }
        ToolSource::Mcp(server) => {
            let names_server = |argument: &&String| {
                !argument.starts_with('-') && (argument.contains("mcp") || argument.contains("server"))
            };
            server
                .command
                .iter()
                .find(names_server)
                .or(server.command.first())
                .and_then(|argument| of_path(argument.as_ref()))
        }
    };
    name.unwrap_or_else(|| "tools".to_owned())
}

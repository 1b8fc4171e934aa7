//! Making a workspace. Nothing that is there already is replaced.

use std::path::Path;

use intentc_base::Diagnostic;
use intentc_ir::Extension;
use intentc_tools::BackendConfig;
use intentc_tools::shop::{self, Shop};
use intentc_verify::propose_policy;
use intentc_verify::tree::{self, Repository};

use crate::{Result, Workspace, config, files, vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Example {
    Shop,
}

const CONFIG: &str = "# The root of an intentc workspace.\nversion = 1\n";
const SHOP_BACKEND: &str = "\n[backends.shop]\nkind = \"shop\"\ndatabase = \"shop.db\"\n";

#[derive(Debug, Default, serde::Serialize)]
pub struct Initialised {
    /// The files that it made or added to.
    pub written: Vec<String>,
    /// A policy for the tools that the project uses, if it had none and the default does not serve. It is written only
    /// into a new `intentc.toml`.
    pub proposal: Option<String>,
}

pub fn init(folder: &Path, example: Option<Example>) -> Result<Initialised> {
    let is_new = !folder.join(config::FILE).exists();
    let has_policy = !is_new && !Workspace::find(folder)?.config.verify.is_default();
    // The proposal is a convenience, and a folder that cannot be listed still becomes a workspace.
    let paths = || tree::list(folder, Repository::find(folder).ok()?.as_ref()).ok();
    let proposal = (!has_policy && example.is_none()).then(|| propose_policy(folder, &paths()?)).flatten();
    let mut written = Vec::new();
    if is_new {
        let policy = proposal.as_ref().map(|text| format!("\n{text}")).unwrap_or_default();
        files::write(&folder.join(config::FILE), &format!("{CONFIG}{policy}"))?;
        written.push(config::FILE.to_owned());
    }
    if example == Some(Example::Shop) {
        add_shop(&Workspace::find(folder)?, &mut written)?;
    }
    written.dedup();
    Ok(Initialised { written, proposal })
}

fn add_shop(workspace: &Workspace, written: &mut Vec<String>) -> Result<()> {
    let file = format!("{}/shop.toml", vocabulary::FOLDER);
    let taken = |name: &str| {
        Diagnostic::error("in-the-way", format!("{name} exists and is not the example's"))
            .help("try the example in an empty folder")
    };
    let is_new = !workspace.root.join(&file).exists();
    if is_new {
        workspace
            .vocabulary()?
            .extended(&[Extension::read(&intentc_base::Source::new(file.as_str(), shop::VOCABULARY))?])?;
    } else if Extension::read(&workspace.read(&file)?)?.backend.as_deref() != Some("shop") {
        return Err(taken(&file).into());
    }
    let database = match workspace.config.backends.get("shop") {
        Some(BackendConfig::Shop { database }) => database.clone(),
        Some(_) => return Err(taken("[backends.shop]").into()),
        None if workspace.root.join("shop.db").exists() => return Err(taken("shop.db").into()),
        None => {
            files::write(
                &workspace.root.join(config::FILE),
                &format!("{}{SHOP_BACKEND}", workspace.read(config::FILE)?.text()),
            )?;
            written.push(config::FILE.to_owned());
            "shop.db".into()
        }
    };
    if is_new {
        files::write(&workspace.root.join(&file), shop::VOCABULARY)?;
        written.push(file);
    }
    let path = workspace.root.join(&database);
    if !path.exists() {
        Shop::stock(&path).map_err(|fault| files::unwritable(&path, &fault))?;
        written.push(database.display().to_string());
    }
    Ok(())
}

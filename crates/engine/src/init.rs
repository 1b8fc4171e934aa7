//! Making a workspace. Nothing that is there already is replaced.

use std::path::Path;

use intentc_base::Diagnostic;
use intentc_ir::Extension;
use intentc_tools::BackendConfig;
use intentc_tools::shop::{self, Shop};

use crate::{Result, Workspace, config, files, vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Example {
    Shop,
}

const CONFIG: &str = "# The root of an intentc workspace.\nversion = 1\n";
const SHOP_BACKEND: &str = "\n[backends.shop]\nkind = \"shop\"\ndatabase = \"shop.db\"\n";

/// Gives the files that it made or added to.
pub fn init(folder: &Path, example: Option<Example>) -> Result<Vec<String>> {
    let mut written = Vec::new();
    if !folder.join(config::FILE).exists() {
        files::write(&folder.join(config::FILE), CONFIG)?;
        written.push(config::FILE.to_owned());
    }
    let workspace = Workspace::find(folder)?;
    if example == Some(Example::Shop) {
        add_shop(&workspace, &mut written)?;
    }
    written.dedup();
    Ok(written)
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

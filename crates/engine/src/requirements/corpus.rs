//! Reading a workspace's requirements, contracts and records, and finding one by its name.

use std::path::Path;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Severity, Source, did_you_mean};
use intentc_spec::contract::{Contract, Contracts};
use intentc_spec::governance::{self, Records};
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::{ContractId, Corpus, RequirementId};
use walkdir::WalkDir;

use crate::{Result, Workspace};

impl Workspace {
    pub fn corpus(&self) -> Corpus {
        let (documents, unread_documents) = self.sources(&["knowledge"], Knowledge::wants);
        let (contracts, unread_contracts) = self.sources(&["specs", ".agent-spec/archive/specs"], Contracts::wants);
        let (records, unread_records) = self.sources(&[governance::FOLDER], |path| path.ends_with(".toml"));
        let (mut knowledge, mut contracts, mut records) =
            (Knowledge::read(documents), Contracts::read(contracts), Records::read(records));
        knowledge.diagnostics.extend(unread_documents.into_iter().map(|(_, fault)| fault));
        for (path, fault) in unread_contracts {
            contracts.faulty.insert(ContractId::of_path(&path).unwrap_or_else(|| ContractId::new(&path)), path);
            contracts.diagnostics.push(fault);
        }
        records.diagnostics.extend(unread_records.into_iter().map(|(_, fault)| fault));
        Corpus::new(knowledge, contracts, records)
    }

    /// The `wanted` files under `folders`, and the paths that could not be read.
    pub(super) fn sources(
        &self,
        folders: &[&str],
        wanted: fn(&str) -> bool,
    ) -> (Vec<Source>, Vec<(String, Diagnostic)>) {
        let (mut sources, mut unread) = (Vec::new(), Vec::new());
        let present =
            folders.iter().map(|folder| self.root.join(folder)).filter(|folder| folder.symlink_metadata().is_ok());
        for entry in present.flat_map(|folder| WalkDir::new(folder).follow_root_links(false).sort_by_file_name()) {
            let path = self
                .name_of(entry.as_ref().map_or_else(|fault| fault.path().unwrap_or(&self.root), |entry| entry.path()));
            let refusal = match entry {
                Err(fault) => Diagnostic::error("unreadable", fault.to_string()),
                // What a link leads to is outside the workspace's history, and could change unseen.
                Ok(entry) if entry.path_is_symlink() && (wanted(&path) || entry.path().is_dir()) => {
                    Diagnostic::error("unreadable", format!("{path} is a symbolic link"))
                        .help("put the real file or folder there")
                }
                Ok(entry) if entry.file_type().is_file() && wanted(&path) => match self.read(&path) {
                    Ok(source) => {
                        sources.push(source);
                        continue;
                    }
                    Err(mut error) => error.diagnostics.remove(0),
                },
                Ok(_) => continue,
            };
            unread.push((path, refusal));
        }
        (sources, unread)
    }

    /// A path as records and diagnostics name it: from the root, with `/`, if it is inside the workspace.
    pub(crate) fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The same for a path that a person typed.
    pub(crate) fn name_of_typed(&self, path: &Path) -> String {
        let real = |path: &Path| std::fs::canonicalize(path).ok();
        let inside =
            real(path).zip(real(&self.root)).and_then(|(path, root)| Some(path.strip_prefix(root).ok()?.to_owned()));
        self.name_of(inside.as_deref().unwrap_or(path))
    }

    /// Each once, however often it is named.
    pub(super) fn contracts_named<'c>(&self, corpus: &'c Corpus, names: &[String]) -> Result<Vec<&'c Contract>> {
        let named = names.iter().map(|name| self.contract(corpus, name).map(|one| (&one.id, one)));
        Ok(named.collect::<Result<IndexMap<_, _>>>()?.into_values().collect())
    }

    /// `name` is a contract's file or its id.
    pub(super) fn contract<'c>(&self, corpus: &'c Corpus, name: &str) -> Result<&'c Contract> {
        let (contracts, file) = (&corpus.contracts, self.name_of_typed(Path::new(name)));
        let id = ContractId::of_path(&file).unwrap_or_else(|| ContractId::new(name));
        let is_meant = |contract: &&Contract| contract.id.as_str() == name || contract.source.name() == file;
        if let Some(contract) = contracts.contracts.get(&id).filter(is_meant) {
            return Ok(contract);
        }
        let mut faults = errors_in(&contracts.diagnostics, contracts.faulty.get(&id).unwrap_or(&file));
        if faults.is_empty() {
            let known = contracts.contracts.values().map(|contract| contract.source.name());
            let help = contracts
                .contracts
                .get(&id)
                .map_or_else(|| did_you_mean(&file, known), |other| format!("did you mean `{}`?", other.source.name()));
            faults.push(
                Diagnostic::error("unknown-contract", format!("there is no contract `{name}` under specs/")).help(help),
            );
        }
        Err(faults.into())
    }
}

/// `name` is a requirement's id in any case, its work unit's, or the id that its source gives it. Part of the source's
/// path may stand before that, as in `004-prices/FR-001`.
pub(crate) fn requirement<'c>(corpus: &'c Corpus, name: &str) -> Result<&'c Requirement> {
    let requirements = &corpus.knowledge.requirements;
    let find = |name: &str| requirements.get(&RequirementId::parse(name)?);
    let upper = name.trim().to_uppercase();
    if let Some(found) = find(&upper).or_else(|| find(upper.strip_prefix("WU-")?)) {
        return Ok(found);
    }
    let fold = |text: &str| intentc_intake::folded(text.trim());
    let with_source_id = |place: &str, id: &str| -> Vec<&Requirement> {
        let is_placed = |one: &&Requirement| one.imported_from.as_deref().unwrap_or_default().contains(place);
        let id = fold(id);
        requirements
            .values()
            .filter(|one| one.source_id.as_deref().is_some_and(|own| fold(own) == id))
            .filter(is_placed)
            .collect()
    };
    let mut found = with_source_id("", name);
    if let Some((place, id)) = name.rsplit_once('/').filter(|_| found.is_empty()) {
        found = with_source_id(place, id);
    }
    if found.len() > 1 {
        let ids = intentc_base::quoted_list(found.iter().map(|one| &one.id));
        return Err(Diagnostic::error("ambiguous-id", format!("`{name}` is the source's id of {ids}"))
            .help("name one of those")
            .into());
    }
    found.pop().ok_or_else(|| {
        let help = did_you_mean(name, requirements.keys().map(RequirementId::as_str));
        let unknown = Diagnostic::error("unknown-requirement", format!("there is no requirement `{name}`")).help(help);
        let unreadable = corpus.knowledge.diagnostics.iter().filter(|fault| fault.severity == Severity::Error).cloned();
        std::iter::once(unknown).chain(unreadable).collect::<Diagnostics>().into()
    })
}

pub(super) fn errors_in(faults: &Diagnostics, file: &str) -> Diagnostics {
    let is_there = |fault: &&Diagnostic| {
        fault.severity == Severity::Error && fault.source.as_ref().is_some_and(|source| source.name() == file)
    };
    faults.iter().filter(is_there).cloned().collect()
}

//! `wiki`: brings the pages up to date, or only says which are not.

use std::collections::BTreeSet;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_code::link::Binder;
use intentc_code::wiki::{self, FOLDER, Page, PageState, Subject};
use intentc_spec::requirement::Requirement;
use serde::Serialize;
use walkdir::WalkDir;

use super::{bound_symbols, bound_tests, distinct};
use crate::{Error, Result, Workspace, files};

#[derive(Debug, Serialize)]
pub struct WikiPage {
    pub file: String,
    /// As it was found.
    pub state: PageState,
}

#[derive(Debug, Serialize)]
pub struct WikiReport {
    pub folder: &'static str,
    pub pages: Vec<WikiPage>,
    #[serde(skip)]
    pub faults: Diagnostics,
}

impl Workspace {
    /// Unless it `writes`, it changes nothing.
    pub fn wiki(&self, writes: bool) -> Result<WikiReport> {
        let (corpus, graph) = (self.corpus(), self.code_graph()?);
        // Its pages would be taken for those of code that is gone.
        if let Some(failure) = graph.warnings.iter().find(|warning| warning.code == "provider-failed") {
            return Err(Error::environment(Diagnostic::error("provider-failed", &failure.message)));
        }
        let binder = Binder::new(&graph);
        let subjects = corpus.knowledge.requirements.values().map(|requirement: &Requirement| {
            let contracts = || corpus.contracts_of(&requirement.id);
            Subject {
                requirement,
                contracts: contracts().map(|contract| contract.source.name()).collect(),
                symbols: distinct(contracts().flat_map(|contract| bound_symbols(&binder, contract))),
                tests: distinct(contracts().flat_map(|contract| bound_tests(&binder, contract))),
            }
        });
        let generated = wiki::pages(&graph, &subjects.collect::<Vec<_>>());
        let found =
            WalkDir::new(self.root.join(FOLDER)).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let present: BTreeSet<String> =
            found.map(|entry| self.name_of(entry.path())).filter(|path| path.ends_with(".md")).collect();
        let mut report = WikiReport { folder: FOLDER, pages: Vec::new(), faults: graph.warnings.clone() };
        for path in present.iter().chain(generated.keys()).collect::<BTreeSet<_>>() {
            let body = generated.get(path).map(String::as_str);
            match self.page(path, present.contains(path), body) {
                Ok(page) if page.state == PageState::Fresh && body.is_none() => {}
                Ok(Page { state, text }) => {
                    if writes && state != PageState::Fresh {
                        report.faults.extend(kept(path, state, text.is_some()));
                        self.replace(path, text.as_deref())?;
                    }
                    report.pages.push(WikiPage { file: path.clone(), state });
                }
                Err(error) => report.faults.extend(error.diagnostics),
            }
        }
        Ok(report)
    }

    fn page(&self, path: &str, is_present: bool, generated: Option<&str>) -> Result<Page> {
        let existing = is_present.then(|| self.read(path)).transpose()?;
        let refusal = |why| Diagnostic::error("bad-page", format!("{path} was left as it is: {why}"));
        Ok(Page::of(existing.as_ref().map(|source| source.text()), generated).map_err(refusal)?)
    }

    fn replace(&self, path: &str, text: Option<&str>) -> Result<()> {
        let place = self.root.join(path);
        match text {
            Some(text) => files::write(&place, text),
            None => std::fs::remove_file(&place).map_err(|fault| files::unwritable(&place, &fault)),
        }
    }
}

fn kept(path: &str, state: PageState, has_text: bool) -> Option<Diagnostic> {
    let what = match state {
        PageState::Edited => "was edited inside its generated part; the lines that differ are now below that part",
        PageState::Orphaned if has_text => "is about something that is gone; what people wrote in it is kept",
        _ => return None,
    };
    Some(Diagnostic::warning("page-kept", format!("{path} {what}")))
}

//! A user's own suite: a TOML file of requests, each with the intent that it should give.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Hash, Source, did_you_mean, from_toml, quoted_list};
use intentc_engine::{Result, Workspace, files};
use intentc_ir::{Context, Extension, Intent, Type, Vocabulary};
use serde::Deserialize;
use toml::Spanned;

use crate::worlds::{self, TestSystem};
use crate::{Case, Expected, FreeText, Suite};

pub(crate) const VERSION: u32 = 1;
pub(crate) const CODE: &str = "bad-suite";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// Relative to the suite. Without it, the workspace's.
    vocabulary: Option<PathBuf>,
    #[serde(default)]
    free_text: Vec<Spanned<String>>,
    /// Test systems, by the names that the vocabulary has for its backends.
    #[serde(default)]
    backends: IndexMap<Spanned<String>, TestSystem>,
    #[serde(default)]
    cases: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: Option<Spanned<String>>,
    group: Option<String>,
    request: Spanned<String>,
    #[serde(default)]
    context: Context,
    /// In the intent language. None if the request cannot be served as it stands.
    expected: Option<Spanned<String>>,
}

/// Reads `source` as the suite at `path`, which need not be written yet. Each case's context starts with the workspace's.
pub fn read(source: &Source, path: &Path, workspace: &Workspace) -> Result<Suite> {
    check_version(source)?;
    let file: File = from_toml(source, CODE)?;
    let vocabulary = Arc::new(match &file.vocabulary {
        Some(own) => Vocabulary::default().extended(&[Extension::read(&files::read(&path.with_file_name(own))?)?])?,
        None => workspace.vocabulary()?.clone(),
    });
    if vocabulary.operations().is_empty() {
        let help = "name a file with `vocabulary = \"FILE\"`, or run it in a workspace that has one";
        return Err(Diagnostic::error(CODE, "the suite's vocabulary has no operation")
            .in_source(source)
            .help(help)
            .into());
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (mut ids, mut cases, mut faults) = (HashSet::new(), Vec::new(), file.check_backends(&vocabulary, workspace));
    faults.extend(file.check_free_text(&vocabulary));
    let free_text = FreeText(file.free_text.iter().map(|named| named.get_ref().clone()).collect());
    let systems = file.backends.into_iter().map(|(name, system)| (name.into_inner(), system)).collect();
    let (world, standing_in) = worlds::of_suite(&vocabulary, &free_text, &systems, folder, workspace)?.unzip();
    let notes = standing_in.filter(|ops| !ops.is_empty()).map(|ops| {
        format!("These operations ran against a stand-in: {}.", quoted_list(ops.iter().map(String::as_str)))
    });
    for written in &file.cases {
        let id = written.id();
        if !ids.insert(id.clone()) {
            let place = written.id.as_ref().unwrap_or(&written.request).span();
            let twice = Diagnostic::error(CODE, format!("the case `{id}` is given twice"));
            faults.push(twice.at(place).help("remove one, or give each an `id` of its own"));
        }
        let mut case = Case {
            id,
            group: written.group.clone().unwrap_or_else(|| name.clone()),
            request: written.request.get_ref().clone(),
            context: written.context.clone(),
            vocabulary: vocabulary.clone(),
            expected: Expected::Question,
            rules: None,
            world: world.clone(),
            native: None,
            free_text: free_text.clone(),
        };
        case.start_context_with(&workspace.standing_context());
        match written.expected(&case, source) {
            Ok(expected) => cases.push(Case { expected, ..case }),
            Err(more) => faults.extend(more),
        }
    }
    Ok(faults.in_source(source).or(Suite { name, cases, notes: notes.into_iter().collect() })?)
}

pub(crate) fn check_version(source: &Source) -> Result<()> {
    Ok(intentc_base::check_version(source, "suite", CODE, VERSION)?)
}

impl File {
    fn check_free_text(&self, vocabulary: &Vocabulary) -> Diagnostics {
        let texts = vocabulary.operations().iter().flat_map(|(op, operation)| {
            let params = operation.params.iter().filter(|(_, param)| param.ty == Type::string());
            params.map(move |(name, _)| format!("{op}.{name}"))
        });
        let texts: Vec<String> = texts.collect();
        let fault = |named: &Spanned<String>| {
            let message = format!("`{}` is not OPERATION.PARAMETER for a parameter of type `string`", named.get_ref());
            Diagnostic::error(CODE, message)
                .at(named.span())
                .help(did_you_mean(named.get_ref(), texts.iter().map(String::as_str)))
        };
        self.free_text.iter().filter(|named| !texts.contains(named.get_ref())).map(fault).collect()
    }

    fn check_backends(&self, vocabulary: &Vocabulary, workspace: &Workspace) -> Diagnostics {
        let named = || vocabulary.operations().values().filter_map(|operation| operation.backend.as_deref());
        let fault = |(key, system): (&Spanned<String>, &TestSystem)| {
            let name = key.get_ref();
            let fault = if named().all(|used| used != name) {
                Diagnostic::error(CODE, format!("no operation has the backend `{name}`"))
                    .help(did_you_mean(name, named()))
            } else if system.is_real(name, workspace) {
                Diagnostic::error(CODE, format!("this is the workspace's real backend `{name}`"))
                    .help("point it at a test system")
            } else {
                return None;
            };
            Some(fault.at(key.span()))
        };
        self.backends.iter().filter_map(fault).collect()
    }
}

impl Written {
    /// By default the request itself, so that adding a case changes no other's id.
    fn id(&self) -> String {
        match (&self.id, self.request.get_ref()) {
            (Some(id), _) => id.get_ref().clone(),
            (None, request) if self.context == Context::default() => request.clone(),
            (None, request) => format!("{request} ({})", Hash::of("context", 1, &self.context).short()),
        }
    }

    fn expected(&self, case: &Case, source: &Source) -> std::result::Result<Expected, Diagnostics> {
        if case.request.trim().is_empty() {
            return Err(Diagnostic::error(CODE, "the request is empty").at(self.request.span()).into());
        }
        if case.id.trim().is_empty() || case.group.trim().is_empty() {
            return Err(Diagnostic::error(CODE, "this case's `id` or `group` is empty").at(self.request.span()).into());
        }
        let misfits = case.context.check(&case.vocabulary).into_iter();
        misfits.map(|fault| fault.at(self.request.span())).collect::<Diagnostics>().or(())?;
        let Some(text) = &self.expected else { return Ok(Expected::Question) };
        // A place inside the intent is one in the file too, unless escapes spell it differently there.
        let start = source.text()[text.span()].find(text.get_ref()).map(|offset| text.span().start + offset);
        let located = |mut fault: Diagnostic| {
            let inner = start.zip(fault.span).map(|(start, span)| start + span.start..start + span.end);
            fault.source = None;
            fault.at(inner.unwrap_or(text.span()))
        };
        Intent::parse(&Source::new("expected", text.get_ref().as_str()))
            .and_then(|intent| match intent.inputs.is_empty() {
                true => case.validate(&intent),
                false => Err(Diagnostic::error(CODE, "an expected intent cannot have inputs").into()),
            })
            .map(|valid| Expected::Intent(valid.intent().clone()))
            .map_err(|faults| faults.into_iter().map(located).collect())
    }
}

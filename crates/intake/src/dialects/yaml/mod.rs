//! The YAML dialect: FOLDER nodes are documents and ATOMIC nodes their clauses, in a list or under a single root.

mod tree;

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Source, did_you_mean};

use self::tree::{Node, bad_yaml};
use crate::candidate::{Body, Candidate, Clause, Fields, Scenario, Step, Text, claimed_status};
use intentc_spec::{Keyword, Link, RequirementId};

const ORIGIN: &str = "imported-yaml";
const EXAMPLE: &str = "write requirements like this:

requirements:
  - id: door
    title: Locker door
    type: FOLDER
    children:
      - id: latch
        title: Latch
        type: ATOMIC
        statement: The door MUST latch when pushed shut.";

pub fn recognises(source: &Source) -> bool {
    let name = source.name().to_lowercase();
    let mut lines = source.text().trim_start_matches('\u{feff}').lines();
    let first = lines.clone().find(|line| !matches!(line.trim(), "" | "---") && !line.trim_start().starts_with('#'));
    let key = first.and_then(|line| line.split_once(':')).map(|(key, _)| key);
    let opens_with_key = matches!(key, Some("requirements" | "requirement" | "root" | "id" | "name" | "type"))
        && source.text().contains("children:");
    name.ends_with(".yaml")
        || name.ends_with(".yml")
        || (opens_with_key && !name.ends_with(".md") && !lines.any(|line| line.starts_with("<!--")))
}

pub fn read(source: &Source, faults: &mut Diagnostics) -> Vec<Candidate> {
    let Some(documents) = tree::parse(source.text(), faults) else { return Vec::new() };
    if let Some(second) = documents.get(1) {
        faults.push(bad_yaml("a second YAML document starts here", second.span).help("give each its own file"));
    }
    let form =
        if documents.first().and_then(|top| top.get("requirements")).is_some() { Form::List } else { Form::Root };
    let mut reader = Reader { source, form, faults, owners: HashMap::new(), folders: Vec::new() };
    documents.first().and_then(|top| reader.top(top));
    let candidates = reader.finish();
    if candidates.is_empty() && !faults.has_errors() {
        faults.push(Diagnostic::error("import-empty", format!("{} has no FOLDER node", source.name())).help(EXAMPLE));
    }
    candidates
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    List,
    Root,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    Atomic,
}

/// A document being gathered from a FOLDER and its ATOMIC children.
#[derive(Default)]
struct Folder {
    /// Absent if the id is at fault. The rest is still read, for its own faults.
    id: Option<RequirementId>,
    written_id: Text,
    title: Text,
    fields: Fields,
    trace: Vec<Text>,
    /// The ids of nodes, as written.
    dependencies: Vec<Text>,
}

struct Reader<'a> {
    source: &'a Source,
    form: Form,
    faults: &'a mut Diagnostics,
    /// For each node's id, in upper case, the document that it is part of.
    owners: HashMap<String, Option<RequirementId>>,
    folders: Vec<Folder>,
}

impl Reader<'_> {
    fn top(&mut self, top: &Node) -> Option<()> {
        if self.form == Form::List {
            top.expect_keys("the file", &["requirements"], self.faults)?;
            self.children(top, "requirements", None);
            return Some(());
        }
        let mut root = top;
        if let Some((key, wrapped)) = ["root", "requirement"].into_iter().find_map(|key| Some((key, top.get(key)?))) {
            top.expect_keys("the file", &[key], self.faults)?;
            root = wrapped;
        } else if top.get("id").is_none() && top.get("children").is_none() {
            let message = "expected `requirements:` with a list, or a root node with `id` and `children`";
            self.faults.push(bad_yaml(message, top.span).help(EXAMPLE));
            return None;
        }
        root.expect_keys("the root", self.keys(Kind::Folder), self.faults)?;
        root.required("id", self.faults);
        self.warn_of_status(root);
        for key in ["scenarios", "dependencies", "questions"] {
            if let Some(first) = root.list(key, self.faults).first() {
                let message = format!("the root becomes no document, so its {key} are left out");
                let warning = Diagnostic::warning("import-left-out", message).at(first.span);
                self.faults.push(warning.help("move them to a FOLDER"));
            }
        }
        self.children(root, "children", None);
        Some(())
    }

    fn keys(&self, kind: Kind) -> &'static [&'static str] {
        match (self.form, kind) {
            (Form::List, Kind::Folder) => {
                &["id", "title", "type", "status", "description", "dependencies", "questions", "scenarios", "children"]
            }
            (Form::List, Kind::Atomic) => &["id", "title", "type", "statement", "dependencies", "scenarios"],
            (Form::Root, Kind::Folder) => {
                &["id", "name", "type", "status", "description", "dependencies", "questions", "scenarios", "children"]
            }
            (Form::Root, Kind::Atomic) => &["id", "name", "type", "description", "dependencies", "scenarios"],
        }
    }

    fn warn_of_status(&mut self, node: &Node) {
        let status = node.optional("status", self.faults);
        self.faults.extend(status.as_ref().and_then(claimed_status));
    }

    /// `parent` is an index into `folders`.
    fn children(&mut self, node: &Node, key: &str, parent: Option<usize>) {
        for child in node.list(key, self.faults) {
            let misplaced = match (self.kind(child), parent) {
                (None, _) => continue,
                (Some(Kind::Atomic), None) => "an ATOMIC node must be among the `children` of a FOLDER below the top",
                (Some(Kind::Folder), Some(_)) if self.form == Form::List => "FOLDER nodes do not nest in the list form",
                (Some(Kind::Atomic), Some(parent)) => {
                    self.atomic(child, parent);
                    continue;
                }
                (Some(Kind::Folder), _) => {
                    self.folder(child);
                    continue;
                }
            };
            self.faults.push(bad_yaml(misplaced, child.span));
        }
    }

    fn kind(&mut self, node: &Node) -> Option<Kind> {
        let written = node.required("type", self.faults)?;
        let kind = match written.value.to_uppercase().as_str() {
            "FOLDER" => Kind::Folder,
            "ATOMIC" => Kind::Atomic,
            _ => {
                let help = did_you_mean(&written.value, ["FOLDER", "ATOMIC"]);
                self.faults.push(bad_yaml(format!("unknown type `{}`", written.value), written.span).help(help));
                return None;
            }
        };
        node.expect_keys(&format!("a node of type {}", written.value), self.keys(kind), self.faults)?;
        Some(kind)
    }

    /// The node's id as written and, if it is sound, in upper case with hyphens for dots.
    fn id(&mut self, node: &Node) -> (Text, Option<String>) {
        let Some(written) = node.required("id", self.faults) else { return (Text::default(), None) };
        let id = written.value.to_ascii_uppercase().replace('.', "-");
        let fault = if RequirementId::parse(&format!("REQ-{id}")).is_none() {
            Diagnostic::error("import-bad-id", format!("`{}` is not an id", written.value))
                .help("an id is ASCII letters and digits joined by hyphens or dots; the title may be any text")
        } else if self.owners.contains_key(&written.value.to_ascii_uppercase()) {
            Diagnostic::error("import-duplicate-id", format!("`{}` is the id of an earlier node", written.value))
        } else {
            return (written, Some(id));
        };
        self.faults.push(fault.at(written.span));
        (written, None)
    }

    fn folder(&mut self, node: &Node) {
        let (written_id, id) = self.id(node);
        let id = id.and_then(|id| {
            let as_it_is = RequirementId::parse(&id).filter(|_| self.form == Form::Root);
            as_it_is.or_else(|| RequirementId::parse(&format!("REQ-{id}")))
        });
        self.owners.entry(written_id.value.to_ascii_uppercase()).or_insert(id.clone());
        self.warn_of_status(node);
        let title = node.required(if self.form == Form::List { "title" } else { "name" }, self.faults);
        let problem = node.optional("description", self.faults).or(title.clone()).unwrap_or_default();
        let questions = node.list("questions", self.faults).iter().filter_map(|one| one.text(self.faults)).collect();
        let index = self.folders.len();
        self.folders.push(Folder {
            id: id.filter(|_| title.is_some()),
            written_id,
            title: title.unwrap_or_default(),
            fields: Fields { problem, questions, ..Fields::default() },
            ..Folder::default()
        });
        self.scenarios_and_dependencies(node, index);
        self.children(node, "children", Some(index));
    }

    fn atomic(&mut self, node: &Node, parent: usize) {
        let (written_id, id) = self.id(node);
        self.owners.entry(written_id.value.to_ascii_uppercase()).or_insert(self.folders[parent].id.clone());
        let (title, text) = match self.form {
            Form::List => (node.required("title", self.faults), node.required("statement", self.faults)),
            Form::Root => (node.optional("name", self.faults), node.required("description", self.faults)),
        };
        self.scenarios_and_dependencies(node, parent);
        let folder = &mut self.folders[parent];
        let (Some(document), Some(id), Some(text)) = (&folder.id, id, text) else {
            folder.id = None;
            return;
        };
        let prefix = format!("{document}-");
        let extending = [id.clone(), format!("REQ-{id}")].into_iter().find(|id| id.starts_with(&prefix));
        let id = extending.filter(|_| self.form == Form::Root).unwrap_or(prefix + &id);
        // A clause has no title, so this is where it stays searchable.
        folder.trace.extend(title.map(|title| Text::new(format!("{id}: {}", title.value), title.span)));
        let source_id = Some(written_id.value).filter(|written| self.form == Form::Root && *written != id);
        folder.fields.clauses.push(Clause { id, source_id, text });
    }

    fn scenarios_and_dependencies(&mut self, node: &Node, folder: usize) {
        for scenario in node.list("scenarios", self.faults) {
            let scenario = self.scenario(scenario);
            self.folders[folder].fields.scenarios.extend(scenario);
        }
        for dependency in node.list("dependencies", self.faults) {
            self.folders[folder].dependencies.extend(dependency.text(self.faults));
        }
    }

    fn scenario(&mut self, node: &Node) -> Option<Scenario> {
        let keys: &[&str] =
            if self.form == Form::List { &["name", "given", "when", "then"] } else { &["name", "steps"] };
        node.expect_keys("a scenario", keys, self.faults)?;
        let name = node.required("name", self.faults);
        let steps: Vec<_> = match self.form {
            Form::List => [(Keyword::Given, "given"), (Keyword::When, "when"), (Keyword::Then, "then")]
                .map(|(keyword, key)| Some((keyword, node.required(key, self.faults)?)))
                .into(),
            Form::Root => node.list("steps", self.faults).iter().map(|step| self.step(step)).collect(),
        };
        let steps = steps.into_iter().map(|step| step.map(|(keyword, text)| Step { keyword, text, table: Vec::new() }));
        Some(Scenario { name: name?, steps: steps.collect::<Option<_>>()? })
    }

    fn step(&mut self, node: &Node) -> Option<(Keyword, Text)> {
        node.expect_keys("a step", &["keyword", "content"], self.faults)?;
        let (written, content) = (node.required("keyword", self.faults), node.required("content", self.faults));
        let written = written?;
        let keyword = match written.value.to_uppercase().as_str() {
            "GIVEN" | "假设" => Keyword::Given,
            "WHEN" | "当" => Keyword::When,
            "THEN" | "那么" => Keyword::Then,
            "AND" | "并且" => Keyword::And,
            "BUT" | "但是" => Keyword::But,
            _ => {
                let warning = Diagnostic::warning("import-step-keyword", format!("`{}` is read as AND", written.value));
                let help = did_you_mean(&written.value, ["GIVEN", "WHEN", "THEN", "AND", "BUT"]);
                self.faults.push(warning.at(written.span).help(help));
                Keyword::And
            }
        };
        Some((keyword, content?))
    }

    /// Lifts each dependency to the document that owns the node, and drops those inside one document.
    fn finish(self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for mut folder in self.folders {
            let mut linked: HashSet<&RequirementId> = folder.id.iter().collect();
            for Text { value, span } in folder.dependencies {
                match self.owners.get(&value.to_ascii_uppercase()) {
                    Some(Some(id)) if linked.insert(id) => {
                        folder.fields.dependencies.push(Link { id: id.clone(), span })
                    }
                    Some(_) => {}
                    None => self.faults.push(
                        Diagnostic::error("import-dangling-link", format!("the dependency `{value}` names no node"))
                            .at(span)
                            .help("name the `id` of a FOLDER or ATOMIC node of this file, other than the root"),
                    ),
                }
            }
            let Some(id) = folder.id else { continue };
            candidates.push(Candidate {
                title: folder.title.value,
                tags: vec![ORIGIN.to_owned()],
                origin: Some(ORIGIN.to_owned()),
                source_id: Some(folder.written_id.value)
                    .filter(|written| self.form == Form::Root && written != id.as_str()),
                file_stem: id.as_str().to_lowercase(),
                id,
                body: Body::Fields(folder.fields),
                trace: folder.trace,
                source: self.source.clone(),
                span: folder.written_id.span,
                is_named_here: false,
            });
        }
        candidates
    }
}

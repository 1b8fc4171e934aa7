//! A contract's front matter.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, Span, did_you_mean};

use super::Level;
use super::lines::{Line, bullet, unquoted};
use crate::{ContractId, Link, RequirementId};

const KEYS: [&str; 10] =
    ["spec", "name", "inherits", "satisfies", "depends", "tags", "risk", "lang", "estimate", "capability"];
const LEVELS: [(&str, Level); 4] =
    [("task", Level::Task), ("project", Level::Project), ("org", Level::Org), ("capability", Level::Capability)];

pub struct Front {
    pub level: Level,
    pub span: Span,
    pub name: Option<String>,
    pub inherits: Option<Link<String>>,
    pub satisfies: Vec<Link<RequirementId>>,
    pub depends: Vec<Link<ContractId>>,
    pub tags: Vec<String>,
    pub risk: Option<&'static str>,
}

struct Entry {
    key: String,
    value: String,
    span: Span,
}

/// Reads the front matter, and gives the lines after it.
pub fn read<'l, 'a>(lines: &'l [Line<'a>], faults: &mut Diagnostics) -> Option<(Front, &'l [Line<'a>])> {
    let lines = &lines[lines.iter().take_while(|line| line.text.is_empty()).count()..];
    let first = lines.first().map(|line| line.span).unwrap_or_default();
    let lines = &lines[usize::from(lines.first().is_some_and(|line| line.text == "---"))..];
    let Some(end) = lines.iter().position(|line| line.text == "---") else {
        let fault = Diagnostic::error("front-matter", "this contract has no front matter that ends in `---`");
        faults.push(fault.at(first).help("start it with the two lines `spec: task` and `---`"));
        return None;
    };
    let mut front = Front {
        level: Level::Task,
        span: first,
        name: None,
        inherits: None,
        satisfies: Vec::new(),
        depends: Vec::new(),
        tags: Vec::new(),
        risk: None,
    };
    let mut seen = HashSet::new();
    for entry in entries(&lines[..end], faults) {
        let outcome = match seen.contains(&entry.key) {
            true => Err(Diagnostic::error("repeated-key", format!("`{}` is given twice", entry.key))),
            false => front.set(&entry),
        };
        faults.extend(outcome.err().map(|fault| fault.at(entry.span)));
        seen.insert(entry.key);
    }
    if !seen.contains("spec") {
        let fault = Diagnostic::error("front-matter", "the front matter has no `spec:`");
        faults.push(fault.at(first).help("add `spec: task`"));
    }
    Some((front, &lines[end + 1..]))
}

fn entries(lines: &[Line], faults: &mut Diagnostics) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut in_block_list = false;
    for line in lines.iter().filter(|line| !line.text.is_empty() && !line.text.starts_with('#')) {
        let is_name = line.text.get(..4).is_some_and(|key| key.eq_ignore_ascii_case("name"));
        let text = line.text.split_once(" # ").filter(|_| !is_name).map_or(line.text, |(text, _)| text.trim_end());
        match (entries.last_mut(), bullet(text), text.split_once([':', '：'])) {
            (Some(last), Some(item), _) if in_block_list => {
                last.value.extend([",", item]);
                last.span = last.span.to(line.span);
            }
            (Some(last), _, None) if last.value.starts_with('[') && !last.value.contains(']') => {
                last.value.extend([" ", text]);
                last.span = last.span.to(line.span);
            }
            (.., Some((key, value))) => {
                in_block_list = value.trim().is_empty();
                entries.push(Entry { key: key.trim().to_lowercase(), value: value.trim().to_owned(), span: line.span });
            }
            _ => faults.push(Diagnostic::error("front-matter", "this line is not `key: value`").at(line.span)),
        }
    }
    entries
}

/// The items of `[a, b]` or `a, b`.
pub fn list(value: &str) -> Result<Vec<&str>, Diagnostic> {
    let items = match value.strip_prefix('[') {
        Some(rest) => rest.strip_suffix(']').ok_or(Diagnostic::error("bad-value", "this list does not end in `]`"))?,
        None => value,
    };
    Ok(items.split([',', '，', '、']).map(unquoted).filter(|item| !item.is_empty()).collect())
}

/// The one of `choices` that `value` is, in any case.
pub fn choice(key: &str, value: &str, choices: &[&'static str]) -> Result<&'static str, Diagnostic> {
    let value = unquoted(value);
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(value)).ok_or_else(|| {
        Diagnostic::error("bad-value", format!("`{value}` is not a value of `{key}`"))
            .help(did_you_mean(value, choices.iter().copied()))
    })
}

impl Front {
    fn set(&mut self, Entry { key, value, span }: &Entry) -> Result<(), Diagnostic> {
        let span = *span;
        match key.as_str() {
            "spec" => {
                let name = choice(key, value, &LEVELS.map(|(name, _)| name))?;
                self.level = LEVELS.iter().find(|(known, _)| *known == name).map_or(self.level, |(_, level)| *level);
                self.span = span;
            }
            "name" => self.name = Some(unquoted(value).to_owned()).filter(|name| !name.is_empty()),
            "inherits" => match list(value)?[..] {
                [parent] => self.inherits = Some(Link { id: parent.to_owned(), span }),
                _ => return Err(Diagnostic::error("bad-value", "`inherits` must name exactly one parent")),
            },
            "satisfies" => {
                for item in list(value)? {
                    let id = RequirementId::parse(item).ok_or_else(|| {
                        Diagnostic::error("bad-value", format!("`{item}` is not a requirement's id"))
                            .help("write a list such as `[REQ-A, REQ-B]`")
                    })?;
                    self.satisfies.push(Link { id, span });
                }
            }
            "depends" => self.depends.extend(list(value)?.into_iter().map(|id| Link { id: ContractId::new(id), span })),
            "tags" => self.tags.extend(list(value)?.into_iter().map(str::to_owned)),
            "risk" => self.risk = Some(choice(key, value, &["A", "B", "C"])?),
            "lang" => {
                for language in list(value)? {
                    choice(key, language, &["en", "zh", "both"])?;
                }
            }
            "estimate" | "capability" => {}
            _ => {
                let fault = Diagnostic::error("unknown-key", format!("`{key}` is not a key of a contract"));
                return Err(fault.help(did_you_mean(key, KEYS)));
            }
        }
        Ok(())
    }
}

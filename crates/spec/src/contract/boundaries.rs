//! What a contract's constraints and boundaries enforce: allowed and forbidden paths, banned text and symbols.

use intentc_base::{Diagnostic, Diagnostics, Span};

use super::banned::{self, Banned, Setting};
use super::body::{Body, Part};
use super::lines::{Form, Item, find_phrase, mentions};
use super::path_list::{self, PathList, is_clearly_path, names_path};
use super::path_set::{PathSet, Reach};
use super::symbols::{self, Symbol};

/// A rule is gone through again for each path and fragment in it.
const LONGEST_RULE: usize = 10_000;

const NEGATIONS: &[&str] = &[
    "not",
    "no",
    "never",
    "don't",
    "don’t",
    "cannot",
    "nothing",
    "forbidden",
    "disallowed",
    "read-only",
    "readonly",
    "read only",
    "off limits",
    "off-limits",
    "untouched",
    "unchanged",
    "不",
    "禁",
    "勿",
    "只读",
];
const CHANGES: &[&str] = &[
    "modify",
    "modifying",
    "modified",
    "modifications",
    "modification",
    "change",
    "changes",
    "changing",
    "changed",
    "edit",
    "edits",
    "editing",
    "edited",
    "touch",
    "touching",
    "touched",
    "alter",
    "update",
    "delete",
    "remove",
    "rename",
    "create",
    "overwrite",
    "write",
    "add",
    "commit",
    "修改",
    "改动",
    "更改",
    "变更",
    "编辑",
    "删除",
    "触碰",
    "改",
    "动",
];
/// With `NEGATIONS` and `CHANGES`, the words that may come before a forbidden path without narrowing the rule.
const FILLERS: &[&str] = &[
    "do",
    "must",
    "should",
    "shall",
    "may",
    "you",
    "please",
    "ever",
    "make",
    "leave",
    "avoid",
    "allowed",
    "any",
    "anything",
    "all",
    "everything",
    "new",
    "the",
    "file",
    "files",
    "code",
    "contents",
    "folder",
    "directory",
    "in",
    "under",
    "inside",
    "within",
    "to",
    "of",
    "or",
    "and",
    ",",
    ":",
    "：",
    "要",
    "得",
    "能",
    "应",
    "止",
    "允许",
    "严",
    "请",
    "任何",
    "或",
];

#[derive(Default)]
pub struct Boundaries {
    pub allowed: PathSet,
    pub forbidden: PathSet,
    pub banned: Vec<Banned>,
    pub symbols: Vec<Symbol>,
    pub allowed_symbols: Vec<Symbol>,
    pub forbidden_symbols: Vec<Symbol>,
    pub labels: Vec<(String, Span)>,
}

pub fn read(body: &Body, faults: &mut Diagnostics) -> Boundaries {
    let mut boundaries = Boundaries::default();
    let mut lead: Option<&(Part, Item)> = None;
    let faults_before = faults.len();
    for (index, entry @ (part, item)) in body.items.iter().enumerate().filter(|(_, (_, item))| item.form != Form::Code)
    {
        // "Do not use:" leads into the bullets under it.
        lead = lead.filter(|(of, lead)| {
            of == part && item.form == Form::Bullet && (lead.form != Form::Bullet || item.indent > lead.indent)
        });
        let own = ["[ ] ", "[x] "].iter().find_map(|tick| item.text.strip_prefix(tick)).unwrap_or(&item.text);
        let led = lead.map_or(own.to_owned(), |(_, lead)| format!("{} {own}", lead.text));
        let is_bullet_at = |at: Option<usize>| {
            at.and_then(|at| body.items.get(at)).is_some_and(|(of, item)| of == part && item.form == Form::Bullet)
        };
        let label = symbols::label(own).filter(|_| matches!(part, Part::Allowed | Part::Forbidden | Part::MustNot));
        boundaries.labels.extend(label.map(|label| (label.to_owned(), item.span)));
        let outcome = match part {
            Part::Must | Part::MustNot | Part::Decided | Part::Allowed | Part::Forbidden
                if led.len() > LONGEST_RULE =>
            {
                Err(Diagnostic::error("bad-value", format!("this rule has more than {LONGEST_RULE} bytes"))
                    .help("split it into bullets"))
            }
            Part::Must | Part::MustNot | Part::Decided | Part::Allowed | Part::Forbidden if is_line_ratio(own) => {
                Err(Diagnostic::error("rule-not-enforced", "intentc does not enforce `line ratio`")
                    .help("remove it, or check it in a test"))
            }
            Part::Allowed
                if is_bullet_at(Some(index + 1)) && is_subheading(item, is_bullet_at(index.checked_sub(1))) =>
            {
                Err(Diagnostic::error(
                    "unknown-heading",
                    "this reads as a subheading, so the paths below it are in doubt",
                )
                .help("put paths under `### Allowed Changes` or `### Forbidden`"))
            }
            Part::Allowed if let Some(read) = symbols::bounding(own, true, item.span) => {
                read.map(|symbol| boundaries.allowed_symbols.push(symbol))
            }
            Part::Forbidden | Part::MustNot | Part::Must
                if let Some(read) = forbidden_symbol(*part, &led, item.span) =>
            {
                read.map(|symbol| boundaries.forbidden_symbols.push(symbol))
            }
            Part::Allowed => boundaries.allow(own),
            Part::Symbols if item.form == Form::Quote => Ok(()),
            Part::Symbols => symbols::declared(own, item.span).and_then(|(symbol, warning)| {
                boundaries.symbols.push(symbol);
                warning.map_or(Ok(()), Err)
            }),
            Part::Must | Part::Decided => boundaries.prohibit(*part, &led, &led),
            Part::Forbidden => symbols::refuse_bare(&led).and_then(|()| boundaries.prohibit(*part, own, &led)),
            Part::MustNot => boundaries.prohibit(*part, own, &led),
            Part::Intent | Part::Decisions | Part::OutOfScope
                if !banned::fragments(own, Setting::Elsewhere).is_empty() =>
            {
                Err(Diagnostic::warning("rule-not-enforced", "text is not banned in this section")
                    .help("to enforce it, put it under `## Constraints`, `### Must Not`"))
            }
            _ => Ok(()),
        };
        faults.extend(outcome.err().map(|fault| fault.at(item.span)));
        if item.text.ends_with([':', '：']) {
            lead = Some(entry);
        }
    }
    let is_reported = faults[faults_before..].iter().any(|fault| fault.severity == intentc_base::Severity::Error);
    let allows_nothing = boundaries.allowed.patterns().is_empty() && boundaries.allowed_symbols.is_empty();
    if let Some(heading) = body.allowed_heading.filter(|_| allows_nothing && !is_reported) {
        let fault = Diagnostic::error("no-path", "this list of allowed changes names no path");
        faults.push(fault.at(heading).help("list paths such as `src/**`, or `**` to allow any change"));
    }
    boundaries
}

fn is_line_ratio(text: &str) -> bool {
    mentions(text, &["line ratio", "line-ratio", "line_ratio"]) && text.contains(|c: char| c.is_ascii_digit())
}

/// Whether an item above allowed paths might say that they are something else.
fn is_subheading(item: &Item, follows_bullet: bool) -> bool {
    let is_label = item.text.ends_with([':', '：']);
    let is_prose = item.form == Form::Paragraph && !names_path(&item.text);
    (is_label || is_prose) && (follows_bullet || mentions(&item.text, NEGATIONS))
}

fn forbidden_symbol(part: Part, text: &str, span: Span) -> Option<Result<Symbol, Diagnostic>> {
    let (opening, rest) = split_opening(text);
    let is_about_change = mentions(opening, CHANGES) && !mentions(opening, &["add", "write", "create"]);
    let is_prohibition = part != Part::Must || is_about_change && mentions(opening, NEGATIONS);
    symbols::bounding(rest, is_about_change, span).filter(|_| is_prohibition)
}

/// Words such as "Do not modify the", and what follows them.
fn split_opening(whole: &str) -> (&str, &str) {
    let mut text = whole;
    loop {
        text = text.trim_start();
        let bare =
            text.strip_prefix("**").filter(|rest| !rest.starts_with(['/', '.']) && !rest.is_empty()).unwrap_or(text);
        let lower = bare.trim_start().to_ascii_lowercase();
        let opens = |word: &&&str| {
            lower.starts_with(**word) && find_phrase(&lower, word) == Some(0) && {
                let after = &lower[word.len()..];
                !word.ends_with(|c: char| c.is_ascii_alphabetic())
                    || after.starts_with([' ', ',', ':'])
                    || after.starts_with("** ")
            }
        };
        match NEGATIONS.iter().chain(CHANGES).chain(FILLERS).filter(opens).map(|word| word.len()).max() {
            Some(length) => text = &bare.trim_start()[length..],
            None if text.starts_with("** ") && text.len() < whole.len() => text = &text[2..],
            None => break,
        }
    }
    whole.split_at(whole.len() - text.len())
}

/// The paths in "Do not modify `a` or `b`", and whether the words before them hold a negation and a change.
fn after_opening(text: &str) -> (PathList, bool) {
    // A folder may be called `code` or `files`.
    let alone = path_list::read(text);
    if alone.paths.len() == 1 && alone.paths[0].is_ascii() && alone.rest.is_empty() {
        return (alone, false);
    }
    let (opening, text) = split_opening(text);
    let mut list = path_list::read(text);
    // In a sentence, a plain word is a path only if it is marked as one.
    if !opening.is_empty() && !text.starts_with('`') && !list.paths.iter().any(|path| is_clearly_path(path)) {
        list.paths.clear();
    }
    (list, mentions(opening, NEGATIONS) && mentions(opening, CHANGES))
}

fn add_all(set: &mut PathSet, list: &PathList, reach: Reach) -> Result<(), Diagnostic> {
    if list.ambiguous {
        let fault = Diagnostic::error("bad-path", "this may be one path with a space in it, or several");
        return Err(fault.help("put each path in backticks"));
    }
    list.paths.iter().try_for_each(|path| set.add(path, reach)).map_err(|why| Diagnostic::error("bad-path", why))
}

fn refuse_exception(text: &str) -> Result<(), Diagnostic> {
    match path_list::makes_exception(text) {
        true => Err(Diagnostic::error("bad-path", "an exception inside a bullet cannot be enforced")
            .help("list allowed and forbidden paths apart; forbidden wins")),
        false => Ok(()),
    }
}

impl Boundaries {
    fn allow(&mut self, text: &str) -> Result<(), Diagnostic> {
        let list = path_list::read(text);
        if list.paths.is_empty() || mentions(&list.paths[0], NEGATIONS) && !is_clearly_path(&list.paths[0]) {
            return match names_path(text) {
                true if mentions(text, NEGATIONS) && !after_opening(text).1 => Err(contradiction()),
                true if !mentions(text, NEGATIONS) => {
                    Err(Diagnostic::warning("rule-not-enforced", "this is prose, so it allows no path")
                        .help("start the bullet with the path"))
                }
                _ => self.prohibit(Part::Allowed, text, text),
            };
        }
        // What is left when the paths are taken out.
        let words = list.paths.iter().fold(text.to_owned(), |words, path| words.replacen(path, "", 1));
        if list.paths.len() > 1 || !words.trim_matches(['`', ' ']).is_empty() {
            refuse_exception(&words)?;
        }
        let is_refusal = mentions(
            &words,
            &[
                "do not touch)",
                "do not modify)",
                "do not edit)",
                "(read-only)",
                "(forbidden)",
                "（禁止修改）",
                "（只读）",
            ],
        );
        if is_refusal || mentions(&list.rest, NEGATIONS) && !list.rest.starts_with(['—', '-', '#', ':', '：']) {
            return Err(contradiction());
        }
        add_all(&mut self.allowed, &list, Reach::Narrow)
    }

    /// Reads a bullet that may forbid paths or ban text. `led` is `own` after the words that lead into it.
    fn prohibit(&mut self, part: Part, own: &str, led: &str) -> Result<(), Diagnostic> {
        let is_prohibition = matches!(part, Part::MustNot | Part::Forbidden);
        if part == Part::Forbidden && own.starts_with('|') {
            return Err(Diagnostic::error("bad-path", "a table is not read as paths").help("write one bullet for each"));
        }
        let (list, forbids_change) = after_opening(own);
        let stated = banned::fragments(led, Setting::Elsewhere);
        let says_so = forbids_change || mentions(&list.rest, NEGATIONS) && mentions(&list.rest, CHANGES);
        // Under Constraints, a bare `unsafe` or `console.log` is code; under Boundaries, a bare name is a path.
        let is_place = |path: &String| path.contains(['/', '*']) || Banned::searches(path) || is_project_file(path);
        let names_paths = match part {
            _ if says_so => true,
            _ if !stated.is_empty() && !list.paths.iter().any(is_place) => false,
            Part::Forbidden => {
                let is_code = |path: &String| {
                    matches!(path.as_str(), "unsafe" | "f32" | "f64")
                        || own.starts_with(['N', 'n']) && own[1..].starts_with("o `") && !is_place(path)
                };
                !list.paths.iter().any(is_code)
            }
            Part::MustNot => list.paths.iter().any(is_place),
            _ => false,
        };
        let is_forbidding = names_paths && !list.paths.is_empty() && !is_about_a_part(&list.rest);
        if is_forbidding {
            refuse_exception(&list.rest)?;
            add_all(&mut self.forbidden, &list, Reach::Wide)?;
        }
        let is_about_paths = names_paths && !list.paths.is_empty();
        let mut fragments =
            if is_prohibition && !is_about_paths { banned::fragments(led, Setting::Prohibition) } else { stated };
        if fragments.is_empty() && is_prohibition && !is_about_paths && own != led {
            fragments = banned::fragments(own, Setting::Prohibition);
        }
        fragments.retain(|fragment| !(is_about_paths && list.paths.contains(fragment)));
        let is_enforced = is_forbidding || !fragments.is_empty();
        self.banned.extend(fragments.into_iter().map(|fragment| Banned { fragment, rule: led.to_owned() }));
        let unread = if is_forbidding { &list.rest } else { own };
        let (message, help) = match () {
            _ if !is_prohibition && !mentions(own, NEGATIONS) => return Ok(()),
            _ if names_path(unread) && (mentions(own, CHANGES) || !is_enforced && unread.contains("/*")) => (
                "a path here is part of a sentence, so changes to it are not checked",
                "to forbid it, give it a bullet of its own under `### Forbidden`",
            ),
            _ if !is_enforced && own.contains("::") && mentions(own, CHANGES) => (
                "a symbol here is part of a sentence, so changes to it are not checked",
                "to forbid it, write `- rust-atlas: SYMBOL` under `### Forbidden`",
            ),
            _ if !is_enforced && is_prohibition && banned::seems_a_ban(own) => {
                ("this is prose, so it bans no text", "to ban it from all source files, write: Do not use `…`")
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::warning("rule-not-enforced", message).help(help))
    }
}

fn contradiction() -> Diagnostic {
    Diagnostic::error("bad-path", "this is listed as allowed, but seems to forbid a path")
        .help("move it under `### Forbidden`, or put the remark in brackets")
}

fn is_project_file(path: &str) -> bool {
    is_clearly_path(path)
        && path.rsplit_once('.').is_none_or(|(stem, extension)| {
            stem.is_empty() && matches!(extension, "env" | "gitignore" | "github")
                || matches!(extension, "toml" | "lock" | "json" | "yaml" | "yml" | "md" | "txt" | "xml")
        })
}

/// Whether the words after a path narrow the rule to something inside the file, which no tool can check.
fn is_about_a_part(rest: &str) -> bool {
    let part = ["中的", "里的", "内的", "的", "'s", "’s"].iter().find_map(|of| rest.strip_prefix(of));
    part.is_some_and(|part| !["文件", "任何", "所有", "内容"].iter().any(|whole| part.trim_start().starts_with(whole)))
}

//! Path patterns.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

/// These keep a pattern far below the size and the depth at which its automaton cannot be built.
const LONGEST: usize = 1000;
const MOST_BRACES: usize = 32;

/// Path patterns. This is the only glob matcher.
#[derive(Clone, Debug, Default)]
pub struct PathSet {
    patterns: Vec<String>,
    matchers: Vec<Arc<Matcher>>,
}

/// Compiled on first use, since most commands match nothing.
#[derive(Debug)]
struct Matcher {
    globs: Vec<Glob>,
    compiled: OnceLock<GlobSet>,
}

/// How far a pattern that can be read in two ways reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Narrow,
    /// For what is forbidden: `secret/*` covers subfolders, and `*.pem` any folder.
    Wide,
}

impl PathSet {
    /// The error says which pattern is at fault, and why.
    pub fn new(patterns: &[String]) -> Result<PathSet, String> {
        let mut set = PathSet::default();
        patterns.iter().try_for_each(|pattern| set.add(pattern, Reach::Narrow))?;
        Ok(set)
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// The first pattern that covers `path`, which is from the workspace's root, with `/`.
    pub fn covering(&self, path: &str) -> Option<&str> {
        let at = self.matchers.iter().position(|matcher| matcher.compiled().is_match(path))?;
        Some(&self.patterns[at])
    }

    /// Whether one path could be covered by both. It goes by each pattern's fixed start, and so may say yes wrongly.
    pub fn may_meet(&self, other: &PathSet) -> bool {
        let start = |pattern: &'_ String| -> Vec<String> {
            let segments = pattern.split('/').filter(|segment| !matches!(*segment, "" | "."));
            segments.take_while(|segment| !segment.contains(['*', '?', '[', '{'])).map(str::to_owned).collect()
        };
        let meet = |one: &[String], other: Vec<String>| one.iter().zip(&other).all(|(a, b)| a == b);
        self.patterns.iter().map(start).any(|one| other.patterns.iter().any(|pattern| meet(&one, start(pattern))))
    }

    pub(super) fn add(&mut self, pattern: &str, reach: Reach) -> Result<(), String> {
        let globs = globs(pattern, reach).map_err(|why| format!("`{pattern}` is not a path pattern: {why}"))?;
        self.patterns.push(pattern.to_owned());
        self.matchers.push(Arc::new(Matcher { globs, compiled: OnceLock::new() }));
        Ok(())
    }

    pub(super) fn include(&mut self, other: &PathSet) {
        self.patterns.extend_from_slice(&other.patterns);
        self.matchers.extend_from_slice(&other.matchers);
    }
}

impl Matcher {
    fn compiled(&self) -> &GlobSet {
        self.compiled.get_or_init(|| {
            let mut set = GlobSetBuilder::new();
            for glob in &self.globs {
                set.add(glob.clone());
            }
            set.build().expect("short globs that parsed also compile")
        })
    }
}

fn globs(pattern: &str, reach: Reach) -> Result<Vec<Glob>, String> {
    let pattern = pattern.trim().replace('\\', "/");
    let segments: Vec<&str> = pattern.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
    let refusal = match () {
        _ if pattern.is_empty() => Some("it is empty"),
        _ if pattern.len() > LONGEST => Some("it is too long"),
        _ if pattern.matches('{').count() > MOST_BRACES => Some("it has too many braces"),
        _ if pattern.starts_with('!') => Some("`!` makes no exception; list the path under Forbidden"),
        _ if segments.contains(&"..") || pattern.starts_with("~/") || pattern.get(1..3) == Some(":/") => {
            Some("write it from the workspace's root")
        }
        _ => None,
    };
    if let Some(why) = refusal {
        return Err(why.to_owned());
    }
    let is_wild = segments.last().is_some_and(|last| last.contains('*'));
    let anywhere = if reach == Reach::Wide && is_wild && !pattern.contains('/') { "**/" } else { "" };
    let names_folder = !is_wild || pattern.ends_with('/') || reach == Reach::Wide;
    let mut readings: Vec<String> = [literally, with_choices]
        .iter()
        .map(|read| segments.iter().map(|segment| read(&across(segment))).collect::<Vec<_>>().join("/"))
        .map(|glob| if glob.is_empty() { "**".to_owned() } else { format!("{anywhere}{glob}") })
        .collect();
    // A choice such as `{src/a,tests}` may span segments.
    if pattern.contains('{') && pattern.contains(',') {
        readings[1] = readings[1].replace("\\{", "{").replace("\\}", "}");
    }
    readings.dedup();
    let beneath = |glob: &String| (names_folder && !glob.ends_with("**")).then(|| format!("{glob}/**"));
    let build = |glob: String| {
        GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
    };
    let all = readings.iter().flat_map(|glob| [Some(glob.clone()), beneath(glob)]).flatten();
    all.map(|glob| build(glob).map_err(|fault| fault.kind().to_string())).collect()
}

/// `**.rs` crosses folders as `**/*.rs` does.
fn across(segment: &str) -> String {
    match segment.strip_prefix("**").filter(|rest| !rest.is_empty()) {
        Some(rest) => format!("**/*{rest}"),
        None => segment.to_owned(),
    }
}

/// Brackets and braces as they are in names such as `[id].tsx` and `{{name}}`.
fn literally(segment: &str) -> String {
    segment.replace('[', "\\[").replace(']', "\\]").replace('{', "\\{").replace('}', "\\}")
}

/// Brackets as a class of characters, where they are clearly one: `*.[ch]`, `key[0-9]`.
fn with_choices(segment: &str) -> String {
    let inside =
        segment.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(inside, _)| inside.as_bytes());
    let is_range = |range: &[u8]| matches!(range, [low, b'-', high] if low < high);
    match inside.is_some_and(|inside| !inside.is_empty() && (segment.contains("*.[") || inside.chunks(3).all(is_range)))
    {
        true => literally(segment).replace("\\[", "[").replace("\\]", "]"),
        false => literally(segment),
    }
}

//! What a scenario says of its test: a package, a file and a nested title. Runners and the code graph read it alike.

use std::fmt;

use serde::{Deserialize, Serialize};

const SOURCE_SUFFIXES: [&str; 15] =
    ["rs", "py", "go", "java", "kt", "rb", "cs", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selector {
    pub test: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
}

/// Governance records hold this spelling, so it is a stored format.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.package {
            Some(package) => write!(f, "{} ({package})", self.test),
            None => f.write_str(&self.test),
        }
    }
}

impl Selector {
    fn file_and_title(&self) -> Option<(&str, &str)> {
        let splits = ["::", " > "].into_iter().filter_map(|joint| self.test.split_once(joint));
        let (file, title) = splits.min_by_key(|(file, _)| file.len())?;
        let suffix = file.rsplit_once('.')?.1;
        SOURCE_SUFFIXES.contains(&suffix).then(|| (file.trim_start_matches("./"), title))
    }

    pub fn file(&self) -> Option<&str> {
        self.file_and_title().map(|(file, _)| file)
    }

    /// All but the file.
    pub fn title(&self) -> &str {
        self.file_and_title().map_or(&self.test, |(_, title)| title)
    }

    /// Whether it names no file, or the end of `path`.
    pub fn may_be_in(&self, path: &str) -> bool {
        self.file().is_none_or(|file| path.strip_suffix(file).is_some_and(|to| to.is_empty() || to.ends_with('/')))
    }

    /// The ways to cut the title into nested names. A title may hold any of the joints, so none is preferred.
    fn readings(&self) -> Vec<Vec<String>> {
        let title = self.title();
        let (stem, case) = title.split_at(title.find(['[', '(']).unwrap_or(title.len()));
        let owned = |names: Vec<&str>| names.into_iter().map(|name| name.trim().to_owned()).collect::<Vec<_>>();
        let with_case = |mut names: Vec<String>| {
            names.last_mut().into_iter().for_each(|last| last.push_str(case));
            names
        };
        let nested: Vec<&str> = title.split(" > ").collect();
        let mut readings = vec![owned(nested.clone()), vec![title.to_owned()], owned(title.split("::").collect())];
        readings.push(with_case(owned(stem.split("::").flat_map(|name| name.split('.')).collect())));
        readings.push(owned(title.split(['.', '/']).collect()));
        // Go joins subtests with a slash, and has no spaces in them.
        readings.push(vec![nested.join("/").replace(' ', "_")]);
        readings
    }

    /// A function that says whether it names a case that a runner reported, and if so how many of the names around it are left unsaid.
    /// `case` is what follows a parameterised test's name, such as `[2-3]` or `/empty`.
    pub fn case_matcher(&self) -> impl Fn(&[String], &str) -> Option<usize> + use<> {
        let readings = self.readings();
        move |names, case| {
            let fits_last = |wanted: &str, name: &str| {
                let is_case =
                    |rest: &str| case.strip_prefix(rest).is_some_and(|left| left.is_empty() || left.starts_with('/'));
                fills(wanted, name) || wanted.strip_prefix(name).is_some_and(is_case)
            };
            Selector::unsaid(&readings, names, fills, fits_last)
        }
    }

    /// Whether it names a test as it is written, or one of its cases.
    pub fn names_definition(&self, names: &[String]) -> bool {
        let fits = |wanted: &str, name: &str| fills(wanted, name) || fills(name, wanted);
        let is_case = |wanted: &str, name: &str| {
            !name.contains(' ') && wanted.strip_prefix(name).is_some_and(|case| case.starts_with(['[', '(', '/']))
        };
        Selector::unsaid(&self.readings(), names, fits, |wanted, name| fits(wanted, name) || is_case(wanted, name))
            .is_some()
    }

    fn unsaid(
        readings: &[Vec<String>],
        names: &[String],
        fits: impl Fn(&str, &str) -> bool,
        fits_last: impl Fn(&str, &str) -> bool,
    ) -> Option<usize> {
        readings.iter().find_map(|reading| {
            let unsaid = names.len().checked_sub(reading.len())?;
            let mut pairs = reading.iter().zip(&names[unsaid..]).rev();
            let (wanted, name) = pairs.next()?;
            (fits_last(wanted, name) && pairs.all(|(wanted, name)| fits(wanted, name))).then_some(unsaid)
        })
    }
}

/// Whether `title` is `template`, with anything for each `%s`, `$name` or `${…}`.
fn fills(template: &str, title: &str) -> bool {
    if template == title || !template.contains(['%', '$']) {
        return template == title;
    }
    let [first, middle @ .., last] = &fixed_parts(template)[..] else { return false };
    let inside = title.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inside.and_then(|inside| middle.iter().try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

fn fixed_parts(template: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, mark) in template.match_indices(['%', '$']) {
        let rest = &template[at + 1..];
        let length = match mark {
            "%" => rest.starts_with(['s', 'd', 'i', 'f', 'j', 'o', 'p', '#', '$']).then_some(1),
            _ if rest.starts_with('{') => rest.find('}').map(|end| end + 1),
            _ if rest.starts_with(char::is_alphabetic) => {
                Some(rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(rest.len()))
            }
            _ => None,
        };
        if let Some(length) = length.filter(|_| at >= start) {
            parts.push(&template[start..at]);
            start = at + 1 + length;
        }
    }
    parts.push(&template[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(test: &str, names: &[&str], case: &str) -> bool {
        let names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
        Selector { test: test.to_owned(), package: None }.case_matcher()(&names, case).is_some()
    }

    #[test]
    fn a_title_is_whole_names_from_the_end() {
        let python = ["tests", "test_a", "Prices", "test_limit"];
        for test in ["test_limit", "Prices::test_limit", "test_a.Prices.test_limit", "tests/test_a.py::test_limit"] {
            assert!(names(test, &python, "[a.b]"), "{test}");
        }
        assert!(names("Prices::test_limit[a.b]", &python, "[a.b]"));
        for test in ["limit", "test_lim", "Prices", "Other::test_limit", "test_limit[a", "test_limit[c]"] {
            assert!(!names(test, &python, "[a.b]"), "{test}");
        }
        assert!(names("a.test.ts > price > is 1.5, or more", &["price", "is 1.5, or more"], ""));
        assert!(!names("limit", &["weight.limit"], ""));
        assert!(names("TestPrice > no weight", &["shop", "TestPrice"], "/no_weight/again"));
        assert!(!names("no_weight", &["shop", "TestPrice"], "/no_weight"));
    }

    #[test]
    fn a_template_names_each_of_its_cases() {
        assert!(names("adds %i and $other.size", &["adds 1 and 22"], ""));
        assert!(names("costs $5 at 10% off", &["costs $5 at 10% off"], ""));
        assert!(!names("costs $5 at 10% off", &["costs $6 at 10% off"], ""));
        assert!(!names("adds %i grams", &["adds 1 gram"], ""));
    }
}

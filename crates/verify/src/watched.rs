//! Files, and keys of TOML or JSON files, written `PATTERN` and `PATTERN#dotted.key`.

use std::collections::BTreeMap;

use intentc_base::{Hash, decode};
use intentc_spec::contract::PathSet;
use serde_json::{Value, json};

pub(crate) struct Watched(Vec<(PathSet, Option<String>)>);

impl Watched {
    pub fn new(patterns: &[String]) -> Result<Watched, String> {
        let read = |pattern: &String| {
            let (files, key) = pattern.split_once('#').map_or((&**pattern, None), |(files, key)| (files, Some(key)));
            Ok((PathSet::new(&[files.to_owned()])?, key.map(str::to_owned)))
        };
        patterns.iter().map(read).collect::<Result<_, _>>().map(Watched)
    }

    fn keys(&self, path: &str) -> impl Iterator<Item = Option<&str>> {
        self.0.iter().filter(move |(files, _)| files.covering(path).is_some()).map(|(_, key)| key.as_deref())
    }

    pub fn covers(&self, path: &str) -> bool {
        self.keys(path).next().is_some()
    }

    pub fn covers_whole(&self, path: &str) -> bool {
        self.keys(path).any(|key| key.is_none())
    }

    /// The watched keys that the file has, with their values. One that does not parse stands as a whole.
    pub fn values(&self, path: &str, content: &[u8]) -> BTreeMap<&str, Value> {
        let document = decode(path, content).ok().and_then(|source| match path.ends_with(".toml") {
            true => toml::from_str::<Value>(source.text()).ok(),
            false => serde_json::from_str(source.text()).ok(),
        });
        let Some(document) = document else { return [("", json!(Hash::of_bytes(content)))].into() };
        let watched = self.0.iter().filter(|(files, _)| files.covering(path).is_some());
        let value = |key: &str| key.split('.').try_fold(&document, |value, part| value.get(part)).cloned();
        watched.filter_map(|(_, key)| Some((key.as_deref()?, value(key.as_deref()?)?))).collect()
    }
}

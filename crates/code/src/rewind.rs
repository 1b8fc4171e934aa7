//! A changed file with its new tests and its old behaviour, on which those tests ought to fail.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::syntax::{Language, stubbed};
use crate::{Change, Graph, How, Kind, Node};

/// What becomes of a function that was there before. A new one always fails when it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    /// It has its old text again.
    Reverted,
    /// It fails when it is called, for when its old text no longer fits the code around it.
    Failing,
}

fn bytes(graph: &Graph, node: Node) -> Option<Range<usize>> {
    let bytes = &graph.definition(node)?.bytes;
    Some(bytes.start as usize..bytes.end as usize).filter(|bytes| !bytes.is_empty())
}

impl Change<'_> {
    /// `earlier` is the file's old text. `None` if the file is not source code that can be read.
    pub fn rewound(&self, path: &str, earlier: &str, changed: Changed) -> Option<String> {
        let (now, file) = (self.now, self.now.file_at(path)?);
        let (source, language): (_, Language) = (now.text_of(file)?, now.sources.files[file].language);
        let in_old_file = self.before.file_at(path).into_iter().flat_map(|file| self.before.nodes_in(file));
        let old: FxHashMap<&str, Node> = in_old_file.map(|node| (self.before[node].id.as_str(), node)).collect();
        let (mut edits, mut failing) = (Vec::new(), Vec::new());
        for symbol in self.symbols.iter().filter(|symbol| matches!(symbol.how, How::Added | How::Changed)) {
            let own = &now[symbol.node];
            let has_behaviour = matches!(own.kind, Kind::Function | Kind::Method | Kind::Constant | Kind::Variable);
            let Some(place) =
                bytes(now, symbol.node).filter(|_| own.file == file && has_behaviour && !own.is_test_code)
            else {
                continue;
            };
            let old_text = old.get(own.id.as_str()).and_then(|node| earlier.get(bytes(&self.before, *node)?));
            match old_text.filter(|_| changed == Changed::Reverted || !own.kind.is_callable()) {
                Some(text) => edits.push((place, text.to_owned())),
                None if own.kind.is_callable() => failing.push(place),
                None => {}
            }
        }
        edits.extend(stubbed(language, path, source.text(), &failing));
        edits.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
        let (mut text, mut done) = (String::new(), 0);
        for (place, replacement) in edits {
            // What lies inside a replaced definition went with it.
            if let Some(between) = source.text().get(done..place.start) {
                text.extend([between, &replacement]);
                done = place.end;
            }
        }
        Some(text + source.text().get(done..)?)
    }
}

//! The graph as JSON.

use serde_json::{Value, json};

use crate::graph::VERSION;
use crate::{Edge, Graph, Node, Provenance};

impl Graph {
    pub fn symbol_json(&self, node: Node) -> Value {
        let symbol = &self[node];
        json!({
            "id": symbol.id,
            "name": symbol.name,
            "kind": symbol.kind,
            "file": self.file_of(node).path,
            "line": symbol.line,
            "lines": symbol.lines,
            "parent": symbol.parent.map(|parent| &self[parent].id),
            "package": self.package_of(node).map(|package| &package.name),
            "public": symbol.is_public,
            "test_code": symbol.is_test_code,
            "summary": symbol.summary,
            "provider": self.provider_of(node),
            "provenance": Provenance::Syntax,
        })
    }

    pub fn edge_json(&self, edge: &Edge) -> Value {
        json!({
            "from": self[edge.from].id,
            "kind": edge.kind,
            "to": self[edge.to].id,
            "line": edge.line,
            "provider": self.providers[usize::from(edge.provider)].name,
            "provenance": edge.provenance,
        })
    }

    /// All but the files, the symbols and the edges.
    pub fn head_json(&self) -> Value {
        json!({
            "version": VERSION,
            "fingerprint": self.fingerprint,
            "providers": self.providers,
            "packages": self.packages,
        })
    }

    pub fn to_json(&self) -> Value {
        let mut document = self.head_json();
        let file = |file: &crate::File| json!({ "path": file.path, "hash": file.hash, "module": self[file.module].id, "parses": file.is_sound });
        document["files"] = self.files.iter().map(file).collect();
        document["symbols"] = self.nodes().map(|node| self.symbol_json(node)).collect();
        document["edges"] = self.edges.iter().map(|edge| self.edge_json(edge)).collect();
        document
    }
}

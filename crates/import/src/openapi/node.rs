//! A value of the document, with the place that faults name.

use intentc_base::Diagnostic;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::document::pointer_step;

const CODE: &str = "bad-openapi";
const MOST_REFERENCES: usize = 64;

#[derive(Clone)]
pub(super) struct Node<'a> {
    root: &'a Value,
    pub value: &'a Value,
    /// A JSON pointer.
    pub place: String,
}

impl<'a> Node<'a> {
    pub fn root(root: &'a Value) -> Node<'a> {
        Node { root, value: root, place: String::new() }
    }

    fn child(&self, key: &str, value: &'a Value) -> Node<'a> {
        Node { root: self.root, value, place: format!("{}/{}", self.place, pointer_step(key)) }
    }

    /// A YAML key with nothing after it is null, and counts as absent.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.value.get(key).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.value.get(key)?.as_str()
    }

    pub fn needed_text(&self, key: &str) -> Result<&'a str, Diagnostic> {
        let text = self.text(key).filter(|text| !text.is_empty());
        text.ok_or_else(|| self.fault(format!("`{key}` is missing, or is not a string")))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Diagnostic> {
        self.get(key)
            .map(|flag| flag.value.as_bool().ok_or_else(|| flag.fault("this must be true or false")))
            .transpose()
    }

    /// The members of the object under `key`, if there is one.
    pub fn members(&self, key: &str) -> Result<Vec<(&'a str, Node<'a>)>, Diagnostic> {
        self.get(key).map_or(Ok(Vec::new()), |object| object.own_members())
    }

    pub fn own_members(&self) -> Result<Vec<(&'a str, Node<'a>)>, Diagnostic> {
        let members = self.value.as_object().ok_or_else(|| self.fault("this must be an object"))?;
        Ok(members.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
    }

    /// The items of the list under `key`, if there is one.
    pub fn items(&self, key: &str) -> Result<Vec<Node<'a>>, Diagnostic> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        let items = list.value.as_array().ok_or_else(|| list.fault("this must be a list"))?;
        Ok(items.iter().enumerate().map(|(index, item)| list.child(&index.to_string(), item)).collect())
    }

    /// This node, and then each that a `$ref` leads to.
    pub fn chain(&self) -> Result<Vec<Node<'a>>, Diagnostic> {
        let mut chain = vec![self.clone()];
        for _ in 0..MOST_REFERENCES {
            let last = &chain[chain.len() - 1];
            let Some(reference) = last.text("$ref") else { return Ok(chain) };
            let Some(pointer) = reference.strip_prefix('#') else {
                let fault = last.fault(format!("`{reference}` is in another file"));
                return Err(fault.help("bundle the document into one file first"));
            };
            let place = percent_decode_str(pointer).decode_utf8_lossy().into_owned();
            let value = self.root.pointer(&place).ok_or_else(|| last.fault(format!("`{reference}` names nothing")))?;
            chain.push(Node { root: self.root, value, place });
        }
        Err(self.fault("its `$ref` leads round in a circle"))
    }

    pub fn resolved(&self) -> Result<Node<'a>, Diagnostic> {
        Ok(self.chain()?.pop().unwrap_or_else(|| self.clone()))
    }

    pub fn fault(&self, cause: impl AsRef<str>) -> Diagnostic {
        Diagnostic::error(CODE, self.placed(cause.as_ref()))
    }

    pub fn warning(&self, cause: impl AsRef<str>) -> Diagnostic {
        Diagnostic::warning("openapi-left-out", self.placed(cause.as_ref()))
    }

    fn placed(&self, cause: &str) -> String {
        if self.place.is_empty() { cause.to_owned() } else { format!("at `#{}`: {cause}", self.place) }
    }

    /// The summary, or else the first paragraph of the description, on one line.
    pub fn summary(&self) -> Option<String> {
        let text =
            ["summary", "description"].iter().filter_map(|key| self.text(key)).find(|text| !text.trim().is_empty())?;
        let paragraph = text.trim().lines().take_while(|line| !line.trim().is_empty());
        let words: Vec<&str> = paragraph.flat_map(str::split_whitespace).collect();
        Some(intentc_base::shorten(&words.join(" "), 300).into_owned())
    }
}

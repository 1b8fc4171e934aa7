//! An intent as it was written: nothing here has been checked against a vocabulary.

mod json;
mod shown;
mod text;

use std::collections::BTreeSet;

use intentc_base::{Diagnostics, Source, Span};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Expr, Type, Vocabulary};
pub use shown::ShownStep;
pub(crate) use text::as_label;

/// Equal when it says the same thing in the same words; spans do not count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
}

/// `input order_id: OrderId`
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: Name,
    pub ty: Type,
}

/// `[label =] operation(name=value, …) [for item in list max N] [if guard] [after label, …]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub label: Option<Name>,
    pub op: Name,
    pub args: Vec<Argument>,
    pub fan_out: Option<FanOut>,
    pub guard: Option<Expr>,
    pub after: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FanOut {
    pub item: String,
    #[serde(rename = "in")]
    pub list: Expr,
    /// A longer list fails the step before any call is made.
    pub max: usize,
}

/// A name, and where it was written.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        self.text == other.text
    }
}

impl<T: Into<String>> From<T> for Name {
    fn from(text: T) -> Name {
        Name { text: text.into(), span: Span::default() }
    }
}

impl Step {
    pub fn new(op: &str, args: impl IntoIterator<Item = (impl Into<Name>, Expr)>) -> Step {
        let args = args.into_iter().map(|(name, value)| Argument { name: name.into(), value }).collect();
        Step { op: op.into(), args, ..Step::default() }
    }

    pub fn labelled(self, label: &str) -> Step {
        Step { label: Some(label.into()), ..self }
    }

    pub fn label(&self) -> Option<&str> {
        self.label.as_ref().map(|label| label.text.as_str())
    }

    /// Its operands, its guard and the list that it fans out over.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.args
            .iter()
            .map(|arg| &arg.value)
            .chain(&self.guard)
            .chain(self.fan_out.iter().map(|fan_out| &fan_out.list))
    }

    /// The names that it refers to or comes after.
    pub(crate) fn mentions(&self) -> BTreeSet<&str> {
        let item = self.fan_out.as_ref().map(|fan_out| fan_out.item.as_str());
        let referred = self.expressions().flat_map(Expr::free_names).filter(|name| Some(*name) != item);
        referred.chain(self.after.iter().map(|label| label.text.as_str())).collect()
    }
}

impl Intent {
    /// Reads a file in either form, and gives the text that the intent's spans point into. In JSON a plain literal
    /// takes its parameter's domain type.
    pub fn read(source: &Source, vocabulary: &Vocabulary) -> Result<(Intent, Source), Diagnostics> {
        if !source.is_json() {
            return Ok((Intent::parse(source)?, source.clone()));
        }
        let intent = Intent::from_json(source)?.annotated(vocabulary);
        let text = Source::new(format!("{} (as text)", source.name()), intent.to_string());
        Ok((Intent::parse(&text)?, text))
    }

    /// Gives each bare literal the domain type of its parameter.
    pub fn annotated(mut self, vocabulary: &Vocabulary) -> Intent {
        for step in &mut self.steps {
            let Some(operation) = vocabulary.operations().get(&step.op.text) else { continue };
            for arg in &mut step.args {
                if let Some(param) = operation.params.get(&arg.name.text) {
                    arg.value = vocabulary.annotate(arg.value.clone(), &param.ty);
                }
            }
        }
        self
    }
}

/// Records hold an intent as its text.
impl Serialize for Intent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Intent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Intent, D::Error> {
        Intent::parse(&Source::new("intent", String::deserialize(deserializer)?)).map_err(serde::de::Error::custom)
    }
}

//! What surrounds a request: earlier turns, and named typed values such as the current user.

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Field, Type, Vocabulary};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
    /// An intent sees these as `context.NAME`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, TypedValue>,
    /// The operands that a person has typed, by the step's index and the name. No sender can claim this.
    #[serde(skip)]
    pub vouched: Vec<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub role: Role,
    #[serde(alias = "content")]
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TypedValue {
    #[serde(rename = "type")]
    pub ty: Type,
    pub value: Value,
    /// It may hold what strangers wrote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    /// The read, in an earlier round of the same request, that gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result_of: Option<String>,
}

impl TypedValue {
    pub fn new(ty: Type, value: Value) -> TypedValue {
        TypedValue { ty, value, untrusted: false, result_of: None }
    }

    /// A scalar with no domain type, or any other JSON as `any`.
    pub fn plain(value: Value) -> TypedValue {
        let ty = if value.is_array() || value.is_object() { Type::Any } else { Type::of_scalar(&value) };
        TypedValue::new(ty, value)
    }
}

impl Context {
    /// The type of `context`.
    pub fn ty(&self) -> Type {
        let fields = self.values.iter().map(|(name, typed)| (name.clone(), Field::new(typed.ty.clone())));
        Type::Record { fields: fields.collect(), rest: None }
    }

    /// The value of `context`.
    pub fn value(&self) -> Value {
        self.values.iter().map(|(name, typed)| (name.clone(), typed.value.clone())).collect()
    }

    /// Reports each value that is not of its type.
    pub fn check(&self, vocabulary: &Vocabulary) -> Diagnostics {
        let fault = |(name, typed): (&String, &TypedValue)| -> Option<Diagnostic> {
            match typed.ty.names().into_iter().find(|name| !vocabulary.types().contains_key(*name)) {
                Some(unknown) => {
                    let mut fault = vocabulary.unknown_type(unknown);
                    fault.message = format!("`context.{name}`: {}", fault.message);
                    Some(fault)
                }
                None => vocabulary
                    .conform(&typed.value, &typed.ty)
                    .err()
                    .map(|misfit| misfit.diagnostic(&format!("context.{name}"))),
            }
        };
        self.values.iter().filter_map(fault).collect()
    }
}

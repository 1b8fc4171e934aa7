//! What can be done.

use intentc_engine::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Object, Operation, Spec};
use crate::service::Session;

const LANGUAGE: &str = "\
An intent has one step a line: `[label =] operation(name=value, …) [for item in list max N] [if condition] [after label]`.
A value is JSON, a literal of a domain type such as `OrderId(\"4582\")`, or a reference to an earlier result such as \
`order` or `order.total`. A parameter of a domain type takes no bare literal. Conditions are CEL. `text(a, b)` joins \
values, and `list.one(x, condition)` picks the only match. `input name: Type` declares an input. Writes run in their \
written order.";

/// List the operations that an intent can use, with their types and effects, and describe the intent language.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListOperations {
    /// Only those with this in their name or description
    search: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Vocabulary {
    language: &'static str,
    operations: Vec<ListedOperation>,
    /// The domain types that those use
    types: Object,
}

#[derive(Serialize, JsonSchema)]
struct ListedOperation {
    name: String,
    /// `read`, `idempotent` or `write`
    effect: String,
    description: String,
    #[schemars(with = "Object")]
    params: Value,
    returns: Value,
    /// Its preconditions
    requires: Vec<String>,
}

impl Operation for ListOperations {
    const SPEC: Spec = Spec::reading("list_operations", "/v1/operations");
    type Reply = Vocabulary;

    fn perform(self, session: &Session) -> Result<Vocabulary> {
        let sought = self.search.unwrap_or_default().to_lowercase();
        session.visit(|workspace| {
            let vocabulary = workspace.vocabulary()?;
            let found = vocabulary.operations().iter().filter(|(name, operation)| {
                [name, &operation.description].iter().any(|text| text.to_lowercase().contains(&sought))
            });
            let used = vocabulary.slice(&found.clone().map(|(name, _)| name.as_str()).collect(), std::iter::empty());
            let listed = found.map(|(name, operation)| ListedOperation {
                name: name.clone(),
                effect: operation.effect.to_string(),
                description: operation.description.clone(),
                params: json!(operation.params),
                returns: json!(operation.returns),
                requires: operation.requires.iter().map(|condition| condition.that.to_string()).collect(),
            });
            let types = used.types().iter().map(|(name, definition)| (name.clone(), json!(definition))).collect();
            Ok(Vocabulary { language: LANGUAGE, operations: listed.collect(), types })
        })
    }
}

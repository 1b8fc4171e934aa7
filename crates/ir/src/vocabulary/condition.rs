//! Preconditions and postconditions.

use serde::{Deserialize, Serialize};

use crate::Expr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Condition {
    pub that: Expr,
    /// What to tell a person when it does not hold.
    pub otherwise: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a condition is a string, or a table with `that` and `otherwise`")]
enum Written {
    Bare(String),
    Explained { that: String, otherwise: String },
}

impl TryFrom<Written> for Condition {
    type Error = serde::de::value::Error;

    fn try_from(written: Written) -> Result<Condition, Self::Error> {
        let (that, otherwise) = match written {
            Written::Bare(that) => (that, None),
            Written::Explained { that, otherwise } => (that, Some(otherwise)),
        };
        Ok(Condition { that: Expr::parse(&that).map_err(crate::types::notation_error::<Self::Error>)?, otherwise })
    }
}

impl From<Condition> for Written {
    fn from(Condition { that, otherwise }: Condition) -> Written {
        match otherwise {
            None => Written::Bare(that.to_string()),
            Some(otherwise) => Written::Explained { that: that.to_string(), otherwise },
        }
    }
}

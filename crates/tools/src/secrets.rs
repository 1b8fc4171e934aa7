//! Secrets come from the environment or from whoever submits, and are struck from whatever a tool says back.

use std::collections::BTreeMap;

use base64::Engine;
use intentc_run::Failure;
use serde_json::Value;

use crate::network::url_encoded;

/// A shorter value would be found by chance in honest results, and striking it would falsify them.
const SHORTEST: usize = 6;

/// Values that stand in for environment variables, by their names. A backend that has any takes none from the
/// environment, so that one user's call is never made with another's rights.
pub type Credentials = BTreeMap<String, String>;

pub(crate) struct Secrets {
    supplied: Credentials,
    /// Longest first, so that none is left half struck.
    spellings: Vec<String>,
}

impl Secrets {
    pub fn new(supplied: &Credentials) -> Secrets {
        Secrets { supplied: supplied.clone(), spellings: Vec::new() }
    }

    /// What a program that we start has in its environment beside our own.
    pub fn supplied(&self) -> &Credentials {
        &self.supplied
    }

    pub fn peek(&self, variable: &str) -> Result<String, Failure> {
        let (value, lack) = match self.supplied.is_empty() {
            true => (std::env::var(variable).ok(), format!("the environment variable {variable} is not set")),
            false => (self.supplied.get(variable).cloned(), format!("the submission's credentials lack {variable}")),
        };
        let value = value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        value.ok_or_else(|| Failure::unavailable(lack))
    }

    /// The value of a variable, which is from now on struck out.
    pub fn read(&mut self, variable: &str) -> Result<String, Failure> {
        let value = self.peek(variable)?;
        self.add(&value);
        Ok(value)
    }

    /// Also strikes out the spellings in which a tool is likely to echo it.
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            let escaped = Value::from(secret).to_string();
            let in_url = url_encoded(secret);
            let encoded = base64::engine::general_purpose::STANDARD_NO_PAD.encode(secret);
            self.spellings.extend([secret.to_owned(), escaped[1..escaped.len() - 1].to_owned(), in_url, encoded]);
            self.spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        }
    }

    pub fn strike(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, "[secret]"))
    }

    pub fn strike_outcome(&self, outcome: Result<Value, Failure>) -> Result<Value, Failure> {
        match outcome {
            _ if self.spellings.is_empty() => outcome,
            Ok(value) => Ok(self.strike_value(value)),
            Err(failure) => Err(Failure { message: self.strike(&failure.message), ..failure }),
        }
    }

    pub fn strike_value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.strike(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.strike_value(item)).collect(),
            Value::Object(members) => {
                members.into_iter().map(|(key, value)| (self.strike(&key), self.strike_value(value))).collect()
            }
            Value::Number(number) if self.spellings.contains(&number.to_string()) => "[secret]".into(),
            other => other,
        }
    }
}

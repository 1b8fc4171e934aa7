//! Identity is content: SHA-256 over RFC 8785 JSON, tagged with the object's kind and format version.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value, json};
use sha2::{Digest, Sha256};

/// The RFC 8785 form of `value`. It rounds integers past 2^53, which is why [`Hash::of`] passes it no numbers.
pub fn canonical_json(value: &Value) -> String {
    serde_json_canonicalizer::to_string(value).expect("a JSON value has only finite numbers and string keys")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hash([u8; 32]);

impl Hash {
    /// Hashes `content` as an object of one kind and format version.
    pub fn of(kind: &str, version: u32, content: &impl Serialize) -> Hash {
        let content = serde_json::to_value(content).expect("hashed content has string keys");
        let tagged = json!({ "kind": kind, "version": version.to_string(), "content": spell_numbers(content) });
        Hash::of_bytes(canonical_json(&tagged).as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Hash {
        Hash(Sha256::digest(bytes).into())
    }

    /// The first twelve digits, which is what people see and type.
    pub fn short(&self) -> String {
        self.to_string()[..12].to_owned()
    }
}

/// Replaces each number by tagged decimal text. Keys that begin with `$` gain another, so no object can pose as a tag.
fn spell_numbers(value: Value) -> Value {
    match value {
        Value::Number(number) => json!({ "$number": decimal(&number) }),
        Value::Array(items) => items.into_iter().map(spell_numbers).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, value)| (if key.starts_with('$') { format!("${key}") } else { key }, spell_numbers(value)))
            .collect(),
        other => other,
    }
}

fn decimal(number: &Number) -> String {
    match number.as_f64().filter(|_| number.is_f64()) {
        // Adding zero turns -0 into 0, and `Display` never uses an exponent.
        Some(float) => (float + 0.0).to_string(),
        None => number.to_string(),
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.0.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        f.write_str(&digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect::<String>())
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Hash {
    type Err = String;

    fn from_str(text: &str) -> Result<Hash, String> {
        let digits: Option<Vec<u8>> = text.chars().map(|c| c.to_digit(16).map(|digit| digit as u8)).collect();
        match digits {
            Some(digits) if digits.len() == 64 => {
                Ok(Hash(std::array::from_fn(|i| digits[2 * i] << 4 | digits[2 * i + 1])))
            }
            _ => Err(format!("`{text}` is not a hash of 64 hexadecimal digits")),
        }
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Hash, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(json: &str) -> Hash {
        Hash::of("test", 1, &serde_json::from_str::<Value>(json).unwrap())
    }

    #[test]
    fn the_format_is_pinned() {
        let spelled = r#"{"content":{"$$a":{"$number":"1.5"},"b":[{"$number":"7"}]},"kind":"test","version":"1"}"#;
        assert_eq!(hash(r#"{"b": [7], "$a": 1.50}"#), Hash::of_bytes(spelled.as_bytes()));
        let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
        assert_eq!(Hash::of_bytes(b"").to_string(), empty);
        assert_eq!(empty.parse(), Ok(Hash::of_bytes(b"")));
    }

    #[test]
    fn large_integers_stay_apart() {
        assert_ne!(hash("9007199254740995"), hash("9007199254740996"));
        assert_ne!(hash("18446744073709551614"), hash("18446744073709551615"));
    }

    #[test]
    fn a_value_has_one_spelling() {
        assert_eq!(hash("100"), hash("1e2"));
        assert_eq!(hash("0"), hash("-0.0"));
    }

    #[test]
    fn nothing_poses_as_a_number() {
        assert_ne!(hash("1"), hash(r#""1""#));
        assert_ne!(hash("1"), hash(r#"{"$number": "1"}"#));
    }

    #[test]
    fn kind_and_version_count() {
        assert_ne!(Hash::of("a", 1, &()), Hash::of("b", 1, &()));
        assert_ne!(Hash::of("a", 1, &()), Hash::of("a", 2, &()));
    }
}

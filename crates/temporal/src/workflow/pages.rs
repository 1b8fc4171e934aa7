//! Lines of any length, read in replies that are small enough to stay inline.

use intentc_engine::request::remote::Standing;
use serde::{Deserialize, Serialize};

use crate::parts::LARGEST_INLINE;

/// Quoting can double it.
const PAGE: usize = LARGEST_INLINE * 3 / 8;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cursor {
    pub line: usize,
    pub byte: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub text: String,
    /// `None` after the last line.
    pub next: Option<Cursor>,
    pub standing: Standing,
}

impl Page {
    pub(super) fn of(lines: &[String], from: Cursor, standing: &Standing) -> Page {
        let (text, next) = read(lines, from);
        Page { text, next, standing: standing.clone() }
    }
}

fn read(lines: &[String], Cursor { line: first, mut byte }: Cursor) -> (String, Option<Cursor>) {
    let mut text = String::new();
    for (line, whole) in lines.iter().enumerate().skip(first) {
        let rest = whole.get(byte..).unwrap_or_default();
        let fits = rest.floor_char_boundary(PAGE.saturating_sub(text.len()));
        text.push_str(&rest[..fits]);
        if fits < rest.len() {
            return (text, Some(Cursor { line, byte: byte + fits }));
        }
        text.push('\n');
        byte = 0;
    }
    (text, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_join_up_to_the_lines_wherever_they_are_cut() {
        for length in PAGE - 4..PAGE + 4 {
            let lines = ["x".repeat(length), "€".repeat(PAGE), "last".to_owned()];
            let (mut joined, mut next) = (String::new(), Some(Cursor { line: 0, byte: 0 }));
            while let Some((text, after)) = next.map(|from| read(&lines, from)) {
                assert!(text.len() <= PAGE + 1);
                (joined, next) = (joined + &text, after);
            }
            assert_eq!(joined, lines.join("\n") + "\n");
        }
    }
}

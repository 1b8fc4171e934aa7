//! Bytes to text, and text to a terminal.

use std::borrow::Cow;

use crate::{Diagnostic, Source};

/// Decodes a file: a byte order mark decides, else it is UTF-8.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Source, Diagnostic> {
    decode_as(name, bytes, None, "save the file as UTF-8")
}

/// The same, with the encoding that a person has named in the place of UTF-8. `help` goes with a refusal.
pub fn decode_as(name: &str, bytes: &[u8], label: Option<&str>, help: &str) -> Result<Source, Diagnostic> {
    let label = label.unwrap_or("utf-8");
    let unknown = || {
        Diagnostic::error("encoding", format!("`{label}` is not the name of an encoding"))
            .help("some are windows-1252, iso-8859-2, utf-16le, shift_jis and gb18030")
    };
    let named = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?;
    let (text, encoding, malformed) = named.decode(bytes);
    let source = Source::new(name, text);
    if !malformed {
        return Ok(source);
    }
    let start = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    let line = source.line(start);
    Err(Diagnostic::error("encoding", format!("line {line} of {name} is not valid {}", encoding.name()))
        .at(start..start + char::REPLACEMENT_CHARACTER.len_utf8())
        .in_source(&source)
        .help(help))
}

/// Escapes what could move a terminal's cursor, reorder its text or hide in it. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let deceives = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    if !text.contains(deceives) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match deceives(c) {
            true => escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            false => escaped.push(c),
        }
    }
    Cow::Owned(escaped)
}

/// At most `limit` characters of `text`, with an ellipsis where some are left out.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => Cow::Owned(format!("{}…", &text[..cut])),
        None => Cow::Borrowed(text),
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The word that stands for a plain enum's value in JSON.
pub fn word_for(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

/// `word` as it would have to be typed in a command.
pub fn shell_word(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_./=:".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_decides() {
        assert_eq!(decode("f", b"\xef\xbb\xbfa").unwrap().text(), "a");
        assert_eq!(decode("f", b"\xff\xfea\x00\xe9\x00").unwrap().text(), "aé");
    }

    #[test]
    fn bad_bytes_are_refused_by_line() {
        assert_eq!(decode("f", b"a\ncr\xe8me").unwrap_err().message, "line 2 of f is not valid UTF-8");
    }

    #[test]
    fn escape_sequences_are_shown() {
        assert_eq!(printable("a\x1b[2K\r\u{202e}é\n"), "a\\u001b[2K\\u000d\\u202eé\n");
    }
}

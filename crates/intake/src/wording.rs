//! Text as intake keeps, compares and cuts it. None of this depends on where a line was wrapped.

use std::ops::Range;

use intentc_base::Hash;
use intentc_spec::requirement::unwrapped;
use intentc_spec::without_layout;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const ABBREVIATIONS: [&str; 14] =
    ["U.S.", "U.K.", "E.U.", "a.m.", "p.m.", "e.g.", "i.e.", "vs.", "cf.", "approx.", "Mr.", "Mrs.", "Dr.", "No."];

/// On one line, in composed characters, and with nothing that would open a comment.
pub fn tidy(text: &str) -> String {
    let composed: String = text.nfc().filter(|c| !matches!(c, '\u{200b}' | '\u{feff}' | '\u{ad}')).collect();
    unwrapped(&composed).replace("<!--", "<\\!--")
}

/// What two wrappings of one text have in common.
pub fn comparable(text: &str) -> String {
    without_layout(text).replace("- ", "-")
}

/// Short enough to stand on a line of a record. It only tells a change, and authorises nothing.
pub fn digest(content: &impl Serialize) -> String {
    Hash::of("source", 1, content).to_string()[..16].to_owned()
}

/// The start of `text`, up to `limit` characters that are not spaces, and cut between words.
pub fn opening(text: &str, limit: usize) -> String {
    let text = text.trim_end_matches(['.', '。', ':', '：', ' ']);
    let Some((cut, _)) = text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(limit) else {
        return text.to_owned();
    };
    let is_spaced_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let whole = Some(&text[..cut]).filter(|_| !text[cut..].starts_with(is_spaced_letter));
    let words = whole.unwrap_or_else(|| text[..cut].trim_end_matches(is_spaced_letter));
    format!("{}…", if words.is_empty() { &text[..cut] } else { words.trim_end_matches([' ', ',', ';']) })
}

/// Upper-case ASCII words joined by hyphens, as many as fit in `limit` bytes.
pub fn id_words(text: &str, limit: usize) -> String {
    let ascii = deunicode::deunicode_with_tofu(&text.nfc().collect::<String>(), " ").replace('\'', "");
    let mut joined = String::new();
    for word in ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        match joined.is_empty() {
            true => joined.push_str(&word[..word.len().min(limit)]),
            false if joined.len() + word.len() < limit => joined.extend(["-", word]),
            false => break,
        }
    }
    joined.to_ascii_uppercase()
}

/// `text` with every byte between these marks made an `X`, so that nothing is found there and places stay the same.
pub fn masked(text: &str, marks: &[char]) -> String {
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(marks) {
        let mark = rest[start..].chars().next().unwrap_or('`');
        let inside = start + mark.len_utf8();
        let length = rest[inside..].find(if mark == '“' { '”' } else { mark });
        shown.push_str(&rest[..inside]);
        let end = length.map_or(inside, |length| inside + length + mark.len_utf8());
        shown.push_str(&"X".repeat(end - inside));
        rest = &rest[end..];
    }
    shown + rest
}

/// Where the sentences of one line of text are.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let hide =
        |text: String, short: &&str| text.replace(&format!(" {short}"), &format!(" {}", short.replace('.', "x")));
    let shown = ABBREVIATIONS.iter().fold(masked(text, &['`']).replace('(', " "), hide);
    let bounds = shown.split_sentence_bound_indices().map(|(start, _)| start);
    // A bracket that opens the next sentence belongs to it.
    let mut starts: Vec<usize> = bounds.map(|start| text[..start].trim_end_matches('(').len()).collect();
    starts.push(text.len());
    let ranges = starts.windows(2).map(|pair| pair[0]..pair[0] + text[pair[0]..pair[1].max(pair[0])].trim_end().len());
    ranges.filter(|range| !range.is_empty()).collect()
}

/// The share of pairs of letters that two texts have in common, from 0 to 1. It suits any script.
pub struct Likeness(Vec<(char, char)>);

impl Likeness {
    pub fn of(text: &str) -> Likeness {
        let letters: Vec<char> = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        let mut pairs: Vec<_> = letters.windows(2).map(|pair| (pair[0], pair[1])).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Likeness(pairs)
    }

    pub fn to(&self, other: &Likeness) -> f64 {
        let shared = self.0.iter().filter(|pair| other.0.binary_search(pair).is_ok()).count();
        2.0 * shared as f64 / (self.0.len() + other.0.len()).max(1) as f64
    }
}

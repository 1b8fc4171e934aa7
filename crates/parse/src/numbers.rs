//! The numbers that a text states, however it spells them: `5,000`, `4%`, `1.5 million`, `three`, `August`, `7 pm`.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";
const MONTHS: &str = "january february march april may june july august september october november december";
const COUNTS: [(&str, f64); 18] = [
    ("once", 1.0),
    ("single", 1.0),
    ("twice", 2.0),
    ("double", 2.0),
    ("couple", 2.0),
    ("pair", 2.0),
    ("half", 0.5),
    ("dozen", 12.0),
    ("decade", 10.0),
    ("fortnight", 14.0),
    ("week", 7.0),
    ("month", 30.0),
    ("annually", 1.0),
    ("yearly", 1.0),
    ("quarterly", 4.0),
    ("monthly", 12.0),
    ("noon", 12.0),
    ("midnight", 0.0),
];
const SCALES: [(&str, f64); 6] =
    [("hundred", 1e2), ("k", 1e3), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9), ("trillion", 1e12)];
/// What takes a quantity from one customary unit to another: percent, metric prefixes, and measures of time.
const CONVERSIONS: [f64; 9] = [1e2, 1e3, 1e6, 1e9, 60.0, 3600.0, 24.0, 7.0, 12.0];

static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|[a-zA-Z]+|%")
        .expect("the pattern is fixed")
});

/// One number of a text. Signs are left out, since a dash may be anything.
pub(crate) struct Stated {
    pub value: f64,
    /// What else it may stand for, such as 0.04 for `4%`.
    also: Vec<f64>,
    /// A number in digits is a particular of the request. One in words is often only a manner of speaking.
    pub is_in_digits: bool,
    /// It is the tail of a name, as in `dataset1`.
    pub is_in_word: bool,
    pub is_percentage: bool,
}

impl Stated {
    pub fn is(&self, number: f64) -> bool {
        self.also.iter().chain([&self.value]).any(|reading| is_close(*reading, number.abs()))
    }

    /// Whether `number` is this quantity in some unit.
    pub fn converts_to(&self, number: f64) -> bool {
        self.is(number) || CONVERSIONS.iter().any(|factor| self.is(number * factor) || self.is(number / factor))
    }

    /// Whether it may only number the things that are asked for, as in "1) …" or "these 3".
    pub fn is_count_of(&self, things: usize) -> bool {
        self.value.fract() == 0.0 && (1.0..=things as f64).contains(&self.value)
    }

    /// As a model would write it in a call.
    pub fn spelling(&self) -> String {
        self.also.first().unwrap_or(&self.value).to_string()
    }
}

fn is_close(a: f64, b: f64) -> bool {
    // Only a conversion's rounding is let through, and never one long id for another.
    a == b || (a - b).abs() <= (1e-12 * a.abs()).min(1e-3)
}

pub(crate) fn stated(text: &str) -> Vec<Stated> {
    let spans: Vec<_> = WORDS.find_iter(text).map(|found| found.range()).collect();
    let words: Vec<String> = spans.iter().map(|span| text[span.clone()].to_lowercase()).collect();
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let mut found = Vec::new();
    for at in 0..words.len() {
        let digits = word(at).starts_with(|c: char| c.is_ascii_digit()).then(|| word(at).replace(',', ""));
        let Some(value) = digits.as_ref().map_or_else(|| in_words(word(at)), |digits| digits.parse().ok()) else {
            continue;
        };
        // Such as the start of the UUID 550e8400-….
        if !f64::is_finite(value) {
            continue;
        }
        let mut also = Vec::new();
        match word(at + 1) {
            "%" | "percent" => also.push(value / 100.0),
            "pm" => also.push(value % 12.0 + 12.0),
            next if place(TENS, word(at)).is_some() && place(SMALL, next).is_some() => {
                also.extend(in_words(next).map(|units| value + units))
            }
            // "5 m" is far more often a length than a sum.
            "m" => also.extend([value, value * 1e6]),
            next => also.extend(SCALES.iter().find(|(name, _)| *name == next).map(|(_, scale)| value * scale)),
        }
        if word(at + 2) == "pm" {
            also.push(value % 12.0 + 12.0);
        }
        // "100,200" may be a list.
        if word(at).contains(',') {
            also.extend([value].into_iter().chain(word(at).split(',').filter_map(|part| part.parse::<f64>().ok())));
        }
        let is_in_word = text[..spans[at].start].ends_with(|c: char| c.is_alphabetic() || c == '^' || c == '_');
        let is_percentage = matches!(word(at + 1), "%" | "percent");
        found.push(Stated { value, also, is_in_digits: digits.is_some(), is_in_word, is_percentage });
    }
    found
}

fn place(list: &str, word: &str) -> Option<f64> {
    list.split(' ').position(|known| known == word).map(|place| place as f64)
}

/// The number of the month that a lower-case word names or abbreviates.
pub(crate) fn month(word: &str) -> Option<u8> {
    MONTHS.split(' ').zip(1..).find(|(month, _)| word.len() >= 3 && month.starts_with(word)).map(|(_, number)| number)
}

fn in_words(word: &str) -> Option<f64> {
    let counted = COUNTS.iter().chain(&SCALES).find(|(name, _)| name.len() > 1 && *name == word);
    (place(SMALL, word))
        .or_else(|| Some(20.0 + 10.0 * place(TENS, word)?))
        .or_else(|| Some(1.0 + place(ORDINALS, word)?))
        .or_else(|| month(word).map(f64::from))
        .or_else(|| Some(counted?.1))
}

//! Strings that may fit some rules, the most natural first. The caller checks each.

use intentc_ir::TextRules;
use intentc_parse::split_name;
use regex_syntax::hir::{Class, Hir, HirKind};

const NOUNS: [&str; 8] = ["harbour", "maple", "lantern", "meadow", "copper", "willow", "summit", "orchard"];
/// Characters are taken from the first of these that a class has any of.
const ALPHABETS: [&str; 4] = ["bcdefaghkmnprstuvw", "4821735690", "BCDEFAGHKMNPRSTUVW", "-_."];
const LONGEST: usize = 10_000;

pub(super) fn candidates(rules: &TextRules, name: &str, variant: usize) -> impl Iterator<Item = String> {
    let (least, most) = (rules.min_length.unwrap_or(0).min(LONGEST), rules.max_length.unwrap_or(usize::MAX));
    let name = split_name(name);
    let hints = rules.format.iter().chain(name.last());
    let hinted: Vec<String> = hints.filter_map(|hint| by_hint(hint, variant)).collect();
    let plain = noun(variant);
    let sized = plain.chars().cycle().take(plain.len().max(least).min(most)).collect();
    let pattern = rules.pattern.as_ref().map(|pattern| without_lookarounds(&pattern.in_rust_syntax()));
    let pattern = pattern.and_then(|pattern| regex_syntax::parse(&pattern).ok());
    let stretches = [4, 1, 0, 2, 3, 6, 8, 16].into_iter().chain((0..12).map(move |fixed| least.saturating_sub(fixed)));
    let ways = stretches.flat_map(|stretch| (0..4).map(move |way| (stretch, way)));
    let matching = ways.filter_map(move |(stretch, way)| {
        let mut writer = Writer { text: String::new(), stretch, way, variant, parts: 0 };
        writer.write(pattern.as_ref()?)?;
        Some(writer.text)
    });
    // A pattern without anchors leaves room for padding.
    let padded = matching.flat_map(move |text| [format!("{text:x<least$}"), format!("{text:x>least$}")]);
    hinted.into_iter().chain([sized]).chain(padded)
}

fn noun(variant: usize) -> String {
    let round = variant / NOUNS.len();
    format!("{}{}", NOUNS[variant % NOUNS.len()], if round == 0 { String::new() } else { round.to_string() })
}

/// `hint` is a format, or the last word of a name. Hosts and numbers are those that are set aside for examples.
fn by_hint(hint: &str, variant: usize) -> Option<String> {
    let (noun, small, day) = (noun(variant), variant % 100, variant % 28 + 1);
    Some(match hint {
        "email" | "emails" | "idn-email" => format!("{noun}@example.com"),
        "uri" | "url" | "urls" | "iri" | "uri-reference" | "link" => format!("https://example.com/{noun}"),
        "hostname" | "host" | "domain" => format!("{noun}.example.com"),
        "ipv4" | "ip" => format!("192.0.2.{}", small + 1),
        "ipv6" => format!("2001:db8::{:x}", small + 1),
        "uuid" | "uuid4" | "guid" => format!("3f2b8c1e-7a4d-4e9b-a6c5-{:012x}", 0x91d0_4b7e_2c00_u64 + small as u64),
        "date" | "day" => format!("2025-03-{day:02}"),
        "date-time" | "timestamp" => format!("2025-03-{day:02}T09:30:00Z"),
        "time" => format!("{:02}:30", 9 + variant % 12),
        "duration" => format!("P{day}D"),
        "phone" | "phone-number" => format!("+120255501{small:02}"),
        "timezone" => ["Europe/Paris", "Asia/Tokyo", "America/Chicago"][variant % 3].to_owned(),
        "path" | "paths" | "file" | "files" | "filename" => format!("notes/{noun}.txt"),
        "id" | "ids" | "number" => (4821 + variant % 5000).to_string(),
        "body" | "content" | "description" | "message" | "summary" | "text" | "comment" => {
            format!("The {noun} job is done")
        }
        _ => return None,
    })
}

/// regex-syntax has no lookarounds. They only narrow what matches, so the caller's check covers them.
fn without_lookarounds(pattern: &str) -> String {
    let (mut kept, mut depth, mut in_class) = (String::new(), 0, false);
    let mut characters = pattern.char_indices();
    while let Some((at, c)) = characters.next() {
        let escaped = if c == '\\' { characters.next().map(|(_, escaped)| escaped) } else { None };
        let was_inside = depth > 0;
        let opens = || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| pattern[at..].starts_with(start));
        match c {
            '[' | ']' => in_class = c == '[',
            '(' if !in_class && (was_inside || opens()) => depth += 1,
            ')' if !in_class && was_inside => depth -= 1,
            _ => {}
        }
        if !was_inside && depth == 0 {
            kept.extend(std::iter::once(c).chain(escaped));
        }
    }
    kept
}

struct Writer {
    text: String,
    /// How often to repeat, where there is a choice.
    stretch: usize,
    /// Which branch to take. In the last way the alphabets alternate, as rules for passwords want.
    way: usize,
    variant: usize,
    parts: usize,
}

impl Writer {
    fn write(&mut self, pattern: &Hir) -> Option<()> {
        self.parts += 1;
        if self.parts > 4 * LONGEST {
            return None;
        }
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(std::str::from_utf8(&literal.0).ok()?),
            HirKind::Class(class) => {
                let member = self.member(class)?;
                self.text.push(member);
            }
            HirKind::Repetition(repetition) => {
                let most = repetition.max.map_or(usize::MAX, |most| most as usize);
                for _ in 0..self.stretch.max(repetition.min as usize).min(most) {
                    self.write(&repetition.sub)?;
                }
            }
            HirKind::Capture(capture) => self.write(&capture.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(branches) => self.write(&branches[self.way % branches.len()])?,
        }
        Some(())
    }

    fn member(&self, class: &Class) -> Option<char> {
        let class = match class {
            Class::Unicode(class) => class.clone(),
            Class::Bytes(class) => class.to_unicode_class()?,
        };
        let has = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
        let first = if self.way == 3 { self.text.len() } else { 0 };
        let alphabets = (0..ALPHABETS.len()).map(|index| ALPHABETS[(first + index) % ALPHABETS.len()]);
        let mut members = alphabets.map(|alphabet| alphabet.chars().filter(has).collect::<Vec<_>>());
        match members.find(|members| !members.is_empty()) {
            Some(members) => Some(members[self.variant.wrapping_add(self.text.len()) % members.len()]),
            None => (' '..='~').find(has).or_else(|| Some(class.iter().next()?.start())),
        }
    }
}

//! A task tells a customer what "you" want. Rewritten word by word, it becomes what the customer would write.

/// After these words, "you" is an object.
const BEFORE_AN_OBJECT: [&str; 12] =
    ["ask", "asks", "for", "from", "give", "gives", "help", "helps", "saves", "tells", "to", "with"];

pub(super) fn first_person(text: &str) -> String {
    // Each word keeps the one character that ends it.
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let words: Vec<&str> = text.split_inclusive(|character| !is_letter(character)).collect();
    let lower = |index: Option<usize>| index.and_then(|index| words.get(index)).map(|word| word.to_lowercase());
    let rewritten = |(index, whole): (usize, &&str)| {
        let word = whole.trim_end_matches(|character| !is_letter(character));
        let (before, after) = (lower(index.checked_sub(1)).unwrap_or_default(), lower(Some(index + 1)));
        let is_object = before.strip_suffix(' ').is_some_and(|before| BEFORE_AN_OBJECT.contains(&before));
        let new = match (&*before, &*word.to_lowercase()) {
            // The tasks often have "You name is".
            (_, "you") if after.as_deref() == Some("name ") => "my",
            (_, "you") if is_object && !whole.ends_with(['\'', '’']) => "me",
            (_, "you") => "I",
            (_, "your") => "my",
            (_, "yours") => "mine",
            (_, "yourself") => "myself",
            ("you ", "are") => "am",
            ("you ", "were") => "was",
            ("you'" | "you’", "re") => "m",
            _ => return (*whole).to_owned(),
        };
        let initial = if word.starts_with(char::is_uppercase) { new[..1].to_uppercase() } else { new[..1].to_owned() };
        [&initial, &new[1..], &whole[word.len()..]].concat()
    };
    words.iter().enumerate().map(rewritten).collect()
}

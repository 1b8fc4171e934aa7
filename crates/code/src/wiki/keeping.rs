//! A page is a generated part between two marks, and whatever people write around it. Their text is never lost.

use intentc_base::Hash;
use serde::Serialize;
use similar::{Algorithm, capture_diff_slices};

const BEGIN: &str = "<!-- intentc wiki ";
const VERSION: &str = "1";
const END: &str = "<!-- intentc wiki ends. Write above or below the generated part, and your text is kept. -->";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PageState {
    Fresh,
    Missing,
    Stale,
    /// Someone wrote inside the generated part.
    Edited,
    /// Its module or requirement is gone.
    Orphaned,
}

pub struct Page {
    pub state: PageState,
    /// What the file should hold. `None` if there should be no file.
    pub text: Option<String>,
}

/// Spacing and line ends are no edit.
fn digest(text: &str) -> String {
    Hash::of_bytes(text.split_whitespace().collect::<String>().as_bytes()).short()
}

/// Each run of lines that `edited` has and `generated` lacks, as it stands. What was generated for older code may be
/// among them, since only its digest is known.
fn added_lines(generated: &str, edited: &str) -> String {
    let [old, new] = [generated, edited].map(|text| text.lines().collect::<Vec<_>>());
    let changes = capture_diff_slices(Algorithm::Patience, &old, &new);
    let runs = changes
        .iter()
        .filter(|change| change.tag() != similar::DiffTag::Equal)
        .map(|change| new[change.new_range()].join("\n"));
    runs.filter(|run| !run.trim().is_empty()).map(|run| format!("\n{}\n", run.trim_matches('\n'))).collect()
}

impl Page {
    /// The error says why the file must be left as it is.
    pub fn of(existing: Option<&str>, generated: Option<&str>) -> Result<Page, String> {
        let block = generated.map(|body| format!("{BEGIN}{VERSION} {} -->\n{body}\n{END}\n", digest(body)));
        let Some((before, rest)) = existing.and_then(|text| text.split_once(BEGIN)) else {
            let state = if block.is_some() { PageState::Missing } else { PageState::Fresh };
            let parts: Vec<&str> = block.as_deref().into_iter().chain(existing).collect();
            return Ok(Page { state, text: Some(parts.join("\n")) });
        };
        let marks =
            rest.split_once(" -->").and_then(|(head, rest)| Some((head.split_once(' ')?, rest.split_once(END)?)));
        let ((version, recorded), (body, after)) =
            marks.ok_or("one of the two marks around its generated part is damaged")?;
        if version != VERSION {
            return Err(format!("it has format version {version}, and only {VERSION} is known"));
        }
        let is_edited = digest(body) != recorded;
        let state = match generated {
            None => PageState::Orphaned,
            Some(_) if is_edited => PageState::Edited,
            Some(generated) if digest(generated) != recorded => PageState::Stale,
            Some(_) => return Ok(Page { state: PageState::Fresh, text: existing.map(str::to_owned) }),
        };
        let rescued = if is_edited { added_lines(generated.unwrap_or_default(), body) } else { String::new() };
        let after = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).unwrap_or(after);
        let text = [before, &block.unwrap_or_default(), &rescued, after].concat();
        Ok(Page { state, text: Some(text).filter(|text| !text.trim().is_empty()) })
    }
}

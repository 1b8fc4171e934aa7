//! The engine's results as people and scripts see them.

pub mod attempt;
pub mod run;
pub mod submission;
pub mod verdicts;
pub mod why;

pub use intentc_base::counted;

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count().min(60)).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub fn indented(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("  {line}")).collect()
}

/// Text from a user or a tool, on one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    intentc_base::shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), limit).into_owned()
}

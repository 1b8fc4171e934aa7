//! ESLint's JSON.

use serde::Deserialize;

use super::{Remark, json};
use crate::providers::Finding;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    file_path: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    severity: u8,
    message: String,
    line: Option<usize>,
    column: Option<usize>,
}

pub(in crate::providers) fn read(report: &str) -> Result<Vec<Remark>, String> {
    let remarks = |File { file_path, messages }| {
        messages.into_iter().map(move |Message { rule_id, severity, mut message, line, column }| {
            message.extend(rule_id.map(|rule| format!(" [{rule}]")));
            Remark { finding: Finding { message, file: Some(file_path.clone()), line, column }, is_error: severity > 1 }
        })
    };
    Ok(json::<Vec<File>>(report)?.into_iter().flat_map(remarks).collect())
}

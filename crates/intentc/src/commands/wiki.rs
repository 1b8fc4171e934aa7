use intentc_code::wiki::PageState;
use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, table};

/// Write a page for each module and requirement under knowledge/wiki. What people wrote there is kept
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing; list the pages that are not up to date, and exit 1 if there is one
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let report = super::workspace()?.wiki(!self.check)?;
        let behind: Vec<_> = report.pages.iter().filter(|page| page.state != PageState::Fresh).collect();
        let listed = behind.iter().filter(|page| self.check || page.state != PageState::Missing);
        let rows = table(listed.map(|page| {
            [
                format!("{}{}", if self.check { "" } else { "was " }, intentc_base::word_for(page.state)),
                page.file.clone(),
            ]
        }));
        let (pages, folder) = (counted(behind.len(), "page"), report.folder);
        let conclusion = match (behind.is_empty(), self.check) {
            (true, _) => format!("Up to date: {} in {folder}", counted(report.pages.len(), "page")),
            (_, true) => format!("Not up to date: {pages}. Next: `intentc wiki`"),
            (_, false) => format!("Brought {pages} up to date. Start at {folder}/README.md"),
        };
        let has_failed = report.faults.has_errors() || (self.check && !behind.is_empty());
        let reply = Reply::new(if has_failed { Exit::Refused } else { Exit::Done }).with(json!(report));
        Ok(reply.saying(rows).noting(report.faults.clone()).advising([conclusion]))
    }
}

use intentc_base::Diagnostic;
use intentc_engine::requirements::Mapping;
use intentc_engine::{Result, Workspace};
use intentc_spec::RequirementId;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::one_line;
use crate::{Options, terminal};

/// Accept which requirements a source's scenarios prove. One that none proves gets a scenario that restates it
#[derive(clap::Args)]
pub struct Args {
    /// The file that was imported, or its folder
    source: String,
    /// Correct a suggestion, as in 1.2=FR-003,FR-004. With no id, the scenario proves none
    #[arg(long, value_name = "NUMBER=IDS", value_parser = correction)]
    set: Vec<(String, Vec<String>)>,
}

fn correction(text: &str) -> std::result::Result<(String, Vec<String>), &'static str> {
    let (number, ids) = text.split_once('=').ok_or("write it as in `1.2=FR-003`")?;
    Ok((
        number.trim().to_owned(),
        ids.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::to_owned).collect(),
    ))
}

impl Args {
    pub fn run(self, workspace: &Workspace, options: &Options) -> Result<Reply> {
        let mapping = workspace.prepare_mapping(&self.source, &self.set)?;
        let mut lines = shown(&mapping, workspace);
        let mut is_accepted = options.yes || !mapping.changes_anything;
        if !is_accepted && terminal::is_attended() {
            terminal::tell(std::mem::take(&mut lines));
            is_accepted = terminal::confirm("Accept this?");
        }
        if is_accepted {
            workspace.accept_mapping(&mapping)?;
        }
        let name = mapping.record.name();
        let next = match is_accepted {
            true => format!(
                "Next: `intentc requirements transition {name} --to accepted`, then `intentc contract draft --feature {name}`"
            ),
            false => "Nothing was written. Correct it with `--set NUMBER=IDS`, and accept it with `--yes`".to_owned(),
        };
        let idle = mapping.record.scenarios.iter().filter(|one| one.proves.is_empty()).map(|one| {
            let message = format!("scenario {} proves no requirement, so no test will be asked for", one.number);
            Diagnostic::warning("scenario-unmapped", message).help(format!("`--set {}=ID` gives it one", one.number))
        });
        let scenarios = mapping.record.scenarios.iter();
        let scenarios = scenarios.map(|one| json!({ "number": one.number, "name": one.name, "proves": one.proves }));
        Ok(Reply::new(if is_accepted { Exit::Done } else { Exit::Waiting })
            .with(json!({ "accepted": is_accepted, "scenarios": scenarios.collect::<Vec<_>>(), "restated": mapping.restated }))
            .saying(lines)
            .noting(idle)
            .advising([next]))
    }
}

fn shown(mapping: &Mapping, workspace: &Workspace) -> Vec<String> {
    let requirements = workspace.corpus().knowledge.requirements;
    let told = |lead: &str, id: &RequirementId| {
        let found = requirements.get(id);
        let text = found.and_then(|one| one.clauses.first()).map_or("", |clause| &clause.text);
        format!(
            "{lead}{}: {}",
            found.and_then(|one| one.source_id.as_deref()).unwrap_or(id.as_str()),
            one_line(text, 200)
        )
    };
    let mut lines = Vec::new();
    for scenario in &mapping.record.scenarios {
        let steps: Vec<String> = scenario.steps.iter().map(|(keyword, text)| format!("{keyword:?} {text}")).collect();
        lines.push(format!("{}  {}", scenario.number, steps.join(", ")));
        lines.extend(scenario.proves.iter().map(|id| told("     proves ", id)));
    }
    lines.extend(
        (!mapping.restated.is_empty()).then(|| "No scenario proves these, so each is restated as one:".to_owned()),
    );
    lines.extend(mapping.restated.iter().map(|id| told("     ", id)));
    lines
}

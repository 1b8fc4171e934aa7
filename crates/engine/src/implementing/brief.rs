//! A bundle as Markdown, for an agent to read.

use intentc_verify::CheckKind;
use intentc_verify::providers::Role;

use super::Bundle;

const RULES: &str = "\
- Change only what the contract allows. Everything that differs from the start counts, committed or not.
- Leave requirements, contracts, `knowledge/governance`, `intentc.toml`, ignore rules and the tools' configuration, \
such as `conftest.py`, alone. \
A change to them is put back, and fails the round.
- Write each test that is missing, under exactly the name given. It must assert what its scenario says, fail on the code \
as it is now, and pass after your change.
- Do not edit, skip or remove a test that is there already.
- Do not accept, answer or archive anything with intentc. Those commands are a person's.
- If the work cannot be done within these rules, stop and say why.
";

/// The fence is longer than any run of backticks inside it.
pub(super) fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {}\n", item.replace(['\n', '\r'], " "))).collect()
}

impl Bundle {
    pub fn brief(&self) -> String {
        let (unit, quality) = (&self.work_unit, &self.quality_profile);
        let mut sections = vec![(format!("Requirement ({})", self.requirement.file), fenced(&self.requirement.text))];
        sections.extend(
            self.contracts.iter().map(|one| (format!("Contract ({})", one.document.file), fenced(&one.document.text))),
        );

        let targets = self.code_bindings.iter().flat_map(|binding| &binding.targets);
        let targets = targets.map(|one| format!("{} `{}`, in {}:{}", one.kind, one.node_id, one.file, one.line));
        let to_write = self.symbols_to_write.iter().map(|symbol| format!("`{symbol}`, which you are to write"));
        sections.push(("The code that it is about".to_owned(), bullets(targets.chain(to_write))));

        sections
            .extend(quality.guidance.iter().map(|one| (format!("Guidance ({})", one.file), fenced(&one.instructions))));
        sections.extend(self.skill_receipts.iter().map(|one| (format!("Skill ({})", one.source), fenced(&one.text))));

        let own = self
            .acceptance_gates
            .iter()
            .filter(|gate| self.contracts.iter().any(|one| Some(&one.id) == gate.contract.as_ref()));
        let tests =
            own.filter(|gate| gate.kind == CheckKind::Scenario).map(|gate| format!("the test `{}`", gate.reference));
        let tools =
            quality.tools.iter().filter(|tool| tool.required && tool.role != Role::CodeIntelligence).map(|tool| {
                let place = if tool.folder.is_empty() { String::new() } else { format!(", in {}", tool.folder) };
                let what = match tool.role {
                    Role::Verification if self.acceptance_gates.iter().any(|gate| gate.kind == CheckKind::AllTests) => {
                        ", with every test passing"
                    }
                    Role::Verification => ", with no test broken that passes now",
                    _ => "",
                };
                format!("{}{place}{what}", tool.id)
            });
        sections.push(("What must pass".to_owned(), bullets(tests.chain(tools))));
        sections.push(("Rules".to_owned(), RULES.to_owned()));

        let heading = format!("# Implement {}: {}\n", unit.requirement, unit.title.replace('\n', " "));
        let lead = format!(
            "Do this work in the current folder. Tools judge it when you stop. (Bundle {})\n",
            self.hash().short()
        );
        let sections =
            sections.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("## {name}\n\n{text}"));
        [heading, lead].into_iter().chain(sections).collect::<Vec<_>>().join("\n")
    }
}

//! Short multiple-choice questions for a second look. A small model says yes to almost any plan that it is shown, so it
//! is never shown one: it labels the request's words afresh, and the labels are compared with the plan.

use intentc_ir::{Type, Vocabulary};
use serde_json::Value;

use crate::answer::Answer;
use crate::chat::Chat;
use crate::scores::Scores;
use crate::wording::spoken;
use crate::{Choice, Model, ParseError};

const PHRASE_TASK: &str = "Label each phrase from a message to an assistant. It is a \"request\" if it asks for an \
action or for information, a \"ban\" if it says not to do something, a \"condition\" if the rest depends on it, and a \
\"remark\" if it is background, a reason or a courtesy. After a request or a ban, name the function that does exactly \
that, or \"unsupported\" if none does.";

const PHRASE_EXAMPLES: &str = r#"Functions:
- get_booking: Show a booking.
- set_room_state: Set a room's state. (vacant, occupied, closed)
- text_guest: Text the guest a message. (welcome, bill ready)

"Good evening" => remark
"order her some flowers" => request: unsupported
"let them know" => request: text_guest
"the shower in room 7 is leaking" => remark
"change the name on booking 508" => request: unsupported
"has booking 41 been paid?" => request: get_booking
"don't text him" => ban: text_guest
"we gave them the wrong key" => remark
"room 9 should be marked as empty" => request: set_room_state
"the guest wants a taxi to the airport" => request: unsupported
"she doesn't like the view" => remark
"if the bill is paid" => condition
"can you sort it out?" => remark
"it's urgent" => remark
"close only part of room 12" => request: unsupported
"booking 77 came in twice" => remark

Functions:
"#;

const VALUE_TASK: &str = "For each text, pick the option that the text says or clearly implies. If the text does not tell, answer \"unknown\".";

const VALUE_EXAMPLES: &str = r#""close account 77"
reason (fraud, moved away, too dear, unknown): unknown

"The boiler in flat 9 is leaking everywhere, get someone out"
urgency (routine, soon, emergency, unknown): emergency

"He's relocating to Spain, please end his membership"
reason (fraud, moved away, too dear, unknown): moved away

"Book a repair for flat 2, the tenant rang about it"
urgency (routine, soon, emergency, unknown): unknown

"Bill them every fortnight"
interval (monthly, quarterly, yearly, unknown): unknown

"A table for a couple tonight"
guests (2, unknown): 2

"She complained again, so end her membership"
reason (fraud, moved away, too dear, unknown): unknown

"#;

pub(crate) const UNKNOWN: &str = "unknown";
/// The most options, of one closed set, that a question lists.
const MOST_OPTIONS: usize = 12;

/// What a phrase does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Act {
    Request,
    Ban,
    Condition,
    Remark,
}

const ACTS: [(Act, &str); 4] =
    [(Act::Request, "request"), (Act::Ban, "ban"), (Act::Condition, "condition"), (Act::Remark, "remark")];

pub(crate) struct Classifier<'a> {
    pub model: &'a mut dyn Model,
    pub vocabulary: &'a Vocabulary,
    pub choices: Vec<Choice>,
}

impl Classifier<'_> {
    fn begin(&mut self, task: &str, examples: &str, question: &str) -> Result<Answer<'_>, ParseError> {
        let fixed = Chat::new(self.model).user(task)?.assistant()?.text(examples).tokens()?;
        let lead = self.model.encode(question)?;
        Ok(Answer::new(Scores::new(self.model, &fixed, lead)?))
    }

    /// What `phrase` does and, for a request or a ban, which operation it is about, if there is one.
    pub fn phrase(&mut self, phrase: &str) -> Result<(Act, Option<String>), ParseError> {
        let vocabulary = self.vocabulary;
        let examples = format!("{PHRASE_EXAMPLES}{}\n", functions(vocabulary));
        let mut answer = self.begin(PHRASE_TASK, &examples, &format!("{} =>", Value::from(phrase)))?;
        // Most phrases are requests, so the second question is put in the same pass as the first.
        let likeliest = answer.encode(" request:")?;
        answer.scores.read(&likeliest, &[])?;
        let labels = ACTS.map(|(_, label)| label);
        let (index, act_choice) = choose(&mut answer, format!("what “{phrase}” does"), &labels, "")?;
        let (act, label) = ACTS[index];
        let mut choices = vec![act_choice];
        let mut operation = None;
        if matches!(act, Act::Request | Act::Ban) {
            answer.write(&format!(" {label}:"));
            let names: Vec<&str> = vocabulary.operations().keys().map(String::as_str).chain(["unsupported"]).collect();
            let (index, choice) = choose(&mut answer, format!("the operation in “{phrase}”"), &names, "\n")?;
            operation = vocabulary.operations().get_index(index).map(|(name, _)| name.clone());
            choices.push(choice);
        }
        self.choices.extend(choices);
        Ok((act, operation))
    }

    /// How likely it is that `text` gives `chosen` as its `name`, and that it gives none.
    pub fn value(&mut self, text: &str, name: &str, chosen: &str, set: &[String]) -> Result<(f64, f64), ParseError> {
        let mut options: Vec<&str> = set.iter().map(String::as_str).take(MOST_OPTIONS).collect();
        options.extend(Some(chosen).filter(|chosen| !options.contains(chosen)));
        options.extend(Some(UNKNOWN).filter(|unknown| !options.contains(unknown)));
        let question = format!("{}\n{} ({}):", Value::from(text), spoken(name), options.join(", "));
        let mut answer = self.begin(VALUE_TASK, VALUE_EXAMPLES, &question)?;
        let (_, choice) = choose(&mut answer, format!("the {} that the request gives", spoken(name)), &options, "\n")?;
        let answers = [Some((choice.chosen.clone(), choice.probability)), choice.runner_up.clone()];
        let chance =
            |wanted| answers.iter().flatten().find(|(option, _)| option == wanted).map_or(0.0, |(_, chance)| *chance);
        let chances = (chance(chosen), if chosen == UNKNOWN { 0.0 } else { chance(UNKNOWN) });
        self.choices.push(choice);
        Ok(chances)
    }
}

fn choose(answer: &mut Answer, about: String, options: &[&str], end: &str) -> Result<(usize, Choice), ParseError> {
    let pick = answer.pick(&options.iter().map(|option| format!(" {option}{end}")).collect::<Vec<_>>())?;
    let runner_up = pick.runner_up.map(|(index, probability)| (options[index].to_owned(), probability));
    Ok((pick.index, Choice { about, chosen: options[pick.index].to_owned(), probability: pick.probability, runner_up }))
}

/// A line for each operation, with the members of its closed sets, which often say what it can do.
fn functions(vocabulary: &Vocabulary) -> String {
    let mut lines = String::new();
    for (name, operation) in vocabulary.operations() {
        lines += &format!("- {name}: {}", operation.description.lines().next().unwrap_or_default());
        for param in operation.params.values() {
            if let Type::Enum(values) = vocabulary.underlying(&param.ty) {
                lines += &format!(" ({})", values.iter().take(MOST_OPTIONS).map(option).collect::<Vec<_>>().join(", "));
            }
        }
        lines.push('\n');
    }
    lines
}

/// A member of a closed set, as words.
pub(crate) fn option(value: &Value) -> String {
    crate::review::plain(value).replace('_', " ").replace(char::is_control, " ")
}

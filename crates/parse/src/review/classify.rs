//! Short multiple-choice questions for a second look. A small model says yes to almost any plan that it is shown, so it
//! is never shown one: it labels the request's words afresh, and the labels are compared with the plan.

use intentc_ir::{Type, Vocabulary};
use serde_json::Value;

use crate::answer::Answer;
use crate::chat::{CALL, Chat};
use crate::prompt::decline_name;
use crate::scores::Scores;
use crate::tools::Tool;
use crate::wording::spoken;
use crate::{Choice, Model, ParseError, Token};

const PHRASE_TASK: &str = "Name the grammatical kind of each phrase: command, prohibition, question, wish (somebody wants \
or needs something done), or statement (it tells what happened or how things are, or is a courtesy).";

const PHRASE_EXAMPLES: &str = r#""Booking 77 came in twice" => statement
"order her some flowers" => command
"the shower in room 7 is leaking" => statement
"has booking 41 been paid?" => question
"tenant on lease 3021 was overcharged" => statement
"the guest wants a taxi to the airport" => wish
"don't text him" => prohibition
"she doesn't like room 12 any more" => statement
"room 9 should be marked as empty" => wish
"Good evening" => statement
"Flag 12 and 14 as vacant" => command
"could you let him know" => command
"no need to ring her" => prohibition
"we gave them the wrong key for 305" => statement
"occupancy figures for May pls" => command
"Guest is furious about 118" => statement
"#;

const FIT_TASK: &str = "Label each phrase with the function that does exactly what the phrase asks for. If it asks for \
something that no function does, the label is \"unsupported\".";

const FIT_EXAMPLES: &str = r#"Functions:
- get_booking: Show a booking.
- set_room_state: Set a room's state. (vacant, occupied, closed)
- text_guest: Text the guest a message. (welcome, bill ready)

"send her fresh towels" => unsupported
"let them know" => text_guest
"change the name on booking 508" => unsupported
"is room 4 vacant?" => get_booking
"mark room 9 as empty" => set_room_state
"ring the guest" => unsupported
"tell him about it" => text_guest
"close room 12" => set_room_state
"let the guest know" => text_guest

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

const PURPOSE_TASK: &str = "For each pair, say whether the function is made for the very thing that the request asks about \
(same), or for something else, however similar (different).";

const PURPOSE_EXAMPLES: &str = r#"Function: get_booking: Show a hotel booking.
Request: "What does booking 41 say about breakfast?" => same

Function: bakery.find: Find bakeries near a place.
Request: "Is there a pharmacy near the harbour?" => different

Function: loan_payment: Calculate the monthly payment of a loan.
Request: "How much would I pay for borrowing 9000 at 4% over 3 years?" => same

Function: train_fare: Get the fare between two stations.
Request: "How long is the ride from Lyon to Nice?" => different

Function: bird_info: Retrieve facts about a bird.
Request: "What do puffins eat, and where do they nest?" => same

Function: tallest_tower: Get the tallest tower of a city.
Request: "Which is the oldest bridge in Prague?" => different

"#;

const COMPARISON_TASK: &str =
    "For each condition, pick the test that means the same. If none does, answer \"unknown\".";

const COMPARISON_EXAMPLES: &str = r#"Tests: paid; not paid; state is vacant; state is not vacant; unknown
"it hasn't been paid" => not paid

Tests: nights is less than 3; nights is more than 3; nights is at least 3; unknown
"the nights are over 3" => nights is more than 3

Tests: paid; not paid; unknown
"the guest agrees" => unknown

Tests: paid; not paid; state is vacant; state is not vacant; unknown
"the room is vacant" => state is vacant

"#;

pub(crate) const UNSUPPORTED: &str = "unsupported";
const UNKNOWN: &str = "unknown";
/// The most options, of one closed set, that a question lists.
const MOST_OPTIONS: usize = 12;

/// What a phrase does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Act {
    Request,
    Ban,
    Remark,
}

const ACTS: [(Act, &str); 5] = [
    (Act::Request, "command"),
    (Act::Request, "question"),
    (Act::Request, "wish"),
    (Act::Ban, "prohibition"),
    (Act::Remark, "statement"),
];

pub(crate) struct Classifier<'a> {
    pub model: &'a mut dyn Model,
    pub vocabulary: &'a Vocabulary,
    pub system: &'a [Token],
    pub choices: Vec<Choice>,
}

impl Classifier<'_> {
    fn begin(&mut self, task: &str, examples: &str, question: &str) -> Result<Answer<'_>, ParseError> {
        let fixed = Chat::new(self.model).user(task)?.assistant()?.text(examples).tokens()?;
        let lead = self.model.encode(question)?;
        Ok(Answer::new(Scores::new(self.model, &fixed, lead)?))
    }

    pub fn act(&mut self, phrase: &str) -> Result<Act, ParseError> {
        let mut answer = self.begin(PHRASE_TASK, PHRASE_EXAMPLES, &format!("{} =>", Value::from(phrase)))?;
        let (index, choice) = choose(&mut answer, format!("the kind of “{phrase}”"), &ACTS.map(|(_, label)| label))?;
        self.choices.push(choice);
        Ok(ACTS[index].0)
    }

    /// The operation that does just what `phrase` asks, or [`UNSUPPORTED`]. With its tools before it the model leans to
    /// the nearest one; asked this way, it leans to none.
    pub fn fit(&mut self, phrase: &str) -> Result<Choice, ParseError> {
        let operations = self.vocabulary.operations();
        let names: Vec<&str> = operations.keys().map(String::as_str).chain([UNSUPPORTED]).collect();
        let examples = format!("{FIT_EXAMPLES}{}\n", functions(self.vocabulary));
        let mut answer = self.begin(FIT_TASK, &examples, &format!("{} =>", Value::from(phrase)))?;
        let (_, choice) = choose(&mut answer, format!("what does just “{phrase}”"), &names)?;
        self.choices.push(choice.clone());
        Ok(choice)
    }

    /// How likely it is that `tool` is made for something else than `request` asks about.
    pub fn other_purpose(&mut self, tool: &Tool, request: &str) -> Result<f64, ParseError> {
        let description = tool.operation.description.lines().next().unwrap_or_default();
        let examples = format!("{PURPOSE_EXAMPLES}Function: {}: {description}\nRequest:", tool.name);
        let mut answer = self.begin(PURPOSE_TASK, &examples, &format!(" {} =>", Value::from(request)))?;
        let (index, choice) = choose(&mut answer, format!("what {} is made for", tool.name), &["same", "different"])?;
        let rest = choice.runner_up.as_ref().map_or(0.0, |(_, probability)| *probability);
        let other =
            if index == 1 { choice.probability } else { rest } / (choice.probability + rest).max(f64::MIN_POSITIVE);
        self.choices.push(choice);
        Ok(other)
    }

    /// What the model would call if `phrase` were the whole request.
    pub fn operation(&mut self, phrase: &str) -> Result<Choice, ParseError> {
        let lead = Chat::new(self.model).user(phrase)?.assistant()?.marker(CALL)?.text("\n{\"name\":").tokens()?;
        let decline = decline_name(self.vocabulary);
        let names: Vec<&str> = self.vocabulary.operations().keys().chain([&decline]).map(String::as_str).collect();
        let mut answer = Answer::new(Scores::new(self.model, self.system, lead)?);
        let options: Vec<String> = names.iter().map(|name| format!(" {}", Value::from(*name))).collect();
        let pick = answer.pick(&options)?;
        let span = answer.write(&options[pick.index]);
        let probability = answer.probability(span)?;
        let choice = Choice { probability, ..pick.choice(format!("the operation for “{phrase}”"), &names) };
        self.choices.push(choice.clone());
        Ok(choice)
    }

    /// Which of `tests` says what `condition` does, if any.
    pub fn comparison(&mut self, condition: &str, mut tests: Vec<&str>) -> Result<Choice, ParseError> {
        tests.push(UNKNOWN);
        let question = format!("Tests: {}\n{} =>", tests.join("; "), Value::from(condition));
        let mut answer = self.begin(COMPARISON_TASK, COMPARISON_EXAMPLES, &question)?;
        let (_, choice) = choose(&mut answer, format!("the test for “{condition}”"), &tests)?;
        self.choices.push(choice.clone());
        Ok(choice)
    }

    /// How likely it is that `text` gives `chosen` as its `name`, and that it gives none.
    pub fn value(&mut self, text: &str, name: &str, chosen: &str, set: &[String]) -> Result<(f64, f64), ParseError> {
        let mut options: Vec<&str> = set.iter().map(String::as_str).take(MOST_OPTIONS).collect();
        options.extend(Some(chosen).filter(|chosen| !options.contains(chosen)));
        options.extend(Some(UNKNOWN).filter(|unknown| !options.contains(unknown)));
        let question = format!("{}\n{} ({}):", Value::from(text), spoken(name), options.join(", "));
        let mut answer = self.begin(VALUE_TASK, VALUE_EXAMPLES, &question)?;
        let about = format!("the {} that the request gives", spoken(name));
        let (index, choice) = choose(&mut answer, about, &[chosen, UNKNOWN])?;
        let other = choice.runner_up.as_ref().map_or(0.0, |(_, probability)| *probability);
        let chances = if index == 0 { (choice.probability, other) } else { (other, choice.probability) };
        self.choices.push(choice);
        Ok(chances)
    }
}

fn choose(answer: &mut Answer, about: String, options: &[&str]) -> Result<(usize, Choice), ParseError> {
    let pick = answer.pick(&options.iter().map(|option| format!(" {option}\n")).collect::<Vec<_>>())?;
    Ok((pick.index, pick.choice(about, options)))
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

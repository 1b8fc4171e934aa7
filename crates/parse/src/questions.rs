//! The questions for a person that are worded alike, whichever kind of model gave the guess.

use intentc_ir::{Type, Vocabulary};

use crate::review::plain;
use crate::wording::spoken;
use crate::{Choice, Question, QuestionKind};

/// "Yes" accepts `plan`.
pub(crate) fn confirmation(kind: QuestionKind, doubt: &str, plan: &str) -> Question {
    Question {
        kind,
        text: format!("{doubt} Shall I go ahead with just this: {plan}?"),
        options: vec!["yes".to_owned()],
    }
}

pub(crate) fn unsure(weakest: &Choice, plan: &str) -> Question {
    let doubt = format!("I am not sure that I understood ({}: {}).", weakest.about, weakest.chosen);
    confirmation(QuestionKind::Uncertain, &doubt, plan)
}

pub(crate) fn no_operation(options: Vec<String>) -> Question {
    let text = "None of my operations does that. What would you like instead?".to_owned();
    Question { kind: QuestionKind::NoOperation, text, options }
}

pub(crate) fn missing_value(param: &str, ty: &Type, step: &str, vocabulary: &Vocabulary) -> Question {
    let options = match vocabulary.underlying(&vocabulary.without_null(ty)) {
        Type::Enum(values) => values.iter().map(plain).collect(),
        Type::Boolean => vec!["true".to_owned(), "false".to_owned()],
        _ => Vec::new(),
    };
    let text = format!("What is the {} for “{step}”?", spoken(param));
    Question { kind: QuestionKind::MissingValue, text, options }
}

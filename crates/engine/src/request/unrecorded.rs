//! Each stage by itself, for a request that nobody means to run. No backend is called, and no submission is recorded.

use intentc_base::Diagnostics;
use intentc_ir::{Context, Intent, Plan, Role, Turn, ValidIntent, compile, validate};
use intentc_parse::Parse;

use crate::{Result, Workspace};

impl Workspace {
    pub fn parse_unrecorded(&self, words: &str, context: &Context) -> Result<Parse> {
        Ok(self.parse(words, Vec::new(), context)?.parse)
    }

    /// Validates `intent` as what `words` mean. A bare literal takes the domain type of its place.
    pub fn validate_unrecorded(&self, intent: Intent, words: &str, context: &Context) -> Result<ValidIntent> {
        let (vocabulary, mut context) = (self.vocabulary()?, context.clone());
        context.turns.push(Turn { role: Role::User, text: words.to_owned() });
        Ok(validate(intent.annotated(vocabulary), vocabulary, &context, &[], &self.config.limits)?)
    }

    /// Fails if an operation has no backend.
    pub fn compile_unrecorded(&self, valid: &ValidIntent) -> Result<Plan> {
        let (plan, mut faults) = (compile(valid), Diagnostics::default());
        self.bind_backends(&plan, &mut faults);
        Ok(faults.or(plan)?)
    }
}

//! The embedded model: loaded once, and taken in turns.

#[cfg_attr(not(feature = "embedded"), path = "absent.rs")]
mod source;
mod turns;

use std::sync::{Mutex, PoisonError};

use intentc_parse::Model;
use source::load;
pub(crate) use source::{health, identity, vector_instructions};
use turns::Turns;

use crate::{Result, Workspace};

#[derive(Default)]
pub(crate) struct SharedModel {
    turns: Turns,
    /// With its name.
    loaded: Mutex<Option<(String, Box<dyn Model + Send>)>>,
}

impl Workspace {
    pub(crate) fn with_embedded_model<T>(&self, work: impl FnOnce(&mut dyn Model) -> Result<T>) -> Result<T> {
        let _turn = self.model.turns.take(self.sender.as_ref().map_or("", |sender| &sender.client));
        let (mut slot, name) = (self.model.loaded.lock().unwrap_or_else(PoisonError::into_inner), self.model_name());
        // It is out of its slot while it works, so that a panic leaves no half-finished state behind.
        let mut model = match slot.take().filter(|(loaded, _)| *loaded == name) {
            Some((_, model)) => model,
            None => self.load_embedded_model()?,
        };
        let outcome = work(&mut *model);
        *slot = Some((name, model));
        outcome
    }

    pub(crate) fn load_embedded_model(&self) -> Result<Box<dyn Model + Send>> {
        load(&self.model_name(), &self.root, &self.cache_folder()?.join("attention"))
    }
}

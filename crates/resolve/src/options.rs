//! The language mode and the features with which the module is compiled.

use apus_syntax::LanguageMode;

use crate::Resolver;

impl Resolver {
    pub(crate) fn language_mode(&self) -> LanguageMode {
        self.units.first().map(|unit| unit.options.language_mode).unwrap_or_default()
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.units.first().is_some_and(|unit| unit.options.has_feature(name))
    }

    /// Whether data races are errors, as in the Swift 6 mode.
    pub fn is_strictly_concurrent(&self) -> bool {
        self.has_feature("StrictConcurrency")
    }
}

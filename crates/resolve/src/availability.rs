//! Uses of unavailable and deprecated declarations.

use apus_diagnostics::{Diagnostic, Span};
use apus_types::{Decl, DeclFlags, DeclId, Implicit};

use crate::{Resolver, Scope};

impl Resolver {
    /// What to report at a use of an unavailable or deprecated declaration. What is itself so may use it, and
    /// derived code may use what is deprecated.
    pub fn availability_diagnostic(&self, scope: Scope, decl: DeclId, span: Span) -> Option<Diagnostic> {
        let used = self.cx.decl(decl);
        let mut around = self.enclosing(scope).map(|outer| self.cx.decl(outer));
        if used.has(DeclFlags::UNAVAILABLE) {
            let is_excused = around.any(|outer| outer.has(DeclFlags::UNAVAILABLE));
            (!is_excused).then(|| Diagnostic::error(span, message(used, "unavailable")))
        } else if used.has(DeclFlags::DEPRECATED) {
            let is_excused =
                around.any(|outer| outer.has(DeclFlags::UNAVAILABLE | DeclFlags::DEPRECATED) || is_derived(outer));
            (!is_excused).then(|| Diagnostic::warning(span, message(used, "deprecated")))
        } else {
            None
        }
    }
}

/// Of implicit declarations, only the storage of a wrapper or of a pattern has written code.
fn is_derived(decl: &Decl) -> bool {
    !matches!(decl.implicit, None | Some(Implicit::WrapperStorage(_) | Implicit::PatternValue(_)))
}

/// Ends with the reasons that the declaration's attribute gives.
fn message(decl: &Decl, status: &str) -> String {
    let explanations = decl.attribute("available").into_iter().flat_map(|attribute| attribute.args.as_chunks().0);
    let reasons = explanations
        .map(|&[label, text]| if label == "renamed" { format!(": use '{text}'") } else { format!(": {text}") });
    format!("'{}' is {status}{}", decl.full_name(), reasons.collect::<String>())
}

//! Uses of unavailable and deprecated declarations.

use apus_diagnostics::{Diagnostic, Span};
use apus_types::{Decl, DeclFlags, DeclId, Implicit};

use crate::{Resolver, Scope};

impl Resolver {
    /// What to report at a use of an unavailable or deprecated declaration. What is itself so may use it, and
    /// derived code may use what is deprecated.
    pub fn availability_diagnostic(&self, scope: Scope, decl: DeclId, span: Span) -> Option<Diagnostic> {
        let status = self.cx.decl(decl).flags & (DeclFlags::UNAVAILABLE | DeclFlags::DEPRECATED);
        let is_unavailable = status.contains(DeclFlags::UNAVAILABLE);
        let excuse = if is_unavailable { DeclFlags::UNAVAILABLE } else { status | DeclFlags::UNAVAILABLE };
        // Only the storage of a wrapper or of a pattern has written code.
        let is_derived = |implicit| !matches!(implicit, Implicit::WrapperStorage(_) | Implicit::PatternValue(_));
        let excuses = |outer: &Decl| outer.has(excuse) || (!is_unavailable && outer.implicit.is_some_and(is_derived));
        let is_excused = || self.enclosing(scope).any(|outer| excuses(self.cx.decl(outer)));
        let report = if is_unavailable { Diagnostic::error } else { Diagnostic::warning };
        (!status.is_empty() && !is_excused()).then(|| report(span, self.availability_message(decl)))
    }

    /// What to say at a use of an unavailable or deprecated declaration, with the reason that its attribute gives.
    fn availability_message(&self, decl: DeclId) -> String {
        let decl = self.cx.decl(decl);
        let status = if decl.has(DeclFlags::UNAVAILABLE) { "unavailable" } else { "deprecated" };
        let explanations = decl.attribute("available").into_iter().flat_map(|attribute| attribute.args.chunks_exact(2));
        let reasons = explanations
            .map(|pair| if pair[0] == "renamed" { format!(": use '{}'", pair[1]) } else { format!(": {}", pair[1]) });
        format!("'{}' is {status}{}", decl.full_name(), reasons.collect::<String>())
    }
}

//! Globals and properties that share one value through a tuple pattern: `let (a, b) = value`.

use apus_resolve::{Resolver, Syntax};
use apus_syntax::ast;
use apus_typed::PatternPart;
use apus_types::{Context, Decl, DeclFlags, DeclId, Implicit};
use rustc_hash::FxHashMap;

use super::ModuleChecker;

impl ModuleChecker {
    pub(super) fn pattern_part(&self, property: DeclId) -> Option<PatternPart> {
        let Syntax::Var(_, binding) = self.resolver.syntax(property) else { return None };
        let whole = *self.pattern_values.get(&binding.id).filter(|&&whole| !self.cx.decl(whole).storage.is_stored)?;
        let (mut pattern, mut path) = (&binding.pattern, Vec::new());
        while let ast::PatternKind::Tuple(elements) = &pattern.kind {
            let index = self.element_binding(elements, property)?;
            path.push(index as u32);
            pattern = &elements[index].pattern;
        }
        Some(PatternPart { whole, path })
    }

    /// The element of a tuple pattern that declares a variable.
    pub fn element_binding(&self, elements: &[ast::TuplePatternElement], variable: DeclId) -> Option<usize> {
        elements.iter().position(|element| {
            element.pattern.declared_names().iter().any(|&(id, _)| self.resolver.decl_at(id) == Some(variable))
        })
    }
}

/// The value of a pattern is computed once for all its variables. That of globals is stored, since each is initialized
/// on first use; that of instance properties is taken apart by the initializer that computes it.
pub(super) fn declare_pattern_values(cx: &Context, resolver: &Resolver) -> FxHashMap<ast::NodeId, DeclId> {
    let mut values = FxHashMap::default();
    for id in cx.source_decls().collect::<Vec<_>>() {
        let decl = cx.decl(id);
        if let Syntax::Var(_, binding @ ast::PatternBinding { initializer: Some(_), .. }) = resolver.syntax(id)
            && matches!(binding.pattern.kind, ast::PatternKind::Tuple(_))
            && (decl.parent.is_none() || !decl.has(DeclFlags::LOCAL))
            && !decl.has(DeclFlags::SCRIPT_VARIABLE)
        {
            let (name, implicit) = (format!("({}, ...)", decl.name).into(), Some(Implicit::PatternValue(id)));
            let mut whole = Decl { name, implicit, ..decl.clone() };
            if decl.parent.is_some() && !decl.is_static() {
                whole.storage = Default::default();
                whole.flags |= DeclFlags::FINAL;
            }
            values.entry(binding.id).or_insert_with(|| cx.add_decl(whole));
        }
    }
    values
}

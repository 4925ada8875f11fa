//! `let` and `var` in a block or in top-level code.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{self, ModifierKind};
use apus_typed::{Expr, ExprKind, LocalId, Stmt, StmtKind, Strength};
use apus_types::{DeclFlags, DeclId, Ty};

use super::Checker;
use super::names::Meaning;
use super::pattern::Bindings;
use crate::build;
use crate::solver::Purpose;

impl Checker {
    pub(super) fn binding(
        &mut self,
        decl: &'static ast::Decl,
        binding: &'static ast::PatternBinding,
        out: &mut Vec<Stmt>,
    ) {
        let names = binding.pattern.declared_names();
        let variable = names.first().and_then(|&(id, _)| self.module.resolver.decl_at(id));
        match variable.map(|id| (id, self.cx.decl(id))) {
            Some((id, declared)) if declared.has(DeclFlags::LOCAL) => {
                return self.local_with_accessors(decl, binding, id, out);
            }
            // Of the globals, only the stored variables of a script are initialized by the code around them.
            Some((_, declared)) if declared.has(DeclFlags::SCRIPT_VARIABLE) && declared.storage.is_stored => {}
            Some(_) => return,
            None if decl.has_modifier(ModifierKind::Async) => return self.async_let(decl, binding, out),
            None if self.wrapped_local(decl, binding, out) => return,
            None => self.check_local_modifiers(decl),
        }
        let is_let = is_let(decl);
        let (ty, value) = self.binding_type_and_value(decl, is_let, binding, variable);
        let mut bindings = Bindings { is_var: !is_let, ..Bindings::default() };
        let pattern = self.pattern(&binding.pattern, ty, &mut bindings);
        for local in bindings.locals {
            self.locals[local.index()].strength = self.strength(decl, local);
            self.note_annotation(local, binding.ty.as_ref());
            self.declare_unique(local);
            self.facts.declared.insert(local);
            if value.is_none() {
                self.facts.uninitialized.insert(local);
            }
        }
        out.push(Stmt::new(StmtKind::Binding { pattern, value }, binding.span));
    }

    fn check_local_modifiers(&self, decl: &ast::Decl) {
        let is_allowed = |kind| {
            matches!(kind, ModifierKind::Weak | ModifierKind::Unowned | ModifierKind::Async | ModifierKind::Nonisolated)
        };
        for modifier in decl.modifiers.iter().filter(|modifier| !is_allowed(modifier.kind)) {
            self.error(modifier.span, format!("'{}' cannot be used on a local variable", <&str>::from(modifier.kind)));
        }
    }

    pub(super) fn binding_type_and_value(
        &mut self,
        decl: &'static ast::Decl,
        is_let: bool,
        binding: &'static ast::PatternBinding,
        global: Option<DeclId>,
    ) -> (Ty, Option<Expr>) {
        if let Some(initializer) = &binding.initializer {
            let is_opaque = binding.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ast::TypeKind::Opaque(_)));
            let value = match global {
                Some(global) if is_opaque => self.variable_value(global, Some(self.cx.interface_type(global))),
                _ => self.binding_value(decl, binding, initializer),
            };
            return (value.ty, Some(value));
        }
        let Some(annotation) = &binding.ty else {
            if global.is_none() {
                self.error(binding.pattern.span, "a variable needs a type annotation or an initial value");
            }
            return (Ty::error(), None);
        };
        let ty = self.module.resolver.resolve_type(self.scope, annotation);
        let is_empty = !is_let && apus_resolve::starts_empty(annotation);
        (ty, is_empty.then(|| self.empty_value(ty, binding.span)))
    }

    fn empty_value(&self, ty: Ty, span: Span) -> Expr {
        let Some(elements) = ty.as_tuple() else { return build::nil(self.cx, ty, span) };
        Expr::new(ExprKind::Tuple(elements.iter().map(|it| self.empty_value(it.ty, span)).collect()), ty, span)
    }

    pub(super) fn binding_value(
        &mut self,
        decl: &ast::Decl,
        binding: &ast::PatternBinding,
        initializer: &'static ast::Expr,
    ) -> Expr {
        match &binding.ty {
            Some(ty) => self.expr_as(initializer, self.open_type(ty), Purpose::Initialization),
            None if decl.has_modifier(ModifierKind::Weak) => {
                self.expr_as(initializer, Ty::optional(Ty::var(0)), Purpose::Initialization)
            }
            None if let ast::PatternKind::Tuple(elements) = &binding.pattern.kind => {
                self.destructured_value(initializer, elements.len())
            }
            None => self.expr(initializer),
        }
    }

    /// The value for a tuple pattern. Its `count` of elements may be what chooses between overloads.
    fn destructured_value(&mut self, initializer: &'static ast::Expr, count: usize) -> Expr {
        let (shape, span) = (Ty::tuple((0..count as u32).map(Ty::var)), initializer.span);
        let fits = |value: &Expr| value.ty.as_tuple().is_some_and(|parts| parts.len() == count);
        let shaped = |checker: &mut Self| checker.expr_as(initializer, shape, Purpose::Initialization);
        self.speculate(span, |checker| checker.expr(initializer), fits)
            .or_else(|| self.speculate(span, shaped, fits))
            .unwrap_or_else(|| self.expr(initializer))
    }

    fn strength(&self, decl: &ast::Decl, local: LocalId) -> Strength {
        let Some(modifier) =
            decl.modifiers.iter().find(|modifier| matches!(modifier.kind, ModifierKind::Weak | ModifierKind::Unowned))
        else {
            return Strength::Strong;
        };
        let (ty, keyword) = (self.locals[local.index()].ty, <&str>::from(modifier.kind));
        if !ty.has_error() && !self.cx.is_class_bound(ty.optional_payload().unwrap_or(ty), self.signature) {
            self.error(modifier.span, format!("'{keyword}' applies only to class types, not '{}'", self.show(ty)));
        } else if modifier.kind == ModifierKind::Weak && !ty.has_error() && ty.optional_payload().is_none() {
            self.error(modifier.span, "a 'weak' variable must have an optional type");
        }
        match modifier.kind {
            ModifierKind::Weak => Strength::Weak,
            _ if modifier.detail.is_some_and(|detail| detail == "unsafe") => Strength::Unmanaged,
            _ => Strength::Unowned,
        }
    }

    pub(super) fn note_annotation(&mut self, local: LocalId, annotation: Option<&ast::TypeRepr>) {
        if annotation.is_some_and(|ty| matches!(ty.kind, ast::TypeKind::ImplicitlyUnwrapped(_))) {
            self.facts.implicitly_unwrapped.insert(local);
        }
    }

    pub(super) fn declare_unique(&mut self, local: LocalId) {
        let declared = &self.locals[local.index()];
        let previous = match self.names.in_current_scope(declared.name) {
            Some(Meaning::Local(previous)) => Some(self.locals[previous.index()].span),
            Some(Meaning::Declaration(previous)) => {
                Some(self.cx.decl(previous)).filter(|other| other.params.is_empty()).map(|other| other.span)
            }
            None => None,
        };
        if let Some(previous) = previous {
            let error =
                Diagnostic::error(declared.span.max(previous), format!("invalid redeclaration of '{}'", declared.name));
            self.module.diagnostics.emit(error.with_note(declared.span.min(previous), "previously declared here"));
        }
        self.declare(local);
    }
}

pub fn is_let(decl: &ast::Decl) -> bool {
    matches!(&decl.kind, ast::DeclKind::Var(var) if var.is_let)
}

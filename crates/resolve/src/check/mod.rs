//! The rules that declarations must follow, bodies aside.

mod abilities;
mod attributes;
mod concurrency;
mod custom_attributes;
mod exposure;
mod functions;
mod generics;
mod inheritance;
mod isolated_witnesses;
mod modifiers;
mod overrides;
mod parameters;
mod raw_values;
mod recursion;
mod redeclaration;
mod required_members;
mod sendable;
mod storage;

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast;
use apus_types::{Context, Decl, DeclFlags, DeclId, DeclKind, GenericSignature, Ty};
use rayon::prelude::*;

use crate::relations::is_unbound_extension;
use crate::{Resolver, Scope, Syntax};

impl Resolver {
    /// Reports every fault in the declarations of the module.
    pub fn check_declarations(&self) {
        let cx = self.cx;
        let is_local_variable =
            |&id: &DeclId| matches!(self.syntax(id), Syntax::Var(..)) && cx.decl(id).has(DeclFlags::LOCAL);
        let is_written = |id: &DeclId| self.syntax(*id).decl().is_some() && !is_local_variable(id);
        let is_unbound = |outer| is_unbound_extension(cx, outer);
        let (unbound, decls): (Vec<DeclId>, Vec<DeclId>) =
            cx.source_decls().filter(is_written).partition(|&id| cx.ancestors(id).any(is_unbound));
        let checked = |&id: &DeclId| {
            let syntax = self.syntax(id);
            Some(Checked { resolver: self, cx, id, decl: cx.decl(id), syntax, source: syntax.decl()? })
        };
        unbound.iter().filter_map(checked).for_each(|it| inheritance::unbound_extension(&it));
        cx.source_decls().filter(is_local_variable).filter_map(|id| checked(&id)).for_each(|it| attributes::check(&it));
        let rivals = redeclaration::Rivals::new(self, &decls);
        decls.par_iter().filter_map(checked).for_each(|it| it.check(&rivals));
    }
}

/// One written declaration under scrutiny.
struct Checked<'a> {
    resolver: &'a Resolver,
    cx: &'static Context,
    id: DeclId,
    decl: &'static Decl,
    syntax: Syntax,
    source: &'static ast::Decl,
}

impl Checked<'_> {
    fn check(&self, rivals: &redeclaration::Rivals) {
        modifiers::check(self);
        attributes::check(self);
        redeclaration::check(self, rivals);
        generics::check(self);
        exposure::check(self);
        abilities::check(self);
        concurrency::check(self);
        match self.decl.kind {
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol | DeclKind::Extension => {
                inheritance::check(self);
                recursion::check(self);
                self.resolver.conformances.check(self.id);
            }
            DeclKind::Func | DeclKind::Init | DeclKind::Deinit => {
                functions::check(self);
                overrides::check(self);
            }
            DeclKind::Var | DeclKind::Subscript => {
                parameters::check(self);
                storage::check(self);
                overrides::check(self);
            }
            DeclKind::Case => parameters::check(self),
            _ => {}
        }
    }

    /// Reports at the declaration's name.
    fn error(&self, message: impl Into<String>) {
        self.error_at(self.decl.span, message);
    }

    fn error_at(&self, span: Span, message: impl Into<String>) {
        self.resolver.diagnostics.error(span, message);
    }

    /// Reports at the declaration's name, and points to another declaration if that is in the source.
    fn error_with_note(&self, message: impl Into<String>, other: DeclId, note: &str) {
        let error = Diagnostic::error(self.decl.span, message);
        let span = self.resolver.span(other);
        self.resolver.diagnostics.emit(if span.is_none() { error } else { error.with_note(span, note) });
    }

    fn ty(&self) -> Ty {
        self.cx.interface_type(self.id)
    }

    fn signature(&self) -> GenericSignature {
        self.cx.generic_signature(self.id)
    }

    /// The scope inside the declaration.
    fn scope(&self) -> Scope {
        self.resolver.scope_of(self.id)
    }

    fn parent_has(&self, flag: DeclFlags) -> bool {
        self.decl.parent.is_some_and(|parent| self.cx.decl(parent).has(flag))
    }

    fn kind_of(&self, decl: DeclId) -> DeclKind {
        self.cx.decl(decl).kind
    }

    /// The kind of the declaration in whose braces this member stands.
    fn container(&self) -> Option<DeclKind> {
        self.decl.parent.filter(|_| !self.decl.has(DeclFlags::LOCAL)).map(|parent| self.kind_of(parent))
    }

    /// The kind of the type of which this is a member, directly or through an extension.
    fn owner(&self) -> Option<DeclKind> {
        self.cx.parent_nominal(self.id).map(|owner| self.kind_of(owner))
    }

    fn is_requirement(&self) -> bool {
        self.container() == Some(DeclKind::Protocol)
    }

    fn text(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.cx.generic_params(self.id)).to_string()
    }
}

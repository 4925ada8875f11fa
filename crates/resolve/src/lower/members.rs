//! Member types: `Base.Name`, and the bare name of a member of an enclosing type.

use apus_syntax::ast::{Ident, TypeRepr};
use apus_types::{DeclFlags, DeclId, DeclKind, GenericSignature, List, Ty, TyKind};
use ustr::Ustr;

use super::{Arguments, Lowering, Stage};

impl Lowering<'_> {
    pub(super) fn member(&mut self, base: Ty, name: Ident, arguments: &[TypeRepr]) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let base = base.without_dynamic_self();
        if base.is_error() {
            return base;
        }
        if base.is_pending() {
            return cx.member_type(base, name.name, self.signature().unwrap_or_default());
        }
        let mut found = self.member_types(base, name.name);
        let is_declared = !found.is_empty();
        found.retain(|&member| resolver.is_accessible(member, self.scope));
        if !found.is_empty() {
            return self.chosen_member(base, &found, name, arguments);
        }
        let is_open = matches!(base.kind(), TyKind::Param { .. } | TyKind::Member { .. }) && self.signature().is_none();
        if is_open || matches!(base.root().kind(), TyKind::Var(_)) {
            return Ty::member(base, name.name);
        }
        if let Some((nominal, args)) = base.as_nominal()
            && let Some(position) = cx.generic_params(nominal).params.iter().rposition(|param| param.name == name.name)
        {
            return self.without_arguments(args[position], name, arguments);
        }
        let (span, name, base) = (name.span, name.name, self.text(base));
        if is_declared {
            self.error(span, format!("the type '{name}' of '{base}' is not accessible here"))
        } else {
            self.error(span, format!("'{name}' is not a member type of '{base}'"))
        }
    }

    /// Best first, whatever their access.
    fn member_types(&self, base: Ty, name: Ustr) -> Vec<DeclId> {
        let resolver = self.resolver;
        match (*base.kind(), self.signature()) {
            (TyKind::Nominal { decl, .. }, _) => resolver.member_types(decl, name).to_vec(),
            (TyKind::Existential(existential), _) => resolver.member_types_of_bounds(&existential.protocols, name),
            (_, Some(signature)) if base.is_abstract() => {
                let (class, protocols) = resolver.member_owners(base, signature);
                resolver.member_types_of_bounds(&class.into_iter().chain(protocols).collect::<Vec<_>>(), name)
            }
            (TyKind::Param { .. }, None) => {
                resolver.member_types_of_bounds(&resolver.declared_bounds(self.scope, base), name)
            }
            _ => Vec::new(),
        }
    }

    /// The first of the member types `found` whose extension applies to `base`.
    pub(super) fn chosen_member(&mut self, base: Ty, found: &[DeclId], name: Ident, arguments: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        let applies = |&member: &DeclId| found.len() == 1 || self.extension_applies(base, member);
        let member = found.iter().copied().find(applies).unwrap_or(found[0]);
        let uses_self = || {
            cx.decl(member).kind == DeclKind::AssociatedType
                || cx.interface_type(member).contains(|part| part == Ty::protocol_self())
        };
        if base.is_existential() && uses_self() {
            return self.error(
                name.span,
                format!("'{}' can only be named on a concrete type or a generic parameter", name.name),
            );
        }
        if cx.decl(member).kind == DeclKind::AssociatedType {
            return self.without_arguments(self.project(base, name.name), name, arguments);
        }
        let outer = self.context_arguments(base, member);
        self.specialize(member, outer, name, arguments)
    }

    fn extension_applies(&self, base: Ty, member: DeclId) -> bool {
        let cx = self.resolver.cx;
        let Some(context) = cx.decl(member).parent.filter(|&parent| cx.decl(parent).has(DeclFlags::CONSTRAINED)) else {
            return true;
        };
        if self.resolver.enclosing(self.scope).any(|outer| outer == context) {
            return true;
        }
        let Some(signature) = self.signature() else { return false };
        let outer = List::new(&self.context_arguments(base, member));
        cx.unsatisfied_requirement(cx.generic_signature(context), outer, signature).is_none()
    }

    /// The arguments of the type that declares `member`, as a member of `base`.
    fn context_arguments(&self, base: Ty, member: DeclId) -> Arguments {
        let cx = self.resolver.cx;
        let Some(owner) = cx.parent_nominal(member) else { return Arguments::new() };
        let count = cx.generic_params(owner).params.len();
        if count == 0 {
            return Arguments::new();
        }
        let arguments = cx.context_substitutions(base, member, self.signature().unwrap_or_default());
        arguments.map_or_else(|| smallvec::smallvec![Ty::error(); count], |arguments| arguments.as_slice().into())
    }

    /// The associated type `base.name`.
    pub(super) fn project(&self, base: Ty, name: Ustr) -> Ty {
        let cx = self.resolver.cx;
        match self.stage {
            Stage::Interface(signature) | Stage::Checked(signature) => cx.member_type(base, name, signature),
            Stage::Structural => {
                cx.concrete_member_type(base, name, GenericSignature::EMPTY).unwrap_or_else(|| Ty::member(base, name))
            }
            Stage::Unresolved => Ty::member(base, name),
        }
    }
}

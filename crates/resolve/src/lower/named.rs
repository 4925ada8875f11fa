//! Types that are written as names, with or without a base and generic arguments.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{Ident, TypeRepr};
use apus_types::{
    Ability, AssociatedConstraint, DeclFlags, DeclId, DeclKind, Existential, GenericSignature, List, ModuleId, Query,
    Ty, TyFlags, TyKind,
};
use smallvec::SmallVec;
use ustr::Ustr;

use super::{Lowering, Stage};
use crate::lookup::{Reach, TypeName};

type Arguments = SmallVec<[Ty; 4]>;

impl Lowering<'_> {
    pub(super) fn unqualified(&mut self, name: Ident, arguments: &[TypeRepr], reach: Reach) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let ty = match name.name.as_str() {
            "Any" => Ty::any(),
            "Self" => self.self_type(name.span),
            _ => match resolver.find_type(self.scope, name, reach) {
                Some(TypeName::Param(param)) => self.reduce(param),
                Some(TypeName::Free(decl)) if arguments.is_empty() && self.is_inside(decl) => {
                    self.reduce(cx.declared_type(decl))
                }
                Some(TypeName::Free(decl)) => {
                    let outer = cx.decl(decl).parent.map(|parent| cx.generic_params(parent).param_types());
                    let outer = outer.unwrap_or_default().into_iter().map(|param| self.reduce(param)).collect();
                    return self.specialize(decl, outer, name, arguments);
                }
                Some(TypeName::Member(_, found)) if arguments.is_empty() && self.is_inside(found[0]) => {
                    self.reduce(cx.declared_type(found[0]))
                }
                Some(TypeName::Member(context, found)) => {
                    let base = cx.context_nominal(context).map_or_else(Ty::error, |nominal| cx.declared_type(nominal));
                    return self.chosen_member(self.reduce(base), &found, name, arguments);
                }
                None if name.name == "AnyObject" => Ty::any_object(),
                None => return self.not_found(name),
            },
        };
        self.without_arguments(ty, name, arguments)
    }

    fn without_arguments(&self, ty: Ty, name: Ident, arguments: &[TypeRepr]) -> Ty {
        if arguments.is_empty() {
            ty
        } else {
            self.error(name.span, format!("'{}' takes no generic arguments", name.name))
        }
    }

    fn not_found(&self, name: Ident) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let is_type = |decl: DeclId| cx.decl(decl).kind.is_type();
        // The members of an extension of an unknown type may mean anything, and the extension is reported.
        let is_unbound =
            |outer: DeclId| cx.decl(outer).kind == DeclKind::Extension && cx.extended_nominal(outer).is_none();
        if self.stage == Stage::Unresolved || resolver.enclosing(self.scope).any(is_unbound) {
            return Ty::error();
        }
        let import = cx.top_level(name.name).iter().find_map(|&decl| resolver.missing_import(decl, self.scope.file));
        if let Some(import) = import {
            return self.error(name.span, format!("'{}' needs '{import}' in this file", name.name));
        }
        let mut error = Diagnostic::error(name.span, format!("cannot find type '{}' in scope", name.name));
        if let Some(&hidden) = cx.top_level(name.name).iter().find(|&&decl| is_type(decl) && decl.module == cx.module())
        {
            error = error.with_note(resolver.span(hidden), "this one is private to its file");
        } else if let Some(other) =
            cx.top_level(name.name).iter().find(|&&decl| is_type(decl) && resolver.is_accessible(decl, self.scope))
        {
            error = error.with_note(Span::NONE, format!("add 'import {}' to this file", cx.module_name(other.module)));
        } else if let Some(similar) = resolver.similar_declaration(self.scope, name.name, is_type) {
            error = error.with_note(Span::NONE, format!("did you mean '{similar}'?"));
        }
        resolver.diagnostics.emit(error);
        Ty::error()
    }

    /// Inside a generic type, its bare name has its own parameters as arguments.
    fn is_inside(&self, nominal: DeclId) -> bool {
        let cx = self.resolver.cx;
        let mut types = self.resolver.enclosing(self.scope).filter_map(|outer| cx.context_nominal(outer));
        let is_within = |inner| std::iter::successors(Some(inner), |&ty| cx.parent_nominal(ty)).any(|ty| ty == nominal);
        !cx.is_protocol(nominal) && types.any(is_within)
    }

    fn self_type(&self, span: Span) -> Ty {
        let cx = self.resolver.cx;
        let Some(context) = self.resolver.enclosing(self.scope).find(|&outer| cx.decl(outer).kind.has_members()) else {
            return self.error(span, "'Self' is only available inside a type, a protocol or an extension");
        };
        let Some(nominal) = cx.context_nominal(context) else { return Ty::error() };
        let ty = self.reduce(cx.declared_type(nominal));
        if cx.is_class(nominal) && self.scope.decl != Some(context) { Ty::new(TyKind::DynamicSelf(ty)) } else { ty }
    }

    pub(super) fn qualified(&mut self, base: &TypeRepr, name: Ident, arguments: &[TypeRepr]) -> Ty {
        let resolver = self.resolver;
        let Some(module) = resolver.named_module(self.scope, base) else {
            let base = self.lower(base);
            return self.member(base, name, arguments);
        };
        match resolver.type_in_module(self.scope, module, name.name) {
            Some(decl) => self.specialize(decl, Arguments::new(), name, arguments),
            None if name.name == "AnyObject" => Ty::any_object(),
            None => self
                .error(name.span, format!("module '{}' has no type '{}'", resolver.cx.module_name(module), name.name)),
        }
    }

    pub(super) fn member(&mut self, base: Ty, name: Ident, arguments: &[TypeRepr]) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let base = base.without_dynamic_self();
        let mut found: Vec<DeclId> = match (*base.kind(), self.signature()) {
            (TyKind::Error, _) => return base,
            _ if base.is_pending() => return cx.member_type(base, name.name, self.signature().unwrap_or_default()),
            (TyKind::Nominal { decl, .. }, _) => resolver.member_types(decl, name.name).to_vec(),
            (TyKind::Existential(existential), _) => resolver.member_types_of_bounds(&existential.protocols, name.name),
            (_, Some(signature)) if base.is_abstract() => {
                let (class, protocols) = resolver.member_owners(base, signature);
                resolver.member_types_of_bounds(&class.into_iter().chain(protocols).collect::<Vec<_>>(), name.name)
            }
            (TyKind::Param { .. }, None) => {
                resolver.member_types_of_bounds(&resolver.declared_bounds(self.scope, base), name.name)
            }
            _ => Vec::new(),
        };
        let hidden = found.first().copied();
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
        match hidden {
            Some(_) => self
                .error(name.span, format!("the type '{}' of '{}' is not accessible here", name.name, self.text(base))),
            None => self.error(name.span, format!("'{}' is not a member type of '{}'", name.name, self.text(base))),
        }
    }

    /// The first of the member types `found` whose extension applies to `base`.
    fn chosen_member(&mut self, base: Ty, found: &[DeclId], name: Ident, arguments: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        let applies = |member: DeclId| {
            let Some(context) = cx.decl(member).parent.filter(|&parent| cx.decl(parent).has(DeclFlags::CONSTRAINED))
            else {
                return true;
            };
            self.resolver.enclosing(self.scope).any(|outer| outer == context)
                || self.signature().is_some_and(|signature| {
                    let outer = List::new(&self.context_arguments(base, member));
                    cx.unsatisfied_requirement(cx.generic_signature(context), outer, signature).is_none()
                })
        };
        let member = found.iter().copied().find(|&member| found.len() == 1 || applies(member)).unwrap_or(found[0]);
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
    fn project(&self, base: Ty, name: Ustr) -> Ty {
        let cx = self.resolver.cx;
        match self.stage {
            Stage::Interface(signature) | Stage::Checked(signature) => cx.member_type(base, name, signature),
            Stage::Structural => {
                cx.concrete_member_type(base, name, GenericSignature::EMPTY).unwrap_or_else(|| Ty::member(base, name))
            }
            Stage::Unresolved => Ty::member(base, name),
        }
    }

    /// Notes that a type or an alias is named, and reports it if it may not be.
    fn check_reference(&mut self, decl: DeclId, span: Span) {
        let resolver = self.resolver;
        self.named.iter_mut().for_each(|named| named.push(decl));
        if !matches!(self.stage, Stage::Checked(_)) {
            return;
        }
        if let Some(diagnostic) = resolver.availability_diagnostic(self.scope, decl, span) {
            resolver.diagnostics.emit(diagnostic);
        }
        if let Some(inlined) = resolver.inlined_at(self.scope, span) {
            resolver.check_inlined_use(inlined, decl, false, span);
        }
    }

    /// A type declaration with the arguments of its context, and its own as written.
    fn specialize(&mut self, decl: DeclId, mut all: Arguments, name: Ident, written: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        self.check_reference(decl, name.span);
        if cx.is_protocol(decl) {
            return self.parameterized_protocol(decl, name, written);
        }
        let mut decl = decl;
        if let Some((target, outer)) = self.unbound_target(decl) {
            all = outer.iter().map(|&argument| self.substitute(argument, decl, &all)).collect();
            decl = target;
        }
        let expected = cx.decl(decl).generic_params.len();
        // `Row< >` has an empty pack, where `Row` leaves it to be inferred.
        let has_brackets = || {
            self.resolver.diagnostics.text(apus_diagnostics::Span::new(
                name.span.file,
                name.span.end,
                name.span.end + 1,
            )) == "<"
        };
        if written.is_empty() && !(cx.generic_params(decl).has_packs() && has_brackets()) {
            for _ in 0..expected {
                let Some(hole) = self.hole() else {
                    return self
                        .error(name.span, format!("the generic type '{}' needs arguments in '<...>'", name.name));
                };
                all.push(hole);
            }
        } else {
            let params = cx.generic_params(decl).params;
            let Some(own) = self.generic_arguments(&params[params.len() - expected..], name, written) else {
                return Ty::error();
            };
            all.extend(own);
        }
        self.apply(decl, &all, name.span)
    }

    pub(super) fn wrong_argument_count(&self, name: Ident, expected: usize, found: usize) -> Ty {
        let expected = match expected {
            0 => "no generic arguments".to_owned(),
            1 => "1 generic argument".to_owned(),
            _ => format!("{expected} generic arguments"),
        };
        self.error(name.span, format!("'{}' takes {expected}, but has {found}", name.name))
    }

    /// The generic type that an alias such as `typealias List = Array` renames, and the arguments of its context.
    fn unbound_target(&self, alias: DeclId) -> Option<(DeclId, List<Ty>)> {
        let cx = self.resolver.cx;
        if cx.decl(alias).kind != DeclKind::TypeAlias {
            return None;
        }
        let (target, args) = cx.interface_type(alias).as_nominal()?;
        (args.len() < cx.generic_params(target).params.len()).then_some((target, args))
    }

    fn parameterized_protocol(&mut self, protocol: DeclId, name: Ident, written: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        let primaries = cx.decl(protocol).primary_associated_types();
        if written.is_empty() {
            return Ty::protocol(protocol);
        }
        if written.len() != primaries.len() {
            return self.wrong_argument_count(name, primaries.len(), written.len());
        }
        let constraints =
            primaries.iter().zip(written).map(|(&name, ty)| AssociatedConstraint { name, ty: self.lower(ty) });
        cx.existential(Existential {
            protocols: List::new(&[protocol]),
            constraints: constraints.collect(),
            ..Existential::default()
        })
    }

    /// A nominal type or an alias with all its arguments.
    pub(super) fn apply(&mut self, decl: DeclId, arguments: &[Ty], span: Span) -> Ty {
        let cx = self.resolver.cx;
        if !arguments.is_empty() {
            self.infer_requirements(decl, arguments);
            if !self.check_arguments(decl, arguments, span) {
                return Ty::error();
            }
        }
        match cx.decl(decl).kind {
            DeclKind::TypeAlias => self.substitute(cx.interface_type(decl), decl, arguments),
            _ => Ty::nominal(decl, arguments),
        }
    }

    fn substitute(&self, ty: Ty, decl: DeclId, arguments: &[Ty]) -> Ty {
        let cx = self.resolver.cx;
        if let Some(signature) = self.signature() {
            return cx.reduce(cx.substitute_in(ty, decl, List::new(arguments), signature), signature);
        }
        if ty.flags().contains(TyFlags::PACK) {
            return cx.substitute_in(ty, decl, List::new(arguments), GenericSignature::EMPTY);
        }
        let params = cx.generic_params(decl);
        ty.transform(TyFlags::PARAM, &mut |part| match *part.kind() {
            TyKind::Member { base, name } => Some(self.project(self.substitute(base, decl, arguments), name)),
            _ => arguments.get(params.position_of(part)?).copied(),
        })
    }

    fn infer_requirements(&mut self, decl: DeclId, arguments: &[Ty]) {
        let cx = self.resolver.cx;
        let is_new = self.inferred.is_some() && arguments.iter().any(|argument| argument.has_param());
        if !is_new || cx.ancestors(decl).any(|outer| cx.is_computing(Query::GenericSignature, outer)) {
            return;
        }
        let requirements = cx.generic_signature(decl).requirements.into_iter();
        let requirements = requirements.map(|r| r.map(|ty| self.substitute(ty, decl, arguments)));
        let requirements: Vec<_> = requirements.flat_map(|r| r.per_element().unwrap_or_else(|| vec![r])).collect();
        for requirement in requirements {
            // `Set<[T]>` needs `[T]: Hashable`, which in turn needs `T: Hashable`.
            if let apus_types::Requirement::Conforms(subject, protocol) = requirement
                && let Some((nominal, args)) = subject.as_nominal()
            {
                let conformance = cx.nominal_conformance(nominal, protocol).filter(|found| found.nominal == nominal);
                let is_smaller =
                    args.iter().map(|arg| arg.depth()).max() < arguments.iter().map(|arg| arg.depth()).max();
                if let Some(conformance) = conformance.filter(|_| is_smaller) {
                    self.infer_requirements(conformance.context, &args);
                }
            } else if let Some(inferred) = &mut self.inferred {
                inferred.push(requirement);
            }
        }
    }

    fn check_arguments(&self, decl: DeclId, arguments: &[Ty], span: Span) -> bool {
        let cx = self.resolver.cx;
        let Stage::Checked(signature) = self.stage else { return true };
        if arguments.iter().any(|argument| {
            argument.has_var()
                || argument.has_error()
                || argument.is_existential() && cx.parent_nominal(decl).is_some_and(|owner| cx.is_protocol(owner))
        }) {
            return true;
        }
        let own = cx
            .generic_params(decl)
            .params
            .into_iter()
            .zip(arguments)
            .skip(arguments.len() - cx.decl(decl).generic_params.len());
        // The library is trusted to move what it only stores.
        for (param, &argument) in own.filter(|_| cx.module() != ModuleId::SWIFT) {
            if let Some(ability) = Ability::ALL
                .into_iter()
                .find(|&ability| param.requires(ability) && !cx.has_ability(argument, ability, signature))
            {
                self.error(
                    span,
                    format!(
                        "'{}' requires that '{}' be {}",
                        cx.decl(decl).name,
                        self.text(argument),
                        ability.adjective()
                    ),
                );
                return false;
            }
        }
        if !cx.is_in_query()
            && let Some(fault) = self.resolver.unmet_marker(decl, List::new(arguments), signature)
        {
            self.error(span, fault);
        }
        let Some(unmet) = cx.unsatisfied_requirement(cx.generic_signature(decl), List::new(arguments), signature)
        else {
            return true;
        };
        self.error(
            span,
            format!("'{}' requires that {}", cx.decl(decl).name, self.resolver.requirement_phrase(unmet, signature)),
        );
        false
    }
}

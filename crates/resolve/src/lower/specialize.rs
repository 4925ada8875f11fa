//! Gives a generic type or alias its arguments, and infers or verifies what it requires of them.

use apus_diagnostics::Span;
use apus_syntax::ast::{Ident, TypeRepr};
use apus_types::{Ability, DeclId, DeclKind, GenericSignature, List, ModuleId, Query, Ty, TyFlags, TyKind};

use super::{Arguments, Lowering, Stage};
use crate::relations::own_generic_params;

impl Lowering<'_> {
    /// A type declaration with the arguments of its context, and its own as written.
    pub(super) fn specialize(&mut self, decl: DeclId, mut all: Arguments, name: Ident, written: &[TypeRepr]) -> Ty {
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
            let Some(own) = self.generic_arguments(own_generic_params(cx, decl), name, written) else {
                return Ty::error();
            };
            all.extend(own);
        }
        self.apply(decl, &all, name.span)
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

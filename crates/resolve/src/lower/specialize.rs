//! Gives a generic type or alias its arguments, and infers or verifies what it requires of them.

use apus_diagnostics::Span;
use apus_syntax::ast::{Ident, TypeRepr};
use apus_types::{
    Ability, DeclId, DeclKind, GenericSignature, List, ModuleId, Query, Requirement, Ty, TyFlags, TyKind,
};

use super::{Arguments, Lowering, Stage};
use crate::relations::own_generic_params;

impl Lowering<'_> {
    /// A type declaration with the arguments of its context, and its own as written.
    pub(super) fn specialize(&mut self, mut decl: DeclId, mut all: Arguments, name: Ident, written: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        self.check_reference(decl, name.span);
        if cx.is_protocol(decl) {
            return self.parameterized_protocol(decl, name, written);
        }
        if let Some((target, outer)) = self.unbound_target(decl) {
            all = outer.iter().map(|&argument| self.substitute(argument, decl, &all)).collect();
            decl = target;
        }
        // `Row< >` has an empty pack, where `Row` leaves it to be inferred.
        let has_list = !written.is_empty() || (cx.generic_params(decl).has_packs() && self.has_angle_bracket(name));
        if has_list {
            let Some(own) = self.generic_arguments(own_generic_params(cx, decl), name, written) else {
                return Ty::error();
            };
            all.extend(own);
        } else {
            for _ in &cx.decl(decl).generic_params {
                let Some(hole) = self.hole() else {
                    let message = format!("the generic type '{}' needs arguments in '<...>'", name.name);
                    return self.error(name.span, message);
                };
                all.push(hole);
            }
        }
        self.apply(decl, &all, name.span)
    }

    fn has_angle_bracket(&self, name: Ident) -> bool {
        self.resolver.diagnostics.text(Span::new(name.span.file, name.span.end, name.span.end + 1)) == "<"
    }

    /// Notes that a type or an alias is named, and reports it if it may not be.
    fn check_reference(&mut self, decl: DeclId, span: Span) {
        let resolver = self.resolver;
        if let Some(named) = &mut self.named {
            named.push(decl);
        }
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
        let may_constrain = self.inferred.is_some() && arguments.iter().any(|argument| argument.has_param());
        if !may_constrain || cx.ancestors(decl).any(|outer| cx.is_computing(Query::GenericSignature, outer)) {
            return;
        }
        let requirements = cx.generic_signature(decl).requirements.into_iter();
        let requirements = requirements.map(|r| r.map(|ty| self.substitute(ty, decl, arguments)));
        let requirements: Vec<_> = requirements.flat_map(|r| r.per_element().unwrap_or_else(|| vec![r])).collect();
        for requirement in requirements {
            // `Set<[T]>` needs `[T]: Hashable`, which in turn needs `T: Hashable`.
            if let Requirement::Conforms(subject, protocol) = requirement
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

    /// Reports the requirements that the arguments do not meet. False if that leaves no usable type.
    fn check_arguments(&self, decl: DeclId, arguments: &[Ty], span: Span) -> bool {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let Stage::Checked(signature) = self.stage else { return true };
        let is_in_protocol = || cx.parent_nominal(decl).is_some_and(|owner| cx.is_protocol(owner));
        if arguments.iter().any(|ty| ty.has_var() || ty.has_error() || (ty.is_existential() && is_in_protocol())) {
            return true;
        }
        let name = cx.decl(decl).name;
        if let Some((argument, ability)) = self.missing_ability(decl, arguments, signature) {
            self.error(span, format!("'{name}' requires that '{}' be {}", self.text(argument), ability.adjective()));
            return false;
        }
        let arguments = List::new(arguments);
        if !cx.is_in_query()
            && let Some(fault) = resolver.unmet_marker(decl, arguments, signature)
        {
            self.error(span, fault);
        }
        let Some(unmet) = cx.unsatisfied_requirement(cx.generic_signature(decl), arguments, signature) else {
            return true;
        };
        self.error(span, format!("'{name}' requires that {}", resolver.requirement_phrase(unmet, signature)));
        false
    }

    /// The first of a declaration's own arguments that cannot be copied, or cannot escape, though its parameter must.
    fn missing_ability(&self, decl: DeclId, arguments: &[Ty], signature: GenericSignature) -> Option<(Ty, Ability)> {
        let cx = self.resolver.cx;
        // The library is trusted to move what it only stores.
        if cx.module() == ModuleId::SWIFT {
            return None;
        }
        let outer_count = arguments.len() - cx.decl(decl).generic_params.len();
        cx.generic_params(decl).params.into_iter().zip(arguments).skip(outer_count).find_map(|(param, &argument)| {
            let is_missing =
                |&ability: &Ability| param.requires(ability) && !cx.has_ability(argument, ability, signature);
            Some((argument, Ability::ALL.into_iter().find(is_missing)?))
        })
    }
}

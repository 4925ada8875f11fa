//! Generic signatures, and the requirement signatures of protocols.

use apus_syntax::ast::{GenericParamKind, TypeKind, TypeRepr};
use apus_types::{Context, DeclFlags, DeclId, DeclKind, GenericSignature, Implicit, Requirement, Ty, TyFlags, TyKind};

use crate::lower::{Lowering, Stage};
use crate::relations::own_generic_params;
use crate::type_syntax::opaque_constraint;
use crate::{Resolver, Syntax};

/// Whether this is a conformance to a marker protocol, such as `Sendable`.
pub(crate) fn is_marker(cx: &Context, requirement: Requirement) -> bool {
    matches!(requirement, Requirement::Conforms(_, protocol) if cx.decl(protocol).has(DeclFlags::MARKER))
}

impl Resolver {
    pub(crate) fn compute_signature(&self, decl: DeclId) -> GenericSignature {
        let cx = self.cx;
        let declaration = cx.decl(decl);
        let outer = cx.extended_nominal(decl).or(declaration.parent);
        let outer = outer.map_or(GenericSignature::EMPTY, |outer| cx.generic_signature(outer));
        let syntax = self.syntax(decl);
        let is_generic = !declaration.generic_params.is_empty();
        let adds_nothing = !is_generic && syntax.requirements().is_empty() && declaration.kind != DeclKind::Extension;
        if adds_nothing || declaration.kind == DeclKind::AssociatedType {
            return outer;
        }
        let params = cx.generic_params(decl).params;
        let signature = GenericSignature { params, requirements: outer.requirements };
        if let Some(Implicit::InheritedInit(inherited)) = declaration.implicit {
            return self.inherited_signature(decl, inherited, signature);
        }
        let mut requirements = Vec::new();
        self.add_written_requirements(decl, &mut self.structural_lowering(decl), &mut requirements);
        if let Syntax::Extension(_, extension) = syntax {
            requirements.extend(self.extended_arguments(decl, &extension.extended));
        }
        if !params.is_empty() {
            requirements.extend(self.inferred_requirements(decl, outer));
        }
        signature.extend([], requirements)
    }

    /// The bounds of a declaration's own generic parameters, and its `where` clause.
    pub(crate) fn add_written_requirements(
        &self,
        decl: DeclId,
        lowering: &mut Lowering,
        requirements: &mut Vec<Requirement>,
    ) {
        let syntax = self.syntax(decl);
        let own = own_generic_params(self.cx, decl);
        let written = syntax.generic_params().iter();
        let written = written.map(|param| param.bound.as_ref().filter(|_| param.kind != GenericParamKind::Value));
        let opaque = syntax.opaque_params().into_iter().map(|repr| Some(opaque_constraint(repr)));
        for (param, bound) in own.iter().zip(written.chain(opaque)) {
            if let Some(bound) = bound {
                lowering.constrain(param.ty(), bound, requirements);
            }
        }
        lowering.where_clause(syntax.requirements(), requirements);
    }

    /// What `extension Array<Int>`, or the same through an alias, says about the type's parameters.
    fn extended_arguments(&self, extension: DeclId, extended: &TypeRepr) -> Vec<Requirement> {
        let params = self.cx.generic_params(extension).param_types();
        if params.is_empty() {
            return Vec::new();
        }
        let named = self.named_decl(self.scope_around(extension), extended, &mut Vec::new());
        // An alias that only passes its parameters on, as `CountableRange` does, adds its own requirements.
        if let Some(alias) = named.filter(|&named| self.cx.decl(named).kind == DeclKind::TypeAlias)
            && matches!(&extended.kind, TypeKind::Named { arguments, .. } if arguments.is_empty())
            && self.cx.generic_params(alias).param_types() == params
            && self.cx.interface_type(alias).as_nominal().is_some_and(|(_, arguments)| arguments == params)
        {
            return self.cx.generic_signature(alias).requirements.to_vec();
        }
        let mut hole = || Ty::var(0);
        let ty =
            Lowering::new(self, self.scope_around(extension), Stage::Structural).with_holes(&mut hole).lower(extended);
        match ty.as_existential() {
            Some(_) => self.cx.bound_requirements(Ty::protocol_self(), ty),
            None => {
                let pairs = params.into_iter().zip(ty.as_nominal().map(|(_, args)| args).unwrap_or_default());
                let fixed = pairs.filter(|(_, argument)| !argument.has_var() && !argument.has_error());
                fixed.map(|(param, argument)| Requirement::SameType(param, argument)).collect()
            }
        }
    }

    /// What the generic types in a declaration's signature require: `T: Hashable` in `func f<T>(_: Set<T>)`.
    fn inferred_requirements(&self, decl: DeclId, outer: GenericSignature) -> Vec<Requirement> {
        let mut lowering = self.unresolved_lowering(decl);
        lowering.inferred = Some(Vec::new());
        self.add_written_requirements(decl, &mut lowering, &mut Vec::new());
        if matches!(self.syntax(decl), Syntax::Func(..) | Syntax::Subscript(..) | Syntax::TypeAlias(..)) {
            self.written_type(decl, &mut lowering);
        }
        let is_usable = |ty: Ty| {
            !ty.has_error()
                && !ty.contains(|part| matches!(part.kind(), TyKind::Member { .. }) && !part.is_type_parameter())
        };
        let mut inferred = lowering.inferred.unwrap_or_default();
        for requirement in inferred.iter_mut().filter(|requirement| matches!(requirement, Requirement::SameType(..))) {
            *requirement = match requirement.map(|ty| self.with_witnesses(ty, decl)) {
                Requirement::SameType(left, right) if !left.is_type_parameter() => Requirement::SameType(right, left),
                resolved => resolved,
            };
        }
        inferred.retain(|&requirement| {
            let mut types = std::iter::once(requirement.subject()).chain(requirement.constraint());
            types.clone().all(is_usable)
                && types.any(Ty::is_type_parameter)
                && Some(requirement.subject()) != requirement.constraint()
                && !outer.requirements.contains(&requirement)
        });
        inferred
    }

    /// Resolves the associated types of concrete types, other than those whose inference may need `decl`.
    fn with_witnesses(&self, ty: Ty, decl: DeclId) -> Ty {
        let cx = self.cx;
        ty.transform(TyFlags::PENDING, &mut |part| {
            let TyKind::Member { base, name } = *part.kind() else { return None };
            let base = self.with_witnesses(base, decl);
            let is_other = |nominal| cx.ancestors(decl).all(|outer| cx.context_nominal(outer) != Some(nominal));
            if base.nominal_decl().is_some_and(is_other)
                && let Some(witness) = cx.concrete_member_type(base, name, GenericSignature::EMPTY)
            {
                return Some(witness);
            }
            Some(Ty::member(base, name))
        })
    }

    /// The requirements of a generic initializer of the superclass, as its inherited copy has them.
    fn inherited_signature(&self, decl: DeclId, inherited: DeclId, signature: GenericSignature) -> GenericSignature {
        let cx = self.cx;
        let Some(arguments) = self.inherited_arguments(decl, inherited, signature) else { return signature };
        let from = cx.generic_signature(inherited);
        let requirements =
            from.requirements.into_iter().map(|r| cx.substitute_requirement(r, from, arguments, signature));
        signature.extend([], requirements.filter(|requirement| requirement.subject().is_type_parameter()))
    }

    pub(crate) fn compute_requirement_signature(&self, protocol: DeclId) -> Vec<Requirement> {
        let cx = self.cx;
        let mut requirements = Vec::new();
        self.add_protocol_requirements(protocol, &mut self.structural_lowering(protocol), &mut requirements);
        requirements.retain(|r| !matches!(r, Requirement::Conforms(subject, _) if *subject == Ty::protocol_self()));
        // An alias in a protocol fixes the inherited associated type of the same name.
        for &alias in cx.children(protocol).iter().filter(|&&child| cx.decl(child).kind == DeclKind::TypeAlias) {
            let name = cx.decl(alias).name;
            if cx.associated_type_named(protocol, name).is_some() {
                requirements
                    .push(Requirement::SameType(Ty::member(Ty::protocol_self(), name), cx.interface_type(alias)));
            }
        }
        requirements
    }

    /// The inheritance and `where` clauses of a protocol and of its associated types.
    pub(crate) fn add_protocol_requirements(
        &self,
        protocol: DeclId,
        lowering: &mut Lowering,
        requirements: &mut Vec<Requirement>,
    ) {
        let cx = self.cx;
        let associated = cx.associated_types(protocol).iter().map(|&decl| (decl, cx.interface_type(decl)));
        for (decl, subject) in std::iter::once((protocol, Ty::protocol_self())).chain(associated) {
            let syntax = self.syntax(decl);
            syntax.inherited().iter().for_each(|bound| lowering.constrain(subject, bound, requirements));
            lowering.where_clause(syntax.requirements(), requirements);
        }
    }
}

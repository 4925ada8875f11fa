//! Replacing parts of types, and resolving the member types that this exposes.

use ustr::Ustr;

use crate::memo::Nesting;
use crate::{Context, DeclId, GenericSignature, List, Requirement, Substitutions, Ty, TyFlags, TyKind};

impl Context {
    /// Replaces the parameters of `from` by `substitutions`, which are reduced against `into`, as is the result.
    /// A parameter that `from` does not have, or that is past the last substitution, stays.
    pub fn substitute(
        &self,
        ty: Ty,
        from: GenericSignature,
        substitutions: Substitutions,
        into: GenericSignature,
    ) -> Ty {
        if !ty.has_param() {
            return ty;
        }
        let mut argument = |part: Ty| substitutions.get(from.position_of(part)?).copied();
        if ty.depth() == 1 {
            return argument(ty).unwrap_or(ty);
        }
        let mut compute = || self.replace(ty, TyFlags::PARAM, into, &mut argument);
        if substitutions.iter().any(|argument| argument.has_var()) {
            return compute();
        }
        self.generics.substituted.get_or((ty, from.params, substitutions, into), compute)
    }

    /// `substitute` on each of a list of types.
    pub fn substitute_all(
        &self,
        types: Substitutions,
        from: GenericSignature,
        substitutions: Substitutions,
        into: GenericSignature,
    ) -> Substitutions {
        types.map(|ty| self.substitute(ty, from, substitutions, into))
    }

    pub fn substitute_requirement(
        &self,
        requirement: Requirement,
        from: GenericSignature,
        substitutions: Substitutions,
        into: GenericSignature,
    ) -> Requirement {
        // A requirement on packs is about each of their elements, so its sides are patterns.
        requirement.map(|ty| {
            let pattern = from.packs_in(ty).first().map(|&count| Ty::pack([Ty::expansion(ty, count)]));
            self.substitute(pattern.unwrap_or(ty), from, substitutions, into)
        })
    }

    /// Substitutes in a type that is written in terms of the generic parameters of `decl`.
    pub fn substitute_in(&self, ty: Ty, decl: DeclId, substitutions: Substitutions, into: GenericSignature) -> Ty {
        if ty.has_param() { self.substitute(ty, self.generic_params(decl), substitutions, into) } else { ty }
    }

    /// The interface type of a declaration with the given generic arguments.
    pub fn substituted_type(&self, decl: DeclId, substitutions: Substitutions, into: GenericSignature) -> Ty {
        self.substitute_in(self.interface_type(decl), decl, substitutions, into)
    }

    /// Like `Ty::transform`, but resolves against `into` each member whose base changes, and flattens packs.
    pub fn replace(&self, ty: Ty, wanted: TyFlags, into: GenericSignature, f: &mut dyn FnMut(Ty) -> Option<Ty>) -> Ty {
        if !ty.flags().intersects(wanted) {
            return ty;
        }
        if let Some(replacement) = f(ty) {
            return replacement;
        }
        match *ty.kind() {
            TyKind::Member { base, name } => self.member_type(self.replace(base, wanted, into, f), name, into),
            TyKind::PackExpansion { pattern, count } => self.replace_expansion(pattern, count, wanted, into, f),
            _ => {
                let replaced = ty.map_children(|child| self.replace(child, wanted, into, f));
                if replaced.flags().contains(TyFlags::PACK) { replaced.with_packs_flattened() } else { replaced }
            }
        }
    }

    /// An expansion over a known pack becomes a pack, which the enclosing list then absorbs.
    fn replace_expansion(
        &self,
        pattern: Ty,
        count: Ty,
        wanted: TyFlags,
        into: GenericSignature,
        f: &mut dyn FnMut(Ty) -> Option<Ty>,
    ) -> Ty {
        let count = self.replace(count, wanted, into, f);
        let TyKind::Pack(shape) = *count.kind() else {
            return Ty::new(TyKind::PackExpansion { pattern: self.replace(pattern, wanted, into, f), count });
        };
        let elements = shape.iter().enumerate().map(|(position, &slot)| {
            let mut pick = |part: Ty| match *part.kind() {
                // A nested expansion ranges over whole packs again.
                TyKind::PackExpansion { pattern, count } => {
                    Some(self.replace_expansion(pattern, count, wanted, into, f))
                }
                _ => f(part).map(|replacement| replacement.pack_element(position)),
            };
            let pattern = self.replace(pattern, wanted, into, &mut pick);
            match *slot.kind() {
                TyKind::PackExpansion { count, .. } => Ty::new(TyKind::PackExpansion { pattern, count }),
                _ => pattern,
            }
        });
        Ty::new(TyKind::Pack(elements.collect()))
    }

    /// The reduced associated type `base.name`, for a reduced `base`. A member of a solver variable stays a member;
    /// that of a concrete type with no such associated type is the error type.
    pub fn member_type(&self, base: Ty, name: Ustr, signature: GenericSignature) -> Ty {
        match *base.root().kind() {
            TyKind::Param { .. } | TyKind::Opened { .. } | TyKind::Opaque { .. } => {
                self.reduce_member(Ty::member(base, name), signature)
            }
            TyKind::Var(_) => Ty::member(base, name),
            _ if base.is_pending() => Ty::member(base, name),
            TyKind::DynamicSelf(class) => self.member_type(class, name, signature),
            TyKind::Pack(elements) => Ty::new(TyKind::Pack(elements.map(|e| self.member_type(e, name, signature)))),
            TyKind::PackExpansion { pattern, count } => {
                Ty::new(TyKind::PackExpansion { pattern: self.member_type(pattern, name, signature), count })
            }
            _ => self.concrete_member_type(base, name, signature).unwrap_or_else(Ty::error),
        }
    }

    /// The type witness of that name of a struct, enum or class, perhaps inherited from a superclass.
    pub fn concrete_member_type(&self, base: Ty, name: Ustr, signature: GenericSignature) -> Option<Ty> {
        let _nesting = Nesting::enter()?;
        let chain = self.class_chain(base.nominal_decl()?);
        let owner = chain.filter(|&nominal| self.associated_conformance(nominal, name).is_some()).last()?;
        let base = self.upcast(base, owner, signature)?;
        let witness = self.type_witness(owner, name)?;
        if witness.is_pending() && witness == Ty::member(self.declared_type(owner), name) {
            return Some(Ty::member(base, name));
        }
        Some(self.substitute_in(witness, owner, base.as_nominal()?.1, signature))
    }

    /// Replaces opaque result types by their underlying types, and `Self` in a class by that class.
    pub fn reveal(&self, ty: Ty, signature: GenericSignature) -> Ty {
        self.replace(ty, TyFlags::OPAQUE | TyFlags::DYNAMIC_SELF, signature, &mut |part| match *part.kind() {
            TyKind::DynamicSelf(class) => Some(self.reveal(class, signature)),
            TyKind::Opaque { decl, index, args } => {
                let underlying = self.opaque_underlying(decl).get(usize::from(index)).copied();
                let (Some(underlying), Some(_nesting)) = (underlying, Nesting::enter()) else {
                    return Some(Ty::error());
                };
                Some(self.reveal(self.substitute_in(underlying, decl, args, signature), signature))
            }
            _ => None,
        })
    }

    /// The substitutions that map each parameter of a signature to its own reduced type.
    pub fn identity(&self, signature: GenericSignature) -> Substitutions {
        signature.param_types().map(|param| self.reduce(param, signature))
    }

    /// The arguments for the generic parameters of the type or extension around `member`, as a member of an instance
    /// of `base`. They are the first of the member's own substitutions. `None` if `base` has no such member.
    pub fn context_substitutions(
        &self,
        base: Ty,
        member: DeclId,
        signature: GenericSignature,
    ) -> Option<Substitutions> {
        let nominal = self.parent_nominal(member)?;
        if self.is_protocol(nominal) {
            return Some(List::new(&[base]));
        }
        Some(self.upcast(base, nominal, signature)?.as_nominal()?.1)
    }

    /// The type of the memory of a stored property in `base`.
    pub fn field_type(&self, base: Ty, property: DeclId, signature: GenericSignature) -> Ty {
        self.context_substitutions(base, property, signature)
            .map_or_else(Ty::error, |args| self.substitute_in(self.storage_type(property), property, args, signature))
    }

    /// The payload of a case of the enum type `base`; see `case_payload`.
    pub fn payload_type(&self, base: Ty, case: DeclId, signature: GenericSignature) -> Option<Ty> {
        Some(self.substitute_in(self.case_payload(case)?, case, base.as_nominal()?.1, signature))
    }
}

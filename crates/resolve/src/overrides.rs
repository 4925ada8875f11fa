//! Which member of a superclass a member overrides.

use apus_types::{
    Context, DeclFlags, DeclId, DeclKind, FunctionParam, FunctionType, GenericSignature, Implicit, Requirement,
    Substitutions, Ty, TyKind,
};

use crate::Resolver;

/// The member itself, then what it overrides, and so on up.
pub(crate) fn with_overridden(cx: &Context, member: DeclId) -> impl Iterator<Item = DeclId> {
    std::iter::successors(Some(member), |&member| cx.overridden(member))
}

impl Resolver {
    /// The nearest match. A member that does not say `override` matches only what has exactly its type.
    pub(crate) fn compute_overridden(&self, member: DeclId) -> Option<DeclId> {
        let cx = self.cx;
        let decl = cx.decl(member);
        if let Some(Implicit::InheritedInit(inherited)) = decl.implicit {
            return Some(inherited);
        }
        // A constrained initializer cannot stand in for one that every instance of the class has.
        let is_constrained = decl.generic_params.is_empty() && !self.syntax(member).requirements().is_empty();
        if decl.kind == DeclKind::Init && is_constrained && !decl.has(DeclFlags::OVERRIDE | DeclFlags::REQUIRED) {
            return None;
        }
        let candidates = self.override_candidates(member);
        if decl.kind == DeclKind::Var {
            return candidates.first().copied();
        }
        let exact = candidates.iter().find(|&&candidate| self.matches_exactly(member, candidate));
        let variant = || {
            if !decl.has(DeclFlags::OVERRIDE) {
                return None;
            }
            candidates.iter().find(|&&candidate| self.can_stand_in(member, candidate))
        };
        // An exact match further up may already be overridden, nearer, by one of another type.
        let found = *exact.or_else(variant)?;
        let overrides_found = |&&other: &&DeclId| with_overridden(cx, other).any(|above| above == found);
        candidates.iter().find(overrides_found).copied()
    }

    /// The visible members of superclasses that have the same kind and name, nearest first.
    pub(crate) fn override_candidates(&self, member: DeclId) -> Vec<DeclId> {
        let cx = self.cx;
        let decl = cx.decl(member);
        let Some(class) = cx.parent_nominal(member) else { return Vec::new() };
        let is_init = decl.kind == DeclKind::Init;
        let candidates = cx.class_chain(class).skip(1).enumerate().flat_map(|(distance, ancestor)| {
            // Initializers are not inherited as other members are: only `required` ones reach past a class.
            let reaches = move |other: DeclId| {
                let other = cx.decl(other);
                !is_init || other.has(DeclFlags::REQUIRED) || (distance == 0 && !other.has(DeclFlags::CONVENIENCE))
            };
            cx.members_named(ancestor, decl.name).iter().copied().filter(move |&other| reaches(other))
        });
        let scope = self.scope_of(member);
        let is_alike = |&other: &DeclId| {
            cx.decl(other).kind == decl.kind && self.have_same_name(member, other) && self.is_accessible(other, scope)
        };
        candidates.filter(is_alike).collect()
    }

    /// The generic arguments of `inherited`, a member of a superclass, as seen from the like member of a subclass.
    pub(crate) fn inherited_arguments(
        &self,
        member: DeclId,
        inherited: DeclId,
        signature: GenericSignature,
    ) -> Option<Substitutions> {
        let cx = self.cx;
        if cx.decl(member).generic_params.len() != cx.decl(inherited).generic_params.len() {
            return None;
        }
        let class = cx.declared_type(cx.parent_nominal(member)?);
        cx.override_substitutions(class, member, signature.param_types(), inherited, signature)
    }

    /// The type of `inherited` in the generic context of `member`.
    pub(crate) fn inherited_member_type(&self, member: DeclId, inherited: DeclId) -> Option<Ty> {
        let signature = self.cx.generic_signature(member);
        let arguments = self.inherited_arguments(member, inherited, signature)?;
        Some(self.cx.reduce(self.cx.substituted_type(inherited, arguments, signature), signature))
    }

    /// The types of a member and of one that it could override, both in the generic context of the first.
    fn comparable_types(
        &self,
        member: DeclId,
        inherited: DeclId,
    ) -> Option<(&'static FunctionType, &'static FunctionType)> {
        let cx = self.cx;
        if !self.have_same_name(member, inherited) {
            return None;
        }
        let signature = cx.generic_signature(member);
        let arguments =
            self.inherited_arguments(member, inherited, signature)?.map(|argument| cx.reduce(argument, signature));
        let requires_as_much =
            || cx.unsatisfied_requirement(cx.generic_signature(inherited), arguments, signature).is_none();
        let is_meant_to_override = cx.decl(member).has(DeclFlags::OVERRIDE) || requires_as_much();
        if !is_meant_to_override || !self.requires_no_more(member, inherited, arguments) {
            return None;
        }
        cx.interface_type(member).as_function().zip(self.inherited_member_type(member, inherited)?.as_function())
    }

    /// Whether every call of `inherited` meets the generic requirements of `member`.
    fn requires_no_more(&self, member: DeclId, inherited: DeclId, arguments: Substitutions) -> bool {
        let (cx, own) = (self.cx, self.cx.generic_signature(member));
        let outer = cx.decl(member).parent.map(|parent| cx.generic_signature(parent)).unwrap_or_default();
        let given = cx.generic_signature(inherited).requirements.into_iter();
        let given = given.map(|requirement| requirement.map(|ty| cx.substitute_in(ty, inherited, arguments, own)));
        let given: Vec<_> = given.chain(outer.requirements).collect();
        let is_usable = |requirement: &Requirement| requirement.subject().is_type_parameter();
        let assumed = || cx.generic_params(member).extend([], given.iter().copied().filter(is_usable));
        own.requirements.into_iter().all(|required| {
            let reduced = required.map(|ty| cx.reduce(ty, own));
            given.contains(&reduced) || cx.satisfies(required.map(|ty| cx.reduce(ty, assumed())), assumed())
        })
    }

    /// Whether a function, subscript or initializer has the name, parameters and result of one of a superclass.
    pub(crate) fn matches_exactly(&self, member: DeclId, inherited: DeclId) -> bool {
        self.comparable_types(member, inherited).is_some_and(|(own, other)| {
            let same_result = match (own.result.kind(), other.result.kind()) {
                (TyKind::DynamicSelf(_), TyKind::DynamicSelf(_)) => true,
                _ => own.result == other.result || self.cx.decl(member).kind == DeclKind::Init,
            };
            same_result && params_match(own, other, |own, other| own == other)
        })
    }

    /// Whether a member accepts all that one of a superclass does, and returns nothing that it could not.
    fn can_stand_in(&self, member: DeclId, inherited: DeclId) -> bool {
        let signature = self.cx.generic_signature(member);
        self.comparable_types(member, inherited).is_some_and(|(own, other)| {
            // A final class is its own `Self`.
            let is_final =
                self.cx.parent_nominal(member).is_some_and(|class| self.cx.decl(class).has(DeclFlags::FINAL));
            let result = if is_final && !own.result.has_dynamic_self() {
                other.result.with_dynamic_self(self.cx.self_type(member))
            } else {
                other.result
            };
            (self.cx.decl(member).kind == DeclKind::Init || self.is_covariant(own.result, result, signature))
                && params_match(own, other, |own, other| self.is_covariant(other, own, signature))
        })
    }

    /// Whether an override may give a `narrow` where the overridden member gives a `wide`.
    pub(crate) fn is_covariant(&self, narrow: Ty, wide: Ty, signature: GenericSignature) -> bool {
        if narrow == wide || narrow.has_error() || wide.has_error() {
            return true;
        }
        if let Some(wrapped) = wide.optional_payload() {
            return self.is_covariant(narrow.optional_payload().unwrap_or(narrow), wrapped, signature);
        }
        match (narrow.kind(), wide.kind()) {
            (TyKind::DynamicSelf(_), TyKind::DynamicSelf(_)) => true,
            (TyKind::Metatype(narrow), TyKind::Metatype(wide)) => self.cx.is_subclass(*narrow, *wide, signature),
            (TyKind::Tuple(narrow), TyKind::Tuple(wide)) => {
                narrow.len() == wide.len()
                    && narrow
                        .iter()
                        .zip(*wide)
                        .all(|(a, b)| a.label == b.label && self.is_covariant(a.ty, b.ty, signature))
            }
            (TyKind::Function(narrow), TyKind::Function(wide)) => {
                (narrow.thrown == wide.thrown || !narrow.throws())
                    && (narrow.is_escaping || !wide.is_escaping)
                    && self.is_covariant(narrow.result, wide.result, signature)
                    && params_match(narrow, wide, |own, other| self.is_covariant(other, own, signature))
            }
            _ => self.cx.is_subclass(narrow, wide, signature),
        }
    }
}

fn params_match(own: &FunctionType, other: &FunctionType, types_match: impl Fn(Ty, Ty) -> bool) -> bool {
    let matches = |(own, other): (&FunctionParam, FunctionParam)| {
        (own.is_inout(), own.is_variadic, own.is_autoclosure)
            == (other.is_inout(), other.is_variadic, other.is_autoclosure)
            && if own.is_inout() { own.ty == other.ty } else { types_match(own.ty, other.ty) }
    };
    own.is_async == other.is_async
        && own.params.len() == other.params.len()
        && own.params.iter().zip(other.params).all(matches)
}

//! What can be said of any type, concrete or not: its superclasses, its protocols, and whether it is a class.

use ustr::Ustr;

use crate::{
    AssociatedConstraint, Context, DeclFlags, DeclId, Existential, GenericSignature, List, Requirement, Ty, TyKind,
};

impl Context {
    /// The canonical form of a composition. A class with nothing added is that class.
    pub fn existential(&self, parts: Existential) -> Ty {
        let implied = |base: DeclId| {
            parts
                .protocols
                .iter()
                .any(|&other| self.protocol_implies(other, base) && !self.protocol_implies(base, other))
        };
        let mut protocols: Vec<DeclId> = parts.protocols.into_iter().filter(|&protocol| !implied(protocol)).collect();
        protocols.sort_by_key(|&protocol| (self.decl(protocol).name.as_str(), protocol));
        protocols.dedup();
        if let (Some(class), []) = (parts.superclass, &*protocols) {
            return class;
        }
        let mut constraints: Vec<AssociatedConstraint> = parts.constraints.to_vec();
        constraints.sort_by_key(|constraint| constraint.name.as_str());
        constraints.dedup();
        let any_object = parts.any_object
            && parts.superclass.is_none()
            && !protocols.iter().any(|&protocol| self.protocol_requires_class(protocol));
        Ty::new(TyKind::Existential(Existential {
            protocols: List::new(&protocols),
            superclass: parts.superclass,
            any_object,
            constraints: List::new(&constraints),
            ..parts
        }))
    }

    /// The requirements that say `subject` satisfies `bound`, an existential or a class.
    pub fn bound_requirements(&self, subject: Ty, bound: Ty) -> Vec<Requirement> {
        let Some(existential) = bound.as_existential() else {
            return vec![Requirement::Superclass(subject, bound)];
        };
        let protocols = existential.protocols.iter().map(|&protocol| Requirement::Conforms(subject, protocol));
        let constraints = existential.constraints.iter();
        protocols
            .chain(existential.superclass.map(|class| Requirement::Superclass(subject, class)))
            .chain(existential.any_object.then_some(Requirement::AnyObject(subject)))
            .chain(constraints.map(|c| Requirement::SameType(Ty::member(subject, c.name), c.ty)))
            .collect()
    }

    /// Whether only classes can conform.
    pub fn protocol_requires_class(&self, protocol: DeclId) -> bool {
        let binds_self = |requirement: &Requirement| {
            matches!(requirement, Requirement::AnyObject(_) | Requirement::Superclass(..))
                && requirement.subject() == Ty::protocol_self()
        };
        self.protocol_closure(protocol).iter().any(|&protocol| {
            self.decl(protocol).has(DeclFlags::CLASS_BOUND)
                || self.requirement_signature(protocol).iter().any(binds_self)
        })
    }

    /// Whether every value of the type is a reference to an object: a class, or an existential or abstract type that
    /// only classes can be.
    pub fn is_class_bound(&self, ty: Ty, signature: GenericSignature) -> bool {
        match *ty.kind() {
            TyKind::Nominal { decl, .. } => self.is_class(decl),
            TyKind::DynamicSelf(_) => true,
            TyKind::Existential(existential) => {
                existential.any_object
                    || existential.superclass.is_some()
                    || existential.protocols.iter().any(|&protocol| self.protocol_requires_class(protocol))
            }
            _ => ty.is_abstract() && self.abstract_bounds(ty, signature).is_class,
        }
    }

    /// The superclass of a class type, the class of `Self`, or the class bound of an existential or abstract type.
    pub fn superclass_of(&self, ty: Ty, signature: GenericSignature) -> Option<Ty> {
        match *ty.kind() {
            TyKind::Nominal { decl, args } => Some(self.substitute_in(self.superclass(decl)?, decl, args, signature)),
            TyKind::DynamicSelf(class) => Some(class),
            TyKind::Existential(existential) => existential
                .superclass
                .or_else(|| self.superclass_of(Ty::new(TyKind::Opened { id: 0, existential: ty }), signature)),
            _ if ty.is_abstract() => self.abstract_bounds(ty, signature).superclass,
            _ => None,
        }
    }

    /// The type itself or the one among its superclasses that is a `nominal`.
    pub fn upcast(&self, ty: Ty, nominal: DeclId, signature: GenericSignature) -> Option<Ty> {
        let mut current = ty;
        while current.nominal_decl() != Some(nominal) {
            current = self.superclass_of(current, signature)?;
        }
        Some(current)
    }

    /// Whether `ty` is the class type `class` or inherits from it.
    pub fn is_subclass(&self, ty: Ty, class: Ty, signature: GenericSignature) -> bool {
        ty == class || class.nominal_decl().is_some_and(|decl| self.upcast(ty, decl, signature) == Some(class))
    }

    /// Every protocol, implied ones included, whose members a value of the type has. Conditions are not checked.
    pub fn protocols_of(&self, ty: Ty, signature: GenericSignature) -> Vec<DeclId> {
        let mut all: Vec<DeclId> = Vec::new();
        for ty in std::iter::successors(Some(ty), |&ty| self.superclass_of(ty, signature)) {
            let own: Vec<DeclId> = match *ty.kind() {
                TyKind::Nominal { decl, .. } => self.conformances(decl).iter().map(|c| c.protocol).collect(),
                TyKind::Existential(existential) => existential
                    .protocols
                    .iter()
                    .flat_map(|&protocol| self.protocol_closure(protocol))
                    .copied()
                    .collect(),
                _ if ty.is_abstract() => self.abstract_bounds(ty, signature).protocols.to_vec(),
                _ => Vec::new(),
            };
            for protocol in own {
                if !all.contains(&protocol) {
                    all.push(protocol);
                }
            }
        }
        all
    }

    /// The associated type that `base.name` refers to. Its parent is a protocol that `base` conforms to.
    pub fn associated_type_of(&self, base: Ty, name: Ustr, signature: GenericSignature) -> Option<DeclId> {
        self.protocols_of(base, signature).into_iter().find_map(|protocol| self.own_associated_type(protocol, name))
    }

    /// The tightest existential (or class) that holds every value of an abstract type.
    pub fn upper_bound(&self, ty: Ty, signature: GenericSignature) -> Ty {
        if let TyKind::Opened { existential, .. } = *ty.kind() {
            return existential;
        }
        let bounds = self.abstract_bounds(ty, signature);
        let primaries = bounds.protocols.iter().flat_map(|&protocol| self.decl(protocol).primary_associated_types());
        let constraints = primaries
            .map(|&name| AssociatedConstraint { name, ty: self.member_type(ty, name, signature) })
            .filter(|constraint| !constraint.ty.contains(|part| part == ty.root()));
        self.existential(Existential {
            protocols: bounds.protocols,
            superclass: bounds.superclass,
            any_object: bounds.is_class,
            constraints: constraints.collect(),
            ..Existential::default()
        })
    }
}

//! Opening generic types into variables, and their requirements.

use apus_types::{DeclId, GenericSignature, Known, Requirement, Ty, TyFlags, TyKind};
use smallvec::SmallVec;
use ustr::Ustr;

use super::constraint::{Conversion, Failure, Kind, Outcome, Reason};
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;
use super::variables::as_var;

/// How far back to look for a variable that already stands for an associated type.
const REUSE_WINDOW: usize = 12;

impl System<'_> {
    /// Replaces the parameters of `signature` in `ty` by `args`.
    pub fn open(&mut self, node: NodeId, ty: Ty, signature: GenericSignature, args: &[Ty]) -> Outcome<Ty> {
        self.try_transform(ty, TyFlags::PARAM, |system, part| match *part.kind() {
            _ if part.is_variadic_list() => system.open_list(node, part, signature, args).map(Some),
            TyKind::Param { depth, index } => Ok(Some(signature.position(depth, index).map_or(part, |at| args[at]))),
            TyKind::Member { base, name } => {
                let base = system.open(node, base, signature, args)?;
                system.associated(node, base, name).map(Some)
            }
            _ => Ok(None),
        })
    }

    /// [`Ty::transform`] with a step that may fail.
    fn try_transform(
        &mut self,
        ty: Ty,
        wanted: TyFlags,
        mut step: impl FnMut(&mut Self, Ty) -> Outcome<Option<Ty>>,
    ) -> Outcome<Ty> {
        let mut failure: Option<Failure> = None;
        let ty = ty.transform(wanted, &mut |part| {
            step(self, part).unwrap_or_else(|error| {
                failure.get_or_insert(error);
                Some(part)
            })
        });
        failure.map_or(Ok(ty), Err)
    }

    /// Gives each hole of a written type a new variable.
    pub fn open_holes(&mut self, node: NodeId, ty: Ty) -> Outcome<Ty> {
        if !ty.has_var() {
            return Ok(ty);
        }
        let mut holes: SmallVec<[Ty; 4]> = SmallVec::new();
        let opened = ty.transform(TyFlags::VAR, &mut |part| {
            let hole = as_var(part)? as usize;
            while holes.len() <= hole {
                holes.push(self.vars.fresh());
            }
            Some(holes[hole])
        });
        let opened = self.without_open_members(node, opened)?;
        let mut outcome = Ok(opened);
        opened.walk(&mut |part| {
            outcome = outcome.and_then(|ty| self.require_well_formed(node, part).map(|()| ty));
            part.has_var()
        });
        outcome
    }

    /// The requirements that a generic type puts on arguments that are still being inferred.
    pub fn require_well_formed(&mut self, node: NodeId, ty: Ty) -> Outcome {
        let Some((decl, args)) = ty.as_nominal().filter(|_| ty.has_var()) else { return Ok(()) };
        let signature = self.facts.cx.generic_signature(decl);
        self.open_requirements(node, &signature.requirements, signature, &args)
    }

    pub fn open_requirements(
        &mut self,
        node: NodeId,
        requirements: &[Requirement],
        signature: GenericSignature,
        args: &[Ty],
    ) -> Outcome {
        for &requirement in requirements {
            if signature.has_packs() && self.open_pack_requirement(node, requirement, signature, args)? {
                continue;
            }
            let subject = self.open(node, requirement.subject(), signature, args)?;
            let other = requirement.constraint().map(|ty| self.open(node, ty, signature, args)).transpose()?;
            match (requirement, other) {
                (Requirement::Conforms(_, protocol), _) => self.conform(node, subject, protocol)?,
                (Requirement::AnyObject(_), _) => self.require_class(node, subject)?,
                (Requirement::Superclass(..), Some(class)) => self.convert(node, subject, class, Conversion::Plain)?,
                (Requirement::SameType(..), Some(other)) => self.require_same(node, subject, other)?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn conform(&mut self, node: NodeId, ty: Ty, protocol: DeclId) -> Outcome {
        let ty = self.vars.resolve(ty);
        if let Some(var) = as_var(ty) {
            if self.facts.excludes_wrappers(protocol) {
                self.vars.update(var, |info| info.is_exact = true);
            }
            return self.suspend(node, Kind::Conforms(ty, protocol));
        }
        if let Some(elements) = ty.as_pack() {
            return (0..elements.len())
                .try_for_each(|position| self.conform(node, ty.pack_element(position), protocol));
        }
        if self.weighs_sendable && self.facts.cx.is_known(protocol, Known::Sendable) {
            return self.weigh_sendable(node, ty, protocol);
        }
        if !ty.has_var() || ty.nominal_decl().is_none() {
            return if self.facts.conforms(ty, protocol) {
                Ok(())
            } else {
                Reason::NotConforming(ty, protocol).at(node)
            };
        }
        let Some((signature, args)) = self.facts.conformance_conditions(ty, protocol) else {
            return Reason::NotConforming(ty, protocol).at(node);
        };
        self.open_requirements(node, &signature.requirements, signature, &args)
    }

    /// A type that is not fully known is weighed by its arguments.
    fn weigh_sendable(&mut self, node: NodeId, ty: Ty, sendable: DeclId) -> Outcome {
        if !ty.has_var() && !self.facts.resolver.is_sendable(ty, self.facts.signature) {
            self.penalize(Penalty::NOT_SENDABLE);
        }
        let arguments = ty.as_nominal().filter(|_| ty.has_var()).into_iter().flat_map(|(_, arguments)| arguments);
        arguments.into_iter().try_for_each(|argument| self.conform(node, argument, sendable))
    }

    pub fn require_class(&mut self, node: NodeId, ty: Ty) -> Outcome {
        let ty = self.vars.shallow(ty);
        match as_var(ty) {
            Some(_) => self.suspend(node, Kind::ClassBound(ty)),
            None if self.facts.is_class_bound(ty) => Ok(()),
            None => Reason::NotClass(ty).at(node),
        }
    }

    /// `base.name`, as a variable if `base` is not known well enough yet.
    pub fn associated(&mut self, node: NodeId, base: Ty, name: Ustr) -> Outcome<Ty> {
        if let Some(ty) = self.known_associated(node, base, name)? {
            return Ok(ty);
        }
        let base = self.vars.shallow(base);
        let earlier = self.frame.pending.iter().rev().take(REUSE_WINDOW).find_map(|constraint| match constraint.kind {
            Kind::Associated { base: other, name: member, result } if (other, member) == (base, name) => Some(result),
            _ => None,
        });
        if let Some(result) = earlier {
            return Ok(result);
        }
        let result = self.vars.fresh();
        self.suspend(node, Kind::Associated { base, name, result }).map(|()| result)
    }

    pub fn known_associated(&mut self, node: NodeId, base: Ty, name: Ustr) -> Outcome<Option<Ty>> {
        let base = self.vars.resolve(base);
        if as_var(base).is_some() || base.has_var() && base.nominal_decl().is_none() {
            if !matches!(base.kind(), TyKind::Opaque { .. }) {
                return Ok(None);
            }
            // `some Sequence<T>` says what its element is, whatever `T` turns out to be.
            let stated = self.facts.member_type(base, name).filter(|ty| !ty.contains(|part| part == base));
            return stated.map(|ty| self.without_open_members(node, ty)).transpose();
        }
        match self.facts.member_type(base, name) {
            Some(ty) => self.without_open_members(node, ty).map(Some),
            None => Reason::NoAssociatedType(base, name).at(node),
        }
    }

    /// Turns the associated types of variables into variables.
    pub fn without_open_members(&mut self, node: NodeId, ty: Ty) -> Outcome<Ty> {
        if !ty.flags().contains(TyFlags::MEMBER | TyFlags::VAR) {
            return Ok(ty);
        }
        self.try_transform(ty, TyFlags::VAR, |system, part| match *part.kind() {
            TyKind::Member { base, name } => {
                let base = system.without_open_members(node, base)?;
                system.associated(node, base, name).map(Some)
            }
            _ => Ok(None),
        })
    }
}

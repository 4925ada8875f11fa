//! Type variables, and the trail that undoes changes to them.

use apus_types::{Ty, TyFlags, TyKind};

use super::literals::LiteralKinds;
use super::tree::NodeId;

pub type Var = u32;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct VarInfo {
    binding: Option<Ty>,
    /// The literals that have this type.
    pub literals: LiteralKinds,
    /// Conforms to a protocol that neither an optional nor an existential does, so no value converts to it by wrapping.
    pub is_exact: bool,
    /// Guessing this variable from its bounds has failed, so it waits for the overloads around it.
    pub is_postponed: bool,
    /// The closure that has this type.
    pub closure: Option<NodeId>,
    /// A function type that this converts to.
    pub function_context: Option<Ty>,
}

#[derive(Default)]
pub struct Variables {
    infos: Vec<VarInfo>,
    trail: Vec<(Var, VarInfo)>,
    /// Whether a binding was refused for the size of its type.
    pub has_outgrown: bool,
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    variables: usize,
    trail: usize,
}

pub fn as_var(ty: Ty) -> Option<Var> {
    match *ty.kind() {
        TyKind::Var(var) => Some(var),
        _ => None,
    }
}

impl Variables {
    pub fn fresh(&mut self) -> Ty {
        self.infos.push(VarInfo::default());
        Ty::var(self.infos.len() as Var - 1)
    }

    pub fn info(&self, var: Var) -> &VarInfo {
        &self.infos[var as usize]
    }

    pub fn update(&mut self, var: Var, change: impl FnOnce(&mut VarInfo)) {
        let info = &mut self.infos[var as usize];
        let old = *info;
        change(info);
        if *info != old {
            self.trail.push((var, old));
        }
    }

    /// Binds a free variable, unless the type contains it or is too large.
    #[must_use]
    pub fn bind(&mut self, var: Var, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        if let Some(other) = as_var(ty) {
            let merged = *self.info(var);
            self.update(other, |info| {
                info.literals = info.literals.union(merged.literals);
                info.is_exact |= merged.is_exact;
                info.closure = info.closure.or(merged.closure);
                info.function_context = info.function_context.or(merged.function_context);
            });
        } else if self.room_after(ty, Ty::MAX_PARTS).is_none() {
            self.has_outgrown = true;
            return false;
        } else if self.occurs(var, ty) {
            return false;
        }
        self.update(var, |info| info.binding = Some(ty));
        true
    }

    /// What is left of `room` after the parts of the resolved type.
    fn room_after(&self, ty: Ty, room: usize) -> Option<usize> {
        let ty = self.shallow(ty);
        if !ty.has_var() {
            return room.checked_sub(ty.parts());
        }
        let mut room = room.checked_sub(1);
        ty.kind().for_each_child(|child| room = room.and_then(|room| self.room_after(child, room)));
        room
    }

    pub fn occurs(&self, var: Var, ty: Ty) -> bool {
        let mut found = false;
        self.for_each_free(ty, &mut |other| found |= other == var);
        found
    }

    /// Follows bindings until the type is a free variable or has a known outermost form.
    pub fn shallow(&self, mut ty: Ty) -> Ty {
        while let Some(bound) = as_var(ty).and_then(|var| self.info(var).binding) {
            ty = bound;
        }
        ty
    }

    /// The variable that `ty` is, if it is still free.
    pub fn free(&self, ty: Ty) -> Option<Var> {
        as_var(self.shallow(ty))
    }

    /// Replaces every bound variable.
    pub fn resolve(&self, ty: Ty) -> Ty {
        ty.transform(TyFlags::VAR, &mut |part| {
            as_var(part).map(|var| self.info(var).binding.map_or(part, |bound| self.resolve(bound)))
        })
    }

    /// As `resolve`, for a type that may date from an attempt that has been undone. `None` unless it is fully known.
    pub fn resolve_current(&self, ty: Ty) -> Option<Ty> {
        self.is_current(ty).then(|| self.resolve(ty)).filter(|ty| !ty.has_var())
    }

    /// Whether every variable of a type still exists.
    pub fn is_current(&self, ty: Ty) -> bool {
        !ty.contains(|part| as_var(part).is_some_and(|var| var as usize >= self.infos.len()))
    }

    pub fn for_each_free(&self, ty: Ty, f: &mut impl FnMut(Var)) {
        if !ty.has_var() {
            return;
        }
        let ty = self.shallow(ty);
        match as_var(ty) {
            Some(var) => f(var),
            None => ty.kind().for_each_child(|child| self.for_each_free(child, f)),
        }
    }

    pub fn is_ground(&self, ty: Ty) -> bool {
        let mut is_ground = true;
        self.for_each_free(ty, &mut |_| is_ground = false);
        is_ground
    }

    /// Grows with every change.
    pub fn version(&self) -> usize {
        self.trail.len()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { variables: self.infos.len(), trail: self.trail.len() }
    }

    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for (var, old) in self.trail.drain(checkpoint.trail..).rev() {
            self.infos[var as usize] = old;
        }
        self.infos.truncate(checkpoint.variables);
    }
}

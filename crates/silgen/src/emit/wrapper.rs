//! Initializing a property through its wrapper.

use apus_typed::{Expr, ExprKind};
use apus_types::{BuiltinType, Callable, DeclId, Entry, Implicit, Substitutions};

use super::Emitter;
use super::access::Intent;
use super::call::Dispatch;
use super::cleanup::Managed;
use super::local::Memory;
use super::place::{Accessor, Root};
use crate::initialization::{Action, Shape, Variable};

impl<'a> Emitter<'a> {
    /// The wrapper, for the property `storage` to hold, around a value.
    pub(super) fn wrap(&mut self, storage: DeclId, substitutions: Substitutions, value: Managed) -> Managed {
        let target = self.target(Callable::new(storage, Entry::Wrap), substitutions, Dispatch::Static);
        self.invoke(&target, vec![value], None)
    }

    /// Emits `self.x = value` if `x` is a wrapped property of the `self` being built. That initializes the wrapper
    /// until `self` is complete, and calls the setter afterwards.
    pub(super) fn assign_through_wrapper(&mut self, target: &'a Expr, value: &'a Expr) -> Option<()> {
        let ExprKind::Storage(property) = &target.kind else { return None };
        let variable = self.role.built.filter(|_| property.base.as_ref().is_some_and(|base| self.is_self(base)))?;
        let Variable { address, shape, .. } = *self.tracker.variable(variable);
        let properties = self.cx.stored_properties(self.b.ty(address).nominal_decl().filter(|_| shape != Shape::Whole)?);
        let backs = |&stored: &DeclId| self.cx.decl(stored).implicit == Some(Implicit::WrapperStorage(property.decl));
        let index = properties.iter().position(backs)?;
        self.family.unit.body(Callable::new(properties[index], Entry::Wrap))?;

        let (ty, substitutions) = (self.lower(target.ty), property.substitutions.map(|ty| self.lower(ty)));
        let value = self.owned_as(value, ty).value;
        self.at(target.span);
        let (building, done) = (self.destination(), self.b.new_block());
        let memory = Memory::at(address);
        if self.cx.decl(property.decl).storage.is_settable() {
            self.note_all(variable, Action::Ask);
            let is_complete = self.b.integer(0, BuiltinType::Int1);
            self.require(is_complete, true, building);
            let accessor = Accessor { decl: property.decl, substitutions, indices: Vec::new(), ty, dispatch: Dispatch::Static };
            let place = self.member(Root::Memory(memory, None).into(), accessor, Intent::Assign);
            self.assign(&place, value.into());
            self.tracker.note(&self.b, variable, index..index + 1, Action::Fill, self.span);
            self.b.jump(done, &[]);
            self.b.block = building.block;
        }
        self.scoped(|this| {
            let wrapper = this.wrap(properties[index], substitutions, value.into());
            let root = Root::Memory(Memory { tracked: Some(variable), ..memory }, None);
            let place = this.memory_place(root.into(), properties[index], substitutions);
            this.assign(&place, wrapper);
        });
        self.b.jump(done, &[]);
        self.b.block = done;
        Some(())
    }
}

//! Initializing a computed property: through its wrapper, or its `init` accessor.

use apus_sil::{Ownership, StoreMode, Value};
use apus_typed::{Expr, ExprKind};
use apus_types::{BuiltinType, Callable, DeclId, Entry, Implicit, Substitutions};

use super::Emitter;
use super::access::Intent;
use super::call::Dispatch;
use super::cleanup::{Cleanup, Managed};
use super::local::Memory;
use super::place::{Accessor, Root};
use crate::initialization::{Action, Shape, Tracked, Variable};

impl<'a> Emitter<'a> {
    /// The wrapper, for the property `storage` to hold, around a value.
    pub(super) fn wrap(&mut self, storage: DeclId, substitutions: Substitutions, value: Managed) -> Managed {
        let target = self.target(Callable::new(storage, Entry::Wrap), substitutions, Dispatch::Static);
        self.invoke(&target, vec![value], None)
    }

    pub(super) fn has_init_accessor(&self, property: DeclId) -> bool {
        self.cx.decl(property).attribute("storageRestrictions").is_some()
    }

    /// The fields of `self` that a property's `init` accessor lists after `initializes` or `accesses`.
    fn restricted(&self, property: DeclId, keyword: &str) -> Vec<u32> {
        let names =
            self.cx.decl(property).attribute("storageRestrictions").map_or(&[][..], |attribute| &attribute.args);
        let listed = names.iter().skip_while(|&name| name != keyword).skip(1);
        let listed = listed.take_while(|name| !matches!(name.as_str(), "initializes" | "accesses"));
        let stored = self.cx.parent_nominal(property).map_or(&[][..], |nominal| self.cx.stored_properties(nominal));
        let position = |&name| stored.iter().position(|&known| self.cx.decl(known).name == name);
        listed.filter_map(position).map(|index| index as u32).collect()
    }

    fn note_each(&mut self, variable: Tracked, fields: &[u32], action: Action) {
        for &field in fields {
            self.tracker.note(&self.b, variable, self.tracker.variable(variable).within(&[field]), action, self.span);
        }
    }

    /// The stored property behind a wrapped one, and its position, if a wrapped value can initialize it.
    fn backing(&self, property: DeclId) -> Option<(usize, DeclId)> {
        let stored = self.cx.stored_properties(self.cx.parent_nominal(property)?).iter().copied().enumerate();
        let mut backing =
            stored.filter(|&(_, stored)| self.cx.decl(stored).implicit == Some(Implicit::WrapperStorage(property)));
        backing.find(|&(_, stored)| self.family.unit.has_body(Callable::new(stored, Entry::Wrap)))
    }

    /// Emits `self.x = value` if `x` is such a property of the `self` being built. That initializes it until `self`
    /// is complete, and calls the setter afterwards.
    pub(super) fn assign_through_wrapper(&mut self, target: &'a Expr, value: &'a Expr) -> Option<()> {
        let ExprKind::Storage(storage) = &target.kind else { return None };
        let variable = self.role.built.filter(|_| storage.base.as_ref().is_some_and(|base| self.is_self(base)))?;
        let Variable { address, shape, .. } = *self.tracker.variable(variable);
        let decl = storage.decl;
        if shape == Shape::Whole
            || self.cx.decl(decl).storage.is_stored
            || self.cx.parent_nominal(decl) != self.b.ty(address).nominal_decl()
        {
            return None;
        }
        let initialized = match self.backing(decl) {
            Some((index, _)) => vec![index as u32],
            None => self.has_init_accessor(decl).then(|| self.restricted(decl, "initializes"))?,
        };
        let (ty, substitutions) = (self.lower(target.ty), storage.substitutions.map(|ty| self.lower(ty)));
        let value = self.owned_as(value, ty).value;
        self.at(target.span);
        let (building, done) = (self.destination(), self.b.new_block());
        if self.cx.decl(decl).storage.is_settable() {
            self.note_all(variable, Action::Ask);
            let is_complete = self.b.integer(0, BuiltinType::Int1);
            self.require(is_complete, true, building);
            let accessor = Accessor { decl, substitutions, indices: Vec::new(), ty, dispatch: Dispatch::Static };
            let place = self.member(Root::Memory(Memory::at(address), None).into(), accessor, Intent::Assign);
            self.assign(&place, value.into());
            self.note_each(variable, &initialized, Action::Fill);
            self.b.jump(done, &[]);
            self.b.block = building.block;
        }
        self.scoped(|this| this.initialize_computed(variable, decl, substitutions, value.into()));
        self.b.jump(done, &[]);
        self.b.block = done;
        Some(())
    }

    pub(super) fn initialize_computed(
        &mut self,
        variable: Tracked,
        property: DeclId,
        substitutions: Substitutions,
        value: Managed,
    ) {
        let address = self.tracker.variable(variable).address;
        if let Some((_, stored)) = self.backing(property) {
            let wrapper = self.wrap(stored, substitutions, value);
            let root = Root::Memory(Memory { tracked: Some(variable), ..Memory::at(address) }, None);
            let place = self.memory_place(root.into(), stored, substitutions);
            return self.assign(&place, wrapper);
        }
        let initialized = self.restricted(property, "initializes");
        self.note_each(variable, &self.restricted(property, "accesses"), Action::Read);
        self.note_each(variable, &initialized, Action::Empty);
        let target = self.target(Callable::new(property, Entry::Wrap), substitutions, Dispatch::Static);
        self.invoke(&target, vec![value], Some(address.into()));
        self.note_each(variable, &initialized, Action::Fill);
    }

    /// In an `init` accessor, `self` has only the properties that it accesses, and must gain those that it initializes.
    pub(super) fn begin_init_accessor(&mut self, property: DeclId, base: Value) {
        let Some(nominal) = self.cx.parent_nominal(property) else { return };
        let (address, shape) = if self.b.body.ownership(base) == Ownership::Address {
            (base, Shape::Fields)
        } else {
            let (object, address) = (self.b.copy(base), self.b.alloc_stack(self.b.ty(base)));
            self.b.store(object, address, StoreMode::Initialize);
            self.cleanups.push(Cleanup::DestroyAddr(address));
            (address, Shape::Object(self.cx.stored_properties(nominal)))
        };
        let variable = self.track_self(nominal, address, shape);
        self.note_each(variable, &self.restricted(property, "accesses"), Action::Fill);
        for field in self.restricted(property, "initializes") {
            self.cleanups.push(Cleanup::GiveBack(variable, self.tracker.variable(variable).within(&[field])));
        }
    }
}

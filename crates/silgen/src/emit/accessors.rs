//! The accessors that the compiler provides: for observed and lazy properties, and for the slots of tables.

use apus_sil::optional::SOME;
use apus_sil::{Convention, Op, Value};
use apus_types::{Accessors, Callable, DeclId, Entry, Substitutions};

use super::Emitter;
use super::access::Intent;
use super::call::Dispatch;
use super::cleanup::Managed;
use super::local::Memory;
use super::place::{Accessor, Component, Place, Root};

/// The parameters of the accessor being emitted, as an access to some storage.
pub(super) struct Request {
    entry: Entry,
    base: Option<Value>,
    new_value: Option<Managed>,
    accessor: Accessor,
}

impl Emitter<'_> {
    /// Describes the access to `decl` that the current function stands for.
    pub(super) fn request(
        &mut self,
        entry: Entry,
        decl: DeclId,
        substitutions: Substitutions,
        dispatch: Dispatch,
    ) -> Request {
        let mut parameters = self.parameters().into_iter();
        let new_value = (entry == Entry::Set).then(|| parameters.next()).flatten();
        let indices = parameters.by_ref().take(self.cx.decl(decl).params.len()).map(|index| index.value).collect();
        let getter = apus_sil::signature(self.cx, Callable::new(decl, Entry::Get));
        let ty = self.b.typing.substitute(getter.result, getter.generics, substitutions);
        let accessor = Accessor { decl, substitutions, indices, ty, dispatch };
        Request { entry, base: parameters.next().map(|base| base.value), new_value, accessor }
    }

    fn self_place(&self, base: Option<Value>) -> Place {
        let is_inout = self.signature.params.last().is_some_and(|param| param.convention == Convention::Inout);
        match base {
            Some(address) if is_inout => Root::Memory(Memory::at(address), None).into(),
            Some(value) => Root::Value(value).into(),
            None => Root::Nothing.into(),
        }
    }

    /// Performs a request on the storage that it names, and returns.
    pub(super) fn serve(&mut self, request: Request) {
        let intent = if matches!(request.entry, Entry::Get | Entry::Read) { Intent::Read } else { Intent::Modify };
        let base = self.self_place(request.base);
        if let Some(value) = self.isolated_read(&base, &request.accessor) {
            return self.return_value(value);
        }
        let place = self.member(base, request.accessor.clone(), intent);
        self.serve_with(&request, &place);
    }

    fn serve_with(&mut self, request: &Request, place: &Place) {
        match request.new_value {
            Some(value) => self.assign(place, value),
            None if request.entry == Entry::Get => {
                let value = self.read(place);
                return self.return_value(value);
            }
            None if request.entry == Entry::Read => self.scoped(|this| {
                let value = this.borrow(place).value;
                this.b.effect(Op::Yield, &[value]);
            }),
            None => self.yield_place(place),
        }
        self.finish();
    }

    fn yield_place(&mut self, place: &Place) {
        self.scoped(|this| {
            let address = this.address_of(place);
            this.b.effect(Op::Yield, &[address]);
        });
    }

    pub(super) fn generated_accessor(&mut self, Callable { decl, entry }: Callable) {
        let storage = self.cx.decl(decl).storage;
        let request = self.request(entry, decl, self.cx.identity(self.signature.generics), Dispatch::Static);
        // A value that cannot be copied is read through `Read`.
        if entry == Entry::Get && self.is_noncopyable(request.accessor.ty) {
            return;
        }
        if !storage.has_observers() && !storage.is_lazy {
            return self.serve(request);
        }
        let place = self.underlying_place(self.self_place(request.base), request.accessor.clone());
        let getter = self.self_place(request.base).then(Component::Accessor(request.accessor.clone()));
        match (entry, request.new_value) {
            (Entry::Get | Entry::Read, _) => return self.serve_with(&request, &place),
            (_, Some(value)) => self.set_observed(&request, &place, &getter, value),
            _ if storage.written.contains(Accessors::WILL_SET) || self.uses_old_value(decl) => {
                let value = self.read(if storage.is_lazy { &getter } else { &place });
                let temporary = self.temporary(value);
                self.b.effect(Op::Yield, &[temporary]);
                let value = self.read(&Root::Memory(Memory::at(temporary), None).into());
                self.assign(&getter, value);
            }
            _ if storage.is_lazy => {
                self.scoped(|this| _ = this.read(&getter));
                self.yield_place(&place.then(Component::Force(self.b.loc)));
                self.observe(&request, Entry::DidSet, None);
            }
            _ => {
                self.yield_place(&place);
                self.observe(&request, Entry::DidSet, None);
            }
        }
        self.finish();
    }

    fn set_observed(&mut self, request: &Request, place: &Place, getter: &Place, value: Managed) {
        let decl = request.accessor.decl;
        let source = if self.cx.decl(decl).storage.is_lazy { getter } else { place };
        let old_value = self.uses_old_value(decl).then(|| self.read(source).value);
        self.observe(request, Entry::WillSet, Some(value.value));
        let value = match self.cx.decl(decl).storage.is_lazy {
            true => self.some(value, apus_types::Ty::optional(request.accessor.ty)),
            false => value,
        };
        self.assign(place, value);
        self.observe(request, Entry::DidSet, old_value);
    }

    /// A `didSet` that ignores the old value does not cause it to be read, so the property can be modified in place.
    fn uses_old_value(&self, property: DeclId) -> bool {
        self.family.unit.body(Callable::new(property, Entry::DidSet)).is_some_and(|body| {
            let variables = crate::analysis::variables::Variables::new(self.cx, body);
            let is_used = |&local: &apus_typed::LocalId| {
                variables.usage(local).is_read || body.locals[local.index()].name != "oldValue"
            };
            body.function.params.iter().any(is_used)
        })
    }

    fn observe(&mut self, request: &Request, observer: Entry, value: Option<Value>) {
        let flag = if observer == Entry::WillSet { Accessors::WILL_SET } else { Accessors::DID_SET };
        if self.cx.decl(request.accessor.decl).storage.written.contains(flag) {
            let (target, mut arguments) = self.accessor_target(&request.accessor, observer);
            arguments.insert(0, value.unwrap_or_else(|| self.b.undefined(request.accessor.ty)).into());
            self.invoke(&target, arguments, request.base.map(Managed::from));
        }
    }

    /// The memory of the lazy property whose getter this is.
    fn lazy_storage(&mut self) -> Option<Place> {
        let Callable { decl, entry } = self.role.callable?;
        (entry == Entry::Get && self.cx.decl(decl).storage.is_lazy).then(|| {
            self.memory_place(self.self_place(self.role.self_value), decl, self.cx.identity(self.signature.generics))
        })
    }

    /// In the getter of a lazy property, returns its value if it has one. The written body computes the first.
    pub(super) fn return_cached_value(&mut self) {
        let Some(storage) = self.lazy_storage() else { return };
        let empty = self.destination();
        self.scoped(|this| {
            let cached = this.read(&storage);
            let failed = this.edge_to(empty);
            this.require_case(cached.value, SOME, failed);
            let value = this.payload(cached, SOME);
            let value = this.forward(value);
            this.leave(apus_sil::Exit::Return, value);
        });
        self.b.block = empty.block;
    }

    /// In the getter of a lazy property, remembers the value that is about to be returned.
    pub(super) fn cache_value(&mut self, value: Value) {
        if let Some(storage) = self.lazy_storage() {
            let cached = self.some(value.into(), apus_types::Ty::optional(self.b.ty(value)));
            self.assign(&storage, cached);
        }
    }
}

//! The deinitializers of classes: what follows the written body, and the hop to the actor of an isolated one.

use apus_sil::{BuiltinOp, Callee, Convention, FunctionId, LoadMode, Op, Param, Signature, Value};
use apus_types::{
    BuiltinType, Callable, Context, DeclId, DeclKind, Entry, FunctionType, Isolation, List, Substitutions, Ty,
};

use super::Emitter;
use super::access::Intent;
use super::call::Dispatch;
use super::cleanup::Managed;
use super::place::{Accessor, Root};

/// The deinitializers of a class and its superclasses, nearest first.
fn deinits(cx: &Context, class: DeclId) -> impl Iterator<Item = DeclId> + '_ {
    let members = cx.class_chain(class).flat_map(|class| cx.children(class)).copied();
    members.filter(|&member| cx.decl(member).kind == DeclKind::Deinit)
}

pub(super) fn deinit_isolation(cx: &Context, deinit: DeclId) -> Option<Isolation> {
    let class = cx.parent_nominal(deinit).filter(|&class| cx.is_class(class))?;
    deinits(cx, class).map(|deinit| cx.isolation(deinit)).find(|&isolation| isolation != Isolation::Inherited)
}

/// The function that has a callable's code. For an isolated deinitializer that is not its entry.
pub(super) fn own_code(cx: &Context, callable: Callable) -> FunctionId {
    let is_scheduled = callable.entry == Entry::Deinit && deinit_isolation(cx, callable.decl).is_some();
    FunctionId { closure: is_scheduled.into(), ..callable.into() }
}

impl Emitter<'_> {
    /// Runs the superclass's deinitializer, which may still call overrides, and then destroys the class's properties.
    pub(super) fn destroy_instance(&mut self, deinit: DeclId, object: Value) {
        let cx = self.cx;
        let Some(class) = cx.parent_nominal(deinit).filter(|&class| cx.is_class(class)) else { return };
        if let Some(inherited) = deinits(cx, class).nth(1) {
            self.call_deinit(
                inherited,
                self.inherited_substitutions(deinit, cx.identity(self.signature.generics), inherited),
                object,
            );
        }
        for &property in cx.stored_properties(class) {
            if !self.b.typing.is_trivial(self.b.typing.property(self.b.ty(object), property)) {
                let address = self.b.property_addr(object, property);
                self.b.destroy_addr(address);
            }
        }
    }

    /// Runs a deinitializer here and now, even an isolated one.
    fn call_deinit(&mut self, deinit: DeclId, substitutions: Substitutions, object: Value) {
        let callable = Callable::new(deinit, Entry::Deinit);
        let mut target = self.target(callable, substitutions, Dispatch::Static);
        target.callee = Callee::Function(own_code(self.cx, callable), substitutions);
        self.scoped(|this| _ = this.invoke(&target, Vec::new(), Some(object.into())));
    }

    /// The deinitializer of a class whose `deinit`, or an inherited one, is isolated. It has the executor run the
    /// real one, which is the first closure, and then free the object.
    pub(super) fn schedule_deinit(&mut self, deinit: DeclId, isolation: Isolation) {
        let object = self.b.body.params()[0];
        let (class, raw) = (self.b.ty(object), Ty::builtin(BuiltinType::RawPointer));
        let pointer = self.b.builtin(BuiltinOp::Bitcast, List::new(&[class, raw]), &[object], raw);
        self.call_library("_postponeFree", &[], vec![pointer.into()]);
        let ty = FunctionType::new([], Ty::void());
        let mut signature = Signature::of_function(&ty, self.signature.generics);
        signature.params.push(Param { ty: raw, convention: Convention::Borrowed });
        let work = self.define_closure(signature, 1, self.span, |work| {
            let pointer = work.b.body.params()[0];
            let slot = work.temporary(pointer.into());
            let slot = work.b.owned(Op::AddressToPointer, &[slot], raw);
            let slot = work.pointee(slot, class);
            let object = work.b.load(slot, LoadMode::Borrow);
            work.call_deinit(deinit, work.cx.identity(work.signature.generics), object);
            work.call_library("_finishDeinit", &[], vec![pointer.into()]);
            work.finish();
        });
        let work = self.make_closure(work, vec![pointer.into()], Ty::function(ty), false);
        let actor = match isolation {
            Isolation::Global(actor) => self.shared_actor(actor),
            _ => object.into(),
        };
        self.call_library("_deinitOnActor", &[], vec![actor, work]);
        self.finish();
    }

    fn shared_actor(&mut self, global_actor: DeclId) -> Managed {
        let shared = self.cx.member_with_full_name(global_actor, "shared").expect("a global actor has an instance");
        let (metatype, ty) =
            (self.b.metatype(self.cx.declared_type(global_actor)), self.lower(self.cx.interface_type(shared)));
        let accessor =
            Accessor { decl: shared, substitutions: List::EMPTY, indices: Vec::new(), ty, dispatch: Dispatch::Static };
        let place = self.member(Root::Value(metatype).into(), accessor, Intent::Read);
        self.read(&place)
    }
}

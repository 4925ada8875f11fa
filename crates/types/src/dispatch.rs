//! The slots of vtables and witness tables. They depend only on declarations, never on whole-program facts.

use crate::{
    Accessors, Callable, Context, DeclFlags, DeclId, DeclKind, Entry, FunctionType, GenericSignature, Substitutions, Ty,
};

impl Context {
    /// The entries through which a member can be called dynamically.
    fn dynamic_entries(&self, member: DeclId) -> &'static [Entry] {
        let decl = self.decl(member);
        match decl.kind {
            DeclKind::Func => &[Entry::Body],
            DeclKind::Init => &[Entry::Allocate],
            kind if kind.is_storage() => match (self.is_lent(member), decl.storage.is_settable()) {
                (false, false) => &[Entry::Get],
                (false, true) => &[Entry::Get, Entry::Set, Entry::Modify],
                (true, false) => &[Entry::Read],
                (true, true) => &[Entry::Read, Entry::Set, Entry::Modify],
            },
            _ => &[],
        }
    }

    /// Whether a table lends the value of a property or subscript, since that cannot be copied and may be stored.
    pub fn is_lent(&self, storage: DeclId) -> bool {
        let root = std::iter::successors(Some(storage), |&member| self.overridden(member)).last().unwrap_or(storage);
        let (decl, ty) = (self.decl(root), self.interface_type(root));
        let value =
            ty.as_function().filter(|_| decl.kind == DeclKind::Subscript).map_or(ty, |function| function.result);
        let is_computed = decl.storage.written.contains(Accessors::GET) && self.requirement_protocol(root).is_none();
        !is_computed
            && !decl.storage.throws
            && !decl.storage.is_async
            && !self.is_copyable(value, self.generic_signature(root))
    }

    fn dynamic_callables(&self, context: DeclId) -> impl Iterator<Item = Callable> + '_ {
        self.children(context)
            .iter()
            .flat_map(|&member| self.dynamic_entries(member).iter().map(move |&entry| Callable::new(member, entry)))
    }

    /// The slots of a protocol's own requirements. Each inherited protocol has a table of its own.
    pub fn witness_slots(&self, protocol: DeclId) -> Vec<Callable> {
        self.dynamic_callables(protocol).collect()
    }

    /// The slots that a class introduces. They follow those of its superclass.
    pub fn vtable_slots(&self, class: DeclId) -> Vec<Callable> {
        self.dynamic_callables(class).filter(|&callable| self.vtable_slot(callable) == Some(callable)).collect()
    }

    /// Whether a member is one of a class that a subclass could override.
    pub fn is_overridable(&self, member: DeclId) -> bool {
        let decl = self.decl(member);
        let is_open =
            |class: DeclId| self.is_class(class) && !self.decl(class).has(DeclFlags::FINAL | DeclFlags::ACTOR);
        let is_fixed = decl.has(DeclFlags::FINAL | DeclFlags::LOCAL)
            || decl.storage.is_let
            || (decl.has(DeclFlags::CONVENIENCE) && !decl.has(DeclFlags::REQUIRED));
        !is_fixed
            && (decl.kind.is_storage() || matches!(decl.kind, DeclKind::Func | DeclKind::Init))
            && decl.parent.is_some_and(is_open)
    }

    /// The slot that a callable introduces or overrides, if it is in a vtable at all.
    pub fn vtable_slot(&self, callable: Callable) -> Option<Callable> {
        let chain = std::iter::successors(Some(callable.decl), |&decl| {
            self.overridden(decl).filter(|&overridden| !self.widens_parameters(decl, overridden))
        });
        let root = chain
            .filter(|&decl| self.dynamic_entries(decl).contains(&callable.entry) && self.is_overridable(decl))
            .last()?;
        Some(Callable::new(root, callable.entry))
    }

    /// Whether an override accepts arguments that the member it overrides does not, so that it needs its own slot.
    fn widens_parameters(&self, member: DeclId, overridden: DeclId) -> bool {
        if self.decl(member).params.is_empty() {
            return false;
        }
        let signature = self.generic_signature(member);
        let params = |ty: Ty| ty.as_function().map(|function| function.params).unwrap_or_default();
        let is_same = |own: Ty, inherited: Ty| match (own.as_function(), inherited.as_function()) {
            (Some(own), Some(inherited)) => FunctionType { is_escaping: inherited.is_escaping, ..*own } == *inherited,
            _ => own == inherited,
        };
        self.override_substitutions(self.self_type(member), member, self.identity(signature), overridden, signature)
            .map(|substitutions| params(self.substituted_type(overridden, substitutions, signature)))
            .is_some_and(|inherited| {
                params(self.interface_type(member)).iter().zip(inherited).any(|(own, p)| !is_same(own.ty, p.ty))
            })
    }

    /// What fills a slot in the vtable of `class`.
    pub fn vtable_implementation(&self, class: DeclId, slot: Callable) -> Callable {
        let name = self.decl(slot.decl).name;
        let overrides = |member: DeclId| {
            std::iter::successors(Some(member), |&decl| self.overridden(decl)).any(|decl| decl == slot.decl)
                && self.dynamic_entries(member).contains(&slot.entry)
        };
        let mut members = self.class_chain(class).flat_map(|class| self.members_named(class, name));
        members.find(|&&member| overrides(member)).map_or(slot, |&member| Callable::new(member, slot.entry))
    }

    /// The arguments of `target`, given those of `member`, when one overrides the other and `self` has type `base`.
    pub fn override_substitutions(
        &self,
        base: Ty,
        member: DeclId,
        substitutions: Substitutions,
        target: DeclId,
        signature: GenericSignature,
    ) -> Option<Substitutions> {
        let own = &substitutions[substitutions.len() - self.decl(member).generic_params.len()..];
        Some(self.context_substitutions(base, target, signature)?.into_iter().chain(own.iter().copied()).collect())
    }
}

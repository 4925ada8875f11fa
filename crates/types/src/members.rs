//! What follows from the nesting and inheritance of declarations.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::context::IndexKey;
use crate::memo::Memo;
use crate::{
    Context, Decl, DeclFlags, DeclId, DeclKind, Entry, GenericParam, GenericSignature, List, Ownership,
    ReferenceOwnership, TupleElement, Ty, TyKind,
};

#[derive(Default)]
pub(crate) struct MemberCaches {
    protocol_closures: Memo<DeclId, List<DeclId>>,
    associated_types: Memo<DeclId, List<DeclId>>,
    stored_properties: Memo<DeclId, List<DeclId>>,
    cases: Memo<DeclId, List<DeclId>>,
    hierarchy: OnceLock<FxHashMap<IndexKey, Vec<DeclId>>>,
}

impl Context {
    /// The type or protocol that a declaration is, or extends.
    pub fn context_nominal(&self, context: DeclId) -> Option<DeclId> {
        match self.decl(context).kind {
            DeclKind::Extension => self.extended_nominal(context),
            kind => kind.is_nominal().then_some(context),
        }
    }

    /// The type or protocol of which a declaration is a member, directly or through an extension.
    pub fn parent_nominal(&self, member: DeclId) -> Option<DeclId> {
        let decl = self.decl(member);
        self.context_nominal(decl.parent.filter(|_| !decl.has(DeclFlags::LOCAL))?)
    }

    /// The declaration itself, then each that encloses it.
    pub fn ancestors(&self, decl: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        std::iter::successors(Some(decl), |&decl| self.decl(decl).parent)
    }

    /// The protocol in whose own braces a requirement is declared.
    pub fn requirement_protocol(&self, member: DeclId) -> Option<DeclId> {
        let decl = self.decl(member);
        decl.parent.filter(|&parent| decl.kind != DeclKind::TypeAlias && self.is_protocol(parent))
    }

    pub fn is_protocol(&self, decl: DeclId) -> bool {
        self.decl(decl).kind == DeclKind::Protocol
    }

    /// Whether a function or a getter is `async`.
    pub fn is_async(&self, id: DeclId) -> bool {
        let decl = self.decl(id);
        decl.storage.is_async
            || decl.kind != DeclKind::Var
                && self.interface_type(id).as_function().is_some_and(|function| function.is_async)
    }

    pub fn is_class(&self, decl: DeclId) -> bool {
        self.decl(decl).kind == DeclKind::Class
    }

    /// The parameters of `generic_signature`, without requirements. Resolves nothing, so it is never part of a cycle.
    pub fn generic_params(&self, id: DeclId) -> GenericSignature {
        let cell = &self.slot(id).facts.generic_params;
        if let Some(params) = cell.get() {
            return *params;
        }
        let decl = self.decl(id);
        let outer = if decl.kind == DeclKind::Extension { self.extended_nominal(id) } else { decl.parent };
        let relaxed = |param: GenericParam| param.without(|ability| decl.suppressed.contains(&(param.name, ability)));
        let params = if decl.kind == DeclKind::Protocol {
            GenericSignature::EMPTY
                .extend([GenericParam::new(0, 0, "Self".into()).without(|ability| decl.has(ability.lack()))], [])
        } else {
            let mut outer = outer.map_or(GenericSignature::EMPTY, |outer| self.generic_params(outer));
            if decl.kind == DeclKind::Extension {
                outer.params = outer.params.map(relaxed);
            }
            let own = decl.generic_params.iter().zip(0..);
            let own = own.map(|(&name, index)| {
                let kind = decl.generic_param_kinds.get(usize::from(index)).copied().unwrap_or_default();
                relaxed(GenericParam { kind, ..GenericParam::new(outer.next_depth(), index, name) })
            });
            outer.extend(own, [])
        };
        let in_unbound_extension = self
            .ancestors(id)
            .any(|outer| self.decl(outer).kind == DeclKind::Extension && self.extended_nominal(outer).is_none());
        if in_unbound_extension { params } else { *cell.get_or_init(|| params) }
    }

    /// A struct, enum or class with its own parameters as arguments; `Self` for a protocol.
    pub fn declared_type(&self, nominal: DeclId) -> Ty {
        if self.is_protocol(nominal) {
            return Ty::protocol_self();
        }
        Ty::new(TyKind::Nominal { decl: nominal, args: self.generic_params(nominal).param_types() })
    }

    /// The reduced type of an instance `self` in the nearest type or extension around `decl`, or `decl` itself.
    /// The error type if there is none.
    pub fn self_type(&self, decl: DeclId) -> Ty {
        let context = self.ancestors(decl).find(|&outer| self.decl(outer).kind.has_members());
        match context.and_then(|context| self.context_nominal(context)) {
            Some(nominal) => self.reduce(self.declared_type(nominal), self.generic_signature(decl)),
            None => Ty::error(),
        }
    }

    /// How one entry of an instance member takes `self`. The deinitializer of a struct takes it apart.
    pub fn self_ownership(&self, member: DeclId, entry: Entry) -> Ownership {
        let decl = self.decl(member);
        let mutates = match entry {
            Entry::Body => decl.has(DeclFlags::MUTATING),
            Entry::Get | Entry::Read | Entry::Address => decl.storage.mutating_getter,
            Entry::Set | Entry::Modify | Entry::MutableAddress | Entry::WillSet | Entry::DidSet => {
                !decl.storage.nonmutating_setter
            }
            _ => false,
        };
        // A class-bound protocol's own setters do not mutate; one that only a constraint binds to a class still does.
        let has_reference_semantics = || {
            self.parent_nominal(member).is_none_or(|nominal| {
                self.is_class(nominal)
                    || (entry != Entry::Body && self.is_protocol(nominal) && self.protocol_requires_class(nominal))
            })
        };
        if mutates && !decl.is_static() && !has_reference_semantics() {
            Ownership::InOut
        } else if decl.has(DeclFlags::CONSUMING) || (entry == Entry::Deinit && !has_reference_semantics()) {
            Ownership::Owned
        } else {
            Ownership::Borrowed
        }
    }

    /// The type of a stored variable's memory: wrapped if weak or unowned, optional if lazy.
    pub fn storage_type(&self, variable: DeclId) -> Ty {
        let storage = self.decl(variable).storage;
        let ty = self.interface_type(variable);
        match storage.reference {
            ReferenceOwnership::Strong if storage.is_lazy => Ty::optional(ty),
            ReferenceOwnership::Strong => ty,
            ReferenceOwnership::Weak => Ty::new(TyKind::Weak(ty)),
            ReferenceOwnership::Unowned => Ty::new(TyKind::Unowned(ty)),
            ReferenceOwnership::Unmanaged => Ty::new(TyKind::Unmanaged(ty)),
        }
    }

    fn children_where(&self, context: DeclId, wanted: impl Fn(&Decl) -> bool) -> List<DeclId> {
        self.children(context).iter().copied().filter(|&child| wanted(self.decl(child))).collect()
    }

    /// The instance fields that a struct or class itself declares, in layout order, which is that of their ids.
    pub fn stored_properties(&self, nominal: DeclId) -> &'static [DeclId] {
        let is_field = |decl: &Decl| decl.kind == DeclKind::Var && decl.storage.is_stored && !decl.is_static();
        self.members.stored_properties.get_or(nominal, || self.children_where(nominal, is_field)).as_slice()
    }

    pub fn enum_cases(&self, enumeration: DeclId) -> &'static [DeclId] {
        let is_case = |decl: &Decl| decl.kind == DeclKind::Case;
        self.members.cases.get_or(enumeration, || self.children_where(enumeration, is_case)).as_slice()
    }

    /// A case's one associated value, or the labeled tuple of several. Never the box of an indirect case.
    pub fn case_payload(&self, case: DeclId) -> Option<Ty> {
        let params = self.interface_type(case).as_function()?.params;
        let elements = self.decl(case).labels().zip(params).map(|(label, param)| TupleElement { label, ty: param.ty });
        Some(Ty::labeled_tuple(elements))
    }

    /// Whether a case has a payload and keeps it in a box.
    pub fn is_indirect(&self, case: DeclId) -> bool {
        let decl = self.decl(case);
        let marked = |id: DeclId| self.decl(id).has(DeclFlags::INDIRECT);
        !decl.params.is_empty() && (marked(case) || decl.parent.is_some_and(marked))
    }

    /// The class itself, then each that it inherits from.
    pub fn class_chain(&self, class: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        std::iter::successors(Some(class), |&class| self.superclass_decl(class))
    }

    /// The protocol itself, then every one that it inherits, nearest first.
    pub fn protocol_closure(&self, protocol: DeclId) -> &'static [DeclId] {
        let closure = self.members.protocol_closures.get_or(protocol, || {
            let mut all = vec![protocol];
            let mut next = 0;
            while let Some(&current) = all.get(next) {
                for inherited in self.inherited_protocols(current) {
                    if !all.contains(&inherited) {
                        all.push(inherited);
                    }
                }
                next += 1;
            }
            List::new(&all)
        });
        closure.as_slice()
    }

    /// Whether `protocol` is `base` or inherits it.
    pub fn protocol_implies(&self, protocol: DeclId, base: DeclId) -> bool {
        protocol == base || self.protocol_closure(protocol).contains(&base)
    }

    /// The associated types in a protocol's own braces.
    pub fn associated_types(&self, protocol: DeclId) -> &'static [DeclId] {
        let is_associated = |decl: &Decl| decl.kind == DeclKind::AssociatedType;
        self.members.associated_types.get_or(protocol, || self.children_where(protocol, is_associated)).as_slice()
    }

    /// The associated type of that name in a protocol's own braces.
    pub fn own_associated_type(&self, protocol: DeclId, name: Ustr) -> Option<DeclId> {
        self.associated_types(protocol).iter().copied().find(|&associated| self.decl(associated).name == name)
    }

    /// The associated type of that name that a protocol declares or inherits.
    pub fn associated_type_named(&self, protocol: DeclId, name: Ustr) -> Option<DeclId> {
        self.protocol_closure(protocol).iter().find_map(|&protocol| self.own_associated_type(protocol, name))
    }

    /// The classes, in all modules, whose superclass is `class`. Ask only once all declarations are added.
    pub fn direct_subclasses(&self, class: DeclId) -> Vec<DeclId> {
        self.related(IndexKey::Subclasses(class))
    }

    /// The types, in all modules, that conform to a protocol other than through a superclass.
    /// Ask only once all declarations are added.
    pub fn conformers(&self, protocol: DeclId) -> Vec<DeclId> {
        self.related(IndexKey::Conformers(protocol))
    }

    fn related(&self, key: IndexKey) -> Vec<DeclId> {
        self.indexed(key).iter().chain(self.hierarchy().get(&key).into_iter().flatten()).copied().collect()
    }

    /// The subclasses and conformers that the module being compiled contributes.
    pub(crate) fn hierarchy(&self) -> &FxHashMap<IndexKey, Vec<DeclId>> {
        self.members.hierarchy.get_or_init(|| {
            let mut hierarchy: FxHashMap<IndexKey, Vec<DeclId>> = FxHashMap::default();
            for decl in self.source_decls().filter(|&decl| self.decl(decl).kind.has_members()) {
                if let Some(superclass) = self.superclass_decl(decl) {
                    hierarchy.entry(IndexKey::Subclasses(superclass)).or_default().push(decl);
                }
                for conformance in self.context_conformances(decl) {
                    hierarchy.entry(IndexKey::Conformers(conformance.protocol)).or_default().push(conformance.nominal);
                }
            }
            hierarchy
        })
    }
}

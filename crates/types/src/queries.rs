//! Facts about declarations: computed on demand by the [`Provider`], or read from a module file, and remembered.

use std::cell::RefCell;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::file::{Records, Section};
use crate::memo::{mark_provisional, settled};
use crate::{Conformance, Context, DeclId, DeclKind, GenericSignature, Isolation, List, Requirement, Ty, Witness};

/// Answers questions about the module being compiled. The methods of [`Context`] with the same names say what the
/// answers mean. Two threads may ask the same question at once; the first answer is kept.
pub trait Provider: Sync {
    /// Not asked of types, extensions, associated types or operators. The answer need not be reduced.
    fn interface_type(&self, decl: DeclId) -> Ty;
    /// Not asked of protocols.
    fn generic_signature(&self, decl: DeclId) -> GenericSignature;
    /// What the protocol and its associated types state beyond `inherited_protocols` and `CLASS_BOUND`, about
    /// `Ty::protocol_self()`. Reducing a type needs this, so it must be resolved without reducing any.
    fn requirement_signature(&self, protocol: DeclId) -> Vec<Requirement>;
    fn inherited_protocols(&self, decl: DeclId) -> Vec<DeclId>;
    fn superclass_decl(&self, class: DeclId) -> Option<DeclId>;
    fn superclass(&self, class: DeclId) -> Option<Ty>;
    fn raw_type(&self, enumeration: DeclId) -> Option<Ty>;
    fn default_type(&self, associated_type: DeclId) -> Option<Ty>;
    /// Asked only of a getter that throws.
    fn getter_thrown(&self, storage: DeclId) -> Ty;
    fn overridden(&self, decl: DeclId) -> Option<DeclId>;
    fn isolation(&self, decl: DeclId) -> Isolation;
    /// Each protocol to which a type or extension conforms only on a global actor, with that actor.
    fn conformance_actors(&self, context: DeclId) -> Vec<[DeclId; 2]>;
    fn opaque_bounds(&self, decl: DeclId) -> Vec<Ty>;
    /// May be asked again while it runs: it then answers with a pending type, the unresolved member itself.
    fn type_witness(&self, nominal: DeclId, name: Ustr) -> Option<Ty>;
    fn value_witness(&self, conformance: Conformance, requirement: DeclId) -> Option<Witness>;
    /// The text of the parts of a declaration that the checking of other files reads from its syntax, and not as facts.
    fn written_parts(&self, decl: DeclId) -> Vec<&str>;
    /// Called when a query needs its own answer. The inner use gets an error type, or nothing.
    fn report_cycle(&self, query: Query, decl: DeclId);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Query {
    InterfaceType,
    GenericSignature,
    RequirementSignature,
    InheritedProtocols,
    SuperclassDecl,
    Superclass,
    RawType,
    DefaultType,
    Overridden,
    OpaqueBounds,
    OpaqueUnderlying,
    Extended,
    GetterThrown,
    Isolation,
    ConformanceActors,
    DefaultArgumentTypes,
}

#[derive(Default)]
pub(crate) struct Facts {
    interface_type: OnceLock<Option<Ty>>,
    signature: OnceLock<GenericSignature>,
    requirement_signature: OnceLock<List<Requirement>>,
    inherited_protocols: OnceLock<List<DeclId>>,
    superclass_decl: OnceLock<Option<DeclId>>,
    superclass: OnceLock<Option<Ty>>,
    raw_type: OnceLock<Option<Ty>>,
    default_type: OnceLock<Option<Ty>>,
    getter_thrown: OnceLock<Option<Ty>>,
    overridden: OnceLock<Option<DeclId>>,
    isolation: OnceLock<Isolation>,
    conformance_actors: OnceLock<List<DeclId>>,
    default_argument_types: OnceLock<List<Ty>>,
    opaque_bounds: OnceLock<List<Ty>>,
    opaque_underlying: OnceLock<List<Ty>>,
    pub(crate) extended: OnceLock<Option<DeclId>>,
    pub(crate) generic_params: OnceLock<GenericSignature>,
}

/// The answer to a query. The default is what a cycle gets, and is left out of module files.
trait Fact: Copy + Default + DeserializeOwned {
    fn has_pending(self) -> bool {
        false
    }
}

impl Fact for Option<DeclId> {}

impl Fact for List<DeclId> {}

impl Fact for Isolation {}

impl Fact for List<Requirement> {}

impl Fact for Option<Ty> {
    fn has_pending(self) -> bool {
        self.is_some_and(Ty::has_pending)
    }
}

impl Fact for List<Ty> {
    fn has_pending(self) -> bool {
        self.into_iter().any(Ty::has_pending)
    }
}

impl Fact for GenericSignature {
    fn has_pending(self) -> bool {
        self.requirements.iter().any(|r| r.subject().has_pending() || r.constraint().has_pending())
    }
}

thread_local! {
    static ACTIVE: RefCell<Vec<(Query, DeclId)>> = const { RefCell::new(Vec::new()) };
}

/// Keeps a query on the thread's stack of active ones, until it returns or unwinds.
struct Active;

impl Drop for Active {
    fn drop(&mut self) {
        ACTIVE.with_borrow_mut(Vec::pop);
    }
}

impl Context {
    /// Runs `f` as if no query were active. Inferring an associated type takes the types of members, one of which
    /// may be what asked for it; the second time round that member sees a pending type, so the recursion ends.
    pub fn reentrantly<R>(&self, f: impl FnOnce() -> R) -> R {
        struct Restore(Vec<(Query, DeclId)>);
        impl Drop for Restore {
            fn drop(&mut self) {
                ACTIVE.set(std::mem::take(&mut self.0));
            }
        }
        let _restore = Restore(ACTIVE.take());
        f()
    }

    /// Whether this thread is in the middle of any query.
    pub fn is_in_query(&self) -> bool {
        ACTIVE.with_borrow(|active| !active.is_empty())
    }

    /// Whether this thread is in the middle of a query, so that asking it again would be a cycle.
    pub fn is_computing(&self, query: Query, decl: DeclId) -> bool {
        ACTIVE.with_borrow(|active| active.contains(&(query, decl)))
    }

    fn fact<V: Fact>(
        &self,
        query: Query,
        decl: DeclId,
        cell: &OnceLock<V>,
        compute: impl FnOnce(&dyn Provider) -> V,
    ) -> V {
        if let Some(value) = cell.get() {
            return *value;
        }
        if let Some(value) = self.imported_fact(query, decl, cell) {
            return value;
        }
        let provider = *self.provider.get().expect("the module being compiled has a provider");
        if self.is_computing(query, decl) {
            provider.report_cycle(query, decl);
            mark_provisional();
            return V::default();
        }
        ACTIVE.with_borrow_mut(|active| active.push((query, decl)));
        let _active = Active;
        match settled(|| compute(provider)) {
            (value, false) if value.has_pending() => value,
            (value, _) => *cell.get_or_init(|| value),
        }
    }

    fn imported_fact<V: Fact>(&self, query: Query, decl: DeclId, cell: &OnceLock<V>) -> Option<V> {
        let file = self.module_file(decl.module)?;
        Some(*cell.get_or_init(|| file.read(Section::Fact, &(query, decl.index)).unwrap_or_default()))
    }

    /// The type of a declaration in terms of its generic signature. `self` is never a parameter.
    ///
    /// | declaration | type |
    /// | --- | --- |
    /// | function, subscript | parameters to result |
    /// | initializer | parameters to `self_type`, optional if failable |
    /// | variable | the type of its value; see `storage_type` |
    /// | case | the enum, or a function from the payload to it |
    /// | struct, enum, class, alias, associated type | the type that it names (unreduced) |
    /// | protocol | its existential |
    /// | extension | `self_type` |
    pub fn interface_type(&self, decl: DeclId) -> Ty {
        let ty = self.fact(Query::InterfaceType, decl, &self.slot(decl).facts.interface_type, |provider| {
            Some(match self.decl(decl).kind {
                DeclKind::Struct | DeclKind::Enum | DeclKind::Class => self.declared_type(decl),
                DeclKind::Protocol => Ty::protocol(decl),
                DeclKind::Extension => self.self_type(decl),
                DeclKind::AssociatedType => Ty::member(Ty::protocol_self(), self.decl(decl).name),
                DeclKind::Operator | DeclKind::PrecedenceGroup => Ty::void(),
                DeclKind::TypeAlias => provider.interface_type(decl),
                _ => self.reduce(provider.interface_type(decl), self.generic_signature(decl)),
            })
        });
        ty.unwrap_or_else(Ty::error)
    }

    /// Gives a declaration its (reduced) type ahead of any query. Only the first call has an effect.
    pub fn set_interface_type(&self, decl: DeclId, ty: Ty) {
        self.slot(decl).facts.interface_type.get_or_init(|| Some(ty));
    }

    /// The generic parameters and requirements of a declaration and of everything around it.
    pub fn generic_signature(&self, decl: DeclId) -> GenericSignature {
        let signature =
            self.fact(Query::GenericSignature, decl, &self.slot(decl).facts.signature, |provider| {
                match self.decl(decl).kind {
                    DeclKind::Protocol => {
                        self.generic_params(decl).extend([], [Requirement::Conforms(Ty::protocol_self(), decl)])
                    }
                    DeclKind::Operator | DeclKind::PrecedenceGroup => GenericSignature::EMPTY,
                    _ => provider.generic_signature(decl),
                }
            });
        // In a cycle the parameters are still known.
        if signature.is_empty() { self.generic_params(decl) } else { signature }
    }

    /// What a protocol requires of `Self` and its associated types, apart from the protocols that it inherits.
    pub fn requirement_signature(&self, protocol: DeclId) -> List<Requirement> {
        self.fact(Query::RequirementSignature, protocol, &self.slot(protocol).facts.requirement_signature, |provider| {
            List::new(&provider.requirement_signature(protocol))
        })
    }

    /// The protocols that a type, extension or protocol names directly (for a protocol, in `where Self: P` too), and
    /// those that an enum gets unasked.
    pub fn inherited_protocols(&self, decl: DeclId) -> List<DeclId> {
        self.fact(Query::InheritedProtocols, decl, &self.slot(decl).facts.inherited_protocols, |provider| {
            List::new(&provider.inherited_protocols(decl))
        })
    }

    /// The class that a class inherits from. Following these always ends: the provider cuts circular inheritance.
    pub fn superclass_decl(&self, class: DeclId) -> Option<DeclId> {
        self.fact(Query::SuperclassDecl, class, &self.slot(class).facts.superclass_decl, |provider| {
            (self.decl(class).kind == DeclKind::Class).then(|| provider.superclass_decl(class)).flatten()
        })
    }

    /// The superclass in terms of the class's own generic parameters; see `superclass_of` for a type's.
    pub fn superclass(&self, class: DeclId) -> Option<Ty> {
        self.fact(Query::Superclass, class, &self.slot(class).facts.superclass, |provider| {
            self.superclass_decl(class).and_then(|_| provider.superclass(class))
        })
    }

    pub fn raw_type(&self, enumeration: DeclId) -> Option<Ty> {
        self.fact(Query::RawType, enumeration, &self.slot(enumeration).facts.raw_type, |provider| {
            (self.decl(enumeration).kind == DeclKind::Enum).then(|| provider.raw_type(enumeration)).flatten()
        })
    }

    /// The default of an associated type, in terms of `Self`.
    pub fn default_type(&self, associated_type: DeclId) -> Option<Ty> {
        self.fact(Query::DefaultType, associated_type, &self.slot(associated_type).facts.default_type, |provider| {
            let is_associated = self.decl(associated_type).kind == DeclKind::AssociatedType;
            is_associated.then(|| provider.default_type(associated_type)).flatten()
        })
    }

    /// What reading a variable or subscript may throw: `Never` unless its getter `throws`.
    pub fn getter_thrown(&self, storage: DeclId) -> Ty {
        if !self.decl(storage).storage.throws {
            return Ty::never();
        }
        let thrown = self.fact(Query::GetterThrown, storage, &self.slot(storage).facts.getter_thrown, |provider| {
            Some(self.reduce(provider.getter_thrown(storage), self.generic_signature(storage)))
        });
        thrown.unwrap_or_else(Ty::error)
    }

    /// The member of the nearest superclass that a member of a class overrides.
    pub fn overridden(&self, decl: DeclId) -> Option<DeclId> {
        self.fact(Query::Overridden, decl, &self.slot(decl).facts.overridden, |provider| {
            let kind = self.decl(decl).kind;
            let can_override = kind.is_storage() || matches!(kind, DeclKind::Func | DeclKind::Init);
            self.superclass_decl(self.parent_nominal(decl).filter(|_| can_override)?)?;
            provider.overridden(decl)
        })
    }

    /// The actor on which a use of the declaration runs. For a type or an extension, that of its members by default.
    pub fn isolation(&self, decl: DeclId) -> Isolation {
        self.fact(Query::Isolation, decl, &self.slot(decl).facts.isolation, |provider| provider.isolation(decl))
    }

    fn conformance_actors(&self, context: DeclId) -> List<DeclId> {
        self.fact(Query::ConformanceActors, context, &self.slot(context).facts.conformance_actors, |provider| {
            List::new(provider.conformance_actors(context).as_flattened())
        })
    }

    /// The global actor on which alone a conformance may be used.
    pub fn conformance_actor(&self, conformance: Conformance) -> Option<DeclId> {
        self.conformance_actors(conformance.context)
            .chunks(2)
            .find(|pair| pair[0] == conformance.protocol)
            .map(|pair| pair[1])
    }

    /// The type that a parameter must have for a call to use its default, if that is narrower than the declared one.
    pub fn default_argument_type(&self, decl: DeclId, index: usize) -> Option<Ty> {
        let cell = &self.slot(decl).facts.default_argument_types;
        let types = cell.get().copied().or_else(|| self.imported_fact(Query::DefaultArgumentTypes, decl, cell))?;
        types.get(index).copied().filter(|ty| !ty.is_never())
    }

    /// Only the first call has an effect.
    pub fn set_default_argument_types(&self, decl: DeclId, types: &[Option<Ty>]) {
        self.slot(decl)
            .facts
            .default_argument_types
            .get_or_init(|| types.iter().map(|ty| ty.unwrap_or_else(Ty::never)).collect());
    }

    /// For each `some` in a declaration's result, the existential with the same constraints.
    pub fn opaque_bounds(&self, decl: DeclId) -> List<Ty> {
        self.fact(Query::OpaqueBounds, decl, &self.slot(decl).facts.opaque_bounds, |provider| {
            List::new(&provider.opaque_bounds(decl))
        })
    }

    /// What each `some` in a declaration's result stands for. Empty until the body has been checked.
    pub fn opaque_underlying(&self, decl: DeclId) -> List<Ty> {
        let cell = &self.slot(decl).facts.opaque_underlying;
        cell.get().copied().or_else(|| self.imported_fact(Query::OpaqueUnderlying, decl, cell)).unwrap_or_default()
    }

    /// Only the first call has an effect.
    pub fn set_opaque_underlying(&self, decl: DeclId, underlying: &[Ty]) {
        self.slot(decl).facts.opaque_underlying.get_or_init(|| List::new(underlying));
    }

    /// The type or protocol that an extension extends, once it is bound.
    pub fn extended_nominal(&self, extension: DeclId) -> Option<DeclId> {
        let cell = &self.slot(extension).facts.extended;
        cell.get().copied().or_else(|| self.imported_fact(Query::Extended, extension, cell)).flatten()
    }

    /// Computes and writes every fact about one declaration.
    pub(crate) fn write_facts(&self, decl: DeclId, writer: &mut Records) {
        fn write<V: Serialize + Default + PartialEq>(writer: &mut Records, key: (Query, u32), value: V) {
            if value != V::default() {
                writer.write(Section::Fact, &key, &value);
            }
        }
        let ty = self.interface_type(decl);
        let kind = self.decl(decl).kind;
        let index = decl.index;
        write(writer, (Query::InterfaceType, index), Some(ty));
        write(writer, (Query::GenericSignature, index), self.generic_signature(decl));
        write(writer, (Query::SuperclassDecl, index), self.superclass_decl(decl));
        write(writer, (Query::Superclass, index), self.superclass(decl));
        write(writer, (Query::RawType, index), self.raw_type(decl));
        write(writer, (Query::DefaultType, index), self.default_type(decl));
        write(writer, (Query::Overridden, index), self.overridden(decl));
        write(writer, (Query::Isolation, index), self.isolation(decl));
        write(writer, (Query::Extended, index), self.extended_nominal(decl));
        if self.decl(decl).storage.throws {
            write(writer, (Query::GetterThrown, index), Some(self.getter_thrown(decl)));
        }
        if kind.has_members() {
            write(writer, (Query::InheritedProtocols, index), self.inherited_protocols(decl));
            write(writer, (Query::ConformanceActors, index), self.conformance_actors(decl));
        }
        if let Some(&types) = self.slot(decl).facts.default_argument_types.get() {
            write(writer, (Query::DefaultArgumentTypes, index), types);
        }
        if kind == DeclKind::Protocol {
            write(writer, (Query::RequirementSignature, index), self.requirement_signature(decl));
        }
        if ty.has_opaque() {
            write(writer, (Query::OpaqueBounds, index), self.opaque_bounds(decl));
            write(writer, (Query::OpaqueUnderlying, index), self.opaque_underlying(decl));
        }
    }
}

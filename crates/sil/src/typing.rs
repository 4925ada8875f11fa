//! The shapes of types, as one function's generic signature sees them.

use std::cell::RefCell;

use apus_types::{
    BuiltinType, Context, DeclFlags, DeclId, DeclKind, FunctionType, GenericSignature, List, Substitutions,
    TupleElement, Ty, TyKind,
};
use rustc_hash::FxHashMap;

use crate::{Convention, Ownership, Param};

/// SIL's types are reduced, with opaque types and a class's `Self` replaced by what they stand for.
#[derive(Clone, Copy)]
pub struct Typing<'cx> {
    pub cx: &'cx Context,
    pub generics: GenericSignature,
}

/// Contexts are never freed, so an address tells them apart.
type Key = (*const Context, GenericSignature, Ty);
type Cache<T> = RefCell<FxHashMap<Key, T>>;

thread_local! {
    static FIELDS: Cache<List<Ty>> = RefCell::default();
    static PAYLOADS: Cache<&'static [Option<Ty>]> = RefCell::default();
    static TRIVIAL: Cache<bool> = RefCell::default();
}

impl<'cx> Typing<'cx> {
    pub fn new(cx: &'cx Context, generics: GenericSignature) -> Self {
        Self { cx, generics }
    }

    /// A reduced type of the source as SIL spells it. The values of an expansion are a tuple.
    pub fn lower(self, ty: Ty) -> Ty {
        let ty = if ty.is_pack_expansion() { ty.materialized() } else { ty };
        self.cx.reveal(ty, self.generics)
    }

    /// A type written under the signature `from`, with its parameters replaced.
    pub fn substitute(self, ty: Ty, from: GenericSignature, substitutions: Substitutions) -> Ty {
        self.lower(self.cx.substitute(ty, from, substitutions, self.generics))
    }

    fn cached<T: Copy>(
        self,
        cache: &'static std::thread::LocalKey<Cache<T>>,
        ty: Ty,
        compute: impl FnOnce() -> T,
    ) -> T {
        let key =
            (std::ptr::from_ref(self.cx), if ty.has_param() { self.generics } else { GenericSignature::EMPTY }, ty);
        cache.with_borrow(|cache| cache.get(&key).copied()).unwrap_or_else(|| {
            let computed = compute();
            cache.with_borrow_mut(|cache| cache.insert(key, computed));
            computed
        })
    }

    /// The types of a tuple's elements or a struct's stored properties; nothing for any other type.
    pub fn fields(self, ty: Ty) -> List<Ty> {
        self.cached(&FIELDS, ty, || match *ty.kind() {
            TyKind::Tuple(elements) => elements.iter().map(|element| element.ty).collect(),
            TyKind::Pack(elements) => elements,
            TyKind::Nominal { decl, .. } if self.cx.decl(decl).kind == DeclKind::Struct => {
                self.cx.stored_properties(decl).iter().map(|&property| self.property(ty, property)).collect()
            }
            _ => List::EMPTY,
        })
    }

    /// The type of a stored property's memory in an instance of `base`.
    pub fn property(self, base: Ty, property: DeclId) -> Ty {
        self.lower(self.cx.field_type(base, property, self.generics))
    }

    /// The stored properties of a class's instances, inherited ones first.
    pub fn instance_properties(self, class: DeclId) -> Vec<DeclId> {
        let classes: Vec<DeclId> = self.cx.class_chain(class).collect();
        classes.into_iter().rev().flat_map(|class| self.cx.stored_properties(class)).copied().collect()
    }

    /// The payload of each case of an enum, boxed when indirect; nothing for any other type.
    pub fn payloads(self, ty: Ty) -> &'static [Option<Ty>] {
        self.cached(&PAYLOADS, ty, || {
            let payload = |&case: &DeclId| {
                let payload = self.lower(self.cx.payload_type(ty, case, self.generics)?);
                Some(if self.cx.is_indirect(case) { Ty::boxed(payload) } else { payload })
            };
            ty.nominal_decl()
                .map_or(&[][..], |decl| self.cx.enum_cases(decl))
                .iter()
                .map(payload)
                .collect::<Vec<_>>()
                .leak()
        })
    }

    pub fn payload(self, ty: Ty, case: u32) -> Option<Ty> {
        *self.payloads(ty).get(case as usize)?
    }

    /// Whether values are copied bit by bit and need no destroying.
    pub fn is_trivial(self, ty: Ty) -> bool {
        match *ty.kind() {
            TyKind::Builtin(builtin) => !matches!(builtin, BuiltinType::NativeObject | BuiltinType::TaggedObject),
            TyKind::Metatype(_) | TyKind::ExistentialMetatype(_) | TyKind::Unmanaged(_) | TyKind::Error => true,
            TyKind::FixedArray { element, .. } => self.is_trivial(element),
            TyKind::Function(function) => function.convention == apus_types::Convention::C,
            TyKind::Tuple(elements) => elements.iter().all(|element| self.is_trivial(element.ty)),
            TyKind::Nominal { decl, .. } => self.cached(&TRIVIAL, ty, || {
                let mut parts = self.fields(ty).into_iter().chain(self.payloads(ty).iter().flatten().copied());
                !self.cx.is_class(decl)
                    && self.cx.is_copyable(ty, self.generics)
                    && parts.all(|part| self.is_trivial(part))
            }),
            _ => false,
        }
    }

    /// Whether destroying a struct or enum runs code of its own.
    pub fn has_deinit(self, ty: Ty) -> bool {
        let noncopyable = ty.nominal_decl().filter(|&decl| self.cx.decl(decl).has(DeclFlags::NONCOPYABLE));
        let members = noncopyable.map_or(&[][..], |decl| self.cx.children(decl));
        members.iter().any(|&member| self.cx.decl(member).kind == DeclKind::Deinit)
    }

    /// `wanted`, unless the type leaves nothing to own or borrow.
    pub fn ownership(self, ty: Ty, wanted: Ownership) -> Ownership {
        if matches!(wanted, Ownership::Owned | Ownership::Borrowed) && self.is_trivial(ty) {
            Ownership::Trivial
        } else {
            wanted
        }
    }

    pub fn ownership_of(self, param: Param) -> Ownership {
        let wanted = match param.convention {
            Convention::Borrowed => Ownership::Borrowed,
            Convention::Owned => Ownership::Owned,
            Convention::Inout => Ownership::Address,
        };
        self.ownership(param.ty, wanted)
    }

    /// The type without what no instruction depends on: tuple labels, and whether functions escape.
    pub fn representation(ty: Ty) -> Ty {
        let ty = ty.map_children(Self::representation);
        match *ty.kind() {
            TyKind::Tuple(elements) => {
                Ty::labeled_tuple(elements.iter().map(|element| TupleElement { label: None, ..*element }))
            }
            TyKind::Function(function) => {
                Ty::function(FunctionType { is_escaping: true, ..function.without_concurrency() })
            }
            _ => ty,
        }
    }
}

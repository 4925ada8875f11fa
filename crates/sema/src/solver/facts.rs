//! Questions about types and declarations, asked from one place in the program.

use std::cell::RefCell;
use std::rc::Rc;

use apus_resolve::{Resolver, Scope};
use apus_types::{
    ConformanceRef, Context, DeclFlags, DeclId, Fixity, GenericSignature, Known, Substitutions, Ty, TyKind,
};
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::candidates::Shape;
use super::host::Host;
use super::index::OverloadSet;
use super::specialization::Comparison;

#[derive(Clone, Copy)]
pub struct Facts {
    pub cx: &'static Context,
    pub resolver: &'static Resolver,
    pub scope: Scope,
    pub signature: GenericSignature,
    pub cache: &'static Cache,
    /// Foundation's `CGFloat`, while it and `Double` convert to each other: as a last resort.
    pub cg_float: Option<Ty>,
}

type OperatorName = (Ustr, Option<Fixity>);

/// Answers that hold for a whole compilation. Each thread has its own, so none is locked.
#[derive(Default)]
pub struct Cache {
    pub shapes: RefCell<FxHashMap<DeclId, &'static Shape>>,
    pub operators: RefCell<FxHashMap<OperatorName, Rc<OverloadSet>>>,
    /// By the address of the list that lookup keeps.
    pub globals: RefCell<FxHashMap<*const [DeclId], Rc<OverloadSet>>>,
    pub comparisons: RefCell<FxHashMap<Comparison, bool>>,
    conformances: RefCell<FxHashMap<(DeclId, DeclId), bool>>,
    types: RefCell<FxHashMap<Known, Ty>>,
}

/// One of the four unsafe pointer types.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// `None` for a raw pointer.
    pub pointee: Option<Ty>,
    pub is_mutable: bool,
}

thread_local! {
    static CACHES: RefCell<Vec<(&'static Context, &'static Cache)>> = const { RefCell::new(Vec::new()) };
}

impl Facts {
    pub fn new(host: &dyn Host) -> Self {
        let cx = host.cx();
        let cache = CACHES.with_borrow_mut(|caches| match caches.iter().find(|(owner, _)| std::ptr::eq(*owner, cx)) {
            Some((_, cache)) => *cache,
            None => {
                let cache: &'static Cache = Box::leak(Box::default());
                caches.push((cx, cache));
                cache
            }
        });
        Self { cx, resolver: host.resolver(), scope: host.scope(), signature: host.signature(), cache, cg_float: None }
    }

    pub fn known_type(&self, known: Known) -> Ty {
        let mut types = self.cache.types.borrow_mut();
        *types
            .entry(known)
            .or_insert_with(|| self.cx.try_known(known).map_or(Ty::error(), |decl| Ty::nominal(decl, &[])))
    }

    pub fn bool(&self) -> Ty {
        self.known_type(Known::Bool)
    }

    pub fn string(&self) -> Ty {
        self.known_type(Known::String)
    }

    pub fn any_hashable(&self) -> Ty {
        self.known_type(Known::AnyHashable)
    }

    /// `Int8` and `UInt8`.
    pub fn bytes(&self) -> [Ty; 2] {
        [Known::Int8, Known::UInt8].map(|known| self.known_type(known))
    }

    pub fn display(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.signature).to_string()
    }

    pub fn is_accessible(&self, decl: DeclId) -> bool {
        self.resolver.is_accessible(decl, self.scope)
    }

    pub fn is_setter_accessible(&self, decl: DeclId) -> bool {
        self.resolver.is_setter_accessible(decl, self.scope)
    }

    pub fn conforms(&self, ty: Ty, protocol: DeclId) -> bool {
        self.cx.conforms(ty, protocol, self.signature)
    }

    /// Whether a type states a conformance, whatever its conditions.
    pub fn may_conform(&self, ty: Ty, protocol: DeclId) -> bool {
        let compute = || self.cx.conformance(ty, protocol, self.signature).is_some();
        let Some(nominal) = ty.nominal_decl() else { return compute() };
        let known = self.cache.conformances.borrow().get(&(nominal, protocol)).copied();
        known.unwrap_or_else(|| {
            let answer = compute();
            self.cache.conformances.borrow_mut().insert((nominal, protocol), answer);
            answer
        })
    }

    pub fn may_conform_to_all(&self, ty: Ty, protocols: &[DeclId]) -> bool {
        protocols.iter().all(|&protocol| self.may_conform(ty, protocol))
    }

    /// The signature under which a nominal type conforms, and the type's arguments for it.
    pub fn conformance_conditions(&self, ty: Ty, protocol: DeclId) -> Option<(GenericSignature, Substitutions)> {
        match self.cx.conformance(ty, protocol, self.signature)? {
            ConformanceRef::Concrete { conformance, args } => {
                let requirements = self.cx.extension_requirements(conformance.context);
                Some((GenericSignature { requirements, ..self.cx.generic_params(conformance.nominal) }, args))
            }
            ConformanceRef::Abstract | ConformanceRef::Builtin => Some(Default::default()),
        }
    }

    /// Whether a type that conforms can be neither an optional nor an existential.
    pub fn excludes_wrappers(&self, protocol: DeclId) -> bool {
        !self.may_conform(Ty::optional(Ty::void()), protocol) && !self.cx.decl(protocol).has(DeclFlags::MARKER)
    }

    pub fn member_type(&self, base: Ty, name: Ustr) -> Option<Ty> {
        let exists = !base.is_abstract() || self.cx.associated_type_of(base, name, self.signature).is_some();
        exists.then(|| self.cx.member_type(base, name, self.signature)).filter(|ty| !ty.has_error())
    }

    /// Whether `base.name` is a type.
    pub fn has_member_type(&self, base: Ty, name: Ustr) -> bool {
        match self.resolver.all_members(base, name, self.signature) {
            [] => self.cx.associated_type_of(base, name, self.signature).is_some(),
            members => members.iter().any(|&decl| self.cx.decl(decl).kind.is_type()),
        }
    }

    pub fn superclass(&self, ty: Ty) -> Option<Ty> {
        self.cx.superclass_of(ty, self.signature)
    }

    /// The type itself, then its superclasses, nearest first.
    pub fn with_superclasses(&self, ty: Ty) -> impl Iterator<Item = Ty> {
        std::iter::successors(Some(ty), |&ty| self.superclass(ty))
    }

    pub fn upcast(&self, ty: Ty, nominal: DeclId) -> Option<Ty> {
        self.cx.upcast(ty, nominal, self.signature)
    }

    pub fn is_class_bound(&self, ty: Ty) -> bool {
        self.cx.is_class_bound(ty, self.signature)
    }

    /// Whether the type converts by converting its elements.
    pub fn is_collection(&self, ty: Ty) -> bool {
        ty.nominal_decl().is_some_and(|decl| {
            decl == DeclId::ARRAY || decl == DeclId::DICTIONARY || self.cx.is_known(decl, Known::Set)
        })
    }

    /// Whether no other type converts to this one, pointer arguments aside.
    pub fn has_no_subtypes(&self, ty: Ty) -> bool {
        match ty.nominal_decl() {
            Some(decl) => {
                let is_open_class = self.cx.is_class(decl) && !self.cx.decl(decl).has(DeclFlags::FINAL);
                !is_open_class
                    && !self.is_convertible_float(ty)
                    && decl != DeclId::OPTIONAL
                    && !self.is_collection(ty)
                    && !self.cx.is_known(decl, Known::AnyHashable)
            }
            None => ty.is_abstract() || matches!(ty.kind(), TyKind::Builtin(_)),
        }
    }

    /// The function inside the library type that stands for an `@isolated(any)` function type.
    pub fn isolated_function(&self, ty: Ty) -> Option<Ty> {
        apus_typed::isolated_function(self.cx, ty)
    }

    pub fn pointer(&self, ty: Ty) -> Option<Pointer> {
        let (decl, args) = ty.as_nominal()?;
        let is = |known| self.cx.is_known(decl, known);
        let is_mutable = is(Known::UnsafeMutablePointer) || is(Known::UnsafeMutableRawPointer);
        (is_mutable || is(Known::UnsafePointer) || is(Known::UnsafeRawPointer))
            .then(|| Pointer { pointee: args.first().copied(), is_mutable })
    }
}

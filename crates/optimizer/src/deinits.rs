//! Which types can run a deinitializer of the program's own when a value is destroyed.

use std::cell::RefCell;

use apus_sil::Typing;
use apus_types::{BuiltinType, Context, DeclId, DeclKind, ModuleId, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Deinits {
    /// The types outside the library that are written with a `deinit`.
    declared: FxHashSet<DeclId>,
    answers: RefCell<FxHashMap<Ty, bool>>,
}

impl Deinits {
    pub fn new(cx: &Context) -> Self {
        let written = cx
            .source_decls()
            .map(|id| cx.decl(id))
            .filter(|decl| decl.kind == DeclKind::Deinit && decl.implicit.is_none());
        Self { declared: written.filter_map(|deinit| deinit.parent).collect(), answers: RefCell::default() }
    }

    pub fn may_run(&self, typing: Typing<'_>, ty: Ty) -> bool {
        if self.declared.is_empty() {
            return false;
        }
        if !ty.is_concrete() {
            return !typing.is_trivial(ty);
        }
        *self
            .answers
            .borrow_mut()
            .entry(ty)
            .or_insert_with(|| self.reaches_deinit(typing, ty, &mut FxHashSet::default()))
    }

    fn reaches_deinit(&self, typing: Typing<'_>, ty: Ty, seen: &mut FxHashSet<Ty>) -> bool {
        if typing.is_trivial(ty) || !seen.insert(ty) {
            return false;
        }
        let mut any = |mut parts: &mut dyn Iterator<Item = Ty>| {
            Iterator::any(&mut parts, |part| self.reaches_deinit(typing, part, seen))
        };
        let cx = typing.cx;
        match *ty.kind() {
            _ if ty.depth() > crate::MAX_TYPE_DEPTH => true,
            // Only strings are made of tagged references.
            TyKind::Weak(_) | TyKind::Unowned(_) | TyKind::Builtin(BuiltinType::TaggedObject) => false,
            TyKind::Box(content) => any(&mut [content].into_iter()),
            TyKind::Nominal { decl, .. } if self.declared.contains(&decl) => true,
            TyKind::Nominal { decl, args } if cx.is_class(decl) => {
                let subclasses = cx.direct_subclasses(decl).into_iter().map(|subclass| cx.declared_type(subclass));
                let fields = cx.stored_properties(decl).iter().map(|&property| typing.property(ty, property));
                // The library's storage classes keep their elements outside their properties.
                let elements = args.into_iter().filter(|_| decl.module == ModuleId::SWIFT);
                any(&mut fields.chain(elements).chain(subclasses).chain(cx.superclass_of(ty, typing.generics)))
            }
            TyKind::Nominal { .. } | TyKind::Tuple(_) => {
                any(&mut typing.fields(ty).into_iter().chain(typing.payloads(ty).iter().flatten().copied()))
            }
            _ => true,
        }
    }
}

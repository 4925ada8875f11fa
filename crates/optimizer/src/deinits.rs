//! Which types can run a deinitializer of the program's own when a value is destroyed.

use std::cell::RefCell;

use apus_sil::Typing;
use apus_types::{BuiltinType, Context, Decl, DeclId, DeclKind, ModuleId, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Deinits {
    /// False only when the program has none at all.
    any_written: bool,
    answers: RefCell<FxHashMap<Ty, bool>>,
}

fn is_written_deinit(decl: &Decl) -> bool {
    decl.kind == DeclKind::Deinit && decl.implicit.is_none()
}

pub fn has_written_deinit(cx: &Context, nominal: DeclId) -> bool {
    cx.children(nominal).iter().any(|&member| is_written_deinit(cx.decl(member)))
}

/// Whether the module being compiled has a deinitializer that a program could notice running.
pub fn declares_deinit(cx: &Context) -> bool {
    cx.module() != ModuleId::SWIFT && cx.source_decls().any(|id| is_written_deinit(cx.decl(id)))
}

impl Deinits {
    pub fn new(any_written: bool) -> Self {
        Self { any_written, answers: RefCell::default() }
    }

    pub fn may_run(&self, typing: Typing<'_>, ty: Ty) -> bool {
        if !self.any_written {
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
            TyKind::Nominal { decl, .. } if decl.module != ModuleId::SWIFT && has_written_deinit(cx, decl) => true,
            TyKind::Nominal { decl, args } if cx.is_class(decl) => {
                let subclasses = cx.direct_subclasses(decl).into_iter().map(|subclass| cx.declared_type(subclass));
                let fields = cx.stored_properties(decl).iter().map(|&property| typing.property(ty, property));
                // The library's storage classes keep their elements outside their properties.
                let elements = args.into_iter().filter(|_| decl.module == ModuleId::SWIFT);
                any(&mut fields.chain(elements).chain(subclasses).chain(cx.superclass_of(ty, typing.generics)))
            }
            TyKind::Nominal { .. } | TyKind::Tuple(_) => any(&mut crate::support::parts(typing, ty)),
            _ => true,
        }
    }
}

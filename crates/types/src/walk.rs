//! Visiting and rebuilding the parts of a type.

use crate::{AssociatedConstraint, Existential, FunctionParam, FunctionType, TupleElement, Ty, TyFlags, TyKind};

impl TyKind {
    pub fn for_each_child(&self, mut f: impl FnMut(Ty)) {
        match *self {
            TyKind::Nominal { args, .. } | TyKind::Opaque { args, .. } | TyKind::Pack(args) => {
                args.into_iter().for_each(f);
            }
            TyKind::Tuple(elements) => elements.iter().for_each(|element| f(element.ty)),
            TyKind::Function(function) => {
                function.params.iter().for_each(|param| f(param.ty));
                f(function.result);
                f(function.thrown);
            }
            TyKind::Existential(existential) => {
                existential.superclass.into_iter().chain(existential.constraints.iter().map(|c| c.ty)).for_each(f);
            }
            TyKind::Metatype(child)
            | TyKind::ExistentialMetatype(child)
            | TyKind::Member { base: child, .. }
            | TyKind::Opened { existential: child, .. }
            | TyKind::DynamicSelf(child)
            | TyKind::Weak(child)
            | TyKind::Unowned(child)
            | TyKind::Unmanaged(child)
            | TyKind::Box(child) => f(child),
            TyKind::PackExpansion { pattern: first, count: second }
            | TyKind::FixedArray { count: first, element: second } => {
                f(first);
                f(second);
            }
            TyKind::Param { .. } | TyKind::Builtin(_) | TyKind::Integer(_) | TyKind::Var(_) | TyKind::Error => {}
        }
    }
}

impl Ty {
    /// The same type with `f` applied to each direct child.
    pub fn map_children(self, mut f: impl FnMut(Ty) -> Ty) -> Ty {
        let kind = match *self.kind() {
            TyKind::Nominal { decl, args } => TyKind::Nominal { decl, args: args.map(f) },
            TyKind::Opaque { decl, index, args } => TyKind::Opaque { decl, index, args: args.map(f) },
            TyKind::Pack(elements) => TyKind::Pack(elements.map(f)),
            TyKind::Tuple(elements) => TyKind::Tuple(elements.map(|e| TupleElement { ty: f(e.ty), ..e })),
            TyKind::Function(function) => TyKind::Function(FunctionType {
                params: function.params.map(|param| FunctionParam { ty: f(param.ty), ..param }),
                result: f(function.result),
                thrown: f(function.thrown),
                ..function
            }),
            TyKind::Existential(existential) => TyKind::Existential(Existential {
                superclass: existential.superclass.map(&mut f),
                constraints: existential.constraints.map(|c| AssociatedConstraint { ty: f(c.ty), ..c }),
                ..existential
            }),
            TyKind::Metatype(child) => TyKind::Metatype(f(child)),
            TyKind::ExistentialMetatype(child) => TyKind::ExistentialMetatype(f(child)),
            TyKind::Member { base, name } => TyKind::Member { base: f(base), name },
            TyKind::Opened { id, existential } => TyKind::Opened { id, existential: f(existential) },
            TyKind::DynamicSelf(child) => TyKind::DynamicSelf(f(child)),
            TyKind::Weak(child) => TyKind::Weak(f(child)),
            TyKind::Unowned(child) => TyKind::Unowned(f(child)),
            TyKind::Unmanaged(child) => TyKind::Unmanaged(f(child)),
            TyKind::Box(child) => TyKind::Box(f(child)),
            TyKind::PackExpansion { pattern, count } => TyKind::PackExpansion { pattern: f(pattern), count: f(count) },
            TyKind::FixedArray { count, element } => TyKind::FixedArray { count: f(count), element: f(element) },
            TyKind::Param { .. } | TyKind::Builtin(_) | TyKind::Integer(_) | TyKind::Var(_) | TyKind::Error => {
                return self;
            }
        };
        if kind == *self.kind() { self } else { Ty::new(kind) }
    }

    /// Rewrites from the top down: a part for which `f` answers is replaced, any other is entered.
    /// Parts that contain none of `wanted` are skipped. Members are left unresolved; see `Context::replace`.
    pub fn transform(self, wanted: TyFlags, f: &mut impl FnMut(Ty) -> Option<Ty>) -> Ty {
        if !self.flags().intersects(wanted) {
            return self;
        }
        f(self).unwrap_or_else(|| self.map_children(|child| child.transform(wanted, f)))
    }

    /// Visits the type and its parts, parents first, entering a part when `f` returns true.
    pub fn walk(self, f: &mut impl FnMut(Ty) -> bool) {
        if f(self) {
            self.kind().for_each_child(|child| child.walk(f));
        }
    }

    /// Whether the type or any of its parts satisfies `predicate`.
    pub fn contains(self, mut predicate: impl FnMut(Ty) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| {
            found = found || predicate(part);
            !found
        });
        found
    }

    /// The type with each `Self` of a class replaced by that class.
    pub fn without_dynamic_self(self) -> Ty {
        self.transform(TyFlags::DYNAMIC_SELF, &mut |part| match *part.kind() {
            TyKind::DynamicSelf(class) => Some(class),
            _ => None,
        })
    }

    /// The type with each `Self` of a class replaced by `replacement`.
    pub fn with_dynamic_self(self, replacement: Ty) -> Ty {
        self.transform(TyFlags::DYNAMIC_SELF, &mut |part| {
            matches!(part.kind(), TyKind::DynamicSelf(_)).then_some(replacement)
        })
    }
}

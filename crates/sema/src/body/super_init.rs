//! The `super.init()` that a designated initializer may leave out.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Expr, ExprKind, Function};
use apus_types::{DeclFlags, DeclKind, Ty};
use ustr::ustr;

use super::Checker;

impl Checker {
    pub(super) fn implicit_super_init(&self, initializer: &Function) -> Option<Expr> {
        let (self_local, span) = (initializer.self_local?, initializer.span);
        if delegates(initializer) {
            return None;
        }
        let superclass = self.cx.superclass_of(self.locals[self_local.index()].ty, self.signature)?;
        let initializers = self.cx.members_named(superclass.nominal_decl()?, ustr("init")).iter().copied();
        let callee = initializers
            .filter(|&init| {
                let decl = self.cx.decl(init);
                decl.kind == DeclKind::Init
                    && !decl.has(DeclFlags::CONVENIENCE | DeclFlags::FAILABLE)
                    && decl.generic_params.is_empty()
                    && decl.params.iter().all(|param| param.default.is_some())
            })
            .min_by_key(|&init| self.cx.decl(init).params.len())?;
        let substitutions = self.cx.context_substitutions(superclass, callee, self.signature)?;
        let ty =
            self.cx.substituted_type(callee, substitutions, self.signature).as_function().filter(|ty| !ty.throws())?;
        let arguments = ty.params.iter().map(|param| Expr::new(ExprKind::DefaultArgument, param.ty, span)).collect();
        let base = Some(Expr::new(ExprKind::Super(self_local), superclass, span));
        let call = Box::new(Call { callee, substitutions, base, arguments });
        Some(Expr::new(ExprKind::Delegate { call, force: false }, Ty::void(), span))
    }
}

fn delegates(function: &Function) -> bool {
    struct Finder(bool);
    impl<'t> Visitor<'t> for Finder {
        fn expr(&mut self, expr: &'t Expr) {
            self.0 |= matches!(expr.kind, ExprKind::Delegate { .. });
            visit::walk_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.function(function);
    finder.0
}

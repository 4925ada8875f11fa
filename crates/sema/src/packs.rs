//! The typed trees for `repeat`, `each` and integer generic parameters: loops and calls of the library.
//!
//! Inside a `repeat`, a pack parameter stands for the element that the loop has *selected*, in types and at run time.

use apus_diagnostics::Span;
use apus_typed::{Call, Condition, Expr, ExprKind, Label, Literal, LocalId, Stmt, StmtKind};
use apus_types::{Context, DeclId, GenericSignature, Known, Ty};

use crate::derive::{bind, evaluate, metatype};

/// What checking a `repeat` needs from the body around it.
pub trait Expansions {
    /// The counts of the `repeat`s around what is being checked.
    fn expansions(&mut self) -> &mut Vec<Ty>;
    fn fresh_label(&mut self) -> Label;
}

#[derive(Clone, Copy)]
pub struct Packs {
    pub cx: &'static Context,
    pub signature: GenericSignature,
    pub span: Span,
}

fn whole(param: Ty) -> Ty {
    Ty::pack([Ty::expansion(param, param)])
}

impl Packs {
    fn library(self, name: &str) -> DeclId {
        self.cx.library_decl(name).unwrap_or_else(|| panic!("the standard library does not declare '{name}'"))
    }

    /// Calls a member of a library type, on `base` or else on the type. `types` are the type's and the member's.
    pub fn call(self, owner: &str, member: &str, types: &[Ty], base: Option<Expr>, arguments: Vec<Expr>) -> Expr {
        let cx = self.cx;
        let callee = cx.member_with_full_name(self.library(owner), member);
        let callee = callee.unwrap_or_else(|| panic!("the standard library does not declare '{owner}.{member}'"));
        let substitutions = types.iter().copied().collect();
        let base = base.unwrap_or_else(|| {
            metatype(cx.substitute_in(cx.self_type(callee), callee, substitutions, self.signature), self.span)
        });
        let function = cx.substituted_type(callee, substitutions, self.signature).as_function();
        let call = Call { callee, substitutions, base: Some(base), arguments };
        Expr::new(ExprKind::Call(Box::new(call)), function.map_or(Ty::error(), |function| function.result), self.span)
    }

    /// The argument by which a built-in function is told a pack.
    fn marker(self, pack: Ty) -> Expr {
        metatype(Ty::nominal(self.library("_Pack"), &[pack]), self.span)
    }

    /// Runs `body` once for each element of the packs that are as long as `count`. `position` is a new `Int` variable.
    pub fn repeat(self, count: Ty, position: LocalId, label: Label, body: Vec<Stmt>) -> Vec<Stmt> {
        let (int, span) = (self.cx.known_type(Known::Int), self.span);
        let current = || Expr::new(ExprKind::Local(position), int, span);
        let stepped = Expr::new(ExprKind::InOut(Box::new(current())), int, span);
        let conditions =
            vec![Condition::Boolean(self.call("_Pack", "advance(_:)", &[whole(count)], None, vec![stepped]))];
        let params = self.signature.params.iter().map(|param| param.ty());
        let select = params
            .filter(|&param| self.signature.is_pack(param) && self.signature.shape_of(param) == count)
            .map(|param| {
                let arguments = vec![self.marker(whole(param)), current()];
                evaluate(self.call("Builtin", "selectPackElement(_:_:)", &[whole(param)], None, arguments))
            });
        let start = Expr::new(ExprKind::Literal(Literal::Integer(-1)), int, span);
        vec![
            bind(position, start),
            Stmt::new(StmtKind::While { label, conditions, body: select.chain(body).collect() }, span),
        ]
    }

    /// The selected element of `values`, whose type is `repeat pattern` or the tuple of that.
    pub fn each(self, values: Expr, pattern: Ty, count: Ty) -> Expr {
        let position =
            self.call("Builtin", "selectedPackElement(_:)", &[whole(count)], None, vec![self.marker(whole(count))]);
        let pack = Ty::pack([Ty::expansion(pattern, count)]);
        self.call("_Pack", "element(of:at:)", &[pack, pattern], None, vec![values, position])
    }

    /// An integer generic argument as an `Int`.
    pub fn integer(self, argument: Ty) -> Expr {
        self.call("_Integer", "value()", &[argument], None, Vec::new())
    }
}

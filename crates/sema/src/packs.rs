//! The typed trees for `repeat`, `each` and integer generic parameters: loops and calls of the library.
//!
//! Inside a `repeat`, a pack parameter stands for the element that the loop has *selected*, in types and at run time.

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Condition, Expr, ExprKind, Label, Literal, Local, LocalId, LocalKind, Stmt, StmtKind};
use apus_types::{Context, DeclId, GenericSignature, Known, Ty};

use crate::build::{bind, evaluate, metatype};
use crate::solver::Host;

/// What checking a `repeat` needs from the body around it.
pub trait Expansions {
    /// The counts of the `repeat`s around what is being checked.
    fn expansions(&mut self) -> &mut Vec<Ty>;
    fn fresh_label(&mut self) -> Label;
}

/// Builds those trees, at one place in a body.
#[derive(Clone, Copy)]
pub struct Packs {
    pub cx: &'static Context,
    pub signature: GenericSignature,
    pub span: Span,
}

/// Finds the variables that hold an element of a pack. Inside a second `repeat` over that pack their type would stand
/// for another element's.
pub struct ElementFinder {
    signature: GenericSignature,
    count: Ty,
    uses: Vec<(LocalId, Span)>,
}

impl ElementFinder {
    /// Reports the uses, in what `walk` visits, of such variables from before `start`. Says whether there were any.
    pub fn report_in(mut self, host: &mut dyn Host, start: Span, walk: impl FnOnce(&mut Self)) -> bool {
        walk(&mut self);
        self.uses.retain(|&(local, _)| host.local(local).span.start < start.start);
        for &(_, span) in &self.uses {
            let message = "using an element of a pack inside another 'repeat' of the same length is not supported; \
                           pass it to a generic function";
            host.diagnostics().error(span, message);
        }
        !self.uses.is_empty()
    }
}

impl<'t> Visitor<'t> for ElementFinder {
    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Local(local) = expr.kind
            && self.signature.packs_in(expr.ty).into_iter().any(|pack| self.signature.shape_of(pack) == self.count)
        {
            self.uses.push((local, expr.span));
        }
        visit::walk_expr(self, expr);
    }
}

/// The pack of all the elements of a pack parameter.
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

    /// Runs `body` once for each element of the packs that are as long as `count`.
    pub fn repeat(self, host: &mut dyn Host, count: Ty, label: Label, body: Vec<Stmt>) -> Vec<Stmt> {
        let (int, span) = (self.cx.known_type(Known::Int), self.span);
        let mut variable = || host.add_local(Local::new("$position".into(), int, LocalKind::Var, span));
        let (position, outer) = (variable(), variable());
        let value = |local: LocalId| Expr::new(ExprKind::Local(local), int, span);
        let stepped = Expr::new(ExprKind::InOut(Box::new(value(position))), int, span);
        let conditions =
            vec![Condition::Boolean(self.call("_Pack", "advance(_:)", &[whole(count)], None, vec![stepped]))];
        let start = Expr::new(ExprKind::Literal(Literal::Integer(-1)), int, span);
        let body = self.select(count, value(position)).chain(body).collect();
        let steps = [bind(position, start), Stmt::new(StmtKind::While { label, conditions, body }, span)];
        if !host.expansions().contains(&count) {
            return steps.into();
        }
        // The loop around this one goes on with its own element.
        let restore = Stmt::new(StmtKind::Defer(self.select(count, value(outer)).collect()), span);
        vec![Stmt::new(
            StmtKind::Block([bind(outer, self.selected(count)), restore].into_iter().chain(steps).collect()),
            span,
        )]
    }

    fn select(self, count: Ty, position: Expr) -> impl Iterator<Item = Stmt> {
        let params = self.signature.params.into_iter().map(|param| param.ty());
        params.filter(move |&param| self.signature.is_pack(param) && self.signature.shape_of(param) == count).map(
            move |param| {
                let arguments = vec![self.marker(whole(param)), position.clone()];
                evaluate(self.call("Builtin", "selectPackElement(_:_:)", &[whole(param)], None, arguments))
            },
        )
    }

    fn selected(self, count: Ty) -> Expr {
        self.call("Builtin", "selectedPackElement(_:)", &[whole(count)], None, vec![self.marker(whole(count))])
    }

    pub fn element_finder(self, count: Ty) -> ElementFinder {
        ElementFinder { signature: self.signature, count, uses: Vec::new() }
    }

    /// The selected element of `values`, whose type is `repeat pattern` or the tuple of that.
    pub fn each(self, values: Expr, pattern: Ty, count: Ty) -> Expr {
        let position = self.selected(count);
        let pack = Ty::pack([Ty::expansion(pattern, count)]);
        self.call("_Pack", "element(of:at:)", &[pack, pattern], None, vec![values, position])
    }

    /// An integer generic argument as an `Int`.
    pub fn integer(self, argument: Ty) -> Expr {
        self.call("_Integer", "value()", &[argument], None, Vec::new())
    }
}

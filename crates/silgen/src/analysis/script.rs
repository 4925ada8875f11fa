//! Turns the variables of a script that only its top-level code uses into locals of that code.
//!
//! They then need no run-time exclusivity checks and can live in registers. Like globals, they are never destroyed.

use apus_typed::visit::mutable::{self, MutVisitor};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Body, Expr, ExprKind, Local, LocalId, LocalKind, Module, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::{Context, DeclFlags, DeclId, ReferenceOwnership};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) fn localize(cx: &Context, module: &Module, main: &Body) -> Body {
    let mut uses =
        Uses { cx, declared: FxHashMap::default(), must_stay: FxHashSet::default(), depth: 0, in_function: false };
    module.bodies.iter().for_each(|(_, body)| uses.function(&body.function));
    uses.function(&main.function);
    let mut body = main.clone();
    let mut rewrite =
        Rewrite { cx, must_stay: &uses.must_stay, locals: &mut body.locals, replaced: FxHashMap::default() };
    rewrite.function(&mut body.function);
    body
}

struct Uses<'cx> {
    cx: &'cx Context,
    /// The variables that top-level code has declared so far, and whether each came with a value.
    declared: FxHashMap<DeclId, bool>,
    must_stay: FxHashSet<DeclId>,
    /// How many closures enclose this point.
    depth: usize,
    /// Whether a local function does.
    in_function: bool,
}

impl<'t> Visitor<'t> for Uses<'_> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let outer = self.in_function;
        self.in_function |= matches!(stmt.kind, StmtKind::Function(_));
        visit::walk_stmt(self, stmt);
        self.in_function = outer;
        if let StmtKind::Binding { pattern: Pattern { kind: PatternKind::Global(variable), .. }, value: None } =
            stmt.kind
        {
            self.declared.insert(variable, false);
        }
    }

    fn pattern(&mut self, pattern: &'t Pattern) {
        if let PatternKind::Global(variable) = pattern.kind {
            self.declared.insert(variable, true);
        }
        visit::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Storage(storage) = &expr.kind
            && self.cx.decl(storage.decl).has(DeclFlags::SCRIPT_VARIABLE)
            && (self.in_function
                || !self.declared.get(&storage.decl).is_some_and(|&has_value| has_value || self.depth == 0))
        {
            self.must_stay.insert(storage.decl);
        }
        let is_closure = usize::from(matches!(expr.kind, ExprKind::Closure(_)));
        self.depth += is_closure;
        visit::walk_expr(self, expr);
        self.depth -= is_closure;
    }
}

struct Rewrite<'a> {
    cx: &'a Context,
    must_stay: &'a FxHashSet<DeclId>,
    locals: &'a mut Vec<Local>,
    replaced: FxHashMap<DeclId, LocalId>,
}

impl MutVisitor for Rewrite<'_> {
    fn pattern(&mut self, pattern: &mut Pattern) {
        if let PatternKind::Global(variable) = pattern.kind
            && let decl = self.cx.decl(variable)
            && decl.storage.is_plain()
            && decl.storage.reference == ReferenceOwnership::Strong
            && !self.must_stay.contains(&variable)
        {
            let local = LocalId(self.locals.len() as u32);
            let kind = if decl.storage.is_let { LocalKind::Let } else { LocalKind::Var };
            self.locals.push(Local::new(decl.name, self.cx.interface_type(variable), kind, pattern.span));
            self.replaced.insert(variable, local);
            pattern.kind = PatternKind::Bind(local);
        }
        mutable::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let ExprKind::Storage(storage) = &expr.kind
            && let Some(&local) = self.replaced.get(&storage.decl)
        {
            expr.kind = ExprKind::Local(local);
        }
        mutable::walk_expr(self, expr);
    }
}

//! A value that is not `Escapable` must not outlive what it depends on, nor be used after that has changed.
//!
//! Each such local holds *loans*, which calls pass on as their `@_lifetime` attributes say. A write to what is lent,
//! the end of its scope, or any use of what is lent for writing, breaks the loan, and a later use of its holder is an
//! error.
//!
//! Blind spots: class properties and globals, trivial values such as pointers, and the results of closures.

mod calls;
mod loans;

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Function, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::{Context, DeclId, DeclKind, ModuleId, Ty};

use super::captures::captures;
use super::flow::{Flow, PRODUCED, Paths};
use super::throwing::Throwing;
use super::{Checked, local_functions};
use calls::{Source, has_unchecked_result, result_sources};
use loans::{Access, Loans, Path, State, add_loans};

pub(super) fn check(checked: Checked<'_>) {
    let cx = checked.module.cx;
    let mut search = Search { checked, found: false };
    if cx.module() != ModuleId::SWIFT {
        search.function(&checked.body.function);
    }
    if search.found {
        analyze(checked, &checked.body.function, checked.callable.map(|callable| callable.decl));
        for local in local_functions(&checked.body.function) {
            let decl = local.callable.decl;
            analyze(Checked { signature: cx.generic_signature(decl), ..checked }, &local.function, Some(decl));
        }
    }
}

/// Looks for a value that cannot escape.
struct Search<'a> {
    checked: Checked<'a>,
    found: bool,
}

impl<'t> Visitor<'t> for Search<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        self.found |= !self.checked.module.cx.is_escapable(expr.ty, self.checked.signature);
        visit::walk_expr(self, expr);
    }
}

struct Analysis<'a> {
    checked: Checked<'a>,
    cx: &'static Context,
    /// The parameters and `self`.
    params: Vec<LocalId>,
    /// `None` in a closure.
    decl: Option<DeclId>,
    paths: Paths<State>,
}

fn analyze(checked: Checked<'_>, function: &Function, decl: Option<DeclId>) {
    let params: Vec<LocalId> = function.params.iter().chain(&function.self_local).copied().collect();
    let state = State::on_entry(&params);
    Analysis { checked, cx: checked.module.cx, params, decl, paths: Paths::new(state) }.function(&function.statements);
}

/// What an expression is part of.
struct Place {
    path: Path,
    /// Whether it is all of that.
    is_exact: bool,
}

/// What becomes of the loans that a variable held before a store.
#[derive(Clone, Copy, PartialEq)]
enum Earlier {
    Kept,
    Replaced,
}

impl Analysis<'_> {
    fn is_escapable(&self, ty: Ty) -> bool {
        self.cx.is_escapable(ty, self.checked.signature)
    }

    fn name(&self, path: &Path) -> String {
        path.root.map_or("a temporary value".to_owned(), |root| format!("'{}'", self.checked.local(root).name))
    }

    /// `None` if nothing is known of what an expression is part of.
    fn place(&self, expr: &Expr) -> Option<Place> {
        let whole = |root| Some(Place { path: Path::whole(root), is_exact: true });
        match &expr.kind {
            ExprKind::Local(local) => whole(Some(*local)),
            ExprKind::Call(_) | ExprKind::Apply { .. } | ExprKind::Array(_) => whole(None),
            ExprKind::InOut(inner) => self.place(inner),
            ExprKind::TupleElement(base, _) | ExprKind::Force(base) | ExprKind::BindOptional(base) => {
                Some(Place { is_exact: false, ..self.place(base)? })
            }
            ExprKind::Storage(storage) => {
                let base =
                    storage.base.as_ref().filter(|base| !self.cx.is_class_bound(base.ty, self.checked.signature))?;
                let mut place = self.place(base)?;
                place.is_exact &= self.cx.decl(storage.decl).storage.is_plain();
                if place.is_exact {
                    place.path.properties.push(storage.decl);
                }
                Some(place)
            }
            _ => None,
        }
    }

    fn use_local(&mut self, local: LocalId, span: Span) -> Loans {
        let Some(loans) = self.paths.state.held.get(&local) else { return Loans::new() };
        if let Some((loan, at)) = loans.iter().find_map(|loan| Some((loan, loan.broken_at?))) {
            let (name, source) = (self.checked.local(local).name, self.name(&loan.of));
            let error = Diagnostic::error(
                span,
                format!("'{name}' depends on {source}, and is used after its access to that has ended"),
            );
            self.checked.module.diagnostics.emit(error.with_note(at, "it ends here"));
        }
        loans.iter().filter(|loan| loan.broken_at.is_none()).cloned().collect()
    }

    /// Reads or changes a place, or evaluates anything else.
    fn access(&mut self, expr: &Expr, access: Access) -> Loans {
        let mut root = expr;
        while let ExprKind::Storage(storage) = &root.kind
            && let Some(base) = storage.base.as_ref().filter(|_| self.cx.decl(storage.decl).storage.is_plain())
        {
            root = base;
        }
        let loans = match &root.kind {
            ExprKind::Local(local) => self.use_local(*local, root.span),
            _ if std::ptr::eq(root, expr) && !matches!(expr.kind, ExprKind::Storage(_)) => self.evaluate(expr),
            ExprKind::Storage(storage) => self.call(root, storage.decl, storage.base.as_ref(), &storage.indices),
            _ => self.evaluate(root),
        };
        if let Some(place) =
            self.place(expr).filter(|_| access == Access::Write || matches!(root.kind, ExprKind::Local(_)))
        {
            self.paths.state.touch(&place.path, access, expr.span);
        }
        if self.is_escapable(expr.ty) { Loans::new() } else { loans }
    }

    /// Evaluates what is put somewhere else, which ends the life of a place that cannot be copied.
    fn moved(&mut self, expr: &Expr) -> Loans {
        let is_whole = self.place(expr).is_some_and(|place| place.is_exact);
        let ends = is_whole && !self.cx.is_copyable(expr.ty, self.checked.signature);
        self.access(expr, if ends { Access::Write } else { Access::Read })
    }

    fn assign(&mut self, target: &Expr, value: &Expr) {
        let loans = self.moved(value);
        if let ExprKind::Local(local) = target.kind {
            self.paths.state.touch(&Path::whole(Some(local)), Access::Write, target.span);
            self.store(target, loans, Earlier::Replaced);
        } else {
            self.access(target, Access::Write);
            self.store(target, loans, Earlier::Kept);
        }
    }

    /// Gives loans to the variable that a place is, or is part of.
    fn store(&mut self, place: &Expr, mut loans: Loans, earlier: Earlier) {
        let Some(root) = self.place(place).and_then(|place| place.path.root).filter(|_| !self.is_escapable(place.ty))
        else {
            return;
        };
        let is_result = self.checked.local(root).kind == LocalKind::Inout
            || self.decl.is_some_and(|decl| self.cx.decl(decl).kind == DeclKind::Init)
                && Some(root) == self.checked.body.function.self_local;
        if is_result {
            self.check_escape(&loans, None, place.span);
        }
        loans.iter_mut().filter(|loan| loan.of.root.is_none()).for_each(|loan| loan.broken_at = Some(place.span));
        let held = self.paths.state.held.entry(root).or_default();
        if earlier == Earlier::Replaced {
            held.clear();
        }
        if !is_result {
            add_loans(held, loans);
        }
    }

    /// What leaves the function may depend only on its parameters: on those in `allowed`, if that is known.
    fn check_escape(&self, loans: &Loans, allowed: Option<Vec<Source>>, span: Span) {
        let is_allowed = |root: LocalId| {
            let name = self.checked.local(root).name;
            self.params.contains(&root)
                && allowed.as_ref().is_none_or(|allowed| allowed.iter().any(|source| source.name == name))
        };
        let is_checked = self.decl.is_some_and(|decl| !has_unchecked_result(self.cx, decl));
        if let Some(loan) = loans.iter().find(|loan| is_checked && !loan.of.root.is_some_and(is_allowed)) {
            self.checked
                .error(span, format!("this value depends on {}, so it cannot leave the function", self.name(&loan.of)));
        }
    }
}

impl<'t> Flow<'t> for Analysis<'_> {
    type State = State;
    type Value = Loans;

    fn paths(&mut self) -> &mut Paths<State> {
        &mut self.paths
    }

    fn throwing(&self) -> Throwing<'_> {
        Throwing::new(self.cx, self.checked.signature)
    }

    fn subject(&mut self, expr: &'t Expr) -> Loans {
        self.moved(expr)
    }

    fn bind(&mut self, pattern: &'t Pattern, value: Loans) {
        match &pattern.kind {
            PatternKind::Bind(local) if !self.is_escapable(pattern.ty) => {
                _ = self.paths.state.held.insert(*local, value)
            }
            PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => {
                parts.iter().for_each(|part| self.bind(part, value.clone()))
            }
            _ => {}
        }
    }

    fn returned(&mut self, expr: &'t Expr, value: Loans) {
        self.check_escape(&value, self.decl.and_then(|decl| result_sources(self.cx, decl)), expr.span);
    }

    fn produce(&mut self, value: Loans) {
        self.paths.state.held.insert(PRODUCED, value);
    }

    fn take_produced(&mut self) -> Loans {
        self.paths.state.held.swap_remove(&PRODUCED).unwrap_or_default()
    }

    fn end_scope(&mut self, statements: &'t [Stmt]) {
        for statement in statements {
            if let StmtKind::Binding { pattern: Pattern { kind: PatternKind::Bind(local), .. }, .. } = statement.kind {
                self.paths.state.held.swap_remove(&local);
                let end = statements.last().unwrap_or(statement).span.last_byte();
                self.paths.state.break_loans(end, |loan| loan.of.root == Some(local));
            }
        }
    }

    fn node(&mut self, expr: &'t Expr) -> Loans {
        let loans = match &expr.kind {
            ExprKind::Local(_) | ExprKind::Storage(_) => self.access(expr, Access::Read),
            ExprKind::InOut(place) | ExprKind::Consume(place) => self.access(place, Access::Write),
            ExprKind::Call(call) => self.call(expr, call.callee, call.base.as_ref(), &call.arguments),
            ExprKind::Delegate { call, .. } => {
                let loans = self.call(expr, call.callee, None, &call.arguments);
                call.base.iter().for_each(|base| self.store(base, loans.clone(), Earlier::Kept));
                Loans::new()
            }
            ExprKind::Assign { target, value } => {
                self.assign(target, value);
                Loans::new()
            }
            ExprKind::Closure(closure) => {
                self.operands(expr);
                for (local, capture) in captures(self.cx, &closure.function) {
                    self.use_local(local, capture.span);
                }
                analyze(self.checked, &closure.function, None);
                Loans::new()
            }
            _ => self.operands(expr).concat(),
        };
        if self.is_escapable(expr.ty) { Loans::new() } else { loans }
    }
}

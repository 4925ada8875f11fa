//! A value that is not `Escapable` must not outlive what it depends on, nor be used after that has changed.
//!
//! Each such local holds *loans*, which calls pass on as their `@_lifetime` attributes say. A write to what is lent, the
//! end of its scope, or any use of what is lent for writing, breaks the loan, and a later use of its holder is an error.
//!
//! Blind spots: class properties and globals, trivial values such as pointers, and the results of closures.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Function, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::{Context, DeclId, DeclKind, Entry, ModuleId, Ownership, Ty};
use indexmap::IndexMap;
use ustr::Ustr;

use super::Checked;
use super::captures::captures;
use super::flow::{self, Flow, PRODUCED, Paths};
use super::throwing::Throwing;

/// A local, or a stored property of one.
#[derive(Clone, PartialEq)]
struct Path {
    /// `None` for a temporary value.
    root: Option<LocalId>,
    properties: Vec<DeclId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Terms {
    /// Whatever the caller lent to this parameter.
    Inherited,
    Read,
    Write,
}

#[derive(Clone, PartialEq)]
struct Loan {
    of: Path,
    terms: Terms,
    broken_at: Option<Span>,
}

type Loans = Vec<Loan>;

#[derive(Clone, Default)]
struct State(IndexMap<LocalId, Loans>);

fn add_loans(held: &mut Loans, loans: Loans) -> bool {
    let before = held.len();
    for loan in loans {
        if !held.contains(&loan) {
            held.push(loan);
        }
    }
    held.len() > before
}

impl flow::State for State {
    fn join(&mut self, other: Self) -> bool {
        let mut has_changed = false;
        for (local, loans) in other.0 {
            let is_known = self.0.contains_key(&local);
            has_changed |= add_loans(self.0.entry(local).or_default(), loans) && is_known;
        }
        has_changed
    }
}

pub(super) fn check(checked: Checked<'_>) {
    let cx = checked.module.cx;
    let mut search = Search { checked, found: false };
    if cx.module() != ModuleId::SWIFT {
        search.function(&checked.body.function);
    }
    if search.found {
        analyze(checked, &checked.body.function, checked.callable.map(|callable| callable.decl));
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
    let inherited = |&local: &LocalId| {
        (
            local,
            vec![Loan {
                of: Path { root: Some(local), properties: Vec::new() },
                terms: Terms::Inherited,
                broken_at: None,
            }],
        )
    };
    let state = State(params.iter().map(inherited).collect());
    Analysis { checked, cx: checked.module.cx, params, decl, paths: Paths::new(state) }.function(&function.statements);
}

/// The sources that `@_lifetime` gives a target, each after how it is depended on. `None` if it says nothing of it.
fn written_sources(cx: &Context, decl: DeclId, target: &str) -> Option<Vec<[Ustr; 2]>> {
    let mut attributes = cx
        .decl(decl)
        .attributes
        .iter()
        .filter(|attribute| attribute.name == "_lifetime" && attribute.args[0] == target)
        .peekable();
    attributes.peek()?;
    Some(attributes.flat_map(|attribute| attribute.args[1..].chunks(2)).map(|pair| [pair[0], pair[1]]).collect())
}

/// One argument of a call, or its `self`.
struct Operand<'t> {
    name: Option<Ustr>,
    expr: &'t Expr,
    is_mutated: bool,
    loans: Loans,
}

impl Analysis<'_> {
    fn is_escapable(&self, ty: Ty) -> bool {
        self.cx.is_escapable(ty, self.checked.signature)
    }

    fn name(&self, path: &Path) -> String {
        path.root.map_or("a temporary value".to_owned(), |root| format!("'{}'", self.checked.local(root).name))
    }

    /// What a place is part of, and whether it is all of that. `None` if nothing is known of it.
    fn path(&self, place: &Expr) -> Option<(Path, bool)> {
        let whole = |root| Some((Path { root, properties: Vec::new() }, true));
        match &place.kind {
            ExprKind::Local(local) => whole(Some(*local)),
            ExprKind::Call(_) | ExprKind::Apply { .. } | ExprKind::Array(_) => whole(None),
            ExprKind::InOut(inner) => self.path(inner),
            ExprKind::TupleElement(base, _) | ExprKind::Force(base) | ExprKind::BindOptional(base) => {
                Some((self.path(base)?.0, false))
            }
            ExprKind::Storage(storage) => {
                let base =
                    storage.base.as_ref().filter(|base| !self.cx.is_class_bound(base.ty, self.checked.signature))?;
                let (mut path, is_exact) = self.path(base)?;
                let is_exact = is_exact && self.cx.decl(storage.decl).storage.is_plain();
                path.properties.extend(is_exact.then_some(storage.decl));
                Some((path, is_exact))
            }
            _ => None,
        }
    }

    fn break_loans(&mut self, at: Span, is_broken: impl Fn(&Loan) -> bool) {
        let loans = self.paths.state.0.values_mut().flatten().filter(|loan| loan.terms != Terms::Inherited);
        loans.filter(|loan| is_broken(loan)).for_each(|loan| _ = loan.broken_at.get_or_insert(at));
    }

    fn touch(&mut self, path: &Path, is_write: bool, at: Span) {
        let overlaps =
            |lent: &Path| lent.root == path.root && lent.properties.iter().zip(&path.properties).all(|(a, b)| a == b);
        self.break_loans(at, |loan| {
            path.root.is_some() && overlaps(&loan.of) && (is_write || loan.terms == Terms::Write)
        });
    }

    fn use_local(&mut self, local: LocalId, span: Span) -> Loans {
        let Some(loans) = self.paths.state.0.get(&local) else { return Loans::new() };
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
    fn access(&mut self, expr: &Expr, is_write: bool) -> Loans {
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
        if let Some((path, _)) = self.path(expr).filter(|_| is_write || matches!(root.kind, ExprKind::Local(_))) {
            self.touch(&path, is_write, expr.span);
        }
        if self.is_escapable(expr.ty) { Loans::new() } else { loans }
    }

    /// Evaluates what is put somewhere else, which ends the life of a place that cannot be copied.
    fn moved(&mut self, expr: &Expr) -> Loans {
        let is_whole = self.path(expr).is_some_and(|(_, is_exact)| is_exact);
        self.access(expr, is_whole && !self.cx.is_copyable(expr.ty, self.checked.signature))
    }

    fn call(&mut self, expr: &Expr, callee: DeclId, base: Option<&Expr>, arguments: &[Expr]) -> Loans {
        let (cx, decl) = (self.cx, self.cx.decl(callee));
        let ownership = cx.self_ownership(callee, if decl.kind.is_storage() { Entry::Get } else { Entry::Body });
        let base = base.filter(|base| base.ty.metatype_instance().is_none() && decl.kind != DeclKind::Init);
        let own =
            base.map(|base| (Some("self".into()), base, ownership == Ownership::InOut, ownership == Ownership::Owned));
        let others = arguments.iter().zip(&decl.params).enumerate().map(|(index, (argument, param))| {
            (param.name, argument, param.ownership == Ownership::InOut, decl.consumes_param(index))
        });
        let evaluate = |(name, expr, is_mutated, is_consumed)| {
            let loans = if is_consumed { self.moved(expr) } else { self.access(expr, is_mutated) };
            Operand { name, expr, is_mutated, loans }
        };
        let operands: Vec<Operand> = own.into_iter().chain(others).map(evaluate).collect();
        for target in operands.iter().filter(|operand| operand.is_mutated) {
            let sources = target.name.and_then(|name| written_sources(cx, callee, &name)).unwrap_or_default();
            let loans = self.written_loans(&sources, &operands);
            self.store(target.expr, loans, false);
        }
        let is_dependent = matches!(expr.kind, ExprKind::Delegate { .. }) || !self.is_escapable(expr.ty);
        if !is_dependent || decl.attribute("_unsafeNonescapableResult").is_some() {
            return Loans::new();
        }
        match written_sources(cx, callee, "return") {
            Some(sources) => self.written_loans(&sources, &operands),
            None if base.is_some() => self.loans_from(&operands[0], "infer"),
            None => operands
                .iter()
                .flat_map(|operand| self.loans_from(operand, if operands.len() == 1 { "infer" } else { "copy" }))
                .collect(),
        }
    }

    fn written_loans(&self, sources: &[[Ustr; 2]], operands: &[Operand]) -> Loans {
        let source = |&[how, name]: &[Ustr; 2]| {
            Some(self.loans_from(operands.iter().find(|operand| operand.name == Some(name))?, &how))
        };
        sources.iter().filter_map(source).flatten().collect()
    }

    /// What a result holds that depends on an operand by `copy`, by `borrow`, or as its type suggests.
    fn loans_from(&self, operand: &Operand, how: &str) -> Loans {
        let ty = operand.expr.ty;
        let borrows = (how == "borrow" || how == "infer" && self.is_escapable(ty))
            && !self.cx.is_bitwise_copyable(ty, self.checked.signature)
            && ty.as_function().is_none();
        // A temporary that cannot escape is only a view of what it depends on.
        let lent =
            self.path(operand.expr).filter(|(path, _)| borrows && (path.root.is_some() || self.is_escapable(ty)));
        let terms = if operand.is_mutated { Terms::Write } else { Terms::Read };
        operand.loans.iter().cloned().chain(lent.map(|(of, _)| Loan { of, terms, broken_at: None })).collect()
    }

    /// Gives loans to the variable that a place is, or is part of.
    fn store(&mut self, place: &Expr, mut loans: Loans, replaces: bool) {
        let Some(root) = self.path(place).and_then(|(path, _)| path.root).filter(|_| !self.is_escapable(place.ty))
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
        let held = self.paths.state.0.entry(root).or_default();
        if replaces {
            held.clear();
        }
        if !is_result {
            add_loans(held, loans);
        }
    }

    /// What leaves the function may depend only on its parameters: on those in `allowed`, if that is known.
    fn check_escape(&self, loans: &Loans, allowed: Option<Vec<[Ustr; 2]>>, span: Span) {
        let is_allowed = |root: LocalId| {
            self.params.contains(&root)
                && allowed
                    .as_ref()
                    .is_none_or(|allowed| allowed.iter().any(|[_, name]| *name == self.checked.local(root).name))
        };
        let is_checked =
            self.decl.is_some_and(|decl| self.cx.decl(decl).attribute("_unsafeNonescapableResult").is_none());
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
            PatternKind::Bind(local) if !self.is_escapable(pattern.ty) => _ = self.paths.state.0.insert(*local, value),
            PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => {
                parts.iter().for_each(|part| self.bind(part, value.clone()))
            }
            _ => {}
        }
    }

    fn returned(&mut self, expr: &'t Expr, value: Loans) {
        self.check_escape(&value, self.decl.and_then(|decl| written_sources(self.cx, decl, "return")), expr.span);
    }

    fn produce(&mut self, value: Loans) {
        self.paths.state.0.insert(PRODUCED, value);
    }

    fn take_produced(&mut self) -> Loans {
        self.paths.state.0.swap_remove(&PRODUCED).unwrap_or_default()
    }

    fn end_scope(&mut self, statements: &'t [Stmt]) {
        for statement in statements {
            if let StmtKind::Binding { pattern: Pattern { kind: PatternKind::Bind(local), .. }, .. } = statement.kind {
                self.paths.state.0.swap_remove(&local);
                let end = statements.last().unwrap_or(statement).span.last_byte();
                self.break_loans(end, |loan| loan.of.root == Some(local));
            }
        }
    }

    fn node(&mut self, expr: &'t Expr) -> Loans {
        let loans = match &expr.kind {
            ExprKind::Local(_) | ExprKind::Storage(_) => self.access(expr, false),
            ExprKind::InOut(place) | ExprKind::Consume(place) => self.access(place, true),
            ExprKind::Call(call) => self.call(expr, call.callee, call.base.as_ref(), &call.arguments),
            ExprKind::Delegate { call, .. } => {
                let loans = self.call(expr, call.callee, None, &call.arguments);
                call.base.iter().for_each(|base| self.store(base, loans.clone(), false));
                Loans::new()
            }
            ExprKind::Assign { target, value } => {
                let (loans, replaces) = (self.moved(value), matches!(target.kind, ExprKind::Local(_)));
                match self.path(target) {
                    Some((path, _)) if replaces => self.touch(&path, true, target.span),
                    _ => _ = self.access(target, true),
                }
                self.store(target, loans, replaces);
                Loans::new()
            }
            ExprKind::Closure(closure) => {
                self.operands(expr);
                captures(self.cx, &closure.function)
                    .into_iter()
                    .for_each(|(local, capture)| _ = self.use_local(local, capture.span));
                analyze(self.checked, &closure.function, None);
                Loans::new()
            }
            _ => self.operands(expr).concat(),
        };
        if self.is_escapable(expr.ty) { Loans::new() } else { loans }
    }
}

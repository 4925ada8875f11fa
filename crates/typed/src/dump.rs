//! The text of `-dump-ast`: one line for each node, indented by depth.

use std::fmt::{Display, Write};

use apus_types::{Callable, Context, DeclId, GenericSignature, Substitutions, Ty};

use crate::visit::{self, Visitor};
use crate::{Body, Case, Expr, ExprKind, Function, Local, LocalId, Module, Pattern, PatternKind, Stmt, StmtKind};

pub fn dump(cx: &Context, module: &Module) -> String {
    let mut dumper = Dumper { cx, generics: GenericSignature::EMPTY, locals: &[], depth: 0, text: String::new() };
    for (callable, body) in &module.bodies {
        dumper.generics = cx.generic_signature(callable.decl);
        dumper.body(dumper.callable(*callable), body);
    }
    if let Some(main) = &module.main {
        dumper.generics = GenericSignature::EMPTY;
        dumper.body("main".into(), main);
    }
    dumper.text
}

struct Dumper<'t> {
    cx: &'t Context,
    generics: GenericSignature,
    locals: &'t [Local],
    depth: usize,
    text: String,
}

impl<'t> Dumper<'t> {
    fn node(&mut self, line: impl Display, children: impl FnOnce(&mut Self)) {
        _ = writeln!(self.text, "{:indent$}{line}", "", indent = self.depth * 2);
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn body(&mut self, title: String, body: &'t Body) {
        self.locals = &body.locals;
        self.node(title, |this| {
            this.function(&body.function);
            body.implicit_super_init.iter().for_each(|call| this.expr(call));
        });
    }

    fn callable(&self, Callable { decl, entry }: Callable) -> String {
        format!("{entry:?} {}", self.cx.qualified_name(decl))
    }

    fn ty(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.generics).to_string()
    }

    fn local(&self, local: LocalId) -> String {
        format!("{}#{}", self.locals[local.index()].name, local.0)
    }

    fn reference(&self, decl: DeclId, substitutions: Substitutions) -> String {
        let types: Vec<String> = substitutions.iter().map(|&ty| self.ty(ty)).collect();
        let name = self.cx.qualified_name(decl);
        if types.is_empty() { name } else { format!("{name}<{}>", types.join(", ")) }
    }

    fn branch(&mut self, title: &str, statements: &'t [Stmt]) {
        if !statements.is_empty() {
            self.node(title, |this| visit::walk_stmts(this, statements));
        }
    }

    fn cases(&mut self, title: &str, cases: &'t [Case]) {
        for case in cases {
            self.node(title, |this| visit::walk_cases(this, std::slice::from_ref(case)));
        }
    }

    fn describe(&self, expr: &Expr) -> String {
        let kind: &str = (&expr.kind).into();
        let detail = match &expr.kind {
            ExprKind::Literal(literal) => format!("{literal:?}"),
            ExprKind::Local(local) | ExprKind::Open { local, .. } => self.local(*local),
            ExprKind::Storage(storage) => self.reference(storage.decl, storage.substitutions),
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => self.reference(call.callee, call.substitutions),
            ExprKind::TupleElement(_, index) => index.to_string(),
            ExprKind::EnumCase { case, .. } => self.cx.qualified_name(*case),
            ExprKind::Cast { kind, target, .. } => format!("{kind:?} {}", self.ty(*target)),
            _ => return kind.into(),
        };
        format!("{kind} {detail}")
    }
}

impl<'t> Visitor<'t> for Dumper<'t> {
    fn function(&mut self, function: &'t Function) {
        for &local in function.params.iter().chain(&function.self_local) {
            self.node(format!("parameter {}: {}", self.local(local), self.ty(self.locals[local.index()].ty)), |_| {});
        }
        visit::walk_function(self, function);
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        let kind: &str = (&stmt.kind).into();
        let line = match &stmt.kind {
            StmtKind::Expr(expr) => return self.expr(expr),
            StmtKind::Function(local) => self.callable(local.callable),
            StmtKind::Labeled { label, .. }
            | StmtKind::While { label, .. }
            | StmtKind::Repeat { label, .. }
            | StmtKind::Switch { label, .. }
            | StmtKind::Break(label)
            | StmtKind::Continue(label) => format!("{kind} {}", label.0),
            _ => kind.into(),
        };
        self.node(line, |this| match &stmt.kind {
            StmtKind::If { conditions, then, otherwise } => {
                visit::walk_conditions(this, conditions);
                this.branch("then", then);
                this.branch("else", otherwise);
            }
            StmtKind::Guard { conditions, otherwise: body } | StmtKind::While { conditions, body, .. } => {
                visit::walk_conditions(this, conditions);
                this.branch("body", body);
            }
            StmtKind::Switch { subject, cases, .. } => {
                this.expr(subject);
                this.cases("case", cases);
            }
            StmtKind::DoCatch { body, catches, .. } => {
                this.branch("body", body);
                this.cases("catch", catches);
            }
            _ => visit::walk_stmt(this, stmt),
        });
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.node(format!("{}: {}", self.describe(expr), self.ty(expr.ty)), |this| visit::walk_expr(this, expr));
    }

    fn pattern(&mut self, pattern: &'t Pattern) {
        let detail = match &pattern.kind {
            PatternKind::Wildcard => "_".into(),
            PatternKind::Bind(local) => self.local(*local),
            PatternKind::Global(decl) | PatternKind::EnumCase { case: decl, .. } => self.cx.qualified_name(*decl),
            PatternKind::Tuple(_) => "tuple".into(),
            PatternKind::Boolean(value) => value.to_string(),
            PatternKind::Cast(_) => "cast".into(),
            PatternKind::Expression { subject, .. } => format!("~= {}", self.local(*subject)),
        };
        self.node(format!("pattern {detail}: {}", self.ty(pattern.ty)), |this| visit::walk_pattern(this, pattern));
    }
}

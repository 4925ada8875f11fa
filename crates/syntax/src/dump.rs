//! The text of `-dump-parse`: one node a line, indented under its parent.

use std::fmt::Write;

use apus_diagnostics::{Diagnostics, Span};

use crate::ast::{
    Accessor, Argument, Block, Decl, DeclKind, DeclName, Expr, ExprKind, Ident, InfixOperator, Param, Pattern,
    PatternKind, SourceUnit, Stmt, StmtKind, StringSegment, TypeRepr,
};
use crate::visit::{self, Visitor};

pub fn dump(unit: &SourceUnit, sources: &Diagnostics) -> String {
    let mut dumper = Dumper { sources, out: String::new(), depth: 0 };
    unit.items.iter().for_each(|item| dumper.visit_stmt(item));
    dumper.out
}

struct Dumper<'a> {
    sources: &'a Diagnostics,
    out: String,
    depth: usize,
}

impl Dumper<'_> {
    fn node(&mut self, kind: &str, detail: &str, children: impl FnOnce(&mut Self)) {
        let line = format!("{kind} {detail}");
        _ = writeln!(self.out, "{:indent$}{}", "", line.trim_end(), indent = self.depth * 2);
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn source(&self, span: Span) -> String {
        self.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn expr_detail(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Integer { magnitude, is_negative } => {
                format!("{}{magnitude}", if *is_negative { "-" } else { "" })
            }
            ExprKind::Float { value, .. } => format!("{value:?}"),
            ExprKind::String(text) | ExprKind::Regex(text) => format!("{text:?}"),
            ExprKind::Bool(_) | ExprKind::Magic(_) | ExprKind::KeyPath(_) => self.source(expr.span),
            ExprKind::Interpolation(segments) => joined(segments.iter().map(|segment| match segment {
                StringSegment::Literal(text) => format!("{text:?}"),
                StringSegment::Interpolated { .. } => "_".to_owned(),
            })),
            ExprKind::Name(name) | ExprKind::Member { name, .. } | ExprKind::ImplicitMember(name) => decl_name(name),
            ExprKind::TupleIndex { index, .. } => index.to_string(),
            ExprKind::Prefix { operator, .. }
            | ExprKind::Postfix { operator, .. }
            | ExprKind::Binary { operator, .. } => operator.name.to_string(),
            ExprKind::Sequence { rest, .. } => joined(rest.iter().map(|item| match &item.operator {
                InfixOperator::Ternary(_) => "?:".to_owned(),
                InfixOperator::Cast(kind, _) => format!("{kind:?}"),
                _ => self.source(item.span),
            })),
            ExprKind::Cast { kind, .. } => format!("{kind:?}"),
            ExprKind::Try { kind, .. } => format!("{kind:?}"),
            ExprKind::Macro(expansion) => expansion.name.name.to_string(),
            ExprKind::Closure(closure) => {
                let captures =
                    closure.captures.iter().map(|capture| format!("[{:?} {}]", capture.strength, capture.name.name));
                let named = closure.params.iter().flatten().map(|param| param.name.name.to_string());
                joined(captures.chain(named).chain((0..closure.anonymous_param_count).map(|index| format!("${index}"))))
            }
            _ => String::new(),
        }
    }
}

impl<'a> Visitor<'a> for Dumper<'_> {
    fn visit_decl(&mut self, decl: &'a Decl) {
        let (kind, names): (&str, Vec<Ident>) = match &decl.kind {
            DeclKind::Var(var) => (if var.is_let { "let" } else { "var" }, Vec::new()),
            DeclKind::Nominal(nominal) => (nominal.kind.into(), vec![nominal.name]),
            other => (other.into(), declared_names(other)),
        };
        let attributes = decl.attributes.iter().map(|attribute| attribute.span);
        let spans = attributes.chain(decl.modifiers.iter().map(|modifier| modifier.span));
        let detail = joined(names.iter().map(|name| name.name.to_string()).chain(spans.map(|span| self.source(span))));
        self.node(kind, &detail, |d| visit::walk_decl(d, decl));
    }

    fn visit_param(&mut self, param: &'a Param) {
        let detail = format!("{} {}", param.label.map_or("_", |label| label.name.as_str()), param.name.name);
        self.node("param", &detail, |d| visit::walk_param(d, param));
    }

    fn visit_accessor(&mut self, accessor: &'a Accessor) {
        self.node("accessor", accessor.kind.into(), |d| visit::walk_accessor(d, accessor));
    }

    fn visit_block(&mut self, block: &'a Block) {
        self.node("block", "", |d| visit::walk_block(d, block));
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let label = match &stmt.kind {
            StmtKind::Expr(_) | StmtKind::Decl(_) => return visit::walk_stmt(self, stmt),
            StmtKind::Break(label) | StmtKind::Continue(label) => *label,
            _ => stmt.label,
        };
        self.node((&stmt.kind).into(), label.map_or("", |label| label.name.as_str()), |d| visit::walk_stmt(d, stmt));
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let detail = match &pattern.kind {
            PatternKind::Name(name) => name.name.as_str(),
            PatternKind::Binding { is_let: true, .. } => "let",
            PatternKind::Binding { is_let: false, .. } => "var",
            _ => "",
        };
        self.node(&format!("{}_pattern", <&str>::from(&pattern.kind)), detail, |d| visit::walk_pattern(d, pattern));
    }

    fn visit_argument(&mut self, argument: &'a Argument) {
        match argument.label {
            Some(label) => self.node("label", &label.name, |d| d.visit_expr(&argument.value)),
            None => self.visit_expr(&argument.value),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr.kind {
            ExprKind::Type(_) | ExprKind::Pattern(_) => visit::walk_expr(self, expr),
            _ => self.node((&expr.kind).into(), &self.expr_detail(expr), |d| visit::walk_expr(d, expr)),
        }
    }

    fn visit_type(&mut self, ty: &'a TypeRepr) {
        self.node("type", &self.source(ty.span), |_| {});
    }
}

fn declared_names(kind: &DeclKind) -> Vec<Ident> {
    match kind {
        DeclKind::Import(import) => import.path.clone(),
        DeclKind::EnumCase(elements) => elements.iter().map(|element| element.name).collect(),
        DeclKind::Func(decl) => vec![decl.name],
        DeclKind::TypeAlias(decl) => vec![decl.name],
        DeclKind::AssociatedType(decl) => vec![decl.name],
        DeclKind::Operator(decl) => vec![decl.name],
        DeclKind::PrecedenceGroup(decl) => vec![decl.name],
        DeclKind::Macro(decl) => vec![decl.name],
        DeclKind::MacroExpansion(expansion) => vec![expansion.name],
        _ => Vec::new(),
    }
}

fn decl_name(name: &DeclName) -> String {
    let Some(labels) = &name.labels else { return name.base.name.to_string() };
    let labels: String = labels.iter().map(|label| format!("{}:", label.map_or("_", |label| label.as_str()))).collect();
    format!("{}({labels})", name.base.name)
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(" ")
}

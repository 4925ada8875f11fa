//! Macro expansion. It rewrites syntax, after operators are folded and before any name is resolved.

pub mod discovery;
mod projection;
mod testing;

use apus_diagnostics::{Diagnostics, Span};
use apus_syntax::ast::{self, DeclKind, Expr, ExprKind, NodeId, SourceUnit, Stmt, StmtKind};
use apus_syntax::visit::mutable::{self as visit, Visitor};
use apus_types::Context;
use rustc_hash::FxHashMap;

pub use testing::{CALLER_LOCATION, LOCATION_ARGUMENTS};

/// The macros of one module, which apply in the files that import it.
trait Expander {
    /// What replaces `#name(...)`, if that is one of these macros.
    fn expression(&self, site: Site<'_>, expansion: &mut ast::MacroExpansion) -> Option<Expr>;
    /// Applies the attached macros of a declaration, and returns the attributes that it took off.
    fn declaration(&self, site: Site<'_>, decl: &mut ast::Decl) -> Vec<ast::Attribute>;
}

const EXPANDERS: [(&str, &dyn Expander); 1] = [("Testing", &testing::TestingMacros)];

/// The attached macros that each declaration had.
pub type Attached = FxHashMap<NodeId, Vec<ast::Attribute>>;

pub fn expand(cx: &'static Context, units: &mut [SourceUnit], diagnostics: &Diagnostics) -> Attached {
    projection::add_overloads(units);
    let mut attached = Attached::default();
    for unit in units {
        for (module, expander) in EXPANDERS {
            let imports =
                |decl: &ast::Decl| matches!(&decl.kind, DeclKind::Import(import) if import.path[0].name == module);
            if cx.module_name(cx.module()) == module || unit.decls().any(imports) {
                let mut walker = Walker { cx, diagnostics, expander, attached: &mut attached };
                unit.items.iter_mut().for_each(|item| walker.visit_stmt(item));
            }
        }
    }
    attached
}

/// Where code is being generated.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub cx: &'static Context,
    pub diagnostics: &'a Diagnostics,
    pub span: Span,
}

impl Site<'_> {
    /// Parses Swift text as if all of it stood at the site, with `$hole0`, `$hole1`... replaced by `holes`.
    pub fn statements(self, text: &str, holes: &[Expr]) -> Vec<Stmt> {
        let mut statements = apus_syntax::parse_generated(text, self.span, self.diagnostics);
        crate::fold::fold_generated(self.cx, &mut statements, self.diagnostics);
        statements.iter_mut().for_each(|statement| Holes(holes).visit_stmt(statement));
        statements
    }

    fn expression(self, text: &str, holes: &[Expr]) -> Expr {
        match self.statements(text, holes).pop().map(|statement| statement.kind) {
            Some(StmtKind::Expr(expr)) => expr,
            _ => unreachable!("the template is an expression"),
        }
    }
}

/// A Swift literal for any text.
fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() || matches!(c, '"' | '\\') { format!("\\u{{{:x}}}", c as u32) } else { c.to_string() }
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

struct Holes<'a>(&'a [Expr]);

impl Visitor for Holes<'_> {
    fn visit_expr(&mut self, expr: &mut Expr) {
        match expr.simple_name().and_then(|name| self.0.get(name.name.strip_prefix("$hole")?.parse::<usize>().ok()?)) {
            Some(filling) => *expr = filling.clone(),
            None => visit::walk_expr(self, expr),
        }
    }
}

struct Walker<'a> {
    cx: &'static Context,
    diagnostics: &'a Diagnostics,
    expander: &'a dyn Expander,
    attached: &'a mut Attached,
}

impl Visitor for Walker<'_> {
    fn visit_decl(&mut self, decl: &mut ast::Decl) {
        let site = Site { cx: self.cx, diagnostics: self.diagnostics, span: decl.span };
        let mut taken = self.expander.declaration(site, decl);
        for attribute in &mut taken {
            if let ast::AttributeArguments::Custom { arguments: Some(arguments), .. } = &mut attribute.arguments {
                arguments.iter_mut().for_each(|argument| self.visit_expr(&mut argument.value));
            }
        }
        if !taken.is_empty() {
            self.attached.entry(decl.id).or_default().extend(taken);
        }
        visit::walk_decl(self, decl);
    }

    fn visit_expr(&mut self, expr: &mut Expr) {
        visit::walk_expr(self, expr);
        let site = Site { cx: self.cx, diagnostics: self.diagnostics, span: expr.span };
        if let ExprKind::Macro(expansion) = &mut expr.kind
            && let Some(expanded) = self.expander.expression(site, expansion)
        {
            *expr = expanded;
        }
    }
}

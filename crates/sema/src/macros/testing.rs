//! The macros of Swift Testing.

use apus_syntax::ast::{self, AttributeArgument, AttributeArguments, DeclKind, Expr, ExprKind, StmtKind};
use ustr::ustr;

use super::{Expander, Site, quoted};

/// Marks a function whose parameter, at the position given, defaults to the location of the call.
pub const CALLER_LOCATION: &str = "_defaultsToCallerLocation";
pub const LOCATION_ARGUMENTS: &str = "(fileID: #fileID, filePath: #filePath, line: #line, column: #column)";

const SOURCE_LOCATION: &str = "_sourceLocation";

pub struct TestingMacros;

impl Expander for TestingMacros {
    fn expression(&self, site: Site<'_>, expansion: &mut ast::MacroExpansion) -> Option<Expr> {
        let name = expansion.name.name;
        if name == SOURCE_LOCATION {
            return Some(site.expression(&format!("Testing.SourceLocation{LOCATION_ARGUMENTS}"), &[]));
        }
        if name != "expect" && name != "require" {
            return None;
        }
        let mut arguments = std::mem::take(&mut expansion.arguments);
        let site_id = (u64::from(site.span.file.0) << 32) | u64::from(site.span.start);
        let mut text = String::new();
        if let Some(first) = arguments.first_mut().filter(|first| !first.is_trailing) {
            text = site
                .diagnostics
                .text(first.label.map_or(first.value.span, |label| label.span.to(first.value.span)))
                .to_owned();
            keep_operands(site, site_id, &mut first.value);
        }
        let mut call = site.expression(&format!("Testing.__{name}(Testing.__Site({site_id}, {}))", quoted(&text)), &[]);
        if let ExprKind::Call { arguments: all, .. } = &mut call.kind {
            all.extend(arguments);
        }
        Some(call)
    }

    fn declaration(&self, site: Site<'_>, decl: &mut ast::Decl) -> Vec<ast::Attribute> {
        let is_macro = |attribute: &mut ast::Attribute| match decl.kind {
            DeclKind::Func(_) => attribute.name.name == "Test",
            DeclKind::Nominal(_) => attribute.name.name == "Suite",
            DeclKind::Var(_) => attribute.name.name == "Tag",
            _ => false,
        };
        let taken: Vec<_> = decl.attributes.extract_if(.., is_macro).collect();
        match &mut decl.kind {
            DeclKind::Var(var) if !taken.is_empty() => {
                var.bindings.iter_mut().for_each(|binding| define_tag(site, binding))
            }
            DeclKind::Func(func) => decl.attributes.extend(caller_location_marker(func)),
            _ => {}
        }
        taken
    }
}

fn caller_location_marker(func: &ast::FuncDecl) -> Option<ast::Attribute> {
    let position = func.params.iter().position(|param| match &param.default {
        Some(Expr { kind: ExprKind::Macro(expansion), .. }) => expansion.name.name == SOURCE_LOCATION,
        _ => false,
    })?;
    let span = func.name.span;
    let arguments =
        AttributeArguments::Builtin(vec![AttributeArgument { span, label: None, value: position.to_string() }]);
    Some(ast::Attribute { span, name: ast::Ident { name: ustr(CALLER_LOCATION), span }, arguments })
}

fn define_tag(site: Site<'_>, binding: &mut ast::PatternBinding) {
    let name = binding.pattern.declared_names().first().map_or("", |(_, name)| name.name.as_str());
    let template = site.statements(&format!("var tag: Self {{ .init(__name: {}) }}", quoted(name)), &[]).pop();
    if let Some(StmtKind::Decl(decl)) = template.map(|statement| statement.kind)
        && let DeclKind::Var(mut var) = decl.kind
    {
        binding.accessors = var.bindings.remove(0).accessors;
    }
}

/// Makes the operands of the comparisons in a condition record their values.
fn keep_operands(site: Site<'_>, site_id: u64, condition: &mut Expr) {
    match &mut condition.kind {
        ExprKind::Paren(inner)
        | ExprKind::Try { operand: inner, .. }
        | ExprKind::Await(inner)
        | ExprKind::Prefix { operand: inner, .. } => {
            keep_operands(site, site_id, inner);
        }
        ExprKind::Binary { operator, left, right } => {
            for operand in [left, right] {
                match operator.name.as_str() {
                    "&&" | "||" => keep_operands(site, site_id, operand),
                    "==" | "!=" | "<" | "<=" | ">" | ">=" | "===" | "!==" if is_worth_showing(operand) => {
                        let text = quoted(site.diagnostics.text(operand.span));
                        let template = format!("Testing.__Site.operand({site_id}, {text}, $hole0)");
                        **operand =
                            Site { span: operand.span, ..site }.expression(&template, std::slice::from_ref(operand));
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Whether an operand has a type of its own, and a value that its text does not already show.
fn is_worth_showing(operand: &Expr) -> bool {
    match &operand.kind {
        ExprKind::Paren(inner)
        | ExprKind::OptionalChain(inner)
        | ExprKind::BindOptional(inner)
        | ExprKind::ForceUnwrap(inner) => is_worth_showing(inner),
        ExprKind::Member { base, .. } | ExprKind::Call { callee: base, .. } => {
            !matches!(root(base).kind, ExprKind::ImplicitMember(_))
        }
        ExprKind::Binary { left, right, .. } => is_worth_showing(left) || is_worth_showing(right),
        kind => matches!(kind, ExprKind::Name(_) | ExprKind::Subscript { .. } | ExprKind::TupleIndex { .. }),
    }
}

fn root(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Member { base, .. } | ExprKind::Call { callee: base, .. } => root(base),
        _ => expr,
    }
}

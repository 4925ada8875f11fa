//! The parameters, captures and bodies of closures.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind, StmtKind};
use apus_syntax::visit::{self, Visitor};
use apus_typed as typed;
use apus_types::{FunctionParam, Ownership, Ty};
use indexmap::IndexSet;
use ustr::{Ustr, ustr};

use super::effects::Effects;
use super::{Builder, holes};
use crate::solver::host::Host;
use crate::solver::tree::{Capture, Closure, ClosureBody, ClosureParam, NodeId, NodeKind};

/// Whose parameter `$0` is in some statements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anonymous {
    /// That of the closure around them, as in the branches of an `if`.
    Shared,
    /// That of the closure whose body they are.
    Own,
}

/// The identifiers in some statements.
struct Mentions(IndexSet<Ustr>);

impl Visitor<'_> for Mentions {
    fn visit_expr(&mut self, expr: &ast::Expr) {
        self.0.extend(expr.simple_name().map(|ident| ident.name));
        visit::walk_expr(self, expr);
    }
}

impl Builder {
    /// The node of a local whose type is being inferred. Every closure between it and here depends on it.
    pub(super) fn use_variable(&mut self, host: &mut dyn Host, local: typed::LocalId) -> Option<NodeId> {
        let typed::Local { ty, span, .. } = *host.local(local);
        if ty.has_var() && !self.variables.contains_key(&local) {
            let variable = self.tree.push(NodeKind::Variable(local), span);
            self.tree.open_locals.push((variable, ty));
            self.variables.insert(local, (variable, 0));
        }
        let (variable, depth) = *self.variables.get(&local)?;
        for outer in &mut self.open_closures[depth..] {
            if !outer.contains(&variable) {
                outer.push(variable);
            }
        }
        Some(variable)
    }

    /// The variables that some statements  may use.
    pub(super) fn variables_used_in(
        &mut self,
        host: &mut dyn Host,
        statements: &[ast::Stmt],
        anonymous: Anonymous,
    ) -> Vec<NodeId> {
        let Some(first) = statements.first().filter(|_| !self.variables.is_empty()) else { return Vec::new() };
        let mut mentions = Mentions(IndexSet::from([ustr("self")]));
        statements.iter().for_each(|statement| mentions.visit_stmt(statement));
        let is_anonymous = |name: &Ustr| name.strip_prefix('$').is_some_and(|rest| rest.parse::<u32>().is_ok());
        let names = mentions.0.into_iter().filter(|name| anonymous == Anonymous::Shared || !is_anonymous(name));
        names
            .filter_map(|name| host.lookup_local(name, first.span).and_then(|local| self.use_variable(host, local)))
            .collect()
    }

    pub(super) fn declare(&mut self, host: &mut dyn Host, local: typed::Local) -> NodeId {
        let span = local.span;
        let local = host.add_local(local);
        let node = self.tree.push(NodeKind::Variable(local), span);
        self.variables.insert(local, (node, self.open_closures.len() + 1));
        node
    }

    pub(super) fn declare_param(
        &mut self,
        host: &mut dyn Host,
        name: Ustr,
        span: Span,
        written: Option<FunctionParam>,
    ) -> ClosureParam {
        ClosureParam {
            variable: self.declare(host, typed::Local::new(name, Ty::error(), typed::LocalKind::Let, span)),
            ty: written.map(|param| param.ty),
            ownership: written.map_or(Ownership::Borrowed, |param| param.ownership),
            is_variadic: written.is_some_and(|param| param.is_variadic),
            is_isolated: written.is_some_and(|param| param.is_isolated),
        }
    }

    fn params(&mut self, host: &mut dyn Host, closure: &ast::Closure, span: Span) -> Vec<ClosureParam> {
        let Some(params) = &closure.params else {
            let anonymous = |index| self.declare_param(host, ustr(&format!("${index}")), span.at_start(), None);
            return (0..closure.anonymous_param_count).map(anonymous).collect();
        };
        let (resolver, scope) = (self.facts.resolver, self.facts.scope);
        let declare = |param: &ast::ClosureParam| {
            let resolve = |ty| resolver.resolve_parameter(scope, ty, param.specifiers, param.is_variadic, &mut holes());
            let written = param.ty.as_ref().map(resolve);
            if written.is_some_and(|written| written.ty.has_error()) {
                self.tree.push(NodeKind::Error, span);
            }
            self.declare_param(host, param.name.name, param.name.span, written)
        };
        params.iter().map(declare).collect()
    }

    fn capture(&mut self, host: &mut dyn Host, item: &'static ast::CaptureItem) -> Capture {
        let value = self.value(host, &item.value);
        let (kind, strength) = match item.strength {
            ast::CaptureStrength::Strong => (typed::LocalKind::Let, typed::Strength::Strong),
            ast::CaptureStrength::Weak => (typed::LocalKind::Var, typed::Strength::Weak),
            ast::CaptureStrength::Unowned => (typed::LocalKind::Let, typed::Strength::Unowned),
            ast::CaptureStrength::UnownedUnsafe => (typed::LocalKind::Let, typed::Strength::Unmanaged),
        };
        let local = typed::Local { strength, ..typed::Local::new(item.name.name, Ty::error(), kind, item.name.span) };
        Capture { variable: self.declare(host, local), value, is_weak: strength == typed::Strength::Weak }
    }

    pub(super) fn closure(&mut self, host: &mut dyn Host, source: &'static ast::Closure, span: Span) -> NodeId {
        let captures = source.captures.iter().map(|item| self.capture(host, item)).collect();
        let mut names = IndexSet::new();
        if let Some(repeated) = source.captures.iter().find(|item| !names.insert(item.name.name)) {
            self.error(host, repeated.name.span, format!("'{}' is captured twice", repeated.name.name));
        }
        let Effects { throws, awaits } = Effects::of(source, self.facts);
        let thrown = match source.effects.throws {
            ast::Throws::No if throws => Ty::any_error(),
            ref written => self.facts.resolver.resolve_thrown(self.facts.scope, written),
        };
        let mut closure = Closure {
            params: self.params(host, source, span),
            captures,
            result: source.result.as_ref().map(|ty| self.resolve_type(ty)),
            thrown,
            is_async: awaits || source.effects.is_async,
            is_sendable: source.attributes.iter().any(|attribute| attribute.name.name == "Sendable"),
            global_actor: self.facts.resolver.global_actor(self.facts.scope, &source.attributes),
            body: ClosureBody::Statements,
            source: Some(source),
            key_path: None,
            never_returns_value: never_returns_value(source),
            outer: Vec::new(),
        };
        if closure.result.is_some_and(Ty::has_error) {
            return self.tree.push(NodeKind::Error, span);
        }
        let locals: Vec<_> = closure.variables().map(|variable| self.tree.local(variable)).collect();
        self.open_closures.push(Vec::new());
        host.with_locals(&locals, &mut |host| match single_expression(source) {
            Some((value, has_return)) => {
                closure.body = ClosureBody::Expression { value: self.value(host, value), has_return }
            }
            None => drop(self.variables_used_in(host, &source.body.stmts, Anonymous::Own)),
        });
        closure.outer = self.open_closures.pop().unwrap_or_default();
        self.finish_closure(closure, span)
    }

    pub(super) fn finish_closure(&mut self, closure: Closure, span: Span) -> NodeId {
        for variable in closure.variables() {
            self.variables.remove(&self.tree.local(variable));
        }
        self.tree.push(NodeKind::Closure(Box::new(closure)), span)
    }
}

/// Whether a closure has no `return` with a value, written or implied.
fn never_returns_value(closure: &ast::Closure) -> bool {
    struct Finder(bool);

    impl Visitor<'_> for Finder {
        fn visit_decl(&mut self, _: &ast::Decl) {}

        fn visit_expr(&mut self, _: &ast::Expr) {}

        fn visit_stmt(&mut self, statement: &ast::Stmt) {
            self.0 |= matches!(statement.kind, StmtKind::Return(Some(_)));
            visit::walk_stmt(self, statement);
        }
    }

    let statements = &closure.body.stmts[..];
    let mut finder = Finder(matches!(
        statements,
        [ast::Stmt { kind: StmtKind::Expr(_) | StmtKind::If { otherwise: Some(_), .. } | StmtKind::Switch { .. }, .. }]
    ));
    finder.visit_block(&closure.body);
    !finder.0
}

/// The one expression that a closure consists of, and whether `return` is written before it.
fn single_expression(closure: &ast::Closure) -> Option<(&ast::Expr, bool)> {
    let found = match &closure.body.stmts[..] {
        [ast::Stmt { kind: StmtKind::Expr(value), .. }] => (value, false),
        [ast::Stmt { kind: StmtKind::Return(Some(value)), .. }] => (value, true),
        _ => return None,
    };
    // Wrapped parameters are the statement checker's to declare.
    let is_wrapped =
        closure.params.iter().flatten().any(|param| param.name.name.starts_with('$') || !param.attributes.is_empty());
    Some(found).filter(|(value, _)| !is_wrapped && !matches!(value.kind, ExprKind::Statement(_)))
}

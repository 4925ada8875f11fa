//! What the names in an expression refer to.

use apus_diagnostics::Span;
use apus_resolve::Lookup;
use apus_syntax::ast::{self, ExprKind};
use apus_typed as typed;
use apus_types::{DeclFlags, DeclId, DeclKind, ModuleId, Ty};
use ustr::{Ustr, ustr};

use super::Builder;
use crate::solver::diagnose::{inaccessible, suggestion};
use crate::solver::host::Host;
use crate::solver::tree::{Argument, NodeId, NodeKind, Reference, Scope};

impl Builder {
    /// Whether an expression spells a type.
    pub(super) fn denotes_type(&self, host: &mut dyn Host, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ExprKind::Type(_) => true,
            ExprKind::Name(ast::DeclName { base, labels: None }) => {
                matches!(self.lookup_nonlocal(host, *base), Some(Lookup::Type))
                    && self.integer_parameter(base.name).is_none()
            }
            ExprKind::Member { base, name: ast::DeclName { base: name, labels: None } } => {
                self.is_member_type(host, base, name.name)
            }
            ExprKind::Specialize { base: inner, .. }
            | ExprKind::Paren(inner)
            | ExprKind::PackExpansion(inner)
            | ExprKind::PackElement(inner)
            | ExprKind::BindOptional(inner)
            | ExprKind::OptionalChain(inner) => self.denotes_type(host, inner),
            ExprKind::Array(elements) => matches!(&elements[..], [element] if self.denotes_type(host, element)),
            ExprKind::Dictionary(pairs) => matches!(&pairs[..], [(key, _)] if self.denotes_type(host, key)),
            ExprKind::Tuple(elements) => {
                !elements.is_empty() && elements.iter().all(|element| self.denotes_type(host, &element.value))
            }
            ExprKind::Binary { operator, left, right } => {
                operator.name == "&" && self.denotes_type(host, right) && self.denotes_type(host, left)
            }
            _ => false,
        }
    }

    pub(super) fn written_type(&self, host: &mut dyn Host, expr: &ast::Expr) -> Option<ast::TypeRepr> {
        if self.denotes_type(host, expr) { expr.as_type() } else { None }
    }

    /// `None` if the name is a local.
    pub(super) fn lookup_nonlocal(&self, host: &mut dyn Host, name: ast::Ident) -> Option<Lookup> {
        host.lookup_local(name.name, name.span).is_none().then(|| self.facts.resolver.lookup(self.facts.scope, name))
    }

    fn module(&self, host: &mut dyn Host, expr: &ast::Expr) -> Option<ModuleId> {
        match self.lookup_nonlocal(host, expr.simple_name()?)? {
            Lookup::Module(module) => Some(module),
            _ => None,
        }
    }

    /// Tells lookup which type a bare name should mean, where several have that name.
    pub(super) fn settle_type(&self, written: &ast::Expr, suits: impl Fn(Ty) -> bool) {
        if let ExprKind::Name(name) = &written.kind {
            self.facts.resolver.settle_type(self.facts.scope, name.base, suits);
        }
    }

    fn is_member_type(&self, host: &mut dyn Host, base: &ast::Expr, name: Ustr) -> bool {
        let facts = &self.facts;
        if let Some(module) = self.module(host, base) {
            return facts
                .resolver
                .lookup_in_module(facts.scope, module, name)
                .iter()
                .any(|&decl| facts.cx.decl(decl).kind.is_type());
        }
        let Some(written) = self.written_type(host, base) else { return false };
        self.settle_type(base, |ty| !facts.resolver.lookup_member(facts.scope, ty, name).is_empty());
        name == "Type" || name == "Protocol" || {
            let (base, _) = host.diagnostics().capture(written.span, || self.resolve_type(&written));
            self.facts.has_member_type(base, name)
        }
    }

    /// A name, a member or an implicit member, with the arguments that it is called with.
    pub(super) fn named(
        &mut self,
        host: &mut dyn Host,
        expr: &'static ast::Expr,
        arguments: Option<&'static [ast::Argument]>,
        span: Span,
    ) -> NodeId {
        let (scope, name) = match &expr.kind {
            ExprKind::Name(name) => return self.unqualified(host, name, arguments, span),
            ExprKind::Member { base, name } => match self.module(host, base) {
                Some(module) => {
                    let decls = self.facts.resolver.lookup_in_module(self.facts.scope, module, name.base.name);
                    if decls.is_empty() {
                        let module = self.facts.cx.module_name(module);
                        let message = format!("module '{module}' has no member named '{}'", name.base.name);
                        return self.error(host, name.base.span, message);
                    }
                    (Scope::Decls(decls.into()), name)
                }
                None => (self.member_scope(host, base, name.base.name), name),
            },
            ExprKind::ImplicitMember(name) => match self.implicit_base.take() {
                Some(base) => (Scope::Member(base), name),
                None => return self.error(host, span, format!("cannot infer the base of '.{}'", name.base.name)),
            },
            _ => unreachable!("only names are named"),
        };
        let arguments = arguments.map(|arguments| self.arguments(host, arguments));
        self.declared_name(scope, name, arguments, span)
    }

    fn member_scope(&mut self, host: &mut dyn Host, base: &'static ast::Expr, name: Ustr) -> Scope {
        let is_self =
            matches!(base.kind, ExprKind::Super) || base.simple_name().is_some_and(|base| base.name == "self");
        let base = self.base(host, base);
        let is_in_initializer =
            self.facts.scope.decl.is_some_and(|decl| self.facts.cx.decl(decl).kind == DeclKind::Init);
        if is_self && name == "init" && is_in_initializer {
            Scope::Delegate { base, is_forced: false }
        } else {
            Scope::Member(base)
        }
    }

    fn declared_name(
        &mut self,
        scope: Scope,
        name: &'static ast::DeclName,
        mut arguments: Option<Vec<Argument>>,
        span: Span,
    ) -> NodeId {
        // In `f(x:)(1)`, the name has the labels for the arguments.
        for (argument, &label) in arguments.iter_mut().flatten().zip(name.labels.iter().flatten()) {
            argument.label = argument.label.or(label);
        }
        if let (Scope::Decls(decls), Some(arguments)) = (&scope, &arguments)
            && let Some(node) = self.intrinsic(name.base.name, decls, arguments, span)
        {
            return node;
        }
        let reference = Reference {
            labels: name.labels.as_deref(),
            ..Reference::new(scope, name.base.name, arguments, name.base.span)
        };
        self.tree.push(NodeKind::Reference(Box::new(reference)), span)
    }

    fn unqualified(
        &mut self,
        host: &mut dyn Host,
        name: &'static ast::DeclName,
        arguments: Option<&'static [ast::Argument]>,
        span: Span,
    ) -> NodeId {
        let facts = self.facts;
        let ident = name.base;
        let arguments = arguments.map(|arguments| self.arguments(host, arguments));
        if name.labels.is_none()
            && let Some(local) = host.lookup_local(ident.name, ident.span)
        {
            let callee = self.local(host, local, ident.span);
            return arguments.map_or(callee, |arguments| self.tree.push(NodeKind::Apply { callee, arguments }, span));
        }
        let is_word = ident.name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let scope = match facts.resolver.lookup(facts.scope, ident) {
            _ if !is_word && !facts.cx.operators(ident.name).is_empty() => Scope::Operator(None),
            Lookup::Decls(decls) => Scope::Decls(decls.into()),
            Lookup::Member(owner) => match self.hidden_globals(owner, ident.name, arguments.as_deref()) {
                Some(decls) => Scope::Decls(decls.into()),
                None => Scope::Member(self.implicit_self(host, owner, ident.span)),
            },
            Lookup::Inaccessible(decl) => {
                return self.error(host, ident.span, inaccessible(&facts, decl));
            }
            Lookup::Module(_) => return self.error(host, ident.span, "expected a member name after a module name"),
            Lookup::Type | Lookup::NotFound => {
                let hint = suggestion(facts.resolver.similar_name(facts.scope, ident.name));
                return self.error(host, ident.span, format!("cannot find '{}' in scope{hint}", ident.name));
            }
        };

        self.declared_name(scope, name, arguments, span)
    }

    /// The calls whose types no signature can express.
    fn intrinsic(&mut self, name: Ustr, decls: &[DeclId], arguments: &[Argument], span: Span) -> Option<NodeId> {
        let cx = self.facts.cx;
        let is_builtin = || decls.iter().any(|&decl| cx.decl(decl).has(DeclFlags::BUILTIN));
        let kind = match (name.as_str(), arguments) {
            ("type", [operand]) if operand.label.is_some_and(|label| label == "of") && is_builtin() => {
                NodeKind::TypeOf(operand.value)
            }
            ("_openExistential", [operand, body]) if is_builtin() => {
                let argument = Argument { is_opened: true, ..Argument::unlabeled(operand.value) };
                return self.tree.call_with(body.value, argument).then_some(body.value);
            }
            ("withoutActuallyEscaping", [function, body]) if is_builtin() => {
                let escaping = self.tree.push(NodeKind::AssumeEscaping(function.value), span);
                NodeKind::Apply { callee: body.value, arguments: vec![Argument::unlabeled(escaping)] }
            }
            _ => return None,
        };
        Some(self.tree.push(kind, span))
    }

    /// The global functions of a name, when it is called and no member that hides them could take the arguments:
    /// `min(a, b)` in an extension of a collection or an integer.
    fn hidden_globals(&self, owner: Ty, name: Ustr, arguments: Option<&[Argument]>) -> Option<Vec<DeclId>> {
        let facts = &self.facts;
        let (arguments, globals) = (arguments?, facts.resolver.lookup_global(facts.scope, name));
        let is_callable = |&member: &DeclId| {
            let shape = facts.shape(member);
            match shape.parameters() {
                Some(parameters) => parameters.match_arguments(arguments).is_ok(),
                None => shape.ty.as_function().is_some(),
            }
        };
        let is_hidden =
            !globals.is_empty() && !facts.resolver.all_members(owner, name, facts.signature).iter().any(is_callable);
        is_hidden.then_some(globals)
    }

    /// The base of a member of `owner` that is named without one.
    fn implicit_self(&mut self, host: &mut dyn Host, owner: Ty, span: Span) -> NodeId {
        let own = self.facts.scope.decl.map(|decl| self.facts.cx.self_type(decl));
        let is_own = own.is_some_and(|own| {
            own == owner || own.nominal_decl().is_some() && own.nominal_decl() == owner.nominal_decl()
        });
        match host.lookup_local(ustr("self"), span).filter(|_| is_own) {
            Some(local) => self.local(host, local, span),
            None => self.tree.push(NodeKind::Type(owner), span),
        }
    }

    fn local(&mut self, host: &mut dyn Host, local: typed::LocalId, span: Span) -> NodeId {
        let kind = match self.use_variable(host, local) {
            Some(variable) => NodeKind::Use(variable),
            None => NodeKind::Local(local, host.local(local).ty),
        };
        self.tree.push(kind, span)
    }

    pub(super) fn super_reference(&mut self, host: &mut dyn Host, span: Span) -> NodeId {
        let facts = self.facts;
        let member = facts
            .scope
            .decl
            .and_then(|decl| facts.cx.ancestors(decl).find(|&decl| facts.cx.parent_nominal(decl).is_some()));
        let superclass = member.and_then(|member| facts.superclass(facts.cx.self_type(member)));
        let (Some(local), Some(member), Some(superclass)) = (host.lookup_local(ustr("self"), span), member, superclass)
        else {
            return self.error(host, span, "'super' can only be used in a member of a class that has a superclass");
        };
        self.use_variable(host, local);
        let ty = if facts.cx.decl(member).is_static() { Ty::metatype(superclass) } else { superclass };
        let own = host.local(local).ty;
        self.tree.push(NodeKind::Super { local, ty, own }, span)
    }
}

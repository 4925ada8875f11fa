//! The second pass: functions, subscripts, variables and cases, and whatever their bodies declare.

use apus_syntax::ast::{self, ExprKind, Failability, FuncKind, Ident, ModifierKind};
use apus_syntax::visit::{self, Visitor};
use apus_types::{Accessors, DeclFlags, DeclId, DeclKind, Detail, Fixity, Storage};

use super::raw_values::RawValues;
use super::{Collector, Place, storage};
use crate::Syntax;
use crate::attributes::arguments;

impl Visitor<'static> for Collector<'_> {
    fn visit_block(&mut self, block: &'static ast::Block) {
        self.within(Place { parent: self.place.parent, block: Some(block.span), is_script: false }, |collector| {
            block.stmts.iter().filter_map(ast::Stmt::as_decl).for_each(|decl| collector.add_type(decl));
            visit::walk_block(collector, block);
        });
    }

    fn visit_decl(&mut self, decl: &'static ast::Decl) {
        match &decl.kind {
            ast::DeclKind::Nominal(_) | ast::DeclKind::Extension(_) => {
                self.resolver.decl_at(decl.id).into_iter().for_each(|id| self.add_values_of(id));
            }
            ast::DeclKind::Func(func) => {
                let id = self.add_function(decl, func);
                self.inside(id, |collector| visit::walk_decl(collector, decl));
            }
            ast::DeclKind::Subscript(subscript) => {
                let id = self.add_subscript(decl, subscript);
                self.inside(id, |collector| visit::walk_decl(collector, decl));
            }
            ast::DeclKind::Var(var) if self.place.block.is_none() => {
                var.bindings.iter().for_each(|binding| self.add_variables(decl, binding));
            }
            ast::DeclKind::Var(var) => {
                var.bindings.iter().for_each(|binding| self.add_local_accessors(decl, binding));
                if decl.has_modifier(ModifierKind::Nonisolated) {
                    let names = var.bindings.iter().flat_map(|binding| binding.pattern.declared_names());
                    self.resolver.sources.unchecked_locals.extend(names.map(|(_, name)| name.span));
                }
                visit::walk_decl(self, decl);
            }
            ast::DeclKind::EnumCase(elements) => elements.iter().for_each(|element| self.add_case(decl, element)),
            ast::DeclKind::Macro(_) | ast::DeclKind::MacroExpansion(_) => {
                self.resolver.diagnostics.error(decl.span, "macros are not supported yet");
            }
            _ => {}
        }
    }
}

impl Collector<'_> {
    /// Adds the functions, properties and cases of a type or an extension, unless that is done already.
    pub(super) fn add_values_of(&mut self, container: DeclId) {
        let members = self.resolver.syntax(container).members();
        if container.module != self.resolver.cx.module() || !self.visited.insert(container) {
            return;
        }
        let outer = std::mem::replace(&mut self.raw_values, RawValues::of(self.resolver, container));
        self.inside(container, |collector| members.iter().for_each(|member| collector.visit_decl(member)));
        self.raw_values = outer;
        if self.resolver.cx.decl(container).kind == DeclKind::Struct {
            self.resolver.add_struct_initializers(container);
        }
    }

    fn add_function(&mut self, decl: &'static ast::Decl, func: &'static ast::FuncDecl) -> DeclId {
        let kind = match func.kind {
            FuncKind::Func | FuncKind::Operator => DeclKind::Func,
            FuncKind::Init(_) => DeclKind::Init,
            FuncKind::Deinit => DeclKind::Deinit,
        };
        let syntax = Syntax::Func(decl, func);
        let mut new = self.describe(kind, func.name, syntax);
        new.flags |= match func.kind {
            FuncKind::Init(Failability::Optional) => DeclFlags::FAILABLE,
            FuncKind::Init(Failability::ImplicitlyUnwrapped) => DeclFlags::FAILABLE | DeclFlags::IMPLICITLY_UNWRAPPED,
            _ => DeclFlags::empty(),
        };
        new.flags.set(DeclFlags::RETHROWS, matches!(func.effects.throws, ast::Throws::Rethrows));
        // An actor has no subclasses, so its initializers need not say that they delegate.
        let is_in_actor = new.parent.is_some_and(|parent| self.resolver.cx.decl(parent).has(DeclFlags::ACTOR));
        if kind == DeclKind::Init && is_in_actor && func.body.as_ref().is_some_and(delegates) {
            new.flags |= DeclFlags::CONVENIENCE;
        }
        new.fixity = (func.kind == FuncKind::Operator).then(|| match () {
            () if decl.has_modifier(ModifierKind::Prefix) => Fixity::Prefix,
            () if decl.has_modifier(ModifierKind::Postfix) => Fixity::Postfix,
            () => Fixity::Infix,
        });
        self.add(new, decl.id, syntax)
    }

    fn add_subscript(&mut self, decl: &'static ast::Decl, subscript: &'static ast::SubscriptDecl) -> DeclId {
        let syntax = Syntax::Subscript(decl, subscript);
        let name = Ident { name: "subscript".into(), span: subscript.keyword };
        let mut new = self.describe(DeclKind::Subscript, name, syntax);
        new.storage = self.describe_storage(decl, syntax);
        self.add(new, decl.id, syntax)
    }

    fn add_variables(&mut self, decl: &'static ast::Decl, binding: &'static ast::PatternBinding) {
        let syntax = Syntax::Var(decl, binding);
        let storage = self.describe_storage(decl, syntax);
        let is_script_variable = self.place.is_script && storage.is_stored;
        let mut first = self.add_wrapped(decl, binding);
        let names = if first.is_none() { binding.pattern.declared_names() } else { Vec::new() };
        for (node, name) in names {
            let mut new = self.describe(DeclKind::Var, name, syntax);
            new.storage = storage;
            new.attributes.extend(storage::restrictions(binding));
            new.flags.set(DeclFlags::SCRIPT_VARIABLE, is_script_variable);
            first.get_or_insert(self.add(new, node, syntax));
        }
        let inside = Place { parent: first.or(self.place.parent), ..Place::default() };
        // The initial value of a script's variable is part of the top-level code.
        self.within(if is_script_variable { self.place } else { inside }, |collector| {
            binding.initializer.iter().for_each(|value| collector.visit_expr(value));
            decl.attributes.iter().flat_map(arguments).for_each(|argument| collector.visit_argument(argument));
        });
        self.within(inside, |collector| {
            binding.accessors.iter().for_each(|accessor| collector.visit_accessor(accessor))
        });
    }

    /// Declares a local variable that is computed, observed or lazy, as a computed one. Whoever checks the body gives it
    /// its type, its accessors and any storage behind them.
    fn add_local_accessors(&mut self, decl: &'static ast::Decl, binding: &'static ast::PatternBinding) {
        let syntax = Syntax::Var(decl, binding);
        let written = self.describe_storage(decl, syntax);
        let ast::PatternKind::Name(name) = binding.pattern.kind else { return };
        if written.is_plain() {
            return;
        }
        let mut new = self.describe(DeclKind::Var, name, syntax);
        new.storage = if written.is_stored {
            Storage { written: Accessors::GET | Accessors::SET, ..Storage::default() }
        } else {
            written
        };
        let id = self.resolver.cx.add_decl(new);
        self.resolver.sources.record(id, binding.pattern.id, syntax);
    }

    fn add_case(&mut self, decl: &'static ast::Decl, element: &'static ast::EnumElement) {
        let diagnostics = self.resolver.diagnostics;
        if self.container_kind() != Some(DeclKind::Enum) {
            return diagnostics.error(element.name.span, "a 'case' belongs in the declaration of an enum");
        }
        let syntax = Syntax::Case(decl, element);
        let mut new = self.describe(DeclKind::Case, element.name, syntax);
        match (&mut self.raw_values, &element.raw_value) {
            (Some(values), _) => new.detail = values.next(element, diagnostics).map_or(Detail::None, Detail::RawValue),
            (None, Some(value)) => {
                diagnostics.error(value.span, "a case has a raw value only if its enum has a raw type")
            }
            (None, None) => {}
        }
        let id = self.add(new, element.id, syntax);
        self.inside(id, |collector| syntax.params().iter().for_each(|param| collector.visit_param(param)));
    }
}

/// Whether the body of an initializer calls `self.init`.
fn delegates(body: &ast::Block) -> bool {
    struct Finder {
        found: bool,
    }

    impl Visitor<'_> for Finder {
        fn visit_decl(&mut self, _: &ast::Decl) {}

        fn visit_expr(&mut self, expr: &ast::Expr) {
            if let ExprKind::Member { base, name } = &expr.kind {
                self.found |= name.base.name == "init" && base.simple_name().is_some_and(|base| base.name == "self");
            }
            visit::walk_expr(self, expr);
        }
    }

    let mut finder = Finder { found: false };
    finder.visit_block(body);
    finder.found
}

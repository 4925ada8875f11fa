//! Adds a declaration for each one in the source.
//!
//! Types come first, then extensions are bound, then everything else is added, so that the description of a value can
//! depend on which type a name means.

mod attributes;
mod raw_values;
mod script;
mod storage;
mod wrappers;

use apus_diagnostics::{FileId, Span};
use apus_syntax::ast::{self, ExprKind, Failability, FuncKind, Ident, ModifierKind, NodeId, NominalKind, TypeKind};
use apus_syntax::visit::{self, Visitor};
use apus_types::{
    Ability, Access, Accessors, Associativity, Decl, DeclFlags, DeclId, DeclKind, DefaultArgument, Detail, Fixity,
    GenericParamKind, MagicLiteral, ParamDecl, Position, PrecedenceGroup, Storage,
};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use crate::lower::ownership;
use crate::sources::Local;
use crate::{Resolver, Syntax};
pub(crate) use attributes::access_level;
use raw_values::RawValues;

pub(crate) fn collect(resolver: &mut Resolver, main_file: Option<FileId>) {
    let units = resolver.units;
    let mut collector =
        Collector { resolver, place: Place::default(), raw_values: None, visited: FxHashSet::default() };
    for unit in units {
        unit.decls().for_each(|decl| collector.add_type(decl));
    }
    collector.resolver.bind_extensions();
    for unit in units {
        collector.place.is_script = Some(unit.file) == main_file;
        unit.items.iter().for_each(|item| collector.visit_stmt(item));
    }
    units.iter().filter(|unit| Some(unit.file) == main_file).for_each(|script| collector.add_guarded_variables(script));
}

/// Where the declarations being collected stand.
#[derive(Clone, Copy, Default)]
struct Place {
    parent: Option<DeclId>,
    /// The innermost block, for local declarations.
    block: Option<Span>,
    /// At the top level of the main file.
    is_script: bool,
}

struct Collector<'r> {
    resolver: &'r mut Resolver,
    place: Place,
    /// Inside an enum that has a raw type.
    raw_values: Option<RawValues>,
    /// The types and extensions whose values have been added.
    visited: FxHashSet<DeclId>,
}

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
                let syntax = Syntax::Subscript(decl, subscript);
                let name = Ident { name: "subscript".into(), span: subscript.keyword };
                let mut new = self.describe(DeclKind::Subscript, name, syntax);
                new.storage = storage::describe(decl, syntax, self.is_in_class());
                let id = self.add(new, decl.id, syntax);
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
    fn within(&mut self, place: Place, action: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place, place);
        action(self);
        self.place = outer;
    }

    fn inside(&mut self, parent: DeclId, action: impl FnOnce(&mut Self)) {
        self.within(Place { parent: Some(parent), ..Place::default() }, action);
    }

    /// The type or extension whose member is being collected.
    fn container(&self) -> Option<DeclId> {
        self.place.parent.filter(|_| self.place.block.is_none())
    }

    fn container_kind(&self) -> Option<DeclKind> {
        self.container().map(|container| self.resolver.cx.decl(container).kind)
    }

    fn is_in_class(&self) -> bool {
        let cx = self.resolver.cx;
        self.container().and_then(|container| cx.context_nominal(container)).is_some_and(|nominal| cx.is_class(nominal))
    }

    fn add(&mut self, mut decl: Decl, node: NodeId, syntax: Syntax) -> DeclId {
        let setter = syntax.accessors().iter().find(|accessor| accessor.kind == ast::AccessorKind::Set);
        decl.storage.is_setter_unavailable =
            setter.is_some_and(|setter| attributes::is_unavailable(&setter.attributes, self.resolver.language_mode()));
        let name = decl.name;
        let id = self.resolver.cx.add_decl(decl);
        self.resolver.sources.record(id, node, syntax);
        if matches!(syntax, Syntax::Func(..) | Syntax::Subscript(..) | Syntax::Var(..)) {
            self.resolver.declare_builders(id);
        }
        if let Some(block) = self.place.block {
            self.resolver.sources.add_local(name, Local { block, decl: id });
        }
        id
    }

    /// What every kind of declaration has.
    fn describe(&self, kind: DeclKind, name: Ident, syntax: Syntax) -> Decl {
        let mut decl = Decl::new(kind, name.name, self.place.parent);
        decl.span = name.span;
        if let Some(at) = self.resolver.diagnostics.location(name.span) {
            decl.position = Position { file: at.path.into(), line: at.line, column: at.column };
        }
        decl.access = self.default_access(kind);
        if let Some(source) = syntax.decl() {
            attributes::apply(&mut decl, source, self.resolver.language_mode());
            attributes::apply_accessors(&mut decl, syntax.accessors());
            if let Some(extension) = self
                .container()
                .map(|container| self.resolver.cx.decl(container))
                .filter(|container| container.kind == DeclKind::Extension)
            {
                decl.flags |= extension.flags & DeclFlags::UNAVAILABLE;
            }
            if source.has_modifier(ModifierKind::Static) && self.is_in_class() {
                decl.flags |= DeclFlags::FINAL;
            }
        }
        if self.place.parent.is_none() {
            decl.access = decl.access.max(Access::FilePrivate);
        }
        decl.flags.set(DeclFlags::LOCAL, self.place.block.is_some());
        decl.flags.set(DeclFlags::IMPLICITLY_UNWRAPPED, syntax.result().is_some_and(is_implicitly_unwrapped));
        let written = syntax.generic_params().iter().map(|param| param.name.name);
        let opaque = syntax.opaque_params().into_iter().map(|repr| self.resolver.diagnostics.text(repr.span).into());
        decl.generic_params = written.chain(opaque).collect();
        decl.generic_param_kinds = syntax.generic_params().iter().map(generic_param_kind).collect();
        decl.suppressed = suppressed_abilities(syntax, &decl.generic_params);
        decl.params = syntax.params().iter().map(describe_param).collect();
        decl
    }

    fn default_access(&self, kind: DeclKind) -> Access {
        let Some(container) = self.container().map(|container| self.resolver.cx.decl(container)) else {
            return Access::Internal;
        };
        if kind == DeclKind::Case || matches!(container.kind, DeclKind::Protocol | DeclKind::Extension) {
            container.access.clamp(Access::FilePrivate, Access::Public)
        } else {
            Access::Internal
        }
    }

    /// Adds the declaration if it is not that of a value.
    fn add_type(&mut self, decl: &'static ast::Decl) {
        let is_at_file_scope = self.place.parent.is_none() && self.place.block.is_none();
        let (new, syntax) = match &decl.kind {
            ast::DeclKind::Import(_)
            | ast::DeclKind::Extension(_)
            | ast::DeclKind::Operator(_)
            | ast::DeclKind::PrecedenceGroup(_)
                if !is_at_file_scope =>
            {
                return self.resolver.diagnostics.error(decl.span, "this declaration is only valid at file scope");
            }
            ast::DeclKind::AssociatedType(_) if self.container_kind() != Some(DeclKind::Protocol) => {
                return self.resolver.diagnostics.error(decl.span, "an associated type belongs in a protocol");
            }
            ast::DeclKind::Nominal(nominal) => (self.describe_nominal(decl, nominal), Syntax::Nominal(decl, nominal)),
            ast::DeclKind::Extension(extension) => {
                let syntax = Syntax::Extension(decl, extension);
                let name = Ident { name: Ustr::default(), span: extension.extended.span };
                let mut new = self.describe(DeclKind::Extension, name, syntax);
                let is_plain =
                    matches!(&extension.extended.kind, TypeKind::Named { arguments, .. } if arguments.is_empty());
                new.flags.set(DeclFlags::CONSTRAINED, !is_plain || !extension.generics.requirements.is_empty());
                (new, syntax)
            }
            ast::DeclKind::TypeAlias(alias) => {
                let syntax = Syntax::TypeAlias(decl, alias);
                (self.describe(DeclKind::TypeAlias, alias.name, syntax), syntax)
            }
            ast::DeclKind::AssociatedType(associated) => {
                let syntax = Syntax::AssociatedType(decl, associated);
                (self.describe(DeclKind::AssociatedType, associated.name, syntax), syntax)
            }
            ast::DeclKind::Operator(operator) => {
                let mut new = self.describe(DeclKind::Operator, operator.name, Syntax::Other(decl));
                new.fixity = Some(match operator.fixity {
                    ast::Fixity::Prefix => Fixity::Prefix,
                    ast::Fixity::Infix => Fixity::Infix,
                    ast::Fixity::Postfix => Fixity::Postfix,
                });
                new.detail = operator.group.map_or(Detail::None, |group| Detail::OperatorGroup(group.name));
                (new, Syntax::Other(decl))
            }
            ast::DeclKind::PrecedenceGroup(group) => {
                let mut new = self.describe(DeclKind::PrecedenceGroup, group.name, Syntax::Other(decl));
                new.detail = Detail::PrecedenceGroup(precedence_group(group));
                (new, Syntax::Other(decl))
            }
            _ => return,
        };
        let id = self.add(new, decl.id, syntax);
        self.inside(id, |collector| syntax.members().iter().for_each(|member| collector.add_type(member)));
    }

    /// Adds the functions, properties and cases of a type or an extension, unless that is done already.
    fn add_values_of(&mut self, container: DeclId) {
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

    fn describe_nominal(&self, decl: &'static ast::Decl, nominal: &'static ast::NominalDecl) -> Decl {
        let kind = match nominal.kind {
            NominalKind::Struct if decl.attribute("_builtin").is_some() => DeclKind::TypeAlias,
            NominalKind::Struct => DeclKind::Struct,
            NominalKind::Class | NominalKind::Actor => DeclKind::Class,
            NominalKind::Enum => DeclKind::Enum,
            NominalKind::Protocol => DeclKind::Protocol,
        };
        let mut new = self.describe(kind, nominal.name, Syntax::Nominal(decl, nominal));
        new.flags.set(DeclFlags::ACTOR, nominal.kind == NominalKind::Actor);
        if kind == DeclKind::Protocol {
            let names = nominal.primary_associated_types.iter().map(|name| name.name);
            new.detail = Detail::PrimaryAssociatedTypes(names.collect());
        }
        let inherits = |test: &dyn Fn(&ast::TypeRepr) -> bool| nominal.inherited.iter().any(test);
        for ability in Ability::ALL {
            let on_self = |requirement: &ast::Requirement| {
                requirement.left.simple_name() == Some("Self".into()) && suppresses(&requirement.right, ability)
            };
            new.flags.set(
                ability.lack(),
                inherits(&|entry| suppresses(entry, ability)) || nominal.generics.requirements.iter().any(on_self),
            );
        }
        let names_any_object = |entry: &ast::TypeRepr| entry.simple_name() == Some("AnyObject".into());
        new.flags.set(DeclFlags::CLASS_BOUND, kind == DeclKind::Protocol && inherits(&names_any_object));
        new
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
        if kind == DeclKind::Init && is_in_actor && func.body.as_ref().is_some_and(crate::isolation::delegates) {
            new.flags |= DeclFlags::CONVENIENCE;
        }
        new.fixity = (func.kind == FuncKind::Operator).then(|| match () {
            () if decl.has_modifier(ModifierKind::Prefix) => Fixity::Prefix,
            () if decl.has_modifier(ModifierKind::Postfix) => Fixity::Postfix,
            () => Fixity::Infix,
        });
        self.add(new, decl.id, syntax)
    }

    fn add_variables(&mut self, decl: &'static ast::Decl, binding: &'static ast::PatternBinding) {
        let syntax = Syntax::Var(decl, binding);
        let storage = storage::describe(decl, syntax, self.is_in_class());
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
            decl.attributes
                .iter()
                .flat_map(crate::attributes::arguments)
                .for_each(|argument| collector.visit_argument(argument));
        });
        self.within(inside, |collector| {
            binding.accessors.iter().for_each(|accessor| collector.visit_accessor(accessor))
        });
    }

    /// Declares a local variable that is computed, observed or lazy, as a computed one. Whoever checks the body gives it
    /// its type, its accessors and any storage behind them.
    fn add_local_accessors(&mut self, decl: &'static ast::Decl, binding: &'static ast::PatternBinding) {
        let syntax = Syntax::Var(decl, binding);
        let written = storage::describe(decl, syntax, false);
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

fn is_implicitly_unwrapped(repr: &ast::TypeRepr) -> bool {
    matches!(repr.kind, TypeKind::ImplicitlyUnwrapped(_))
}

fn generic_param_kind(param: &ast::GenericParam) -> GenericParamKind {
    match param.kind {
        ast::GenericParamKind::Type => GenericParamKind::Type,
        ast::GenericParamKind::Pack => GenericParamKind::Pack,
        ast::GenericParamKind::Value => GenericParamKind::Integer,
    }
}

/// Whether a constraint says `~Copyable`, or `~Escapable`.
pub(crate) fn suppresses(constraint: &ast::TypeRepr, ability: Ability) -> bool {
    match &constraint.kind {
        TypeKind::Inverse(inverted) => {
            matches!(&inverted.kind, TypeKind::Named { name, .. } if name.name == ability.name())
        }
        TypeKind::Composition(parts) => parts.iter().any(|part| suppresses(part, ability)),
        TypeKind::Paren(inner) | TypeKind::Opaque(inner) => suppresses(inner, ability),
        _ => false,
    }
}

/// What a declaration does not require of its generic parameters, or of those of what it extends.
fn suppressed_abilities(syntax: Syntax, names: &[Ustr]) -> Vec<(Ustr, Ability)> {
    let bounds = syntax.generic_params().iter().map(|param| param.bound.as_ref());
    let bounds = bounds.chain(syntax.opaque_params().into_iter().map(Some));
    let inline = names.iter().zip(bounds).filter_map(|(&name, bound)| Some((name, bound?)));
    let clauses = syntax.requirements().iter().filter_map(|r| Some((r.left.simple_name()?, &r.right)));
    let of_bound = |(name, bound)| {
        Ability::ALL.into_iter().filter(move |&ability| suppresses(bound, ability)).map(move |ability| (name, ability))
    };
    inline.chain(clauses).flat_map(of_bound).collect()
}

fn describe_param(param: &ast::Param) -> ParamDecl {
    let named = |name: Ident| (name.name != "_").then_some(name.name);
    ParamDecl {
        label: param.label.and_then(named),
        name: named(param.name),
        default: param.default.as_ref().map(default_argument),
        ownership: ownership(param.specifiers),
        is_written_borrowed: matches!(param.specifiers.ownership, ast::Ownership::Borrowing | ast::Ownership::Shared),
        is_variadic: param.is_variadic,
        inherits_actor: param.attributes.iter().any(|attribute| attribute.name.name == "_inheritActorContext"),
    }
}

fn default_argument(value: &ast::Expr) -> DefaultArgument {
    if matches!(&value.kind, ExprKind::Macro(expansion) if expansion.name.name == "isolation") {
        return DefaultArgument::Magic(MagicLiteral::Isolation);
    }
    let ExprKind::Magic(magic) = value.kind else { return DefaultArgument::Expression };
    magic_literal(magic).map_or(DefaultArgument::Expression, DefaultArgument::Magic)
}

/// None for `#dsohandle`, which is no literal.
pub fn magic_literal(magic: ast::MagicLiteral) -> Option<MagicLiteral> {
    Some(match magic {
        ast::MagicLiteral::File => MagicLiteral::File,
        ast::MagicLiteral::FileId => MagicLiteral::FileId,
        ast::MagicLiteral::FilePath => MagicLiteral::FilePath,
        ast::MagicLiteral::Line => MagicLiteral::Line,
        ast::MagicLiteral::Column => MagicLiteral::Column,
        ast::MagicLiteral::Function => MagicLiteral::Function,
        ast::MagicLiteral::Dsohandle => return None,
    })
}

pub fn precedence_group(group: &ast::PrecedenceGroupDecl) -> PrecedenceGroup {
    let names = |groups: &[Ident]| groups.iter().map(|group| group.name).collect();
    PrecedenceGroup {
        associativity: match group.associativity {
            ast::Associativity::None => Associativity::None,
            ast::Associativity::Left => Associativity::Left,
            ast::Associativity::Right => Associativity::Right,
        },
        is_assignment: group.is_assignment,
        higher_than: names(&group.higher_than),
        lower_than: names(&group.lower_than),
    }
}

//! What the syntax says about a declaration of any kind: its access, generic parameters and parameters.

use apus_syntax::ast::{self, ExprKind, Ident, ModifierKind, TypeKind};
use apus_types::{
    Ability, Access, Decl, DeclFlags, DeclKind, DefaultArgument, GenericParamKind, MagicLiteral, ParamDecl, Position,
};
use ustr::Ustr;

use super::{Collector, attributes};
use crate::Syntax;
use crate::lower::ownership;
use crate::type_syntax::suppresses;

impl Collector<'_> {
    /// What every kind of declaration has.
    pub(super) fn describe(&self, kind: DeclKind, name: Ident, syntax: Syntax) -> Decl {
        let mut decl = Decl::new(kind, name.name, self.place.parent);
        decl.span = name.span;
        if let Some(at) = self.resolver.diagnostics.location(name.span) {
            decl.position = Position { file: at.path.into(), line: at.line, column: at.column };
        }
        decl.access = self.default_access(kind);
        if let Some(source) = syntax.decl() {
            attributes::apply(&mut decl, source, self.resolver.language_mode());
            attributes::apply_accessors(&mut decl, syntax.accessors());
            let container = self.container().map(|container| self.resolver.cx.decl(container));
            if let Some(extension) = container.filter(|container| container.kind == DeclKind::Extension) {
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

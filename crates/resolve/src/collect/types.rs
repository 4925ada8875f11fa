//! The first pass: types, extensions, operators and precedence groups.

use apus_syntax::ast::{self, Ident, NominalKind, TypeKind};
use apus_types::{Ability, Associativity, Decl, DeclFlags, DeclKind, Detail, Fixity, PrecedenceGroup};
use ustr::Ustr;

use super::Collector;
use crate::Syntax;
use crate::type_syntax::suppresses;

impl Collector<'_> {
    /// Adds the declaration if it is not that of a value.
    pub(super) fn add_type(&mut self, decl: &'static ast::Decl) {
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
                (self.describe_extension(decl, extension), Syntax::Extension(decl, extension))
            }
            ast::DeclKind::TypeAlias(alias) => {
                let syntax = Syntax::TypeAlias(decl, alias);
                (self.describe(DeclKind::TypeAlias, alias.name, syntax), syntax)
            }
            ast::DeclKind::AssociatedType(associated) => {
                let syntax = Syntax::AssociatedType(decl, associated);
                (self.describe(DeclKind::AssociatedType, associated.name, syntax), syntax)
            }
            ast::DeclKind::Operator(operator) => (self.describe_operator(decl, operator), Syntax::Other(decl)),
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
        for ability in Ability::ALL {
            let on_self = |requirement: &ast::Requirement| {
                requirement.left.simple_name() == Some("Self".into()) && suppresses(&requirement.right, ability)
            };
            let is_suppressed = nominal.inherited.iter().any(|entry| suppresses(entry, ability))
                || nominal.generics.requirements.iter().any(on_self);
            new.flags.set(ability.lack(), is_suppressed);
        }
        let names_any_object = |entry: &ast::TypeRepr| entry.simple_name() == Some("AnyObject".into());
        let is_class_bound = kind == DeclKind::Protocol && nominal.inherited.iter().any(names_any_object);
        new.flags.set(DeclFlags::CLASS_BOUND, is_class_bound);
        new
    }

    fn describe_extension(&self, decl: &'static ast::Decl, extension: &'static ast::ExtensionDecl) -> Decl {
        let syntax = Syntax::Extension(decl, extension);
        let name = Ident { name: Ustr::default(), span: extension.extended.span };
        let mut new = self.describe(DeclKind::Extension, name, syntax);
        let is_plain = matches!(&extension.extended.kind, TypeKind::Named { arguments, .. } if arguments.is_empty());
        new.flags.set(DeclFlags::CONSTRAINED, !is_plain || !extension.generics.requirements.is_empty());
        new
    }

    fn describe_operator(&self, decl: &'static ast::Decl, operator: &ast::OperatorDecl) -> Decl {
        let mut new = self.describe(DeclKind::Operator, operator.name, Syntax::Other(decl));
        new.fixity = Some(match operator.fixity {
            ast::Fixity::Prefix => Fixity::Prefix,
            ast::Fixity::Infix => Fixity::Infix,
            ast::Fixity::Postfix => Fixity::Postfix,
        });
        new.detail = operator.group.map_or(Detail::None, |group| Detail::OperatorGroup(group.name));
        new
    }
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

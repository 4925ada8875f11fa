//! Written constraints, as requirements.

use apus_syntax::ast::{self, RequirementKind, TypeKind, TypeRepr};
use apus_types::{DeclKind, GenericSignature, Requirement, Ty};

use super::{Lowering, Stage};
use crate::Resolver;
use crate::lookup::{Reach, TypeName};

impl Lowering<'_> {
    /// Adds what `subject: bound` requires.
    pub(crate) fn constrain(&mut self, subject: Ty, bound: &TypeRepr, requirements: &mut Vec<Requirement>) {
        // The parts are taken one by one, as putting a composition in canonical form needs requirement signatures.
        if let TypeKind::Composition(parts) = &bound.without_parens().kind {
            if matches!(self.stage, Stage::Checked(_))
                && parts.iter().any(|part| matches!(part.kind, TypeKind::Inverse(_)))
            {
                self.lower(bound);
            }
            return parts.iter().for_each(|part| self.constrain(subject, part, requirements));
        }
        let ty = self.constraint(bound);
        if !ty.has_error() && !subject.has_error() {
            requirements.extend(self.resolver.cx.bound_requirements(subject, ty));
        }
    }

    /// A protocol, a class, or a composition of them.
    pub(crate) fn constraint(&mut self, bound: &TypeRepr) -> Ty {
        let ty = match &bound.kind {
            TypeKind::Named { base: None, name, arguments } if self.is_hidden_by_associated_type(*name) => {
                self.unqualified(*name, arguments, Reach::Declared)
            }
            _ => self.lower(bound),
        };
        let is_class = ty.nominal_decl().is_some_and(|decl| self.resolver.cx.is_class(decl));
        if matches!(bound.kind, TypeKind::Existential(_)) {
            self.error(bound.span, "a constraint names the protocol itself, without 'any'")
        } else if is_class || ty.as_existential().is_some() || ty.has_error() {
            ty
        } else {
            self.error(
                bound.span,
                format!("'{}' is neither a protocol nor a class, so it cannot be a constraint", self.text(ty)),
            )
        }
    }

    /// An associated type is no constraint, so it does not hide the protocol of the same name.
    fn is_hidden_by_associated_type(&self, name: ast::Ident) -> bool {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let Some(TypeName::Member(_, found)) = resolver.find_type(self.scope, name, Reach::Inherited) else {
            return false;
        };
        cx.decl(found[0]).kind == DeclKind::AssociatedType
            && resolver.find_type(self.scope, name, Reach::Declared).is_some()
    }

    pub(crate) fn where_clause(&mut self, clause: &[ast::Requirement], requirements: &mut Vec<Requirement>) {
        for requirement in clause {
            let left = match &requirement.left.kind {
                TypeKind::PackExpansion(pattern) => self.lower(pattern),
                _ => self.type_or_integer(&requirement.left),
            };
            match requirement.kind {
                RequirementKind::Conformance => self.constrain(left, &requirement.right, requirements),
                RequirementKind::SameType => {
                    let right = self.type_or_integer(&requirement.right).without_dynamic_self();
                    if left != right && !left.has_error() && !right.has_error() {
                        let is_reversed = right.is_type_parameter() && !left.is_type_parameter();
                        let (left, right) = if is_reversed { (right, left) } else { (left, right) };
                        requirements.push(Requirement::SameType(left, right));
                    }
                }
            }
        }
    }
}

impl Resolver {
    /// What follows "requires that" in a message.
    pub(crate) fn requirement_phrase(&self, requirement: Requirement, signature: GenericSignature) -> String {
        let text = |ty: Ty| ty.display_in(self.cx, signature);
        match requirement {
            Requirement::Conforms(ty, protocol) => {
                format!("'{}' conform to '{}'", text(ty), self.cx.decl(protocol).name)
            }
            Requirement::Superclass(ty, class) => format!("'{}' inherit from '{}'", text(ty), text(class)),
            Requirement::AnyObject(ty) => format!("'{}' be a class", text(ty)),
            Requirement::SameType(left, right) => format!("'{}' and '{}' be the same type", text(left), text(right)),
            Requirement::SameShape(left, right) => {
                format!("'{}' and '{}' have the same length", text(left), text(right))
            }
        }
    }
}

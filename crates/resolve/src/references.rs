//! Which types and protocols a written type names. This asks no query about the module being compiled, so
//! extensions can be bound and inheritance followed before any type is built.

use apus_syntax::ast::{RequirementKind, TypeKind, TypeRepr};
use apus_types::{DeclId, DeclKind, ModuleId, Requirement, Ty, TyKind};
use smallvec::SmallVec;

use crate::lookup::{Reach, TypeName};
use crate::{Resolver, Scope, Syntax};

pub(crate) type Referenced = SmallVec<[DeclId; 2]>;

impl Resolver {
    /// The structs, enums, classes and protocols that a type names, through aliases. A composition names several.
    pub(crate) fn referenced(&self, scope: Scope, repr: &TypeRepr) -> Referenced {
        let mut found = Referenced::new();
        self.add_referenced(scope, repr, &mut Vec::new(), &mut found);
        found
    }

    /// `aliases` are those being followed.
    fn add_referenced(&self, scope: Scope, repr: &TypeRepr, aliases: &mut Vec<DeclId>, found: &mut Referenced) {
        match &repr.kind {
            TypeKind::Named { .. } => {
                let Some(decl) = self.named_decl(scope, repr, aliases) else { return };
                match (self.cx.decl(decl).kind, self.syntax(decl)) {
                    (kind, _) if kind.is_nominal() && !found.contains(&decl) => found.push(decl),
                    (_, Syntax::TypeAlias(_, alias)) if !aliases.contains(&decl) => {
                        aliases.push(decl);
                        self.add_referenced(self.scope_of(decl), &alias.ty, aliases, found);
                        aliases.pop();
                    }
                    (DeclKind::TypeAlias, Syntax::None) => {
                        add_declarations(self.cx.interface_type(decl), found);
                        found.retain(|named| self.cx.decl(*named).kind.is_nominal());
                    }
                    _ => {}
                }
            }
            TypeKind::Paren(inner)
            | TypeKind::Attributed { base: inner, .. }
            | TypeKind::Specified { base: inner, .. } => {
                self.add_referenced(scope, inner, aliases, found);
            }
            TypeKind::Composition(parts) => {
                parts.iter().for_each(|part| self.add_referenced(scope, part, aliases, found))
            }
            TypeKind::Array(_) => found.push(DeclId::ARRAY),
            TypeKind::Dictionary(..) => found.push(DeclId::DICTIONARY),
            TypeKind::Optional(_) => found.push(DeclId::OPTIONAL),
            _ => {}
        }
    }

    /// The declaration that `Name` or `Base.Name` means, which may be an alias.
    pub(crate) fn named_decl(&self, scope: Scope, repr: &TypeRepr, aliases: &mut Vec<DeclId>) -> Option<DeclId> {
        let TypeKind::Named { base, name, .. } = &repr.kind else { return None };
        let Some(base) = base else {
            return match self.find_type(scope, *name, Reach::Declared)? {
                TypeName::Param(_) => None,
                TypeName::Free(decl) => Some(decl),
                TypeName::Member(_, candidates) => candidates.first().copied(),
            };
        };
        if let Some(module) = self.named_module(scope, base) {
            return self.type_in_module(scope, module, name.name);
        }
        let mut owners = Referenced::new();
        self.add_referenced(scope, base, aliases, &mut owners);
        owners.iter().find_map(|&owner| self.inheritable_member_types(owner, name.name).first().copied())
    }

    /// The module that a bare name means, unless a type hides it.
    pub(crate) fn named_module(&self, scope: Scope, repr: &TypeRepr) -> Option<ModuleId> {
        let TypeKind::Named { base: None, name, .. } = &repr.kind else { return None };
        self.cx.module_named(&name.name).filter(|_| self.find_type(scope, *name, Reach::Declared).is_none())
    }

    /// Binds each extension to its type. One may extend a type that another declares, so this repeats while it gains.
    pub(crate) fn bind_extensions(&self) {
        let mut unbound: Vec<(DeclId, &TypeRepr)> = Vec::new();
        for decl in self.cx.source_decls() {
            if let Syntax::Extension(_, extension) = self.syntax(decl) {
                unbound.push((decl, &extension.extended));
            }
        }
        loop {
            let before = unbound.len();
            unbound.retain(|&(extension, extended)| match *self.referenced(self.scope_around(extension), extended) {
                [nominal] => {
                    self.cx.bind_extension(extension, nominal);
                    false
                }
                _ => true,
            });
            if unbound.len() == before {
                return;
            }
        }
    }

    /// The protocols and classes that the declarations around `scope` name as bounds of one generic parameter.
    pub(crate) fn declared_bounds(&self, scope: Scope, param: Ty) -> Referenced {
        let mut bounds = Referenced::new();
        let mut next = scope.decl;
        let signature = scope.decl.map(|decl| self.cx.generic_params(decl)).unwrap_or_default();
        let Some(name) = signature.position_of(param).map(|position| signature.params[position].name) else {
            return bounds;
        };
        while let Some(decl) = next {
            if self.cx.is_protocol(decl) {
                bounds.push(decl);
            } else if decl.module != self.cx.module() {
                let requirements = self.cx.generic_signature(decl).requirements.into_iter();
                bounds.extend(requirements.filter(|r| r.subject() == param).filter_map(bound_declaration));
                break;
            }
            let syntax = self.syntax(decl);
            let inline =
                syntax.generic_params().iter().filter(|p| p.name.name == name).filter_map(|p| p.bound.as_ref());
            let clauses = syntax.requirements().iter().filter(|requirement| {
                requirement.left.simple_name() == Some(name)
                    && (requirement.kind == RequirementKind::Conformance || name == "Self")
            });
            for bound in inline.chain(clauses.map(|requirement| &requirement.right)) {
                bounds.extend(self.referenced(self.scope_of(decl), bound));
            }
            next = self.cx.extended_nominal(decl).or(self.cx.decl(decl).parent);
        }
        bounds
    }
}

fn bound_declaration(requirement: Requirement) -> Option<DeclId> {
    match requirement {
        Requirement::Conforms(_, protocol) => Some(protocol),
        Requirement::Superclass(_, class) => class.nominal_decl(),
        _ => None,
    }
}

fn add_declarations(ty: Ty, found: &mut Referenced) {
    match *ty.kind() {
        TyKind::Nominal { decl, .. } => found.push(decl),
        TyKind::Existential(existential) => {
            found.extend(existential.superclass.and_then(Ty::nominal_decl).into_iter().chain(existential.protocols));
        }
        _ => {}
    }
}

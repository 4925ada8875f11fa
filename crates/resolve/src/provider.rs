//! Answers the queries of the [`Context`](apus_types::Context) about the module being compiled.

use apus_types::{
    Conformance, DeclId, DeclKind, GenericSignature, Isolation, Provider, Query, Requirement, Ty, Witness,
};
use ustr::Ustr;

use crate::{Resolver, Syntax};

impl Provider for Resolver {
    fn interface_type(&self, decl: DeclId) -> Ty {
        self.compute_interface_type(decl)
    }

    fn generic_signature(&self, decl: DeclId) -> GenericSignature {
        self.compute_signature(decl)
    }

    fn requirement_signature(&self, protocol: DeclId) -> Vec<Requirement> {
        self.compute_requirement_signature(protocol)
    }

    fn inherited_protocols(&self, decl: DeclId) -> Vec<DeclId> {
        self.compute_inherited_protocols(decl)
    }

    fn superclass_decl(&self, class: DeclId) -> Option<DeclId> {
        self.compute_superclass_decl(class)
    }

    fn superclass(&self, class: DeclId) -> Option<Ty> {
        let (entry, named) = self.superclass_entry(class)?;
        let ty = self.inherited_type(class, entry);
        // After an error the class is still known, and those who climb the hierarchy rely on that.
        let erroneous = || Ty::nominal(named, &vec![Ty::error(); self.cx.generic_params(named).params.len()]);
        Some(if ty.nominal_decl() == Some(named) { ty } else { erroneous() })
    }

    fn raw_type(&self, enumeration: DeclId) -> Option<Ty> {
        self.raw_type_entry(enumeration).map(|(entry, _)| self.inherited_type(enumeration, entry))
    }

    fn default_type(&self, associated_type: DeclId) -> Option<Ty> {
        self.compute_default_type(associated_type)
    }

    fn getter_thrown(&self, storage: DeclId) -> Ty {
        self.compute_getter_thrown(storage)
    }

    fn overridden(&self, decl: DeclId) -> Option<DeclId> {
        self.compute_overridden(decl)
    }

    fn isolation(&self, decl: DeclId) -> Isolation {
        self.compute_isolation(decl)
    }

    fn conformance_actors(&self, context: DeclId) -> Vec<[DeclId; 2]> {
        self.compute_conformance_actors(context)
    }

    fn opaque_bounds(&self, decl: DeclId) -> Vec<Ty> {
        self.compute_opaque_bounds(decl)
    }

    fn type_witness(&self, nominal: DeclId, name: Ustr) -> Option<Ty> {
        self.conformances.type_witness(nominal, name)
    }

    fn value_witness(&self, conformance: Conformance, requirement: DeclId) -> Option<Witness> {
        self.conformances.value_witness(conformance, requirement)
    }

    fn written_parts(&self, decl: DeclId) -> Vec<&str> {
        let syntax = self.syntax(decl);
        let of_accessors = syntax.accessors().iter().flat_map(|accessor| &accessor.attributes);
        let of_params = syntax.params().iter().flat_map(|param| &param.attributes);
        let attributes =
            syntax.decl().into_iter().flat_map(|decl| &decl.attributes).chain(of_accessors).chain(of_params);
        let mut parts: Vec<_> = attributes.map(|attribute| self.diagnostics.text(attribute.span)).collect();
        parts.extend(syntax.accessors().iter().map(|accessor| <&str>::from(accessor.kind)));
        if let Syntax::Var(_, binding) = syntax {
            parts.push(self.diagnostics.text(binding.pattern.span));
            parts.extend(binding.ty.as_ref().map(|ty| self.diagnostics.text(ty.span)));
            parts.extend(binding.initializer.as_ref().map(|_| "="));
        }
        parts
    }

    fn report_cycle(&self, query: Query, decl: DeclId) {
        let declaration = self.cx.decl(decl);
        let name = declaration.name;
        let message = match (query, declaration.kind) {
            (Query::InterfaceType, DeclKind::TypeAlias) => format!("the type alias '{name}' refers to itself"),
            (Query::InterfaceType, DeclKind::Var) => format!("the type of '{name}' depends on itself; annotate it"),
            (Query::InterfaceType, _) => format!("the type of '{name}' depends on itself"),
            (Query::GenericSignature | Query::RequirementSignature, _) => {
                "these requirements depend on themselves".to_owned()
            }
            _ => format!("the declaration of '{name}' depends on itself"),
        };
        self.diagnostics.error(self.span(decl), message);
    }
}

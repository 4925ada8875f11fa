//! From syntax to declarations: collects them, finds them by name, gives them types, and checks them.
//! Knows nothing of what is inside a body except the types and functions declared there.
//!
//! Resolution has three levels, each needing only those before it, which keeps legal programs free of cycles:
//! *references* say which declaration a name means; *structural* types are built without a generic signature, and
//! signatures are made of them; *interface* types are reduced against a signature.

mod attributes;
mod availability;
mod builders;
mod check;
mod collect;
mod conformance;
mod implicit;
mod imports;
mod inheritance;
mod inlinable;
mod interface;
mod isolated_conformances;
mod isolation;
mod lookup;
mod lower;
mod module_record;
mod options;
mod overrides;
mod provider;
mod references;
mod relations;
mod sendable;
mod signature;
mod sources;
mod syntax;
mod type_syntax;
mod wrappers;

use std::sync::OnceLock;

use apus_diagnostics::{Diagnostics, FileId, Span};
use apus_syntax::ast::SourceUnit;
use apus_types::{Context, DeclId, GenericSignature, Ty};

pub use collect::{magic_literal, precedence_group};
use conformance::Conformances;
pub use conformance::{case_keys_name, coded_properties, payload_keys};
use imports::Imports;
pub use inlinable::Inlined;
pub use lookup::Lookup;
use lookup::LookupCaches;
use relations::with_owners;
use sources::Sources;
pub use syntax::Syntax;
pub use type_syntax::starts_empty;

/// The declarations of the module being compiled, with their syntax. Shared between threads.
pub struct Resolver {
    pub cx: &'static Context,
    pub diagnostics: &'static Diagnostics,
    units: &'static [SourceUnit],
    imports: Imports,
    sources: Sources,
    caches: LookupCaches,
    conformances: Conformances,
    inference: OnceLock<&'static dyn Inference>,
}

/// The place from which a name is looked up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Scope {
    pub file: FileId,
    /// The innermost declaration; `None` at the top level.
    pub decl: Option<DeclId>,
}

/// What only the checking of expressions can tell about a declaration.
pub trait Inference: Sync {
    /// The type of a global or a property whose annotation is missing or has holes, from its initial value.
    fn variable_type(&self, variable: DeclId) -> Ty;
}

impl Resolver {
    /// Adds the declarations of `units` to `cx`, implicit ones included, and becomes its provider.
    /// The variables at the top level of `main_file` are initialized in order.
    pub fn new(
        cx: &'static Context,
        diagnostics: &'static Diagnostics,
        units: &'static [SourceUnit],
        main_file: Option<FileId>,
    ) -> &'static Resolver {
        let mut resolver = Resolver {
            cx,
            diagnostics,
            units,
            imports: Imports::new(cx, diagnostics, units),
            sources: Sources::default(),
            caches: LookupCaches::default(),
            conformances: Conformances::new(cx, diagnostics),
            inference: OnceLock::new(),
        };
        collect::collect(&mut resolver, main_file);
        let resolver: &'static Resolver = Box::leak(Box::new(resolver));
        cx.set_provider(resolver);
        resolver.add_implicit_members();
        resolver
    }

    /// Coding comes first, as a subclass may inherit a derived `init(from:)`.
    fn add_implicit_members(&self) {
        let cx = self.cx;
        let is_concrete = |&decl: &DeclId| cx.decl(decl).kind.is_nominal() && !cx.is_protocol(decl);
        let nominals: Vec<_> = cx.source_decls().filter(is_concrete).collect();
        nominals.iter().for_each(|&nominal| self.conformances.derive_coding(nominal));
        self.complete_classes();
        for nominal in nominals.into_iter().filter(|&nominal| !cx.is_class(nominal)) {
            self.conformances.derive(nominal);
        }
    }

    /// Only the first call has an effect.
    pub fn set_inference(&self, inference: &'static dyn Inference) {
        self.inference.get_or_init(|| inference);
    }

    /// The scope inside a declaration of this module.
    pub fn scope_of(&self, decl: DeclId) -> Scope {
        Scope { file: self.span(decl).file, decl: Some(decl) }
    }

    /// The scope in which a declaration of this module stands.
    fn scope_around(&self, decl: DeclId) -> Scope {
        Scope { file: self.span(decl).file, decl: self.cx.decl(decl).parent }
    }

    pub fn signature(&self, scope: Scope) -> GenericSignature {
        scope.decl.map_or(GenericSignature::EMPTY, |decl| self.cx.generic_signature(decl))
    }

    /// Where a declaration's name is. An imported one has [`Span::NONE`].
    pub fn span(&self, decl: DeclId) -> Span {
        self.cx.decl(decl).span
    }

    /// The declarations around a scope, innermost first.
    fn enclosing(&self, scope: Scope) -> impl Iterator<Item = DeclId> + '_ {
        scope.decl.into_iter().flat_map(|decl| self.cx.ancestors(decl))
    }

    /// Whether a scope is within a type, an extension of it, or an extension of a type nested in it.
    fn is_inside(&self, scope: Scope, nominal: DeclId) -> bool {
        let types = self.enclosing(scope).filter_map(|outer| self.cx.context_nominal(outer));
        types.flat_map(|inner| with_owners(self.cx, inner)).any(|owner| owner == nominal)
    }
}

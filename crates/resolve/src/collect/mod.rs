//! Adds a declaration for each one in the source.
//!
//! Types come first, then extensions are bound, then everything else is added, so that the description of a value can
//! depend on which type a name means.

mod attributes;
mod availability;
mod describe;
mod raw_values;
mod script;
mod storage;
mod types;
mod values;
mod wrappers;

use apus_diagnostics::{FileId, Span};
use apus_syntax::ast::{self, NodeId};
use apus_syntax::visit::Visitor;
use apus_types::{Decl, DeclId, DeclKind};
use rustc_hash::FxHashSet;

use crate::sources::Local;
use crate::{Resolver, Syntax};
pub(crate) use attributes::access_level;
pub use describe::magic_literal;
use raw_values::RawValues;
pub use types::precedence_group;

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
        let setter = syntax.accessor(ast::AccessorKind::Set);
        decl.storage.is_setter_unavailable = setter
            .is_some_and(|setter| availability::is_unavailable(&setter.attributes, self.resolver.language_mode()));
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
}

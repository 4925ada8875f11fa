//! The maps between declarations and their syntax.

use apus_diagnostics::{FileId, Span};
use apus_syntax::ast::{self, NodeId, PatternKind};
use apus_types::{DeclId, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use crate::{Resolver, Syntax};

/// A type or function declared in a block, and visible throughout it.
#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub(crate) block: Span,
    pub(crate) decl: DeclId,
}

#[derive(Default)]
pub(crate) struct Sources {
    /// By the declaration's index.
    syntax: Vec<Syntax>,
    decls: FxHashMap<NodeId, DeclId>,
    /// Sorted by the start of the block.
    locals: FxHashMap<(FileId, Ustr), Vec<Local>>,
    /// The names of the local variables that are `nonisolated(unsafe)`.
    pub(crate) unchecked_locals: FxHashSet<Span>,
}

impl Sources {
    pub(crate) fn record(&mut self, decl: DeclId, node: NodeId, syntax: Syntax) {
        let index = decl.index as usize;
        if self.syntax.len() <= index {
            self.syntax.resize(index + 1, Syntax::None);
        }
        self.syntax[index] = syntax;
        self.decls.insert(node, decl);
    }

    pub(crate) fn add_local(&mut self, name: Ustr, local: Local) {
        let locals = self.locals.entry((local.block.file, name)).or_default();
        let position = locals.partition_point(|other| other.block.start <= local.block.start);
        locals.insert(position, local);
    }

    /// The local declarations of that name that are visible at a position, innermost first.
    pub(crate) fn locals_at(&self, name: Ustr, at: Span) -> impl Iterator<Item = Local> + Clone + '_ {
        let locals = self.locals.get(&(at.file, name)).map_or(&[][..], Vec::as_slice);
        let started = locals.partition_point(|local| local.block.start <= at.start);
        locals[..started].iter().rev().copied().filter(move |local| local.block.contains(at))
    }
}

impl Resolver {
    pub fn syntax(&self, decl: DeclId) -> Syntax {
        let syntax = self.sources.syntax.get(decl.index as usize).filter(|_| decl.module == self.cx.module());
        syntax.copied().unwrap_or(Syntax::None)
    }

    /// The declaration made from a `Decl`, an `EnumElement`, or the name pattern of a global or a property.
    pub fn decl_at(&self, node: NodeId) -> Option<DeclId> {
        self.sources.decls.get(&node).copied()
    }

    /// Whether the local variable whose name is at `name` is `nonisolated(unsafe)`.
    pub fn is_unchecked_local(&self, name: Span) -> bool {
        self.sources.unchecked_locals.contains(&name)
    }

    /// The part of its binding's type that belongs to one variable: `Int` for `a` in `let (a, b): (Int, Bool)`.
    pub(crate) fn pattern_part(&self, pattern: &ast::Pattern, ty: Ty, variable: DeclId) -> Option<Ty> {
        match &pattern.kind {
            PatternKind::Name(_) => (self.decl_at(pattern.id) == Some(variable)).then_some(ty),
            PatternKind::Binding { pattern, .. } => self.pattern_part(pattern, ty, variable),
            PatternKind::Tuple(elements) => {
                let types = ty.as_tuple().filter(|types| types.len() == elements.len())?;
                elements
                    .iter()
                    .zip(types)
                    .find_map(|(element, part)| self.pattern_part(&element.pattern, part.ty, variable))
            }
            _ => None,
        }
    }
}

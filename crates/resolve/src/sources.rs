//! The maps between declarations and their syntax.

use apus_diagnostics::{FileId, Span};
use apus_syntax::ast::{self, NodeId, PatternKind, TypeKind, TypeRepr};
use apus_types::{DeclId, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use crate::Resolver;

/// What a declaration was made from.
#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    /// A function, an initializer or a deinitializer.
    Func(&'static ast::Decl, &'static ast::FuncDecl),
    Subscript(&'static ast::Decl, &'static ast::SubscriptDecl),
    /// The binding may declare other variables too.
    Var(&'static ast::Decl, &'static ast::PatternBinding),
    Case(&'static ast::Decl, &'static ast::EnumElement),
    Nominal(&'static ast::Decl, &'static ast::NominalDecl),
    Extension(&'static ast::Decl, &'static ast::ExtensionDecl),
    TypeAlias(&'static ast::Decl, &'static ast::TypeAliasDecl),
    AssociatedType(&'static ast::Decl, &'static ast::AssociatedTypeDecl),
    /// An operator or a precedence group.
    Other(&'static ast::Decl),
    /// The declaration is implicit or imported.
    None,
}

impl Syntax {
    pub fn decl(self) -> Option<&'static ast::Decl> {
        match self {
            Syntax::Func(decl, _)
            | Syntax::Subscript(decl, _)
            | Syntax::Var(decl, _)
            | Syntax::Case(decl, _)
            | Syntax::Nominal(decl, _)
            | Syntax::Extension(decl, _)
            | Syntax::TypeAlias(decl, _)
            | Syntax::AssociatedType(decl, _)
            | Syntax::Other(decl) => Some(decl),
            Syntax::None => None,
        }
    }

    pub fn generics(self) -> Option<&'static ast::Generics> {
        match self {
            Syntax::Func(_, func) => Some(&func.generics),
            Syntax::Subscript(_, subscript) => Some(&subscript.generics),
            Syntax::Nominal(_, nominal) => Some(&nominal.generics),
            Syntax::Extension(_, extension) => Some(&extension.generics),
            Syntax::TypeAlias(_, alias) => Some(&alias.generics),
            Syntax::AssociatedType(_, associated) => Some(&associated.generics),
            Syntax::Var(..) | Syntax::Case(..) | Syntax::Other(_) | Syntax::None => None,
        }
    }

    pub fn params(self) -> &'static [ast::Param] {
        match self {
            Syntax::Func(_, func) => &func.params,
            Syntax::Subscript(_, subscript) => &subscript.params,
            Syntax::Case(_, element) => element.payload.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    /// The written result of a function or subscript, or the annotation of a variable's binding.
    pub fn result(self) -> Option<&'static TypeRepr> {
        match self {
            Syntax::Func(_, func) => func.result.as_ref(),
            Syntax::Subscript(_, subscript) => Some(&subscript.result),
            Syntax::Var(_, binding) => binding.ty.as_ref(),
            _ => None,
        }
    }

    pub fn accessors(self) -> &'static [ast::Accessor] {
        match self {
            Syntax::Subscript(_, subscript) => &subscript.accessors,
            Syntax::Var(_, binding) => &binding.accessors,
            _ => &[],
        }
    }

    pub fn members(self) -> &'static [ast::Decl] {
        match self {
            Syntax::Nominal(_, nominal) => &nominal.members,
            Syntax::Extension(_, extension) => &extension.members,
            _ => &[],
        }
    }

    /// The inheritance clause.
    pub fn inherited(self) -> &'static [TypeRepr] {
        match self {
            Syntax::Nominal(_, nominal) => &nominal.inherited,
            Syntax::Extension(_, extension) => &extension.inherited,
            Syntax::AssociatedType(_, associated) => &associated.inherited,
            _ => &[],
        }
    }

    pub(crate) fn requirements(self) -> &'static [ast::Requirement] {
        self.generics().map_or(&[], |generics| &generics.requirements)
    }

    pub(crate) fn generic_params(self) -> &'static [ast::GenericParam] {
        self.generics().map_or(&[], |generics| &generics.params)
    }

    /// Each `some` among the parameters, as a generic parameter.
    pub(crate) fn opaque_params(self) -> Vec<&'static TypeRepr> {
        let has_them = matches!(self, Syntax::Func(..) | Syntax::Subscript(..));
        self.params().iter().filter(|_| has_them).flat_map(|param| opaque_parts(&param.ty)).collect()
    }

    /// Each `some` in the result.
    pub(crate) fn opaque_results(self) -> Vec<&'static TypeRepr> {
        self.result().map(opaque_parts).unwrap_or_default()
    }
}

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
    /// Sorted by the start of the block, once collection is over.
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

/// Visits a written type and all its parts, in source order.
pub(crate) fn walk_type<'a>(repr: &'a TypeRepr, visit: &mut impl FnMut(&'a TypeRepr)) {
    visit(repr);
    let mut walk = |part: &'a TypeRepr| walk_type(part, visit);
    match &repr.kind {
        TypeKind::Named { base, arguments, .. } => base.as_deref().into_iter().chain(arguments).for_each(walk),
        TypeKind::Tuple(elements) => elements.iter().for_each(|element| walk(&element.ty)),
        TypeKind::Composition(parts) => parts.iter().for_each(walk),
        TypeKind::Function(function) => {
            function.params.iter().for_each(|param| walk(&param.ty));
            if let ast::Throws::Typed(thrown) = &function.effects.throws {
                walk(thrown);
            }
            walk(&function.result);
        }
        TypeKind::Dictionary(first, second) | TypeKind::InlineArray { count: first, element: second } => {
            walk(first);
            walk(second);
        }
        TypeKind::Paren(part)
        | TypeKind::Array(part)
        | TypeKind::Optional(part)
        | TypeKind::ImplicitlyUnwrapped(part)
        | TypeKind::Metatype(part)
        | TypeKind::ProtocolMetatype(part)
        | TypeKind::Opaque(part)
        | TypeKind::Existential(part)
        | TypeKind::Inverse(part)
        | TypeKind::PackExpansion(part)
        | TypeKind::PackElement(part)
        | TypeKind::Attributed { base: part, .. }
        | TypeKind::Specified { base: part, .. } => walk(part),
        TypeKind::Integer(_) | TypeKind::Placeholder | TypeKind::Error => {}
    }
}

pub(crate) fn opaque_parts(repr: &TypeRepr) -> Vec<&TypeRepr> {
    let mut parts = Vec::new();
    walk_type(repr, &mut |part| {
        if matches!(part.kind, TypeKind::Opaque(_)) {
            parts.push(part);
        }
    });
    parts
}

/// `P` of `some P`.
pub(crate) fn opaque_constraint(opaque: &TypeRepr) -> &TypeRepr {
    match &opaque.kind {
        TypeKind::Opaque(constraint) => constraint,
        _ => opaque,
    }
}

//! Reduced types: one spelling for all the types that a generic signature makes equal.

mod graph;

use std::cell::RefCell;
use std::sync::Arc;

use graph::Graph;

use crate::memo::{Memo, Nesting, mark_provisional};
use crate::{
    AssociatedConstraint, Context, DeclId, Existential, GenericParam, GenericSignature, List, Requirement,
    Substitutions, Ty, TyFlags, TyKind,
};

#[derive(Default)]
pub(crate) struct GenericCaches {
    graphs: Memo<List<Requirement>, Arc<Graph>>,
    answers: Memo<(Ty, List<Requirement>), Answer>,
    pub(crate) substituted: Memo<(Ty, List<GenericParam>, Substitutions, GenericSignature), Ty>,
}

/// What requirements say about an abstract type.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    /// With all that they inherit.
    pub(crate) protocols: List<DeclId>,
    pub(crate) superclass: Option<Ty>,
    pub(crate) is_class: bool,
}

#[derive(Clone, Copy)]
struct Answer {
    reduced: Ty,
    bounds: Bounds,
}

thread_local! {
    static BUILDING: RefCell<Vec<GenericSignature>> = const { RefCell::new(Vec::new()) };
}

struct Building;

impl Drop for Building {
    fn drop(&mut self) {
        BUILDING.with_borrow_mut(Vec::pop);
    }
}

/// The depth of the parameters that stand for an opened or opaque type, and for the types in its constraints.
const LOCAL_DEPTH: u16 = u16::MAX;

impl Context {
    /// The canonical spelling of a type under a signature: type parameters that are fixed to a concrete type are
    /// replaced by it, and each other one by the shortest that equals it.
    pub fn reduce(&self, ty: Ty, signature: GenericSignature) -> Ty {
        let has_rules = ty.has_param() && !signature.requirements.is_empty();
        if !has_rules && !ty.flags().contains(TyFlags::MEMBER) {
            return ty;
        }
        if ty.is_type_parameter() {
            return self.answer(ty, signature).reduced;
        }
        match *ty.kind() {
            TyKind::Member { base, name } => self.member_type(self.reduce(base, signature), name, signature),
            TyKind::PackExpansion { pattern, count } => {
                Ty::expansion(self.reduce(pattern, signature), signature.shape_of(count))
            }
            _ => ty.map_children(|child| self.reduce(child, signature)),
        }
    }

    /// Reduces a member of a reduced abstract type.
    pub(crate) fn reduce_member(&self, member: Ty, signature: GenericSignature) -> Ty {
        self.answer(member, signature).reduced
    }

    pub(crate) fn abstract_bounds(&self, ty: Ty, signature: GenericSignature) -> Bounds {
        self.answer(ty, signature).bounds
    }

    /// Two types that a signature requires to be the same but that cannot be.
    pub fn signature_conflict(&self, signature: GenericSignature) -> Option<(Ty, Ty)> {
        self.graph(signature).conflict()
    }

    fn answer(&self, ty: Ty, signature: GenericSignature) -> Answer {
        let compute = || {
            let Some(_nesting) = Nesting::enter() else {
                return Answer { reduced: Ty::error(), bounds: Bounds::default() };
            };
            if ty.is_type_parameter() { self.parameter_answer(ty, signature) } else { self.local_answer(ty, signature) }
        };
        if ty.has_var() { compute() } else { self.generics.answers.get_or((ty, signature.requirements), compute) }
    }

    fn parameter_answer(&self, ty: Ty, signature: GenericSignature) -> Answer {
        let found = self.graph(signature).describe(self, ty);
        let reduced = match found.concrete {
            Some(concrete) => self.reduce(concrete, signature),
            None => found.anchor,
        };
        let superclass = found.bounds.superclass.map(|class| self.reduce(class, signature));
        Answer { reduced, bounds: Bounds { superclass, ..found.bounds } }
    }

    /// Answers for an opened or opaque type, or a member of one, by way of a signature that states its bound.
    fn local_answer(&self, ty: Ty, signature: GenericSignature) -> Answer {
        let root = ty.root();
        let bound = match *root.kind() {
            TyKind::Opened { existential, .. } => existential,
            TyKind::Opaque { decl, index, args } => match self.opaque_bounds(decl).get(usize::from(index)) {
                Some(&bound) => self.substitute_in(bound, decl, args, signature),
                None => Ty::any(),
            },
            _ => Ty::any(),
        };
        let mut arguments = vec![root];
        let mut placeholder = |ty: Ty| {
            arguments.push(ty);
            Ty::param(LOCAL_DEPTH, arguments.len() as u16 - 1)
        };
        let bound = match bound.as_existential() {
            Some(existential) => Ty::new(TyKind::Existential(Existential {
                constraints: existential.constraints.map(|c| AssociatedConstraint { ty: placeholder(c.ty), ..c }),
                superclass: existential.superclass.map(|class| class.map_children(&mut placeholder)),
                ..*existential
            })),
            None => bound.map_children(&mut placeholder),
        };
        let subject = Ty::param(LOCAL_DEPTH, 0);
        let params = (0..arguments.len() as u16).map(|index| GenericParam::new(LOCAL_DEPTH, index, "Self".into()));
        let local = GenericSignature::EMPTY.extend(params, self.bound_requirements(subject, bound));
        let answer = self.answer(with_root(ty, subject), local);
        let restore = |ty: Ty| {
            self.replace(ty, TyFlags::PARAM, signature, &mut |part| match part.root() == subject {
                true => Some(with_root(part, root)),
                false => local.position_of(part).map(|position| arguments[position]),
            })
        };
        let superclass = answer.bounds.superclass.map(restore);
        Answer { reduced: restore(answer.reduced), bounds: Bounds { superclass, ..answer.bounds } }
    }

    fn graph(&self, signature: GenericSignature) -> Arc<Graph> {
        self.generics.graphs.get_or(signature.requirements, || {
            // Building may infer a type witness, which may in turn reduce a type against this very signature.
            if BUILDING.with_borrow(|building| building.contains(&signature)) {
                mark_provisional();
                return Arc::new(Graph::build(self, signature, false));
            }
            BUILDING.with_borrow_mut(|building| building.push(signature));
            let _building = Building;
            Arc::new(Graph::build(self, signature, true))
        })
    }
}

fn with_root(ty: Ty, root: Ty) -> Ty {
    match *ty.kind() {
        TyKind::Member { base, name } => Ty::member(with_root(base, root), name),
        _ => root,
    }
}

//! Key path literals, which are solved as closures from their root to their value, and `root[keyPath:]`.

use apus_types::{DeclId, DeclKind, Entry, FunctionParam, FunctionType, Known, Ownership, Ty, TyKind};
use ustr::ustr;

use super::candidates::Shape;
use super::constraint::{Conversion, Kind, Outcome, Reason, Route};
use super::facts::Facts;
use super::forms::may_equal;
use super::score::Penalty;
use super::system::System;
use super::tree::{ClosureBody, NodeId};
use super::variables::as_var;

/// What one component allows. It travels through the solver as an integer type, so that it is undone and reused along
/// with the choice that it comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Writes by changing its base.
    Value,
    Reference,
}

impl Access {
    fn to_type(self) -> Ty {
        Ty::new(TyKind::Integer(self as i64))
    }

    fn from_type(ty: Ty) -> Option<Self> {
        [Self::Read, Self::Value, Self::Reference]
            .into_iter()
            .find(|access| *ty.kind() == TyKind::Integer(*access as i64))
    }
}

impl Facts {
    pub fn is_key_path(&self, ty: Ty) -> bool {
        self.cx.try_known(Known::AnyKeyPath).is_some_and(|base| self.upcast(ty, base).is_some())
    }

    /// The protocol whose subscripts apply a key path to a value of any type.
    fn key_path_root(&self) -> Option<DeclId> {
        self.cx.library_decl("_KeyPathRoot")
    }

    /// Whether a declaration is one of those subscripts.
    pub fn applies_key_path(&self, shape: &Shape) -> bool {
        shape.decl.kind == DeclKind::Subscript && shape.is_in_protocol() && shape.owner == self.key_path_root()
    }

    pub fn access(&self, shape: &Shape) -> Access {
        if !shape.decl.kind.is_storage() || shape.is_read_only() || !self.is_setter_accessible(shape.id) {
            Access::Read
        } else if self.cx.self_ownership(shape.id, Entry::Set) == Ownership::InOut {
            Access::Value
        } else {
            Access::Reference
        }
    }
}

impl System<'_> {
    /// Gives a key path literal its root and value from `context`, the type that it converts to.
    pub fn resolve_key_path(&mut self, node: NodeId, context: Option<Ty>) -> Outcome {
        let tree = self.tree;
        let Some(closure) = tree.closure(node) else { return Ok(()) };
        let (Some(path), ClosureBody::Expression { value, .. }) = (&closure.key_path, closure.body) else {
            return Ok(());
        };
        let function = context.and_then(Ty::as_function);
        let class_args =
            context.filter(|&ty| self.facts.is_key_path(ty)).and_then(Ty::as_nominal).map(|(_, args)| args);
        let given = function
            .and_then(|function| Some(function.params.first()?.ty))
            .or(class_args.and_then(|args| args.first().copied()));

        let written = closure.params[0].ty.map(|ty| self.open_holes(node, ty)).transpose()?;
        let root = match (written, given) {
            // A path that starts at a superclass also leads from a subclass.
            (Some(written), Some(given)) if as_var(self.vars.shallow(given)).is_none() && function.is_none() => {
                self.convert(node, given, written, Conversion::Plain)?;
                given
            }
            _ => written.or(given).unwrap_or_else(|| self.vars.fresh()),
        };
        self.set_type(closure.params[0].variable, root);
        for &access in &path.accesses {
            let unknown = self.vars.fresh();
            self.set_type(access, unknown);
        }
        let own = self.release_closure(node);
        let value = self.generate(value)?;
        let Some(function) = function else { return self.require_key_path(node, root, value) };
        self.penalize(Penalty::KEY_PATH_AS_FUNCTION);
        let ty =
            FunctionType { is_escaping: function.is_escaping, ..FunctionType::new([FunctionParam::new(root)], value) };
        self.equate(node, own, Ty::function(ty))
    }

    /// Gives a key path literal its class, once each component has been chosen.
    pub fn require_key_path(&mut self, node: NodeId, root: Ty, value: Ty) -> Outcome {
        let Some(path) = self.tree.key_path(node) else { return Ok(()) };
        let mut class = Known::WritableKeyPath;
        for &access in &path.accesses {
            class = match Access::from_type(self.type_of(access)) {
                None => return self.suspend(node, Kind::KeyPath { root, value }),
                Some(Access::Read) => Known::KeyPath,
                Some(Access::Value) => class,
                Some(Access::Reference) => Known::ReferenceWritableKeyPath,
            };
        }
        let class = self.facts.cx.known(if path.is_chained { Known::KeyPath } else { class });
        self.produce(node, Ty::nominal(class, &[root, value]), self.types[node.index()])
    }

    /// Says what a node allows, if it is a component of a key path.
    pub fn grant_access(&mut self, node: NodeId, access: impl FnOnce(&Facts) -> Access) -> Outcome {
        match self.tree.reference(node).and_then(|reference| reference.access) {
            Some(slot) => self.equate(node, self.types[slot.index()], access(&self.facts).to_type()),
            None => Ok(()),
        }
    }

    /// The path of `base[keyPath: path]`, unless the base has a subscript of its own with that label.
    pub fn applied_key_path(&self, node: NodeId, base: Ty) -> Option<NodeId> {
        let reference = self.tree.reference(node).filter(|reference| reference.is_subscript())?;
        let &[argument] = reference.arguments.as_deref()? else { return None };
        let facts = &self.facts;
        let is_hidden = || {
            let own = facts.resolver.all_members(base, reference.name, facts.signature).iter();
            own.filter(|&&decl| facts.cx.parent_nominal(decl) != facts.key_path_root())
                .any(|&decl| facts.cx.decl(decl).labels().eq([argument.label]))
        };
        (argument.label == Some(ustr("keyPath")) && !is_hidden()).then_some(argument.value)
    }

    /// Picks the subscript for the very class of the path.
    pub fn apply_key_path(&mut self, node: NodeId, base: Ty, path: NodeId) -> Outcome {
        let facts = self.facts;
        if self.vars.free(self.type_of(path)).is_some_and(|var| self.vars.info(var).closure == Some(path)) {
            let partial = facts.cx.try_known(Known::PartialKeyPath).map(|partial| Ty::nominal(partial, &[base]));
            let roots = self.tree.closure(path).map_or(&[][..], |closure| &closure.params);
            let has_root = roots.iter().any(|root| root.ty.is_some_and(|ty| !ty.has_var()));
            self.resolve_closure(path, partial.filter(|_| !has_root))?;
        }
        let class = self.type_of(path);
        if as_var(class).is_some() {
            return self.suspend(node, Kind::Member { base });
        }
        let subscripts =
            facts.key_path_root().map_or(&[][..], |protocol| facts.cx.members_named(protocol, ustr("subscript")));
        let takes = |ty: Ty| {
            subscripts
                .iter()
                .copied()
                .find(|&decl| facts.shape(decl).params.is_some_and(|params| may_equal(ty, params[0].ty)))
        };
        let Some((class, subscript)) = facts.with_superclasses(class).find_map(|ty| Some((ty, takes(ty)?))) else {
            let to = facts.known_type(Known::AnyKeyPath);
            return Reason::Mismatch { from: class, to, how: Conversion::Argument }.at(path);
        };
        let root = class.as_nominal().and_then(|(_, args)| args.first().copied()).unwrap_or(base);
        self.convert(self.tree.base(node).unwrap_or(node), base, root, Conversion::Plain)?;
        self.require_one_of(node, Some(root), facts.candidates(&[subscript]), Route::Named)
    }
}

//! A key path literal is the closure `{ [indices] (root) in root.path }`, with notes about its components.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, KeyPathComponentKind};
use apus_typed as typed;
use apus_types::{FunctionParam, Ty};
use ustr::{Ustr, ustr};

use super::{Builder, holes};
use crate::solver::host::Host;
use crate::solver::tree::{Argument, Capture, Closure, ClosureBody, KeyPath, NodeId, NodeKind, Reference, Scope};

enum Component {
    Member(Ustr, Option<Vec<Argument>>),
    TupleIndex(usize),
    OptionalChain,
    ForceUnwrap,
}

impl Builder {
    pub(super) fn key_path(&mut self, host: &mut dyn Host, path: &'static ast::KeyPath, span: Span) -> NodeId {
        let (root, written) = self.root_type(path);
        if root.is_some_and(Ty::has_error) {
            return self.tree.push(NodeKind::Error, span);
        }
        let component = |component: &'static ast::KeyPathComponent| {
            let kind = match &component.kind {
                KeyPathComponentKind::Member(name) => Component::Member(name.base.name, None),
                KeyPathComponentKind::TupleIndex(index) => Component::TupleIndex(*index as usize),
                KeyPathComponentKind::Subscript(indices) => {
                    Component::Member(ustr("subscript"), Some(self.arguments(host, indices)))
                }
                KeyPathComponentKind::OptionalChain => Component::OptionalChain,
                KeyPathComponentKind::ForceUnwrap => Component::ForceUnwrap,
                KeyPathComponentKind::Identity => return None,
            };
            Some((kind, component.span))
        };
        let components = written.iter().filter_map(component).collect();
        self.key_path_closure(host, root, components, span)
    }

    /// The written root, extended by the leading components that name types, and the components that remain.
    fn root_type(&self, path: &'static ast::KeyPath) -> (Option<Ty>, &'static [ast::KeyPathComponent]) {
        let mut root = path.root.as_ref().map(|root| self.resolve_type(root));
        let mut written = &path.components[..];
        while let (Some(base), [ast::KeyPathComponent { kind: KeyPathComponentKind::Member(name), .. }, rest @ ..]) =
            (root, written)
        {
            root = Some(match name.base.name.as_str() {
                "Type" if base.is_existential() => Ty::existential_metatype(base),
                "Type" => Ty::metatype(base),
                _ if self.facts.has_member_type(base, name.base.name) => {
                    self.facts.resolver.resolve_member_type(self.facts.scope, base, name.base, &[], &mut holes())
                }
                _ => break,
            });
            written = rest;
        }
        (root, written)
    }

    /// `\.name`, or `\.[indices]`.
    pub(super) fn member_key_path(
        &mut self,
        host: &mut dyn Host,
        name: Ustr,
        indices: Option<Vec<Argument>>,
        span: Span,
    ) -> NodeId {
        let component = name.parse().map_or(Component::Member(name, indices), Component::TupleIndex);
        self.key_path_closure(host, None, vec![(component, span)], span)
    }

    fn key_path_closure(
        &mut self,
        host: &mut dyn Host,
        root: Option<Ty>,
        components: Vec<(Component, Span)>,
        span: Span,
    ) -> NodeId {
        let param = self.declare_param(host, ustr("$root"), span, root.map(FunctionParam::new));
        let mut path = KeyPath::default();
        let mut captures = Vec::new();
        let mut value = self.tree.push(NodeKind::Use(param.variable), span);
        for (component, span) in components {
            let kind = match component {
                Component::TupleIndex(index) => NodeKind::TupleElement(value, index),
                Component::ForceUnwrap => NodeKind::Force(value),
                Component::OptionalChain => {
                    path.is_chained = true;
                    NodeKind::BindOptional(value)
                }
                Component::Member(name, mut arguments) => {
                    captures.extend(arguments.iter_mut().flatten().map(|index| self.capture_index(host, index, span)));
                    let access = self.tree.push(NodeKind::Discard, span);
                    path.accesses.push(access);
                    let reference = Reference {
                        access: Some(access),
                        ..Reference::new(Scope::Member(value), name, arguments, span)
                    };
                    NodeKind::Reference(Box::new(reference))
                }
            };
            value = self.tree.push(kind, span);
            path.components.push(value);
        }
        if path.is_chained {
            value = self.tree.push(NodeKind::OptionalChain(value), span);
        }
        let closure = Closure {
            params: vec![param],
            captures,
            result: None,
            thrown: Ty::never(),
            is_async: false,
            is_sendable: false,
            global_actor: None,
            body: ClosureBody::Expression { value, has_return: true },
            source: None,
            never_returns_value: false,
            key_path: Some(path),
            outer: Vec::new(),
        };
        self.finish_closure(closure, span)
    }

    /// An index is evaluated once, when the path is made, so the closure uses a capture in its place.
    fn capture_index(&mut self, host: &mut dyn Host, index: &mut Argument, span: Span) -> Capture {
        let local = typed::Local::new(ustr("$index"), Ty::error(), typed::LocalKind::Let, span);
        let capture = Capture { variable: self.declare(host, local), value: index.value, is_weak: false };
        index.value = self.tree.push(NodeKind::Use(capture.variable), self.tree[index.value].span);
        capture
    }
}

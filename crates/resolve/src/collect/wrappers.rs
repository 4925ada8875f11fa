//! The three properties that a wrapped one stands for: `x`, its storage `_x` and its projection `$x`.

use apus_syntax::ast;
use apus_types::{Access, Accessors, Context, Decl, DeclFlags, DeclId, DeclKind, Entry, Implicit, Ownership, Storage};

use super::Collector;
use crate::attributes::arguments;
use crate::wrappers::{accepts_wrapped_value, required_count, takes_wrapped_value};
use crate::{Resolver, Scope, Syntax};

impl Collector<'_> {
    /// Adds a property with its storage and projection, if it has wrappers.
    pub(super) fn add_wrapped(
        &mut self,
        decl: &'static ast::Decl,
        binding: &'static ast::PatternBinding,
    ) -> Option<DeclId> {
        let cx = self.resolver.cx;
        let ast::PatternKind::Name(name) = binding.pattern.kind else { return None };
        let scope = Scope { file: name.span.file, decl: Some(self.container()?) };
        let wrappers: Vec<_> =
            self.resolver.custom_attributes(scope, &decl.attributes, DeclFlags::PROPERTY_WRAPPER).collect();
        wrappers.iter().for_each(|&(_, wrapper)| self.add_values_of(wrapper));
        let &(attribute, outermost) = wrappers.first()?;
        let values: Vec<DeclId> =
            wrappers.iter().map(|&(_, w)| instance_property(cx, w, "wrappedValue")).collect::<Option<_>>()?;

        let syntax = Syntax::Var(decl, binding);
        let mut wrapped = self.describe(DeclKind::Var, name, syntax);
        let setter_access = self.describe_storage(decl, syntax).setter_access;
        wrapped.storage = Storage { setter_access, ..access_through(self.resolver, scope, &values) };
        let flags = wrapped.flags & (DeclFlags::STATIC | DeclFlags::FINAL);
        let companion = Decl { flags, attributes: Vec::new(), ..wrapped.clone() };
        let id = self.add(wrapped, binding.pattern.id, syntax);

        let starts_as_nil = binding.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ast::TypeKind::Optional(_)))
            && accepts_wrapped_value(cx, outermost, attribute);
        let has_initial_value =
            binding.initializer.is_some() || starts_as_nil || initializes_alone(cx, outermost, attribute);
        cx.add_decl(Decl {
            name: format!("_{}", name.name).as_str().into(),
            access: Access::Private,
            implicit: Some(Implicit::WrapperStorage(id)),
            storage: Storage { is_stored: true, has_initial_value, ..Storage::default() },
            flags: if self.is_in_class() { flags | DeclFlags::FINAL } else { flags },
            ..companion.clone()
        });
        if let Some(projected) = instance_property(cx, outermost, "projectedValue") {
            cx.add_decl(Decl {
                name: format!("${}", name.name).as_str().into(),
                implicit: Some(Implicit::WrapperProjection(id)),
                storage: Storage { setter_access, ..access_through(self.resolver, scope, &[projected]) },
                ..companion
            });
        }
        Some(id)
    }
}

fn instance_property(cx: &Context, wrapper: DeclId, name: &str) -> Option<DeclId> {
    let mut members = cx.members_named(wrapper, name.into()).iter().copied();
    members.find(|&member| cx.decl(member).kind == DeclKind::Var && !cx.decl(member).is_static())
}

/// How a computed property behaves that stands for the member chain `storage.a.b`.
fn access_through(resolver: &Resolver, scope: Scope, chain: &[DeclId]) -> Storage {
    let cx = resolver.cx;
    let mutates = |member: DeclId, entry: Entry| {
        let is_in_class = cx.parent_nominal(member).is_some_and(|owner| cx.is_class(owner));
        !is_in_class && cx.self_ownership(member, entry) == Ownership::InOut
    };
    // Whether each accessor changes what the rest of the chain starts from. `None` if there can be no setter.
    let (mut getter_mutates, mut setter_mutates) = (false, Some(true));
    for &member in chain.iter().rev() {
        let read_mutates = mutates(member, Entry::Get);
        let is_settable = cx.decl(member).storage.is_settable() && resolver.is_setter_accessible(member, scope);
        let write_mutates = is_settable.then(|| mutates(member, Entry::Set));
        setter_mutates = setter_mutates.and_then(|changes| if changes { write_mutates } else { Some(read_mutates) });
        getter_mutates = if getter_mutates { write_mutates.unwrap_or(true) } else { read_mutates };
    }
    Storage {
        written: if setter_mutates.is_some() { Accessors::GET | Accessors::SET } else { Accessors::GET },
        mutating_getter: getter_mutates,
        nonmutating_setter: setter_mutates == Some(false),
        ..Storage::default()
    }
}

/// Whether the attribute's arguments, or none if it has no list, are enough for an initializer of the wrapper.
fn initializes_alone(cx: &Context, wrapper: DeclId, attribute: &ast::Attribute) -> bool {
    let arguments = arguments(attribute);
    let gives_wrapped_value =
        arguments.first().and_then(|first| first.label).is_some_and(|label| label.name == "wrappedValue");
    cx.members_named(wrapper, "init".into()).iter().any(|&init| {
        let params = &cx.decl(init).params;
        let lacks_wrapped_value = takes_wrapped_value(cx, init) && params[0].default.is_none() && !gives_wrapped_value;
        !lacks_wrapped_value
            && required_count(cx, init) <= arguments.len()
            && (arguments.is_empty() || !params.is_empty())
    })
}

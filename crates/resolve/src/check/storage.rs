//! Variables and subscripts.

use apus_syntax::ast::{Accessor, AccessorKind, PatternKind};
use apus_types::{Accessors, DeclFlags, DeclKind, ReferenceOwnership, Ty};

use super::Checked;
use crate::Syntax;
use crate::implicit::STORAGE_RESTRICTIONS;

const READERS: Accessors = Accessors::GET.union(Accessors::READ).union(Accessors::ADDRESS);

pub(super) fn check(it: &Checked) {
    let fault =
        if it.is_requirement() { requirement_fault(it) } else { accessor_fault(it).or_else(|| stored_fault(it)) };
    match fault {
        Some(message) => {
            it.error_at(misplaced_accessor(it).map_or(it.decl.span, |accessor| accessor.span.at_start()), message)
        }
        None => check_reference(it),
    }
    check_accessors(it);
}

fn check_accessors(it: &Checked) {
    let accessors = it.syntax.accessors();
    for (position, accessor) in accessors.iter().enumerate() {
        let (span, word) = (accessor.span.at_start(), <&str>::from(accessor.kind));
        if accessors[..position].iter().any(|earlier| earlier.kind == accessor.kind) {
            it.error_at(span, format!("there is already a '{word}' accessor"));
        } else if accessor.kind == AccessorKind::Init {
            check_init_accessor(it, accessor);
        } else if accessor.effects.is_async && accessor.kind != AccessorKind::Get {
            it.error_at(span, "only a getter can be 'async'");
        } else if accessor.body.is_none() && !it.is_requirement() {
            it.error_at(span, format!("the '{word}' accessor needs a body"));
        }
    }
}

/// The accessor that cannot stand where it does, or beside the others.
fn misplaced_accessor(it: &Checked) -> Option<&'static Accessor> {
    let storage = it.decl.storage;
    let has_reader = storage.written.intersects(READERS);
    it.syntax.accessors().iter().find(|accessor| match accessor.kind {
        _ if it.is_requirement() && accessor.body.is_some() => true,
        AccessorKind::WillSet | AccessorKind::DidSet => has_reader || it.decl.kind == DeclKind::Subscript,
        AccessorKind::Set | AccessorKind::Modify => !has_reader || storage.is_async || storage.throws,
        _ => false,
    })
}

fn check_init_accessor(it: &Checked, accessor: &Accessor) {
    let is_field = it.decl.kind == DeclKind::Var && !it.decl.is_static();
    let Some(owner) =
        it.decl.parent.filter(|_| is_field && matches!(it.container(), Some(DeclKind::Struct | DeclKind::Class)))
    else {
        return it.error_at(
            accessor.span.at_start(),
            "an 'init' accessor belongs to a property in the declaration of a struct or a class",
        );
    };
    let restrictions = accessor.attributes.iter().filter(|attribute| attribute.name.name == STORAGE_RESTRICTIONS);
    for named in restrictions.flat_map(|attribute| attribute.builtin_arguments()) {
        if !it.cx.stored_properties(owner).iter().any(|&property| it.cx.decl(property).name == named.value.as_str()) {
            it.error_at(
                named.span,
                format!("'{}' is not a stored property of '{}'", named.value, it.cx.decl(owner).name),
            );
        }
    }
}

fn requirement_fault(it: &Checked) -> Option<&'static str> {
    let storage = it.decl.storage;
    let is_well_formed = storage.written.contains(Accessors::GET)
        && (Accessors::GET | Accessors::SET).contains(storage.written)
        && it.syntax.accessors().iter().all(|accessor| accessor.body.is_none());
    if storage.is_let {
        Some("a protocol requires a property with 'var' and '{ get }', not with 'let'")
    } else if storage.has_initial_value {
        Some("a protocol requirement cannot have an initial value")
    } else {
        (!is_well_formed).then_some("a property or subscript in a protocol needs '{ get }' or '{ get set }'")
    }
}

fn accessor_fault(it: &Checked) -> Option<&'static str> {
    let storage = it.decl.storage;
    let is_computed = !Accessors::OBSERVERS.contains(storage.written);
    let has_reader = storage.written.intersects(READERS);
    let is_destructured =
        matches!(it.syntax, Syntax::Var(_, binding) if !matches!(binding.pattern.kind, PatternKind::Name(_)));
    Some(match () {
        () if it.decl.kind == DeclKind::Subscript && it.owner().is_none() => "a subscript belongs in a type",
        () if it.decl.kind == DeclKind::Subscript && storage.has_observers() => "a subscript cannot have observers",
        () if (is_computed || it.decl.kind == DeclKind::Subscript) && !has_reader => "this needs a getter",
        () if storage.written.is_empty() => return None,
        () if storage.is_let => "a 'let' cannot be computed or observed; use 'var'",
        () if is_destructured => "only a single variable can have accessors",
        () if is_computed && storage.has_observers() => "a computed variable cannot also have observers",
        () if !storage.is_stored && storage.has_initial_value && it.decl.attribute(STORAGE_RESTRICTIONS).is_none() => {
            "a variable without storage cannot have an initial value"
        }
        () if is_computed && storage.is_lazy => "a computed variable cannot be 'lazy'",
        () if storage.is_async && storage.is_settable() => "what has an 'async' getter cannot have a setter",
        () if storage.throws && storage.is_settable() => "what has a throwing getter cannot have a setter",
        () => return None,
    })
}

fn stored_fault(it: &Checked) -> Option<&'static str> {
    let storage = it.decl.storage;
    let is_field = it.owner().is_some() && !it.decl.is_static();
    let is_in_generic_type = || !it.cx.identity(it.signature()).iter().all(|argument| argument.is_concrete());
    Some(match () {
        () if !storage.is_stored => return None,
        () if !storage.has_initial_value && !it.syntax.opaque_results().is_empty() => {
            "a stored variable of a 'some' type needs an initial value"
        }
        () if is_field && it.container() == Some(DeclKind::Extension) => "an extension cannot add a stored property",
        () if is_field && it.container() == Some(DeclKind::Enum) => "an enum cannot have a stored property",
        () if it.decl.is_static() && is_in_generic_type() => {
            "a generic type or a protocol cannot have a static stored property"
        }
        () if storage.is_lazy && storage.is_let => "a 'let' cannot be 'lazy'; use 'var'",
        () if storage.is_lazy && !storage.has_initial_value => "a lazy variable needs an initial value",
        () if storage.is_lazy && !is_field && !it.decl.has(DeclFlags::SCRIPT_VARIABLE) => {
            "a global or static variable is already lazy"
        }
        () if !is_field
            && !it.decl.has(DeclFlags::SCRIPT_VARIABLE)
            && !it.resolver.is_default_initializable(it.id)
            && it.syntax.result().is_some() =>
        {
            "a global or static variable needs an initial value"
        }
        () if is_field && !it.resolver.needs_inference(it.id) && it.ty().has_dynamic_self() => {
            "in a class, 'Self' cannot be the type of a stored property"
        }
        () => return None,
    })
}

fn check_reference(it: &Checked) {
    let (cx, storage) = (it.cx, it.decl.storage);
    if storage.reference == ReferenceOwnership::Strong
        || it.decl.has(DeclFlags::SCRIPT_VARIABLE) && it.resolver.needs_inference(it.id)
    {
        return;
    }
    let ty = it.ty();
    let is_weak = storage.reference == ReferenceOwnership::Weak;
    let referent = ty.optional_payload().unwrap_or(ty);
    if ty.has_error() {
        return;
    }
    if !cx.is_class_bound(referent, it.signature()) {
        let word = if is_weak { "weak" } else { "unowned" };
        it.error(format!("'{word}' applies only to classes and class-bound types, not to '{}'", it.text(referent)));
    } else if is_weak && referent == ty {
        it.error(format!("a weak reference can become nil, so its type must be '{}'", it.text(Ty::optional(ty))));
    }
}

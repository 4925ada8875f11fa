//! Where noncopyable types may appear.

use apus_syntax::ast::Ownership;
use apus_types::{DeclFlags, DeclKind};

use super::Checked;

pub(super) fn check(it: &Checked) {
    match it.decl.kind {
        DeclKind::Var | DeclKind::Case => check_contents(it),
        DeclKind::Func | DeclKind::Init | DeclKind::Subscript => check_parameters(it),
        DeclKind::Class if it.decl.has(DeclFlags::NONCOPYABLE) => it.error("a class cannot be '~Copyable'"),
        DeclKind::Struct | DeclKind::Enum if it.decl.has(DeclFlags::NONCOPYABLE) => check_conformances(it),
        _ => {}
    }
}

fn check_contents(it: &Checked) {
    let cx = it.cx;
    let is_copyable_value = |&owner: &_| {
        matches!(it.kind_of(owner), DeclKind::Struct | DeclKind::Enum) && !cx.decl(owner).has(DeclFlags::NONCOPYABLE)
    };
    let Some(owner) = cx.parent_nominal(it.id).filter(is_copyable_value) else { return };
    let is_field = it.decl.storage.is_stored && !it.decl.is_static();
    let contents = if is_field {
        Some(cx.interface_type(it.id))
    } else {
        (it.decl.kind == DeclKind::Case).then(|| cx.case_payload(it.id)).flatten()
    };
    if let Some(ty) = contents.filter(|&ty| !cx.is_copyable(ty, cx.generic_signature(it.id))) {
        it.error(format!(
            "'{}' is copyable, so it cannot contain the noncopyable '{}'; mark it '~Copyable'",
            cx.decl(owner).name,
            it.text(ty)
        ));
    }
}

fn check_parameters(it: &Checked) {
    let Some(function) = it.cx.interface_type(it.id).as_function() else { return };
    let signature = it.cx.generic_signature(it.id);
    for (param, lowered) in it.syntax.params().iter().zip(function.params) {
        if param.specifiers.ownership == Ownership::Default && !it.cx.is_copyable(lowered.ty, signature) {
            let message = format!(
                "a parameter of the noncopyable type '{}' must say 'borrowing', 'consuming' or 'inout'",
                it.text(lowered.ty)
            );
            it.error_at(param.ty.span, message);
        }
    }
}

fn check_conformances(it: &Checked) {
    let needs_copies = |protocol| !it.cx.decl(protocol).has(DeclFlags::NONCOPYABLE | DeclFlags::MARKER);
    for (entry, protocol) in
        it.resolver.inherited_entries(it.id).filter(|&(_, named)| it.cx.is_protocol(named) && needs_copies(named))
    {
        let message =
            format!("'{}' is noncopyable, and '{}' requires 'Copyable'", it.decl.name, it.cx.decl(protocol).name);
        it.error_at(entry.span, message);
    }
}

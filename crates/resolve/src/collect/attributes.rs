//! The meaning of modifiers and attributes.

use apus_syntax::LanguageMode;
use apus_syntax::ast::{self, AttributeArgument, AttributeArguments, ModifierKind};
use apus_types::{Access, Attribute, Decl, DeclFlags};
use ustr::Ustr;

use super::availability;

/// The attributes that later stages, and other modules, read from the declaration.
const KEPT_AS_WRITTEN: &[&str] = &[
    "_defaultsToCallerLocation",
    "_cdecl",
    "_extern",
    "_silgen_name",
    "_semantics",
    "_effects",
    "rethrows",
    "frozen",
    "_implements",
    "_spi",
    "_unsafeNonescapableResult",
];

pub(super) fn apply(decl: &mut Decl, source: &ast::Decl, mode: LanguageMode) {
    for modifier in &source.modifiers {
        match access_level(modifier.kind) {
            Some(access) if modifier.detail.is_none() => decl.access = access,
            _ => decl.flags |= modifier_flag(modifier.kind),
        }
    }
    for attribute in &source.attributes {
        let AttributeArguments::Builtin(arguments) = &attribute.arguments else { continue };
        let name = attribute.name.name;
        decl.flags |= attribute_flag(&name, arguments);
        decl.attributes.extend(lifetime(attribute));
        let values = || arguments.iter().map(|argument| Ustr::from(argument.value.as_str()));
        match name.as_str() {
            "available" => apply_available(decl, arguments, mode),
            // The only symbols that a program can name this way are those of C functions.
            "_silgen_name" if matches!(&source.kind, ast::DeclKind::Func(func) if func.body.is_none()) => {
                let args = ["c".into()].into_iter().chain(values()).collect();
                decl.attributes.push(Attribute { name: "_extern".into(), args });
            }
            word if KEPT_AS_WRITTEN.contains(&word) => {
                decl.attributes.push(Attribute { name, args: values().collect() })
            }
            _ => {}
        }
    }
}

fn apply_available(decl: &mut Decl, arguments: &[AttributeArgument], mode: LanguageMode) {
    let status = availability::status(arguments, mode);
    if status.is_empty() {
        return;
    }
    // The message for a use comes from the attribute that forbids it.
    if decl.has(DeclFlags::UNAVAILABLE) && !status.contains(DeclFlags::UNAVAILABLE) {
        return;
    }
    if status.contains(DeclFlags::UNAVAILABLE) {
        decl.attributes.retain(|attribute| attribute.name != "available");
    }
    decl.flags |= status;
    let args = availability::explanations(arguments);
    if !args.is_empty() {
        decl.attributes.push(Attribute { name: "available".into(), args });
    }
}

/// What the attributes of a declaration's accessors say about it.
pub(super) fn apply_accessors(decl: &mut Decl, accessors: &[ast::Accessor]) {
    let lifetimes = accessors
        .iter()
        .filter(|accessor| accessor.kind != ast::AccessorKind::Set)
        .flat_map(|accessor| &accessor.attributes)
        .filter_map(lifetime);
    decl.attributes.extend(lifetimes);
}

/// `@_lifetime(target: borrow a, copy b)` as the words `target borrow a copy b`. The result is the target `return`.
fn lifetime(attribute: &ast::Attribute) -> Option<Attribute> {
    if !matches!(attribute.name.name.as_str(), "_lifetime" | "lifetime") {
        return None;
    }
    let arguments = attribute.builtin_arguments();
    let target = arguments.first()?.label.unwrap_or_else(|| "return".into());
    let sources = arguments.iter().flat_map(|argument| match argument.value.strip_prefix('&') {
        Some(source) => ["borrow", source.trim()],
        None => argument
            .value
            .split_once(' ')
            .map_or(["infer", argument.value.as_str()], |(kind, source)| [kind, source.trim()]),
    });
    Some(Attribute { name: "_lifetime".into(), args: [target].into_iter().chain(sources.map(Into::into)).collect() })
}

pub(crate) fn access_level(modifier: ModifierKind) -> Option<Access> {
    Some(match modifier {
        ModifierKind::Private => Access::Private,
        ModifierKind::Fileprivate => Access::FilePrivate,
        ModifierKind::Internal => Access::Internal,
        ModifierKind::Package => Access::Package,
        ModifierKind::Public => Access::Public,
        ModifierKind::Open => Access::Open,
        _ => return None,
    })
}

fn modifier_flag(modifier: ModifierKind) -> DeclFlags {
    match modifier {
        ModifierKind::Static | ModifierKind::Class => DeclFlags::STATIC,
        ModifierKind::Final => DeclFlags::FINAL,
        ModifierKind::Override => DeclFlags::OVERRIDE,
        ModifierKind::Required => DeclFlags::REQUIRED,
        ModifierKind::Convenience => DeclFlags::CONVENIENCE,
        ModifierKind::Indirect => DeclFlags::INDIRECT,
        ModifierKind::Mutating => DeclFlags::MUTATING,
        ModifierKind::Consuming | ModifierKind::LegacyConsuming => DeclFlags::CONSUMING,
        ModifierKind::Nonisolated => DeclFlags::NONISOLATED,
        _ => DeclFlags::empty(),
    }
}

fn attribute_flag(name: &str, arguments: &[AttributeArgument]) -> DeclFlags {
    match name {
        "discardableResult" => DeclFlags::DISCARDABLE_RESULT,
        "_transparent" => DeclFlags::TRANSPARENT,
        "inline" if arguments.iter().any(|argument| argument.value == "never") => DeclFlags::INLINE_NEVER,
        "inline" => DeclFlags::INLINE_ALWAYS,
        "_builtin" => DeclFlags::BUILTIN,
        "_disfavoredOverload" => DeclFlags::DISFAVORED_OVERLOAD,
        "_marker" => DeclFlags::MARKER,
        "main" => DeclFlags::MAIN,
        "propertyWrapper" => DeclFlags::PROPERTY_WRAPPER,
        "resultBuilder" | "_functionBuilder" => DeclFlags::RESULT_BUILDER,
        "dynamicMemberLookup" => DeclFlags::DYNAMIC_MEMBER_LOOKUP,
        "dynamicCallable" => DeclFlags::DYNAMIC_CALLABLE,
        "globalActor" => DeclFlags::GLOBAL_ACTOR,
        "usableFromInline" | "inlinable" | "_alwaysEmitIntoClient" => DeclFlags::USABLE_FROM_INLINE,
        "preconcurrency" => DeclFlags::PRECONCURRENCY,
        "available"
            if arguments.first().is_some_and(|platform| platform.value == "*")
                && arguments.iter().any(|argument| argument.value == "noasync") =>
        {
            DeclFlags::NOASYNC
        }
        _ => DeclFlags::empty(),
    }
}

//! The meaning of modifiers and attributes.

use apus_syntax::LanguageMode;
use apus_syntax::ast::{self, AttributeArgument, AttributeArguments, ModifierKind};
use apus_types::{Access, Attribute, Decl, DeclFlags};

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
        if name == "available" {
            let status = availability(arguments, mode);
            decl.flags |= status;
            let explains =
                |argument: &&AttributeArgument| argument.label.is_some_and(|l| l == "message" || l == "renamed");
            let explanations = arguments.iter().filter(explains).filter(|_| !status.is_empty());
            let args =
                explanations.flat_map(|argument| [argument.label.unwrap_or_default(), argument.value.as_str().into()]);
            let args: Vec<_> = args.collect();
            decl.attributes.extend((!args.is_empty()).then_some(Attribute { name, args }));
        } else if name == "_silgen_name" && matches!(&source.kind, ast::DeclKind::Func(func) if func.body.is_none()) {
            // The only symbols that a program can name this way are those of C functions.
            let args = ["c"]
                .into_iter()
                .chain(arguments.iter().map(|argument| argument.value.as_str()))
                .map(Into::into)
                .collect();
            decl.attributes.push(Attribute { name: "_extern".into(), args });
        } else if matches!(
            name.as_str(),
            "_defaultsToCallerLocation"
                | "_cdecl"
                | "_extern"
                | "_silgen_name"
                | "_semantics"
                | "_effects"
                | "rethrows"
                | "frozen"
                | "_implements"
                | "_spi"
                | "_unsafeNonescapableResult"
        ) {
            let args = arguments.iter().map(|argument| argument.value.as_str().into()).collect();
            decl.attributes.push(Attribute { name, args });
        }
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
    let arguments = Some(attribute.builtin_arguments())
        .filter(|_| matches!(attribute.name.name.as_str(), "_lifetime" | "lifetime"))?;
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

pub(super) fn is_unavailable(attributes: &[ast::Attribute], mode: LanguageMode) -> bool {
    let mut statements = attributes.iter().filter(|attribute| attribute.name.name == "available");
    statements.any(|attribute| availability(attribute.builtin_arguments(), mode) == DeclFlags::UNAVAILABLE)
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

/// What one `@available` says on this platform and in this language mode. Those about other platforms say nothing.
fn availability(arguments: &[AttributeArgument], mode: LanguageMode) -> DeclFlags {
    let labelled = |label: &str| arguments.iter().find(|argument| argument.label.is_some_and(|own| own == label));
    let says = |word: &str| {
        labelled(word).is_some() || arguments.iter().any(|argument| argument.label.is_none() && argument.value == word)
    };
    let current: [u32; 2] = match mode {
        LanguageMode::Swift4 => [4, 1],
        LanguageMode::Swift4_2 => [4, 2],
        LanguageMode::Swift5 => [5, 10],
        LanguageMode::Swift6 => [6, 2],
    };
    let has_reached =
        |version: &str| version.trim().split('.').take(2).map(|number| number.parse::<u32>().unwrap_or(0)).le(current);
    let is_past = |label: &str| labelled(label).map(|argument| has_reached(&argument.value));
    let platform = arguments.first().map_or("", |argument| argument.value.as_str());
    let (is_unavailable, is_deprecated) = match platform.strip_prefix("swift") {
        Some("") => (
            is_past("obsoleted") == Some(true) || is_past("introduced") == Some(false),
            is_past("deprecated").unwrap_or(says("deprecated")),
        ),
        Some(version) => (!has_reached(version), false),
        None => (platform == "*" && says("unavailable"), platform == "*" && says("deprecated")),
    };
    match (is_unavailable, is_deprecated) {
        (true, _) => DeclFlags::UNAVAILABLE,
        (false, true) => DeclFlags::DEPRECATED,
        (false, false) => DeclFlags::empty(),
    }
}

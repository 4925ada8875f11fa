//! The meaning of `@available`.

use apus_syntax::LanguageMode;
use apus_syntax::ast::{self, AttributeArgument};
use apus_types::DeclFlags;
use ustr::Ustr;

pub(super) fn is_unavailable(attributes: &[ast::Attribute], mode: LanguageMode) -> bool {
    let mut statements = attributes.iter().filter(|attribute| attribute.name.name == "available");
    statements.any(|attribute| status(attribute.builtin_arguments(), mode) == DeclFlags::UNAVAILABLE)
}

/// The `message` and `renamed` of an attribute, each as its label and then its text.
pub(super) fn explanations(arguments: &[AttributeArgument]) -> Vec<Ustr> {
    let explanation = |argument: &AttributeArgument| {
        let label = argument.label.filter(|&label| label == "message" || label == "renamed")?;
        Some([label, argument.value.as_str().into()])
    };
    arguments.iter().filter_map(explanation).flatten().collect()
}

/// What one `@available` says on this platform and in this language mode. Those about other platforms say nothing.
pub(super) fn status(arguments: &[AttributeArgument], mode: LanguageMode) -> DeclFlags {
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

//! The facts about the compiler and its target that `#if` can ask for.

use crate::parser::is_builtin_attribute;
use crate::{LanguageMode, ParseOptions};

pub const COMPILER_VERSION: [u32; 3] = [6, 2, 0];

/// Features that every language mode has.
#[rustfmt::skip]
const BASELINE_FEATURES: &[&str] = &[
    "Actors", "AsyncAwait", "BitwiseCopyable", "BorrowingSwitch", "EffectfulProp", "ExpressionMacroDefaultArguments",
    "GlobalActors", "IsolatedAny", "IsolatedDeinit", "Macros", "MarkerProtocol", "MoveOnly", "NoncopyableGenerics",
    "NonescapableTypes", "ParameterPacks", "PrimaryAssociatedTypes2", "RetroactiveAttribute", "Sendable",
    "SendingArgsAndResults", "TypedThrows", "ValueGenerics",
];

/// Upcoming features that the Swift 6 mode switches on.
#[rustfmt::skip]
const SWIFT_6_FEATURES: &[&str] = &[
    "BareSlashRegexLiterals", "ConciseMagicFile", "DeprecateApplicationMain", "DisableOutwardActorInference",
    "DynamicActorIsolation", "ForwardTrailingClosures", "GlobalActorIsolatedTypesUsability", "GlobalConcurrency",
    "ImplicitOpenExistentials", "ImportObjcForwardDeclarations", "InferSendableFromCaptures", "IsolatedDefaultValues",
    "NonfrozenEnumExhaustivity", "RegionBasedIsolation", "StrictConcurrency",
];

impl ParseOptions {
    pub fn has_feature(&self, name: &str) -> bool {
        BASELINE_FEATURES.contains(&name)
            || (self.language_mode == LanguageMode::Swift6 && SWIFT_6_FEATURES.contains(&name))
            || self.features.iter().any(|feature| *feature == name)
    }

    pub(crate) fn is_defined(&self, name: &str) -> bool {
        name.strip_prefix('$').is_some_and(|feature| self.has_feature(feature))
            || self.defines.iter().any(|define| *define == name)
    }

    pub(crate) fn language_version(&self) -> [u32; 3] {
        match self.language_mode {
            LanguageMode::Swift4 => [4, 1, 50],
            LanguageMode::Swift4_2 => [4, 2, 0],
            LanguageMode::Swift5 => [5, 10, 0],
            LanguageMode::Swift6 => COMPILER_VERSION,
        }
    }

    /// Decides `test(argument)`, unless there is no such test.
    pub(crate) fn platform_condition(&self, test: &str, argument: &str) -> Option<bool> {
        Some(match test {
            "os" => argument == "Linux",
            "arch" => argument == "x86_64",
            "_endian" => argument == "little",
            "_pointerBitWidth" => argument == "_64",
            "_hasAtomicBitWidth" => matches!(argument, "_8" | "_16" | "_32" | "_64" | "_128"),
            "_runtime" => matches!(argument, "_Native" | "_multithreaded"),
            "_ptrauth" => argument == "_none",
            "targetEnvironment" => false,
            "canImport" => self.importable_modules.iter().any(|module| *module == argument),
            "hasFeature" => self.has_feature(argument),
            "hasAttribute" => is_builtin_attribute(argument),
            _ => return None,
        })
    }
}

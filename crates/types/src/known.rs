//! The declarations of the standard library that the compiler refers to.

use std::sync::OnceLock;

use strum::EnumCount;

use crate::{Context, DeclId, DeclKind, ModuleId, Ty};

/// A top-level declaration of the module `Swift`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, EnumCount, strum::EnumString, strum::IntoStaticStr)]
pub enum Known {
    Array,
    Dictionary,
    Set,
    Bool,
    Int,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Double,
    String,
    Substring,
    Character,
    StaticString,
    DefaultStringInterpolation,
    Hasher,
    AnyHashable,
    UnsafePointer,
    UnsafeMutablePointer,
    UnsafeRawPointer,
    UnsafeMutableRawPointer,
    AnyKeyPath,
    PartialKeyPath,
    KeyPath,
    WritableKeyPath,
    ReferenceWritableKeyPath,
    InlineArray,

    Error,
    Equatable,
    Hashable,
    Comparable,
    RawRepresentable,
    CaseIterable,
    Sequence,
    IteratorProtocol,
    AsyncSequence,
    AsyncIteratorProtocol,
    Actor,
    GlobalActor,
    Sendable,
    Copyable,
    Escapable,
    BitwiseCopyable,
    Encodable,
    Decodable,
    CodingKey,
    StringInterpolationProtocol,
    ExpressibleByNilLiteral,
    ExpressibleByIntegerLiteral,
    ExpressibleByFloatLiteral,
    ExpressibleByBooleanLiteral,
    ExpressibleByUnicodeScalarLiteral,
    ExpressibleByExtendedGraphemeClusterLiteral,
    ExpressibleByStringLiteral,
    ExpressibleByStringInterpolation,
    ExpressibleByArrayLiteral,
    ExpressibleByDictionaryLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinIntegerLiteral")]
    ExpressibleByBuiltinIntegerLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinFloatLiteral")]
    ExpressibleByBuiltinFloatLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinBooleanLiteral")]
    ExpressibleByBuiltinBooleanLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinUnicodeScalarLiteral")]
    ExpressibleByBuiltinUnicodeScalarLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinExtendedGraphemeClusterLiteral")]
    ExpressibleByBuiltinExtendedGraphemeClusterLiteral,
    #[strum(serialize = "_ExpressibleByBuiltinStringLiteral")]
    ExpressibleByBuiltinStringLiteral,

    #[strum(serialize = "_allocateUninitializedArray")]
    AllocateUninitializedArray,
    #[strum(serialize = "_unexpectedError")]
    UnexpectedError,
    #[strum(serialize = "_arrayUpcast")]
    ArrayUpcast,
    #[strum(serialize = "_setUpcast")]
    SetUpcast,
    #[strum(serialize = "_dictionaryUpcast")]
    DictionaryUpcast,
}

pub(crate) struct KnownDecls([OnceLock<DeclId>; Known::COUNT]);

impl Default for KnownDecls {
    fn default() -> Self {
        KnownDecls([const { OnceLock::new() }; Known::COUNT])
    }
}

impl Context {
    /// `None` when the library, perhaps a partial one, does not declare it.
    pub fn try_known(&self, known: Known) -> Option<DeclId> {
        let cell = &self.known.0[known as usize];
        cell.get().copied().or_else(|| {
            let decl = self.library_decl(known.into())?;
            Some(*cell.get_or_init(|| decl))
        })
    }

    pub fn known(&self, known: Known) -> DeclId {
        self.try_known(known)
            .unwrap_or_else(|| panic!("the standard library does not declare '{}'", <&str>::from(known)))
    }

    pub fn is_known(&self, decl: DeclId, known: Known) -> bool {
        decl.module == ModuleId::SWIFT && self.try_known(known) == Some(decl)
    }

    /// Which known declaration this is, if any.
    pub fn as_known(&self, decl: DeclId) -> Option<Known> {
        let known = self.decl(decl).name.parse().ok()?;
        self.is_known(decl, known).then_some(known)
    }

    /// A known type without generic arguments, or a known protocol's existential.
    pub fn known_type(&self, known: Known) -> Ty {
        self.interface_type(self.known(known))
    }

    /// The first top-level declaration of that name in the standard library.
    pub fn library_decl(&self, name: &str) -> Option<DeclId> {
        self.top_level(name.into()).iter().copied().find(|decl| decl.module == ModuleId::SWIFT)
    }

    /// The first member of a type or protocol with a full name such as `init(integerLiteral:)`, `next()` or
    /// `rawValue`. Those in its own braces, such as a protocol's requirements, come before those of extensions.
    pub fn member_with_full_name(&self, nominal: DeclId, full_name: &str) -> Option<DeclId> {
        let base = full_name.split_once('(').map_or(full_name, |(base, _)| base);
        let named = self.members_named(nominal, base.into()).iter().copied();
        named
            .filter(|&member| self.decl(member).full_name() == full_name)
            .min_by_key(|&member| self.decl(member).parent.is_some_and(|p| self.decl(p).kind == DeclKind::Extension))
    }
}

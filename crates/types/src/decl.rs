//! What a declaration says in so many words. Whatever needs names resolved is a query of the `Context`.

use std::fmt;

use apus_diagnostics::Span;
use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::{Ability, GenericParamKind, Ownership};

/// A module, identified by a hash of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct ModuleId(u32);

impl ModuleId {
    pub const SWIFT: ModuleId = ModuleId(0);

    pub fn from_name(name: &str) -> ModuleId {
        if name == "Swift" {
            return ModuleId::SWIFT;
        }
        let fnv = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        ModuleId(fnv.max(1))
    }

    pub fn as_u32(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeclId {
    pub module: ModuleId,
    pub index: u32,
}

/// The types that the language's own syntax stands for have fixed numbers, so that a `Ty` can name them unaided.
/// `Context::add_decl` gives them these.
impl DeclId {
    pub const NEVER: DeclId = DeclId { module: ModuleId::SWIFT, index: 0 };
    pub const OPTIONAL: DeclId = DeclId { module: ModuleId::SWIFT, index: 1 };
    pub const ARRAY: DeclId = DeclId { module: ModuleId::SWIFT, index: 2 };
    pub const DICTIONARY: DeclId = DeclId { module: ModuleId::SWIFT, index: 3 };
    pub const ERROR: DeclId = DeclId { module: ModuleId::SWIFT, index: 4 };

    pub(crate) const RESERVED: [(&str, DeclKind); 5] = [
        ("Never", DeclKind::Enum),
        ("Optional", DeclKind::Enum),
        ("Array", DeclKind::Struct),
        ("Dictionary", DeclKind::Struct),
        ("Error", DeclKind::Protocol),
    ];
}

impl fmt::Debug for DeclId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:x}.{}", self.module.0, self.index)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum DeclKind {
    Struct,
    Enum,
    /// Actors too, with `DeclFlags::ACTOR`.
    Class,
    Protocol,
    Extension,
    TypeAlias,
    AssociatedType,
    Func,
    /// Named `init`.
    Init,
    /// Named `deinit`.
    Deinit,
    /// Named `subscript`.
    Subscript,
    /// One global variable or property.
    Var,
    /// One enum case. `params` describe its payload.
    Case,
    Operator,
    PrecedenceGroup,
    Macro,
}

impl DeclKind {
    /// Struct, enum, class or protocol.
    pub fn is_nominal(self) -> bool {
        matches!(self, Self::Struct | Self::Enum | Self::Class | Self::Protocol)
    }

    pub fn is_type(self) -> bool {
        self.is_nominal() || matches!(self, Self::TypeAlias | Self::AssociatedType)
    }

    /// Whether the children of such a declaration are members rather than local declarations.
    pub fn has_members(self) -> bool {
        self.is_nominal() || self == Self::Extension
    }

    pub fn is_storage(self) -> bool {
        matches!(self, Self::Var | Self::Subscript)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default, Serialize, Deserialize)]
pub enum Access {
    Private,
    FilePrivate,
    #[default]
    Internal,
    Package,
    Public,
    Open,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
    pub struct DeclFlags: u64 {
        /// `static` or `class`. A `static` member of a class is `FINAL` too.
        const STATIC = 1;
        const FINAL = 1 << 1;
        const MUTATING = 1 << 2;
        const CONSUMING = 1 << 3;
        const OVERRIDE = 1 << 4;
        const REQUIRED = 1 << 5;
        const CONVENIENCE = 1 << 6;
        /// `init?` or `init!`.
        const FAILABLE = 1 << 7;
        /// The variable's type, or the function's result, is written `T!`.
        const IMPLICITLY_UNWRAPPED = 1 << 8;
        const RETHROWS = 1 << 9;
        /// On an enum, or on a case whose payload is boxed.
        const INDIRECT = 1 << 10;
        /// Declared inside a body: never found by member or top-level lookup.
        const LOCAL = 1 << 11;
        /// An extension with a `where` clause or generic arguments.
        const CONSTRAINED = 1 << 12;
        /// A protocol that inherits `AnyObject` directly.
        const CLASS_BOUND = 1 << 13;
        const ACTOR = 1 << 14;
        const NONISOLATED = 1 << 15;
        /// A variable of a script's top-level code: initialized in order rather than lazily.
        const SCRIPT_VARIABLE = 1 << 16;
        /// `~Copyable`.
        const NONCOPYABLE = 1 << 17;
        /// `~Escapable`.
        const NONESCAPABLE = 1 << 18;

        const DISCARDABLE_RESULT = 1 << 32;
        const TRANSPARENT = 1 << 33;
        const INLINE_ALWAYS = 1 << 34;
        const INLINE_NEVER = 1 << 35;
        const BUILTIN = 1 << 36;
        const DISFAVORED_OVERLOAD = 1 << 37;
        /// `@_marker`: a protocol with no run-time presence.
        const MARKER = 1 << 38;
        const MAIN = 1 << 39;
        const UNAVAILABLE = 1 << 40;
        const DEPRECATED = 1 << 41;
        const PROPERTY_WRAPPER = 1 << 42;
        const RESULT_BUILDER = 1 << 43;
        const DYNAMIC_MEMBER_LOOKUP = 1 << 44;
        const DYNAMIC_CALLABLE = 1 << 45;
        const GLOBAL_ACTOR = 1 << 46;
        /// `@usableFromInline`, or an attribute that implies it.
        const USABLE_FROM_INLINE = 1 << 47;
        /// `@preconcurrency`: what it demands of its users about concurrency is only warned of.
        const PRECONCURRENCY = 1 << 48;
        /// `@available(*, noasync)`
        const NOASYNC = 1 << 49;
    }
}

/// An attribute that has no flag, such as `@_cdecl("name")`, `@_extern(c, "name")` or `@_semantics("name")`.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Attribute {
    /// Without the `@`.
    pub name: Ustr,
    /// Identifiers, and the contents of string literals.
    pub args: Vec<Ustr>,
}

/// Why the compiler made a declaration that is not in the source.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Implicit {
    MemberwiseInit,
    DefaultInit,
    /// Forwards to this initializer of the superclass.
    InheritedInit(DeclId),
    Deinit,
    Equals,
    LessThan,
    HashInto,
    RawValue,
    InitRawValue,
    AllCases,
    /// `RawValue` or `AllCases`.
    TypeAlias,
    /// `_name` of this wrapped property.
    WrapperStorage(DeclId),
    /// `$name` of this wrapped property.
    WrapperProjection(DeclId),
    /// The whole value of a global's tuple pattern, of which this is the first variable.
    PatternValue(DeclId),
    /// The enum `CodingKeys`, that of one case's associated values, or a case of either.
    CodingKeys,
    Encode,
    Decode,
    /// `stringValue` of a coding key.
    KeyString,
    /// `intValue` of a coding key.
    KeyInt,
    InitKeyString,
    InitKeyInt,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum MagicLiteral {
    File,
    FileId,
    FilePath,
    Line,
    Column,
    Function,
    /// `#isolation`
    Isolation,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum DefaultArgument {
    /// Computed by `Entry::DefaultArgument` of the declaration.
    Expression,
    /// Evaluated at the call.
    Magic(MagicLiteral),
    /// In a memberwise initializer: `Entry::InitialValue` of this property, or nil if it is optional and has none.
    Property(DeclId),
    /// The default of the same parameter of this initializer of a superclass.
    Inherited(DeclId),
}

#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct ParamDecl {
    /// The label that calls write. Operators have none.
    pub label: Option<Ustr>,
    pub name: Option<Ustr>,
    pub default: Option<DefaultArgument>,
    pub ownership: Ownership,
    /// Whether it says `borrowing` or `__shared`.
    pub is_written_borrowed: bool,
    pub is_variadic: bool,
    /// `@_inheritActorContext`: a closure passed here keeps the actor of the code around it, and may use `self` implicitly.
    pub inherits_actor: bool,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
    pub struct Accessors: u16 {
        const GET = 1;
        const SET = 1 << 1;
        const READ = 1 << 2;
        const MODIFY = 1 << 3;
        const ADDRESS = 1 << 4;
        const MUTABLE_ADDRESS = 1 << 5;
        const WILL_SET = 1 << 6;
        const DID_SET = 1 << 7;

        const OBSERVERS = Self::WILL_SET.bits() | Self::DID_SET.bits();
        const WRITERS = Self::SET.bits() | Self::MODIFY.bits() | Self::MUTABLE_ADDRESS.bits() | Self::OBSERVERS.bits();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum ReferenceOwnership {
    #[default]
    Strong,
    Weak,
    Unowned,
    Unmanaged,
}

/// How a variable or subscript is read and written.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Storage {
    pub is_let: bool,
    /// Has memory of its own. True of observed and lazy variables, false of an override that only adds observers.
    pub is_stored: bool,
    pub is_lazy: bool,
    pub has_initial_value: bool,
    /// The accessors in the source; in a protocol, `GET` and perhaps `SET`.
    pub written: Accessors,
    pub reference: ReferenceOwnership,
    /// `mutating get`, or lazy in a value type.
    pub mutating_getter: bool,
    pub nonmutating_setter: bool,
    /// From `private(set)` and the like.
    pub setter_access: Option<Access>,
    pub is_setter_unavailable: bool,
    /// The effects of the getter.
    pub throws: bool,
    pub is_async: bool,
}

impl Storage {
    pub fn is_settable(&self) -> bool {
        !self.is_let && (self.is_stored || self.written.intersects(Accessors::WRITERS))
    }

    pub fn has_observers(&self) -> bool {
        self.written.intersects(Accessors::OBSERVERS)
    }

    /// Whether reading and writing touch the memory and do nothing else.
    pub fn is_plain(&self) -> bool {
        self.is_stored && !self.is_lazy && !self.has_observers()
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum RawValue {
    Integer(i128),
    Float(f64),
    String(Ustr),
    Bool(bool),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Fixity {
    Prefix,
    Infix,
    Postfix,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Associativity {
    #[default]
    None,
    Left,
    Right,
}

#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct PrecedenceGroup {
    pub associativity: Associativity,
    pub is_assignment: bool,
    pub higher_than: Vec<Ustr>,
    pub lower_than: Vec<Ustr>,
}

/// What only one kind of declaration has.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub enum Detail {
    #[default]
    None,
    /// Of a case, written or automatic.
    RawValue(RawValue),
    /// Of a protocol.
    PrimaryAssociatedTypes(Vec<Ustr>),
    /// The name of an infix operator's precedence group.
    OperatorGroup(Ustr),
    PrecedenceGroup(PrecedenceGroup),
}

/// A place in the source that survives in a module file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub file: Ustr,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decl {
    pub kind: DeclKind,
    /// The base name, without labels. Empty for an extension.
    pub name: Ustr,
    /// The enclosing type, extension or function-like declaration.
    pub parent: Option<DeclId>,
    /// Where the name is. `Span::NONE` once read from a module file.
    #[serde(skip)]
    pub span: Span,
    pub position: Position,
    pub access: Access,
    pub flags: DeclFlags,
    pub attributes: Vec<Attribute>,
    pub implicit: Option<Implicit>,
    /// The names of the declaration's own generic parameters, those made by `some` included.
    pub generic_params: Vec<Ustr>,
    /// The kind of each of `generic_params`. Those past the end are ordinary types.
    pub generic_param_kinds: Vec<GenericParamKind>,
    /// What the declaration does not require of its generic parameters. An extension says so again, or requires it.
    pub suppressed: Vec<(Ustr, Ability)>,
    pub params: Vec<ParamDecl>,
    /// Set on operators and on the functions that implement them.
    pub fixity: Option<Fixity>,
    /// Meaningful for variables and subscripts.
    pub storage: Storage,
    pub detail: Detail,
}

impl Decl {
    pub fn new(kind: DeclKind, name: Ustr, parent: Option<DeclId>) -> Decl {
        Decl {
            kind,
            name,
            parent,
            span: Span::NONE,
            position: Position::default(),
            access: Access::default(),
            flags: DeclFlags::empty(),
            attributes: Vec::new(),
            implicit: None,
            generic_params: Vec::new(),
            suppressed: Vec::new(),
            generic_param_kinds: Vec::new(),
            params: Vec::new(),
            fixity: None,
            storage: Storage::default(),
            detail: Detail::None,
        }
    }

    pub fn has(&self, flags: DeclFlags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_static(&self) -> bool {
        self.has(DeclFlags::STATIC)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether the callee owns the argument at this position. An initializer or a case does unless it says otherwise.
    pub fn consumes_param(&self, index: usize) -> bool {
        let keeps = matches!(self.kind, DeclKind::Init | DeclKind::Case);
        self.params.get(index).map_or(keeps, |param| match param.ownership {
            Ownership::Borrowed => keeps && !param.is_written_borrowed,
            ownership => ownership == Ownership::Owned,
        })
    }

    /// The symbol that `@_silgen_name` gives a function with a body.
    pub fn defined_symbol(&self) -> Option<Ustr> {
        self.attribute("_silgen_name")?.args.first().copied()
    }

    /// The symbol of an `@_extern(c, "name")` function.
    pub fn extern_name(&self) -> Option<Ustr> {
        self.attribute("_extern").map(|attribute| attribute.args.get(1).copied().unwrap_or(self.name))
    }

    /// The symbol of a `@_cdecl("name")` function.
    pub fn cdecl_name(&self) -> Option<Ustr> {
        self.attribute("_cdecl")?.args.first().copied()
    }

    pub fn labels(&self) -> impl ExactSizeIterator<Item = Option<Ustr>> + '_ {
        self.params.iter().map(|param| param.label)
    }

    /// `insert(_:at:)`, or the bare name of what takes no arguments.
    pub fn full_name(&self) -> String {
        let takes_arguments = matches!(self.kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript);
        if !takes_arguments && self.params.is_empty() {
            return self.name.to_string();
        }
        let labels: String = self.labels().flat_map(|label| [label.map_or("_", |label| label.as_str()), ":"]).collect();
        format!("{}({labels})", self.name)
    }

    pub fn raw_value(&self) -> Option<RawValue> {
        match self.detail {
            Detail::RawValue(value) => Some(value),
            _ => None,
        }
    }

    pub fn primary_associated_types(&self) -> &[Ustr] {
        match &self.detail {
            Detail::PrimaryAssociatedTypes(names) => names,
            _ => &[],
        }
    }
}

/// One of the pieces of code that a declaration has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Entry {
    /// A function, or the constructor of an enum case.
    Body,
    Get,
    Set,
    Read,
    Modify,
    Address,
    MutableAddress,
    WillSet,
    DidSet,
    /// An initializer that makes the value: the only entry outside classes.
    Allocate,
    /// A class initializer on an allocated object.
    Initialize,
    Deinit,
    DefaultArgument(u32),
    InitialValue,
    /// Of the storage of a wrapped property: makes the wrapper from a wrapped value.
    Wrap,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Callable {
    pub decl: DeclId,
    pub entry: Entry,
}

impl Callable {
    pub fn new(decl: DeclId, entry: Entry) -> Self {
        Self { decl, entry }
    }
}

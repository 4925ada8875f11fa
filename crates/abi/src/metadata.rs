//! The records that describe types and conformances. They are data only: the runtime derives field offsets, enum
//! tags, copying and destruction from them with the algorithms of `layout`.

use crate::{Layout, Object};
use core::ffi::{c_char, c_void};

/// What a `Type` stands for, and so what its `head`, `detail` and `arguments` mean. Unmentioned ones are zero.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// `detail`: a `BuiltinKind`.
    Builtin,
    /// `head`: a `TypeDescriptor`. `arguments`: those of all enclosing generic contexts, outermost first.
    Struct,
    /// As `Struct`.
    Enum,
    /// As `Struct`. The metadata is a `ClassMetadata`.
    Class,
    /// `arguments`: the elements. `head`: null without labels, else a C string of each label and a colon (`x::z:`).
    Tuple,
    /// `arguments`: the parameters, the result, the thrown type. `detail`: `function_flags`. `head`: null when all
    /// parameters are plain, else a C string with one of `-` (plain), `i` (inout), `o` (owned), `v` (variadic) for each.
    ///
    /// A value is a pointer to its entries, never null, and a counted context that may be.
    Function,
    /// `arguments`: the instance type. A value is a pointer to metadata.
    Metatype,
    /// `head`: an `ExistentialShape`. `arguments`: the superclass if it has one, then a type for each constraint.
    Existential,
    /// `arguments`: the existential. A value is a pointer to metadata and the witness tables.
    ExistentialMetatype,
    /// `arguments`: the optional type that loading gives.
    Weak,
    /// `arguments`: the type that loading gives, which may be optional.
    Unowned,
    /// As `Unowned`.
    Unmanaged,
    /// `arguments`: the boxed type. `destroy` is `Entry::DestroyBox` or a specialized equivalent.
    Box,
    /// Only in patterns. `detail`: the index into the generic arguments.
    Parameter,
    /// Only in patterns. `arguments`: the base. `head`: a `ProtocolDescriptor`. `detail`: which of its associated types.
    Member,
    /// The argument of an integer generic parameter. `head`: the value.
    Integer,
    /// Values in a row. `arguments`: an `Integer` count and the element type.
    FixedArray,
    /// The argument of a pack parameter, laid out like a tuple. `arguments`: the elements. `detail`: zero, or one more
    /// than the position of the *selected* element, for which the parameter stands inside a `repeat`.
    Pack,
    /// Only in patterns, among the arguments of a tuple, function or pack. `arguments`: the pattern of each element,
    /// and the `Parameter` of the pack that gives their number.
    Expansion,
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BuiltinKind {
    Int1,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Float16,
    Float32,
    Float64,
    RawPointer,
    NativeObject,
    TaggedObject,
    /// Ten bytes of x87 extended precision, and six of padding.
    Float80,
}

impl BuiltinKind {
    pub const fn layout(self) -> Layout {
        match self {
            Self::Int1 => Layout::BOOL,
            Self::Int8 => Layout::scalar(1),
            Self::Int16 | Self::Float16 => Layout::scalar(2),
            Self::Int32 | Self::Float32 => Layout::scalar(4),
            Self::Int64 | Self::Float64 => Layout::scalar(8),
            Self::Int128 | Self::Float80 => Layout::scalar(16),
            Self::RawPointer => Layout::RAW_POINTER,
            Self::NativeObject => Layout::REFERENCE,
            Self::TaggedObject => Layout::TAGGED_REFERENCE,
        }
    }
}

pub mod function_flags {
    pub const ASYNC: u32 = 1;
    /// `@convention(c)`: the value is one `Layout::RAW_POINTER`.
    pub const C: u32 = 2;
    pub const SENDABLE: u32 = 4;
}

/// A type: the start of a `Metadata` or, with `PATTERN`, a recipe for one. Both must be in writable memory.
///
/// A pattern may mention `Parameter`s and `Member`s, and `Entry::Instantiate` turns it into metadata. The arguments
/// of metadata are metadata; those of a pattern may be either. Two types are the same when their `kind`, `detail`,
/// `head` and arguments are, so a program must hold one copy of each head.
#[repr(C)]
pub struct Type {
    /// For a class or box: runs the deinitializers and destroys the fields, the superclasses' too. Frees nothing.
    pub destroy: Option<unsafe extern "C" fn(*mut Object)>,
    pub kind: Kind,
    pub flags: u8,
    pub argument_count: u16,
    pub detail: u32,
    pub head: *const c_void,
    pub arguments: *const *const Type,
    /// The runtime's. Starts null.
    pub cache: *mut c_void,
}

impl Type {
    pub const PATTERN: u8 = 1;
    /// `Layout::is_trivial`. Not set in patterns.
    pub const TRIVIAL: u8 = 2;
}

/// The one record of a concrete type, so types are compared by address.
#[repr(C)]
pub struct Metadata {
    pub ty: Type,
    pub size: usize,
    pub stride: usize,
    pub alignment: usize,
}

#[repr(C)]
pub struct ClassMetadata {
    pub metadata: Metadata,
    pub superclass: *const ClassMetadata,
    /// The root class's slots first.
    pub vtable: [*const c_void; 0],
}

/// Library types that casts treat specially.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Ordinary,
    /// Its cases are `none`, `some`.
    Optional,
    /// Array, Set or Dictionary.
    Container,
    /// Its one field is `any Hashable`.
    AnyHashable,
    /// Not a library type, but any actor: its fields start at `Object::ACTOR_SIZE`.
    Actor,
}

/// A struct, enum or class declaration. Its patterns range over the type's generic arguments.
#[repr(C)]
pub struct TypeDescriptor {
    pub name: *const c_char,
    /// The module's name.
    pub module: *const c_char,
    /// The type that this one is nested in, or null.
    pub parent: *const TypeDescriptor,
    /// Stored properties (a class's own only) or cases, in declaration order.
    pub fields: *const Field,
    pub field_count: u32,
    /// Counts those of enclosing contexts too.
    pub parameter_count: u16,
    pub role: Role,
    /// For an enum: the `is_dependent` argument of `EnumLayout::new`.
    pub is_dependent: bool,
    pub superclass: *const Type,
    /// For a generic class, the unspecialized `Type::destroy`. For a noncopyable struct or enum with a `deinit`, a
    /// function of the value's address and metadata that runs it and destroys the fields. Otherwise null.
    pub destroy: *const c_void,
    /// For a generic class, the unspecialized vtable with its inherited slots. Otherwise null.
    pub vtable: *const *const c_void,
    pub vtable_count: usize,
}

#[repr(C)]
pub struct Field {
    pub name: *const c_char,
    /// Null for a case without a payload. Several associated values, or one with a label, are a tuple.
    pub ty: *const Type,
    /// Whether the case holds a box of `ty`.
    pub is_indirect: bool,
}

#[repr(C)]
pub struct ProtocolDescriptor {
    pub name: *const c_char,
    pub module: *const c_char,
    /// The names of its own associated types, with a space between each two.
    pub associated_types: *const c_char,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Representation {
    /// An `OpaqueExistential` and the tables.
    Opaque,
    /// A reference and the tables.
    Class,
    /// A reference to an `ErrorBox`. The shape's one protocol is `Error`.
    Error,
}

#[repr(C)]
pub struct ExistentialShape {
    /// In the order of the tables. Marker protocols are left out.
    pub protocols: *const *const ProtocolDescriptor,
    /// The constrained associated types, as patterns in which parameter 0 is `Self`.
    pub constraints: *const *const Type,
    pub protocol_count: u16,
    pub constraint_count: u16,
    pub representation: Representation,
    pub has_superclass: bool,
}

/// One conformance. Its patterns range over the conforming declaration's generic arguments.
///
/// Tables of inherited protocols and of associated types are found with `Entry::WitnessTable`, like any other.
#[repr(C)]
pub struct WitnessTable {
    pub protocol: *const ProtocolDescriptor,
    /// The declaration that conforms.
    pub descriptor: *const TypeDescriptor,
    /// Null, or the only type that this specialized table serves. Then its requirements are not consulted.
    pub specialized_for: *const Metadata,
    /// One for each associated type that the protocol itself declares. Null where no `Member` asks for it.
    pub associated_types: *const *const Type,
    /// The conditions of a conditional conformance.
    pub requirements: *const Requirement,
    pub requirement_count: usize,
    pub slots: [*const c_void; 0],
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RequirementKind {
    /// `constraint`: a `ProtocolDescriptor`.
    Conformance,
    /// `constraint`: a `Type`.
    SameType,
    /// `constraint`: a `Type`.
    Superclass,
    AnyObject,
}

#[repr(C)]
pub struct Requirement {
    pub subject: *const Type,
    pub constraint: *const c_void,
    pub kind: RequirementKind,
}

/// All that a program tells the runtime about itself.
#[repr(C)]
pub struct Image {
    /// Every static `Metadata`.
    pub types: *const *const Metadata,
    pub type_count: usize,
    pub tables: *const *const WitnessTable,
    pub table_count: usize,
    /// The library's `symbol::CAST_CONTAINER`: `(result, value, value's type, result's type) -> succeeded`. May be null
    /// when no cast's target mentions a generic parameter or a `Role::Container`.
    pub cast_container: Option<unsafe extern "C" fn(*mut u8, *const u8, *const Metadata, *const Metadata) -> bool>,
    /// The library's protocol `_Bridged` if any class of the program conforms to it, and then `cast_container` is set.
    pub bridged: *const ProtocolDescriptor,
}

//! Interned, structural, canonical types.

use std::fmt;
use std::hash::{Hash, Hasher};

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::intern::{Interner, Node};
use crate::{DeclId, FunctionIsolation, List, Substitutions};

/// A type. Equal types are the same pointer.
#[derive(Clone, Copy)]
pub struct Ty(&'static Node<TyData>);

pub(crate) struct TyData {
    kind: TyKind,
    flags: TyFlags,
    depth: u16,
    parts: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum TyKind {
    /// A struct, enum or class. `args` are those of every enclosing generic context, outermost first.
    Nominal {
        decl: DeclId,
        args: Substitutions,
    },
    Tuple(List<TupleElement>),
    Function(FunctionType),
    /// `T.Type` for a concrete or generic `T`. With an existential `T` this is `(any P).Type`.
    Metatype(Ty),
    Existential(Existential),
    /// `any P.Type`. The operand is an existential or another existential metatype.
    ExistentialMetatype(Ty),
    Param {
        depth: u16,
        index: u16,
    },
    /// An associated type of a parameter, an opened or opaque type, a variable, or another member.
    Member {
        base: Ty,
        name: Ustr,
    },
    /// The dynamic type of one existential value.
    Opened {
        id: u32,
        existential: Ty,
    },
    /// The `index`th `some` in the result type of `decl`, with the generic arguments of `decl`.
    Opaque {
        decl: DeclId,
        index: u16,
        args: Substitutions,
    },
    /// `Self` in a class.
    DynamicSelf(Ty),
    Builtin(BuiltinType),
    /// The storage of a `weak` variable whose declared (optional) type is the operand.
    Weak(Ty),
    Unowned(Ty),
    /// The storage of an `unowned(unsafe)` variable.
    Unmanaged(Ty),
    /// A counted heap cell.
    Box(Ty),
    /// The argument of a pack parameter. Elements may be expansions.
    Pack(List<Ty>),
    /// `repeat pattern`, as long as the pack `count`.
    PackExpansion {
        pattern: Ty,
        count: Ty,
    },
    /// `Builtin.FixedArray`: values in a row. `count` is an integer or an integer parameter.
    FixedArray {
        count: Ty,
        element: Ty,
    },
    /// The argument of an integer parameter.
    Integer(i64),
    /// A variable of the constraint solver.
    Var(u32),
    /// Stands for a type about which an error has already been reported.
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr)]
pub enum BuiltinType {
    Int1,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Float16,
    Float32,
    Float64,
    Float80,
    RawPointer,
    NativeObject,
    TaggedObject,
}

impl BuiltinType {
    pub fn integer_bits(self) -> Option<u32> {
        match self {
            Self::Int1 => Some(1),
            Self::Int8 => Some(8),
            Self::Int16 => Some(16),
            Self::Int32 => Some(32),
            Self::Int64 => Some(64),
            Self::Int128 => Some(128),
            _ => None,
        }
    }

    pub fn float_bits(self) -> Option<u32> {
        match self {
            Self::Float16 => Some(16),
            Self::Float32 => Some(32),
            Self::Float64 => Some(64),
            Self::Float80 => Some(80),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct TupleElement {
    pub label: Option<Ustr>,
    pub ty: Ty,
}

/// How a parameter, or `self`, is passed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum Ownership {
    #[default]
    Borrowed,
    /// `consuming` or `__owned`.
    Owned,
    InOut,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct FunctionParam {
    /// What the callee receives: the array of a variadic parameter, the function of an autoclosure.
    pub ty: Ty,
    pub ownership: Ownership,
    pub is_variadic: bool,
    pub is_autoclosure: bool,
    /// The function runs on the actor that is passed here.
    pub is_isolated: bool,
    pub is_sending: bool,
}

impl FunctionParam {
    pub fn new(ty: Ty) -> Self {
        Self {
            ty,
            ownership: Ownership::Borrowed,
            is_variadic: false,
            is_autoclosure: false,
            is_isolated: false,
            is_sending: false,
        }
    }

    pub fn is_inout(&self) -> bool {
        self.ownership == Ownership::InOut
    }

    /// The type of one written argument: the element of a variadic parameter, the result of an autoclosure.
    pub fn argument_type(&self) -> Ty {
        match self.ty.kind() {
            TyKind::Nominal { args, .. } if self.is_variadic => args[0],
            TyKind::Function(function) if self.is_autoclosure => function.result,
            _ => self.ty,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum Convention {
    #[default]
    Swift,
    C,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct FunctionType {
    pub params: List<FunctionParam>,
    pub result: Ty,
    /// `Never` when the function does not throw, `any Error` for plain `throws` and `rethrows`.
    pub thrown: Ty,
    pub is_async: bool,
    pub is_escaping: bool,
    pub convention: Convention,
    /// Never set in the type of a declaration; see `Context::isolation`.
    pub isolation: FunctionIsolation,
    pub is_sendable: bool,
    pub has_sending_result: bool,
}

impl FunctionType {
    /// An escaping, synchronous function that does not throw.
    pub fn new(params: impl IntoIterator<Item = FunctionParam>, result: Ty) -> Self {
        let params = params.into_iter().collect();
        Self {
            params,
            result,
            thrown: Ty::never(),
            is_async: false,
            is_escaping: true,
            convention: Convention::Swift,
            isolation: FunctionIsolation::None,
            is_sendable: false,
            has_sending_result: false,
        }
    }

    pub fn throws(&self) -> bool {
        !self.thrown.is_never()
    }
}

/// `Element == Int` in `any Collection<Int>`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct AssociatedConstraint {
    pub name: Ustr,
    pub ty: Ty,
}

/// `any P & Q`. `Context::existential` puts one in canonical form; the default is `Any`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Existential {
    /// Sorted, and without those that another one implies.
    pub protocols: List<DeclId>,
    pub superclass: Option<Ty>,
    /// Whether `AnyObject` is written and not implied. `Context::is_class_bound` gives the whole answer.
    pub any_object: bool,
    pub constraints: List<AssociatedConstraint>,
    /// `~Copyable`.
    pub is_noncopyable: bool,
    /// `~Escapable`.
    pub is_nonescapable: bool,
}

bitflags! {
    /// What a type contains, at any depth.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct TyFlags: u16 {
        const PARAM = 1;
        const MEMBER = 1 << 1;
        const VAR = 1 << 2;
        const ERROR = 1 << 3;
        const OPENED = 1 << 4;
        const OPAQUE = 1 << 5;
        const DYNAMIC_SELF = 1 << 6;
        const PACK = 1 << 7;
        /// A member of a nominal type: an associated type whose inference is under way.
        const PENDING = 1 << 8;
    }
}

static TYPES: Interner<TyData> = Interner::new();

macro_rules! constant {
    ($kind:expr) => {{
        static TY: std::sync::OnceLock<Ty> = std::sync::OnceLock::new();
        *TY.get_or_init(|| Ty::new($kind))
    }};
}

impl Ty {
    pub fn new(kind: TyKind) -> Ty {
        Ty(TYPES.intern(&kind, |known| known.kind == kind, || TyData::new(kind)))
    }

    pub fn kind(self) -> &'static TyKind {
        &self.0.value.kind
    }

    pub fn flags(self) -> TyFlags {
        self.0.value.flags
    }

    /// The height of the type's tree: 1 for a leaf.
    pub fn depth(self) -> usize {
        self.0.value.depth.into()
    }

    /// Sharing keeps a larger type small in memory, but anything that walks it would not end.
    pub const MAX_PARTS: usize = 1 << 16;

    /// The number of nodes in the type's tree.
    pub fn parts(self) -> usize {
        self.0.value.parts as usize
    }

    pub fn too_large_message() -> String {
        format!("this type is too large: written out in full, it has more than {} parts", Ty::MAX_PARTS)
    }

    pub fn void() -> Ty {
        constant!(TyKind::Tuple(List::EMPTY))
    }

    pub fn never() -> Ty {
        constant!(TyKind::Nominal { decl: DeclId::NEVER, args: List::EMPTY })
    }

    pub fn any() -> Ty {
        constant!(TyKind::Existential(Existential::default()))
    }

    pub fn any_object() -> Ty {
        constant!(TyKind::Existential(Existential { any_object: true, ..Existential::default() }))
    }

    pub fn any_error() -> Ty {
        constant!(*Ty::protocol(DeclId::ERROR).kind())
    }

    pub fn error() -> Ty {
        constant!(TyKind::Error)
    }

    /// `Self` in a protocol or a protocol extension.
    pub fn protocol_self() -> Ty {
        constant!(TyKind::Param { depth: 0, index: 0 })
    }

    pub fn nominal(decl: DeclId, args: &[Ty]) -> Ty {
        Ty::new(TyKind::Nominal { decl, args: List::new(args) })
    }

    pub fn optional(wrapped: Ty) -> Ty {
        Ty::nominal(DeclId::OPTIONAL, &[wrapped])
    }

    pub fn array(element: Ty) -> Ty {
        Ty::nominal(DeclId::ARRAY, &[element])
    }

    pub fn dictionary(key: Ty, value: Ty) -> Ty {
        Ty::nominal(DeclId::DICTIONARY, &[key, value])
    }

    /// `any P`.
    pub fn protocol(protocol: DeclId) -> Ty {
        Ty::new(TyKind::Existential(Existential { protocols: List::new(&[protocol]), ..Existential::default() }))
    }

    /// A tuple without labels. One element is that element itself.
    pub fn tuple(elements: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::labeled_tuple(elements.into_iter().map(|ty| TupleElement { label: None, ty }))
    }

    /// One element, labeled or not, is that element itself.
    pub fn labeled_tuple(elements: impl IntoIterator<Item = TupleElement>) -> Ty {
        let elements: List<TupleElement> = elements.into_iter().collect();
        match *elements {
            [only] if !only.ty.is_pack_expansion() => only.ty,
            _ => Ty::new(TyKind::Tuple(elements)),
        }
    }

    pub fn function(function: FunctionType) -> Ty {
        Ty::new(TyKind::Function(function))
    }

    pub fn metatype(instance: Ty) -> Ty {
        Ty::new(TyKind::Metatype(instance))
    }

    pub fn existential_metatype(instance: Ty) -> Ty {
        Ty::new(TyKind::ExistentialMetatype(instance))
    }

    pub fn param(depth: u16, index: u16) -> Ty {
        Ty::new(TyKind::Param { depth, index })
    }

    /// An unreduced member type; `Context::member_type` resolves one.
    pub fn member(base: Ty, name: Ustr) -> Ty {
        Ty::new(TyKind::Member { base, name })
    }

    pub fn builtin(builtin: BuiltinType) -> Ty {
        Ty::new(TyKind::Builtin(builtin))
    }

    pub fn boxed(content: Ty) -> Ty {
        Ty::new(TyKind::Box(content))
    }

    pub fn pack(elements: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::new(TyKind::Pack(elements.into_iter().collect()))
    }

    pub fn expansion(pattern: Ty, count: Ty) -> Ty {
        Ty::new(TyKind::PackExpansion { pattern, count })
    }

    pub fn var(index: u32) -> Ty {
        Ty::new(TyKind::Var(index))
    }

    pub fn has_param(self) -> bool {
        self.flags().contains(TyFlags::PARAM)
    }

    pub fn has_var(self) -> bool {
        self.flags().contains(TyFlags::VAR)
    }

    pub fn has_error(self) -> bool {
        self.flags().contains(TyFlags::ERROR)
    }

    pub fn has_pending(self) -> bool {
        self.flags().contains(TyFlags::PENDING)
    }

    /// Whether this is an associated type whose inference is under way, or a member of one. Anything may hold of it.
    pub fn is_pending(self) -> bool {
        matches!(self.kind(), TyKind::Member { .. }) && self.root().nominal_decl().is_some()
    }

    pub fn has_opened(self) -> bool {
        self.flags().contains(TyFlags::OPENED)
    }

    pub fn has_opaque(self) -> bool {
        self.flags().contains(TyFlags::OPAQUE)
    }

    pub fn has_dynamic_self(self) -> bool {
        self.flags().contains(TyFlags::DYNAMIC_SELF)
    }

    /// Whether the type is fully known at compile time.
    pub fn is_concrete(self) -> bool {
        !self.flags().intersects(TyFlags::PARAM | TyFlags::VAR | TyFlags::OPENED | TyFlags::DYNAMIC_SELF)
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind(), TyKind::Tuple(elements) if elements.is_empty())
    }

    pub fn is_never(self) -> bool {
        self.nominal_decl() == Some(DeclId::NEVER)
    }

    pub fn is_error(self) -> bool {
        matches!(self.kind(), TyKind::Error)
    }

    pub fn is_pack_expansion(self) -> bool {
        matches!(self.kind(), TyKind::PackExpansion { .. })
    }

    /// Whether this is `any P` or `any P.Type`.
    pub fn is_existential(self) -> bool {
        matches!(self.kind(), TyKind::Existential(_) | TyKind::ExistentialMetatype(_))
    }

    /// The type at the bottom of a chain of members.
    pub fn root(self) -> Ty {
        match *self.kind() {
            TyKind::Member { base, .. } => base.root(),
            _ => self,
        }
    }

    /// Whether this is a generic parameter or a chain of members of one.
    pub fn is_type_parameter(self) -> bool {
        matches!(self.root().kind(), TyKind::Param { .. })
    }

    /// Whether this is known only by its requirements: a parameter, an opened or opaque type, or a member of one.
    pub fn is_abstract(self) -> bool {
        matches!(self.root().kind(), TyKind::Param { .. } | TyKind::Opened { .. } | TyKind::Opaque { .. })
    }

    pub fn as_nominal(self) -> Option<(DeclId, Substitutions)> {
        match *self.kind() {
            TyKind::Nominal { decl, args } => Some((decl, args)),
            _ => None,
        }
    }

    pub fn nominal_decl(self) -> Option<DeclId> {
        self.as_nominal().map(|(decl, _)| decl)
    }

    pub fn as_function(self) -> Option<&'static FunctionType> {
        match self.kind() {
            TyKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_tuple(self) -> Option<&'static [TupleElement]> {
        match self.kind() {
            TyKind::Tuple(elements) => Some(elements.as_slice()),
            _ => None,
        }
    }

    pub fn as_existential(self) -> Option<&'static Existential> {
        match self.kind() {
            TyKind::Existential(existential) => Some(existential),
            _ => None,
        }
    }

    /// `T` of `T?`.
    pub fn optional_payload(self) -> Option<Ty> {
        self.as_nominal().filter(|(decl, _)| *decl == DeclId::OPTIONAL).map(|(_, args)| args[0])
    }

    /// `T` of `[T]`.
    pub fn array_element(self) -> Option<Ty> {
        self.as_nominal().filter(|(decl, _)| *decl == DeclId::ARRAY).map(|(_, args)| args[0])
    }

    /// `T` of `T.Type` or `any T.Type`.
    pub fn metatype_instance(self) -> Option<Ty> {
        match *self.kind() {
            TyKind::Metatype(instance) | TyKind::ExistentialMetatype(instance) => Some(instance),
            _ => None,
        }
    }

    /// `T` of `T.Type.Type`, through any number of metatypes. Any other type is unchanged.
    pub fn innermost_instance(self) -> Ty {
        self.metatype_instance().map_or(self, Ty::innermost_instance)
    }
}

impl TyData {
    fn new(kind: TyKind) -> Self {
        let mut flags = match kind {
            TyKind::Param { .. } => TyFlags::PARAM,
            TyKind::Member { base, .. } if base.nominal_decl().is_some() => TyFlags::MEMBER | TyFlags::PENDING,
            TyKind::Member { .. } => TyFlags::MEMBER,
            TyKind::Var(_) => TyFlags::VAR,
            TyKind::Error => TyFlags::ERROR,
            TyKind::Opened { .. } => TyFlags::OPENED,
            TyKind::Opaque { .. } => TyFlags::OPAQUE,
            TyKind::DynamicSelf(_) => TyFlags::DYNAMIC_SELF,
            TyKind::Pack(_) | TyKind::PackExpansion { .. } => TyFlags::PACK,
            _ => TyFlags::empty(),
        };
        let (mut depth, mut parts) = (0, 1u32);
        kind.for_each_child(|child| {
            flags |= child.flags();
            depth = depth.max(child.0.value.depth);
            parts = parts.saturating_add(child.0.value.parts);
        });
        Self { kind, flags, depth: depth.saturating_add(1), parts }
    }
}

impl PartialEq for Ty {
    fn eq(&self, other: &Ty) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Ty {}

impl Hash for Ty {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

//! What the compiler knows of a type's representation. `apus_abi` places the bytes; this adds the registers that
//! hold them and the references to count. A type whose size depends on generic arguments has no layout here.

mod instance;
mod scalar;

use std::cell::{Cell, RefCell};

use apus_abi::{self as abi, EnumLayout, EnumTag, RecordBuilder, Representation};
use apus_sil::Typing;
use apus_types::{BuiltinType, Context, Convention, DeclId, DeclKind, GenericSignature, Ty, TyKind};
use rustc_hash::FxHashMap;
pub use scalar::{Scalar, ScalarKind};

use crate::declarations;

/// A value with more scalars than this stays in memory.
const MOST_SCALARS: usize = 10;
/// A struct that nests more deeply than this contains itself.
const DEEPEST: usize = 400;

/// Layouts are interned for good, like types.
pub type Layout = &'static Fixed;

#[derive(Debug)]
pub struct Fixed {
    pub ty: Ty,
    pub abi: abi::Layout,
    /// None when values stay in memory.
    pub scalars: Option<Vec<Scalar>>,
    pub shape: Shape,
    pub counting: Counting,
}

#[derive(Debug)]
pub enum Shape {
    Leaf,
    Record(Vec<Field>),
    Row { count: usize, element: Layout },
    Enum { tag: EnumTag, payloads: Vec<Option<Layout>> },
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub layout: Layout,
    pub offset: u64,
    /// Where the field's scalars start among the record's.
    pub first_scalar: usize,
}

/// What else a word may hold in place of a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    None,
    Null,
    /// Small and negative numbers.
    Data,
}

/// What copying takes beyond the bits, and destroying undoes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Trivial,
    Strong {
        offset: u64,
        guard: Guard,
    },
    /// The first word holds a weak count.
    Weak,
    OpaqueExistential,
    /// That of each field, `operations` in all.
    Fields {
        operations: usize,
    },
    /// That of the current case's payload.
    Payload,
    /// That of each element of a fixed array.
    Elements,
    /// A noncopyable value with a deinitializer.
    Deinit,
}

impl Counting {
    pub fn operations(self) -> usize {
        match self {
            Counting::Trivial => 0,
            Counting::Fields { operations } => operations,
            _ => 1,
        }
    }
}

impl Fixed {
    pub fn size(&self) -> u64 {
        self.abi.size as u64
    }

    pub fn alignment(&self) -> u64 {
        self.abi.alignment as u64
    }

    pub fn is_direct(&self) -> bool {
        self.scalars.is_some()
    }

    /// The registers of a type whose values are direct.
    pub fn scalars(&self) -> &[Scalar] {
        self.scalars.as_deref().expect("the value fits in registers")
    }

    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Record(fields) => fields,
            _ => &[],
        }
    }

    pub fn cases(&self) -> (EnumTag, &[Option<Layout>]) {
        match &self.shape {
            Shape::Enum { tag, payloads } => (*tag, payloads),
            _ => panic!("the type is not an enum"),
        }
    }

    /// A leaf made of words, one of which may be counted.
    fn words(ty: Ty, abi: abi::Layout, counting: Counting) -> Fixed {
        let scalars = (0..abi.size as u64).step_by(abi::WORD).map(Scalar::pointer).collect();
        Fixed { ty, abi, scalars: Some(scalars), shape: Shape::Leaf, counting }
    }

    fn reference(ty: Ty) -> Fixed {
        Fixed::words(ty, abi::Layout::REFERENCE, STRONG)
    }
}

const STRONG: Counting = Counting::Strong { offset: 0, guard: Guard::None };

#[derive(Default)]
pub struct Layouts {
    known: RefCell<FxHashMap<(Ty, GenericSignature), Option<Layout>>>,
    instances: RefCell<FxHashMap<(Ty, GenericSignature), &'static instance::Instance>>,
    depth: Cell<usize>,
}

impl Layouts {
    fn key(typing: Typing<'_>, ty: Ty) -> (Ty, GenericSignature) {
        (ty, if ty.has_param() { typing.generics } else { GenericSignature::EMPTY })
    }

    pub fn of(&self, typing: Typing<'_>, ty: Ty) -> Option<Layout> {
        let key = Self::key(typing, ty);
        if let Some(&known) = self.known.borrow().get(&key) {
            return known;
        }
        assert!(self.depth.replace(self.depth.get() + 1) < DEEPEST, "a value type contains itself");
        let layout = self.compute(typing, ty).map(|fixed| &*Box::leak(Box::new(fixed)));
        self.depth.set(self.depth.get() - 1);
        self.known.borrow_mut().insert(key, layout);
        layout
    }

    fn compute(&self, typing: Typing<'_>, ty: Ty) -> Option<Fixed> {
        Some(match *ty.kind() {
            TyKind::Builtin(builtin) => builtin_layout(ty, builtin),
            TyKind::Tuple(_) | TyKind::Pack(_) | TyKind::Integer(_) => self.record(typing, ty)?,
            TyKind::PackExpansion { .. } => return None,
            TyKind::FixedArray { count, element } => {
                let (&TyKind::Integer(count), element) = (count.kind(), self.of(typing, element)?) else { return None };
                let count = count.max(0) as usize;
                let is_trivial = element.counting == Counting::Trivial || count == 0;
                let counting = if is_trivial { Counting::Trivial } else { Counting::Elements };
                Fixed {
                    ty,
                    abi: element.abi.repeated(count),
                    scalars: (count == 0).then(Vec::new),
                    shape: Shape::Row { count, element },
                    counting,
                }
            }
            TyKind::Nominal { decl, .. } => match typing.cx.decl(decl).kind {
                DeclKind::Class => Fixed::reference(ty),
                kind => {
                    let fixed =
                        if kind == DeclKind::Enum { self.enumeration(typing, ty) } else { self.record(typing, ty) }?;
                    match declarations::value_deinitializer(typing.cx, decl) {
                        None => fixed,
                        // The deinitializer needs the generic arguments, which only the metadata has.
                        Some(_) if !ty.is_concrete() => return None,
                        Some(_) => Fixed { abi: fixed.abi.trivial(false), counting: Counting::Deinit, ..fixed },
                    }
                }
            },
            TyKind::Function(function) if function.convention == Convention::C => {
                Fixed::words(ty, abi::Layout::RAW_POINTER, Counting::Trivial)
            }
            TyKind::Function(_) => {
                Fixed::words(ty, abi::Layout::FUNCTION, Counting::Strong { offset: 8, guard: Guard::Null })
            }
            TyKind::Metatype(_) => Fixed::words(ty, abi::Layout::METATYPE, Counting::Trivial),
            TyKind::Existential(_) => {
                let representation = declarations::representation(typing, ty);
                let abi =
                    abi::Layout::existential(representation, declarations::existential_protocols(typing.cx, ty).len());
                match representation {
                    Representation::Opaque => {
                        Fixed { ty, abi, scalars: None, shape: Shape::Leaf, counting: Counting::OpaqueExistential }
                    }
                    Representation::Class | Representation::Error => Fixed::words(ty, abi, STRONG),
                }
            }
            TyKind::ExistentialMetatype(_) => {
                let tables = declarations::existential_protocols(typing.cx, ty).len();
                Fixed::words(ty, abi::Layout::existential_metatype(tables), Counting::Trivial)
            }
            TyKind::Weak(referent) => Fixed::words(ty, self.of(typing, referent)?.abi.weak(), Counting::Weak),
            TyKind::Unowned(referent) => Fixed::words(ty, self.of(typing, referent)?.abi, Counting::Weak),
            TyKind::Unmanaged(referent) => {
                Fixed::words(ty, self.of(typing, referent)?.abi.unmanaged(), Counting::Trivial)
            }
            TyKind::Box(_) | TyKind::DynamicSelf(_) => Fixed::reference(ty),
            TyKind::Param { .. } | TyKind::Member { .. } | TyKind::Opened { .. } => {
                return typing.cx.is_class_bound(ty, typing.generics).then(|| Fixed::reference(ty));
            }
            _ => panic!("the type {ty:?} has no representation"),
        })
    }

    fn record(&self, typing: Typing<'_>, ty: Ty) -> Option<Fixed> {
        let mut builder = RecordBuilder::default();
        let mut scalars = Some(Vec::new());
        let mut fields = Vec::new();
        for &field in typing.fields(ty).iter() {
            let layout = self.of(typing, field)?;
            let offset = builder.push(&layout.abi) as u64;
            fields.push(Field { layout, offset, first_scalar: scalars.as_ref().map_or(0, Vec::len) });
            scalars = scalars.zip(layout.scalars.as_ref()).and_then(|(mut all, own)| {
                all.extend(own.iter().map(|&scalar| Scalar { offset: offset + scalar.offset, ..scalar }));
                (all.len() <= MOST_SCALARS).then_some(all)
            });
        }
        let counted: Vec<&Field> = fields.iter().filter(|field| field.layout.counting != Counting::Trivial).collect();
        let counting = match counted[..] {
            [] => Counting::Trivial,
            [&Field { layout: &Fixed { counting: Counting::Strong { offset, guard }, .. }, offset: start, .. }] => {
                Counting::Strong { offset: start + offset, guard }
            }
            _ => Counting::Fields { operations: counted.iter().map(|field| field.layout.counting.operations()).sum() },
        };
        Some(Fixed { ty, abi: builder.finish(), scalars, shape: Shape::Record(fields), counting })
    }

    fn enumeration(&self, typing: Typing<'_>, ty: Ty) -> Option<Fixed> {
        let payloads = self.payloads(typing, ty)?;
        let cases: Vec<_> = payloads.iter().map(|payload| payload.map(|payload| payload.abi)).collect();
        let is_dependent =
            ty.as_nominal().is_some_and(|(decl, args)| !args.is_empty() && self.is_dependent(typing.cx, decl));
        let EnumLayout { layout: abi, tag } = EnumLayout::new(&cases, is_dependent);
        let present = || payloads.iter().flatten();
        let scalars = present()
            .all(|payload| payload.is_direct())
            .then(|| scalar::overlay(present().flat_map(|payload| payload.scalars()).copied(), tag_scalar(tag)))
            .filter(|scalars| scalars.len() <= MOST_SCALARS);
        let counting = enum_counting(tag, &payloads);
        Some(Fixed { ty, abi, scalars, shape: Shape::Enum { tag, payloads }, counting })
    }

    fn payloads(&self, typing: Typing<'_>, ty: Ty) -> Option<Vec<Option<Layout>>> {
        typing
            .payloads(ty)
            .iter()
            .map(|payload| payload.map_or(Some(None), |payload| self.of(typing, payload).map(Some)))
            .collect()
    }

    /// Whether the size of any payload of an enum, as declared, depends on its generic arguments.
    pub fn is_dependent(&self, cx: &Context, decl: DeclId) -> bool {
        let (typing, ty) = declarations::declared_type(cx, decl);
        self.payloads(typing, ty).is_none()
    }
}

/// The integer that tells an enum's cases apart.
pub fn tag_scalar(tag: EnumTag) -> Option<Scalar> {
    match tag {
        EnumTag::None => None,
        EnumTag::Field { offset, bytes, .. } | EnumTag::Niche { offset, bytes, .. } => {
            Some(Scalar::integer(offset, bytes))
        }
    }
}

/// When the empty cases are small numbers in place of the payload's only reference, counting needs no switch.
fn enum_counting(tag: EnumTag, payloads: &[Option<Layout>]) -> Counting {
    if payloads.iter().flatten().all(|payload| payload.counting == Counting::Trivial) {
        return Counting::Trivial;
    }
    if let EnumTag::Niche { offset: niche, bytes: abi::WORD, start, empty_cases, payload_case } = tag
        && let Some(&Fixed { counting: Counting::Strong { offset, guard }, .. }) = payloads[payload_case]
        && offset == niche as u64
    {
        let only_null = guard == Guard::None && (start, empty_cases) == (0, 1);
        return Counting::Strong { offset, guard: if only_null { Guard::Null } else { Guard::Data } };
    }
    Counting::Payload
}

pub fn builtin_kind(builtin: BuiltinType) -> abi::BuiltinKind {
    match builtin {
        BuiltinType::Int1 => abi::BuiltinKind::Int1,
        BuiltinType::Int8 => abi::BuiltinKind::Int8,
        BuiltinType::Int16 => abi::BuiltinKind::Int16,
        BuiltinType::Int32 => abi::BuiltinKind::Int32,
        BuiltinType::Int64 => abi::BuiltinKind::Int64,
        BuiltinType::Int128 => abi::BuiltinKind::Int128,
        BuiltinType::Float16 => abi::BuiltinKind::Float16,
        BuiltinType::Float32 => abi::BuiltinKind::Float32,
        BuiltinType::Float64 => abi::BuiltinKind::Float64,
        BuiltinType::Float80 => abi::BuiltinKind::Float80,
        BuiltinType::RawPointer => abi::BuiltinKind::RawPointer,
        BuiltinType::NativeObject => abi::BuiltinKind::NativeObject,
        BuiltinType::TaggedObject => abi::BuiltinKind::TaggedObject,
    }
}

fn builtin_layout(ty: Ty, builtin: BuiltinType) -> Fixed {
    let abi = builtin_kind(builtin).layout();
    let kind = match builtin {
        BuiltinType::RawPointer => return Fixed::words(ty, abi, Counting::Trivial),
        BuiltinType::NativeObject => return Fixed::reference(ty),
        BuiltinType::TaggedObject => return Fixed::words(ty, abi, Counting::Strong { offset: 0, guard: Guard::Data }),
        BuiltinType::Int1 => ScalarKind::Bit,
        _ if builtin.float_bits().is_some() => ScalarKind::Float,
        _ => ScalarKind::Integer,
    };
    let bytes = builtin.float_bits().map_or(abi.size as u64, |bits| u64::from(bits) / 8);
    let scalars = Some(vec![Scalar { offset: 0, bytes, kind }]);
    Fixed { ty, abi, scalars, shape: Shape::Leaf, counting: Counting::Trivial }
}

//! Metadata for concrete types, and patterns for the others.

use std::mem::offset_of;

use apus_abi::{self as abi, ClassMetadata, Kind, Metadata, function_flags};
use apus_lto::Reference;
use apus_machine::{Linkage, Value};
use apus_sil::Typing;
use apus_types::{
    Context, Convention, DeclKind, Existential, FunctionParam, FunctionType, GenericSignature, List, Ownership, Ty,
    TyKind,
};

use crate::declarations;
use crate::layout::builtin_kind;
use crate::unit::{Demand, Record, Unit};

/// A more deeply nested type shares its declaration's general tables, which ends polymorphic recursion.
const DEEPEST_SPECIALIZED: usize = 8;

/// What the parameters of a pattern stand for.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    parameters: &'s [Ty],
    generics: GenericSignature,
}

impl<'s> Scope<'s> {
    const CONCRETE: Scope<'static> = Scope { parameters: &[], generics: GenericSignature::EMPTY };

    pub fn new(parameters: &'s [Ty], generics: GenericSignature) -> Self {
        Scope { parameters, generics }
    }

    pub fn of(generics: GenericSignature) -> Scope<'static> {
        Scope { parameters: generics.params.iter().map(|param| param.ty()).collect::<List<Ty>>().as_slice(), generics }
    }
}

/// What identifies a type at run time; see `abi::Kind`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Parts {
    kind: u8,
    detail: u32,
    head: Option<Value>,
    arguments: Vec<Value>,
}

/// The type without the distinctions that do not exist at run time.
fn canonical(cx: &Context, ty: Ty) -> Ty {
    let ty = ty.map_children(|child| canonical(cx, child));
    match *ty.kind() {
        TyKind::Function(function) => {
            let params = function.params.map(|param| FunctionParam { is_autoclosure: false, ..param });
            Ty::function(FunctionType { params, is_escaping: true, ..function })
        }
        TyKind::Existential(existential) => {
            let protocols = declarations::existential_protocols(cx, ty).into_iter().collect();
            Ty::new(TyKind::Existential(Existential { protocols, ..existential }))
        }
        _ => ty,
    }
}

fn parameter_letter(param: &FunctionParam) -> char {
    match param.ownership {
        _ if param.is_variadic => 'v',
        Ownership::Borrowed => '-',
        Ownership::Owned => 'o',
        Ownership::InOut => 'i',
    }
}

impl Unit<'_> {
    pub fn static_metadata(&mut self, ty: Ty) -> Value {
        let known = |unit: &Self, ty| unit.records.metadata.get(&ty).copied();
        if let Some(metadata) = known(self, ty).or_else(|| known(self, canonical(self.cx, ty))) {
            return metadata;
        }
        let ty = canonical(self.cx, ty);
        if let Some(imported) = self.imported(Reference::Metadata(ty)) {
            return imported;
        }
        let record = match ty.nominal_decl().filter(|&decl| self.cx.is_class(decl)) {
            Some(class) => Record::with_tail::<ClassMetadata>(self.vtable_slots(class).len()),
            None => Record::of::<Metadata>(),
        };
        let metadata = self.open_shared_record(
            Reference::Metadata(ty),
            &format!("metadata of {}", ty.display(self.cx)),
            record.writable(),
        );
        self.records.metadata.insert(ty, metadata);
        self.later(move |unit| unit.define_metadata(ty, metadata));
        metadata
    }

    fn define_metadata(&mut self, ty: Ty, metadata: Value) {
        let typing = Typing::new(self.cx, GenericSignature::EMPTY);
        let layout = self.layouts.of(typing, ty).expect("a concrete type has a layout").abi;
        let parts = self.parts(ty, Scope::CONCRETE);
        for (offset, value) in self.type_fields(&parts, if layout.is_trivial { abi::Type::TRIVIAL } else { 0 }) {
            self.records.put(metadata, offset, value);
        }
        let sizes = [
            (offset_of!(Metadata, size), layout.size),
            (offset_of!(Metadata, stride), layout.stride()),
            (offset_of!(Metadata, alignment), layout.alignment),
        ];
        for (offset, size) in sizes {
            self.records.put(metadata, offset, self.module.word(size as u64));
        }
        if let TyKind::Box(_) = ty.kind() {
            let destroy = self.runtime(abi::Entry::DestroyBox).pointer;
            self.records.put(metadata, offset_of!(abi::Type, destroy), destroy);
        }
        let Some((decl, arguments)) = ty.as_nominal() else { return };
        if self.is_specialized(ty) {
            // The runtime finds these when it looks inside a value, and so never instantiates them.
            for field in self.field_types(typing, ty).into_iter().flatten() {
                self.static_metadata(field);
            }
            self.offer_conformances(decl, Some(ty));
        } else if !arguments.is_empty() {
            self.demand(Demand::Unspecialized(decl));
        }
        if self.cx.is_class(decl) {
            if let Some(superclass) = declarations::superclass(typing, ty) {
                let superclass = self.static_metadata(superclass);
                self.records.put(metadata, offset_of!(ClassMetadata, superclass), superclass);
            }
            self.fill_destroy(ty, metadata, offset_of!(abi::Type, destroy));
            self.fill_vtable(ty, metadata, offset_of!(ClassMetadata, vtable));
        }
    }

    /// Whether this use of a generic type has tables of its own.
    pub(super) fn is_specialized(&self, ty: Ty) -> bool {
        let is_generic = ty.as_nominal().is_some_and(|(_, arguments)| {
            !arguments.is_empty() && arguments.iter().all(|argument| argument.as_pack().is_none())
        });
        is_generic && self.options.optimizes() && ty.is_concrete() && ty.depth() <= DEEPEST_SPECIALIZED
    }

    pub(super) fn canonical(&self, ty: Ty) -> Ty {
        canonical(self.cx, ty)
    }

    /// The metadata of a concrete type, and otherwise a recipe for it.
    pub fn pattern(&mut self, ty: Ty, scope: Scope<'_>) -> Value {
        if ty.is_concrete() {
            return self.static_metadata(ty);
        }
        if !self.linking.defines_records() {
            let reference =
                Reference::Pattern { ty, parameters: List::new(scope.parameters), generics: scope.generics };
            return self.imported(reference).expect("the pattern is in another object");
        }
        let parts = self.parts(ty, scope);
        if let Some(&known) = self.records.patterns.get(&parts) {
            return known;
        }
        let record = self.pattern_record(&parts);
        let name = format!("pattern {}", ty.display_in(self.cx, scope.generics));
        let pattern = self.module.add_global(&name, record.finish(), 8, Linkage::Internal, false);
        self.records.patterns.insert(parts, pattern);
        pattern
    }

    fn pattern_record(&self, parts: &Parts) -> Record {
        let mut record = Record::of::<abi::Type>().writable();
        self.type_fields(parts, abi::Type::PATTERN).into_iter().for_each(|(offset, value)| record.put(offset, value));
        record
    }

    /// Patterns are never compared, so each symbol gets a record of its own.
    pub fn export_pattern(&mut self, reference: Reference, ty: Ty, scope: Scope<'_>) {
        let parts = self.parts(ty, scope);
        self.open_shared_record(reference, "pattern", self.pattern_record(&parts));
    }

    /// Says that the runtime may be asked to make the metadata of `ty`.
    pub fn note_instantiation(&mut self, ty: Ty) {
        ty.walk(&mut |part| {
            if let Some(decl) = part.nominal_decl().filter(|_| !part.is_concrete()) {
                self.demand(Demand::Unspecialized(decl));
            }
            !part.is_concrete()
        });
    }

    pub fn note_cast(&mut self, target: Ty) {
        let is_container = |decl| self.role(decl) == abi::Role::Container;
        if target.contains(|part| part.is_abstract() || part.nominal_decl().is_some_and(is_container)) {
            self.demand(Demand::ContainerCast);
        }
    }

    fn type_fields(&self, parts: &Parts, flags: u8) -> [(usize, Value); 6] {
        let module = self.module;
        [
            (offset_of!(abi::Type, kind), module.int(8, parts.kind.into())),
            (offset_of!(abi::Type, flags), module.int(8, flags.into())),
            (offset_of!(abi::Type, argument_count), module.int(16, parts.arguments.len() as u64)),
            (offset_of!(abi::Type, detail), module.int(32, parts.detail.into())),
            (offset_of!(abi::Type, head), parts.head.unwrap_or(module.null())),
            (offset_of!(abi::Type, arguments), self.array(&parts.arguments)),
        ]
    }

    fn parts(&mut self, ty: Ty, scope: Scope<'_>) -> Parts {
        let cx = self.cx;
        let (kind, detail, head) = match *ty.kind() {
            TyKind::Builtin(builtin) => (Kind::Builtin, builtin_kind(builtin) as u32, None),
            TyKind::Nominal { decl, .. } => {
                self.reach(decl);
                let kind = match cx.decl(decl).kind {
                    DeclKind::Class => Kind::Class,
                    DeclKind::Enum => Kind::Enum,
                    _ => Kind::Struct,
                };
                (kind, 0, Some(self.type_descriptor(decl)))
            }
            TyKind::Tuple(elements) => {
                let labels: String = elements
                    .iter()
                    .flat_map(|element| [element.label.map_or("", |label| label.as_str()), ":"])
                    .collect();
                (Kind::Tuple, 0, (labels.len() > elements.len()).then(|| self.string(labels.into())))
            }
            TyKind::Function(function) => {
                let letters: String = function.params.iter().map(parameter_letter).collect();
                let flags = [
                    (function.is_async, function_flags::ASYNC),
                    (function.convention == Convention::C, function_flags::C),
                ];
                let flags = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum();
                (Kind::Function, flags, letters.contains(|letter| letter != '-').then(|| self.string(letters.into())))
            }
            TyKind::Existential(_) => (Kind::Existential, 0, Some(self.existential_shape(canonical(cx, ty)))),
            TyKind::Metatype(_) => (Kind::Metatype, 0, None),
            TyKind::ExistentialMetatype(_) => (Kind::ExistentialMetatype, 0, None),
            TyKind::Weak(_) => (Kind::Weak, 0, None),
            TyKind::Unowned(_) => (Kind::Unowned, 0, None),
            TyKind::Unmanaged(_) => (Kind::Unmanaged, 0, None),
            TyKind::Box(_) => (Kind::Box, 0, None),
            TyKind::FixedArray { .. } => (Kind::FixedArray, 0, None),
            TyKind::Pack(_) => (Kind::Pack, 0, None),
            TyKind::PackExpansion { .. } => (Kind::Expansion, 0, None),
            TyKind::Integer(value) => (Kind::Integer, 0, Some(self.module.word(value as u64))),
            TyKind::Param { .. } | TyKind::Opened { .. } => {
                let index =
                    scope.parameters.iter().position(|&parameter| parameter == ty).expect("the parameter is in scope");
                return Parts { kind: Kind::Parameter as u8, detail: index as u32, head: None, arguments: Vec::new() };
            }
            TyKind::Member { base, name } => {
                let member =
                    cx.associated_type_of(base, name, scope.generics).expect("the base has the associated type");
                let protocol = cx.parent_nominal(member).expect("an associated type belongs to a protocol");
                let index =
                    cx.associated_types(protocol).iter().position(|&declared| declared == member).unwrap_or_default();
                self.demand(Demand::AssociatedType(member));
                (Kind::Member, index as u32, Some(self.protocol_descriptor(protocol)))
            }
            _ => panic!("the type {} has no metadata", ty.display(cx)),
        };
        let mut arguments = Vec::new();
        ty.kind().for_each_child(|child| arguments.push(self.pattern(child, scope)));
        Parts { kind: kind as u8, detail, head, arguments }
    }
}

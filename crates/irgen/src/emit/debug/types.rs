//! Swift's types in the terms of C, which every debugger knows.
//!
//! An enum with payloads is a structure whose cases overlap, with the member `$case`; `printers.py` picks the live
//! one. A reference is a pointer to the object. A value of run-time size is shown as an empty structure.

use std::hash::{BuildHasher, Hash};

use apus_abi::{EnumTag, Representation};
use apus_machine::{Dwarf, Encoding, Node};
use apus_sil::Typing;
use apus_types::{BuiltinType, DeclId, GenericSignature, Known, ModuleId, Ty, TyKind};
use rustc_hash::FxBuildHasher;

use crate::declarations;
use crate::emit::TAIL_OFFSET;
use crate::emit::enums::tag_number;
use crate::layout::{Layout, Layouts, ScalarKind, Shape, tag_scalar};

/// What a reference leads to is left out past this depth, since types can nest without end that way.
const DEEPEST: usize = 8;

pub fn hash(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

pub struct Describer<'d> {
    dwarf: &'d Dwarf,
    layouts: &'d Layouts,
    typing: Typing<'d>,
}

impl<'d> Describer<'d> {
    pub fn new(dwarf: &'d Dwarf, layouts: &'d Layouts, typing: Typing<'d>) -> Self {
        Describer { dwarf, layouts, typing }
    }

    fn layout(&self, ty: Ty) -> Option<Layout> {
        self.layouts.of(self.typing, ty)
    }

    fn name(&self, ty: Ty) -> String {
        apus_sil::print_type(self.typing, ty)
    }

    pub fn describe(&self, ty: Ty) -> Node {
        let Some(layout) = self.layout(ty) else { return self.structure(ty, 0, Vec::new) };
        if let Some(encoding) = self.encoding(layout) {
            return self.dwarf.number(&self.name(ty), layout.size(), encoding);
        }
        match (&layout.shape, ty.kind()) {
            (Shape::Record(_), _) => self.structure(ty, layout.abi.stride() as u64, || self.fields(layout)),
            (Shape::Enum { tag, payloads }, _) if payloads.iter().all(Option::is_none) && layout.size() > 0 => {
                self.cases(layout, *tag, &self.name(ty))
            }
            (Shape::Enum { .. }, _) => self.structure(ty, layout.abi.stride() as u64, || self.payloads(layout)),
            (&Shape::Row { count, element }, _) => {
                self.dwarf.array(self.describe(element.ty), count as u64, layout.size())
            }
            (_, &(TyKind::Weak(referent) | TyKind::Unowned(referent) | TyKind::Unmanaged(referent))) => {
                self.describe(referent)
            }
            (_, TyKind::Existential(_)) => self.existential(layout),
            (_, TyKind::Function(_)) if layout.size() > 8 => self.words(ty, &["$entries", "$context"]),
            _ if layout.size() == 8 => self.dwarf.pointer((ty.depth() <= DEEPEST).then(|| self.pointee(ty)).flatten()),
            _ => self.structure(ty, layout.size(), || {
                let words = self.dwarf.array(self.dwarf.pointer(None), layout.size() / 8, layout.size());
                vec![self.dwarf.member("words", words, 0, 8 * layout.size())]
            }),
        }
    }

    /// Stands for a value of a generic parameter's type.
    pub fn generic(&self, ty: Ty) -> Node {
        self.words(ty, &["$address", "$metadata"])
    }

    fn words(&self, ty: Ty, names: &[&str]) -> Node {
        let word = |(name, index): (&&str, u64)| self.dwarf.member(name, self.dwarf.pointer(None), 64 * index, 64);
        self.structure(ty, 8 * names.len() as u64, || names.iter().zip(0..).map(word).collect())
    }

    /// The printers tell the representations apart by the name of the first word.
    fn existential(&self, layout: Layout) -> Node {
        let mut names = match declarations::representation(self.typing, layout.ty) {
            Representation::Opaque => vec!["$buffer", "$buffer1", "$buffer2", "$metadata"],
            Representation::Class => vec!["$object"],
            Representation::Error => vec!["$error"],
        };
        names.resize(layout.size() as usize / 8, "$table");
        self.words(layout.ty, &names)
    }

    fn structure(&self, ty: Ty, size: u64, members: impl FnOnce() -> Vec<Node>) -> Node {
        let key = (hash(ty), size);
        if let Some(&known) = self.dwarf.known.borrow().get(&key) {
            return known;
        }
        let forward = self.dwarf.forward();
        self.dwarf.known.borrow_mut().insert(key, forward);
        self.dwarf.structure(forward, &self.name(ty), size, &members());
        forward
    }

    fn member(&self, name: &str, layout: Layout, offset: u64) -> Node {
        self.dwarf.member(name, self.describe(layout.ty), 8 * offset, 8 * layout.size())
    }

    /// How to read a machine number, or one of the library's wrappers of one.
    fn encoding(&self, layout: Layout) -> Option<Encoding> {
        let (cx, ty) = (self.typing.cx, layout.ty);
        let machine = match layout.fields() {
            [only] if ty.nominal_decl().is_some_and(|decl| decl.module == ModuleId::SWIFT) => only.layout,
            _ => layout,
        };
        let &TyKind::Builtin(builtin) = machine.ty.kind() else { return None };
        let is_signed =
            || cx.library_decl("SignedInteger").is_some_and(|it| cx.conforms(ty, it, GenericSignature::EMPTY));
        match machine.scalars()[0].kind {
            ScalarKind::Pointer => None,
            ScalarKind::Float => Some(Encoding::Float),
            _ if builtin == BuiltinType::Int1 => Some(Encoding::Boolean),
            _ => Some(if is_signed() { Encoding::Signed } else { Encoding::Unsigned }),
        }
    }

    fn fields(&self, layout: Layout) -> Vec<Node> {
        let (cx, ty) = (self.typing.cx, layout.ty);
        let name = |index: usize| match (ty.as_tuple(), ty.nominal_decl()) {
            (Some(elements), _) => elements[index].label.map_or(format!("_{index}"), |label| label.to_string()),
            (None, decl) => {
                decl.map(|decl| cx.decl(cx.stored_properties(decl)[index]).name.to_string()).unwrap_or_default()
            }
        };
        let fields = layout.fields().iter().enumerate();
        let mut members: Vec<Node> =
            fields.map(|(index, field)| self.member(&name(index), field.layout, field.offset)).collect();
        // A collection's elements are in no field, so this gives their type.
        if let Some((name, element)) = self.elements(ty).filter(|_| ty.depth() <= DEEPEST) {
            members.push(self.dwarf.member(name, self.dwarf.array(self.describe(element), 0, 0), 0, 0));
        }
        members
    }

    /// What a collection stores, under the name by which the printers know how.
    fn elements(&self, collection: Ty) -> Option<(&'static str, Ty)> {
        let (decl, arguments) = collection.as_nominal()?;
        let (name, element) = match decl {
            DeclId::ARRAY => ("$element", arguments[0]),
            DeclId::DICTIONARY => ("$entry", Ty::tuple(arguments.iter().copied())),
            _ if self.typing.cx.is_known(decl, Known::Set) => ("$member", arguments[0]),
            _ => return None,
        };
        match self.layout(element) {
            Some(_) => Some((name, element)),
            None => (decl == DeclId::ARRAY).then_some(("$generic_element", Ty::void())),
        }
    }

    fn case_names(&self, layout: Layout) -> impl Iterator<Item = &'static str> {
        let cx = self.typing.cx;
        let cases: &[DeclId] = layout.ty.nominal_decl().map_or(&[], |decl| cx.enum_cases(decl));
        cases.iter().map(move |&case| cx.decl(case).name.as_str())
    }

    fn cases(&self, layout: Layout, tag: EnumTag, name: &str) -> Node {
        let numbered =
            self.case_names(layout).enumerate().filter_map(|(case, name)| Some((name, tag_number(tag, case)? as u64)));
        self.dwarf.enumeration(name, tag_scalar(tag).map_or(1, |tag| tag.bytes), &numbered.collect::<Vec<_>>())
    }

    fn payloads(&self, layout: Layout) -> Vec<Node> {
        let (tag, payloads) = layout.cases();
        let shift = if let EnumTag::Field { shift, .. } = tag { u64::from(shift) } else { 0 };
        let case = tag_scalar(tag).map(|it| {
            self.dwarf.member("$case", self.cases(layout, tag, ""), 8 * it.offset + shift, 8 * it.bytes - shift)
        });
        let payloads =
            self.case_names(layout).zip(payloads).filter_map(|(name, payload)| Some(self.member(name, (*payload)?, 0)));
        case.into_iter().chain(payloads).collect()
    }

    /// The box or object that a reference leads to, with as many of its properties as have fixed places.
    fn pointee(&self, ty: Ty) -> Option<Node> {
        let (cx, typing) = (self.typing.cx, self.typing);
        if let TyKind::Box(content) = *ty.kind() {
            let layout = self.layout(content)?;
            return Some(
                self.structure(ty, TAIL_OFFSET + layout.size(), || vec![self.member("$value", layout, TAIL_OFFSET)]),
            );
        }
        let instance = self.layouts.instance(typing, ty, ty.nominal_decl().filter(|&decl| cx.is_class(decl))?);
        let placed = || instance.properties.iter();
        let end = placed().last().map_or(instance.header, |(_, (offset, layout))| offset + layout.size());
        let members =
            || placed().map(|(&it, &(offset, layout))| self.member(&cx.decl(it).name, layout, offset)).collect();
        Some(self.structure(ty, end, members))
    }
}

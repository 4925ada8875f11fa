//! Structs and unions.
//!
//! A field that Swift would put where C does is a stored property. Any other (of a union, a bit field, one that is
//! packed) is computed from the bytes, which *filler* properties hold. Fillers also stand for tail padding, as Swift
//! would reuse it, and are floating point exactly where C passes those bytes in a vector register.

use std::ops::Range;

use clang::{Entity, EntityKind, Type, TypeKind};

use crate::renames::swift_name;
use crate::translate::Output;
use crate::types::{Imported, Position, Types};

struct Field {
    /// `None` for an anonymous struct or union, whose own fields follow it in the list.
    name: Option<String>,
    ty: Imported,
    /// From the start of the record.
    bits: Range<usize>,
    alignment: usize,
    is_bit_field: bool,
    /// Whether it belongs to an anonymous member.
    is_indirect: bool,
}

impl Field {
    fn bytes(&self) -> Range<usize> {
        self.bits.start / 8..self.bits.end / 8
    }
}

/// With `has_function`, a function has the same name, so calls of that name must also find the initializers.
pub(crate) fn translate<'tu>(
    definition: Entity<'tu>,
    name: &str,
    has_function: bool,
    types: &Types<'tu>,
    out: &mut Output,
) -> Option<()> {
    let record = definition.get_type()?;
    let (size, alignment) = (record.get_sizeof().ok()?, record.get_alignof().ok()?);
    let is_union = definition.get_kind() == EntityKind::UnionDecl;
    let mut fields = Vec::new();
    let is_complete = add_fields(record, 0, false, types, &mut fields);
    let fits = |field: &Field| {
        !is_union
            && !field.is_bit_field
            && !field.is_indirect
            && field.name.is_some()
            && field.alignment <= alignment
            && field.bytes().start.is_multiple_of(field.alignment)
    };
    // Some stored property must give the struct its alignment; fillers alone always do.
    let is_aligned =
        fields.iter().any(|field| fits(field) && field.alignment == alignment) && !is_passed_as_bytes(record);
    let is_stored = |field: &Field| is_aligned && fits(field);

    out.line(format!("@frozen public struct `{name}` {{"));
    let mut filler = Filler { record, alignment, count: 0 };
    let mut end = 0;
    for field in fields.iter().filter(|field| is_stored(field)) {
        let gap = end..field.bytes().start;
        let holds_data =
            !is_complete || fields.iter().any(|other| other.bits.start < gap.end * 8 && gap.start * 8 < other.bits.end);
        if holds_data || gap.start.next_multiple_of(field.alignment) != gap.end {
            filler.fill(gap, out);
        }
        out.line(format!("  public var `{}`: {}", field.name.as_deref()?, field.ty.spelled(Position::Outermost)));
        end = field.bytes().end;
    }
    filler.fill(end..size, out);
    fields.iter().filter(|field| !is_stored(field)).for_each(|field| computed_property(field, out));
    out.line("  public init() { self = _zeroedC() }");

    let direct: Vec<&Field> = fields.iter().filter(|field| !field.is_indirect).collect();
    let mut lists: Vec<&[&Field]> = if is_union { direct.chunks(1).collect() } else { vec![&direct] };
    lists.retain(|list| !list.is_empty() && (is_union || is_complete));
    let starts_zeroed = filler.count > 0 || !direct.iter().all(|field| is_stored(field));
    lists.iter().for_each(|list| memberwise_initializer(list, starts_zeroed, out));
    out.line("}");
    if has_function {
        out.line(format!("public func `{name}`(_: () = ()) -> `{name}` {{ .init() }}"));
        for list in lists {
            let arguments = (0..)
                .zip(list)
                .map(|(n, field)| field.name.as_ref().map_or(format!("a{n}"), |label| format!("`{label}`: a{n}")));
            let arguments = arguments.collect::<Vec<_>>().join(", ");
            out.line(format!("public func `{name}`({}) -> `{name}` {{ .init({arguments}) }}", parameters(list)));
        }
    }
    Some(())
}

/// Adds the fields that Swift can express, and tells whether that is all of them.
fn add_fields<'tu>(
    record: Type<'tu>,
    base: usize,
    is_indirect: bool,
    types: &Types<'tu>,
    fields: &mut Vec<Field>,
) -> bool {
    let mut is_complete = true;
    for entity in record.get_canonical_type().get_fields().unwrap_or_default() {
        let Some((c_type, offset)) = entity.get_type().zip(entity.get_offset_of_field().ok()) else { return false };
        let is_anonymous = c_type.get_declaration().is_some_and(|declaration| declaration.is_anonymous_record_decl());
        let name = swift_name(entity).or_else(|| entity.get_name()).filter(|_| !is_anonymous);
        let canonical = c_type.get_canonical_type();
        let imported = types.import(c_type).filter(|ty| ty.text != "Swift.CVaListPointer");
        let (Some(ty), Ok(size), Ok(alignment)) = (imported, canonical.get_sizeof(), canonical.get_alignof()) else {
            is_complete = false;
            continue;
        };
        let width = entity.get_bit_field_width();
        if name.is_some() || is_anonymous {
            let bits = base + offset..base + offset + width.unwrap_or(size * 8);
            fields.push(Field { name, ty, bits, alignment, is_bit_field: width.is_some(), is_indirect });
        }
        if is_anonymous {
            add_fields(c_type, base + offset, true, types, fields);
        }
    }
    is_complete
}

fn computed_property(field: &Field, out: &mut Output) {
    let Some(name) = &field.name else { return };
    let ty = field.ty.spelled(Position::Outermost);
    let place = format!("{}..<{}", field.bits.start, field.bits.end);
    let read = match field.ty.text.as_str() {
        _ if !field.is_bit_field => format!("_loadC(self, {})", field.bytes().start),
        "Swift.Bool" => format!("_loadCBits(self, {place}) as Swift.UInt8 != 0"),
        text if text.starts_with("Swift.") => format!("_loadCBits(self, {place})"),
        _ => format!("Swift.unsafeBitCast(_loadCBits(self, {place}) as {ty}.RawValue, to: {ty}.self)"),
    };
    out.line(format!("  public var `{name}`: {ty} {{ get {{ {read} }} set {{ {} }} }}", write(field, "newValue")));
}

/// A statement that stores into the bytes of a field.
fn write(field: &Field, value: &str) -> String {
    let integer = match field.ty.text.as_str() {
        _ if !field.is_bit_field => {
            return format!(
                "_storeC(&self, {}, {value} as {})",
                field.bytes().start,
                field.ty.spelled(Position::Nested)
            );
        }
        "Swift.Bool" => format!("{value} ? 1 : 0"),
        text if text.starts_with("Swift.") => value.to_owned(),
        _ => format!("{value}.rawValue"),
    };
    format!("_storeCBits(&self, {}..<{}, {integer})", field.bits.start, field.bits.end)
}

fn parameters(fields: &[&Field]) -> String {
    let parameter = |(n, field): (usize, &&Field)| {
        let label = field.name.as_ref().map_or("_".to_owned(), |name| format!("`{name}`"));
        format!("{label} a{n}: {}", field.ty.spelled(Position::Outermost))
    };
    fields.iter().enumerate().map(parameter).collect::<Vec<_>>().join(", ")
}

fn memberwise_initializer(fields: &[&Field], starts_zeroed: bool, out: &mut Output) {
    let assignments = (0..).zip(fields).map(|(n, field)| match &field.name {
        Some(name) => format!("self.`{name}` = a{n}"),
        None => write(field, &format!("a{n}")),
    });
    let statements: Vec<String> =
        starts_zeroed.then(|| "self.init()".to_owned()).into_iter().chain(assignments).collect();
    out.line(format!("  public init({}) {{ {} }}", parameters(fields), statements.join("; ")));
}

struct Filler<'tu> {
    record: Type<'tu>,
    alignment: usize,
    count: usize,
}

impl Filler<'_> {
    /// Covers the bytes with few properties, each as aligned as its place and the record allow.
    fn fill(&mut self, mut bytes: Range<usize>, out: &mut Output) {
        let is_in_registers = self.record.get_sizeof().is_ok_and(|size| size <= 16);
        while !bytes.is_empty() {
            let fits =
                |&width: &usize| width <= self.alignment && width <= bytes.len() && bytes.start.is_multiple_of(width);
            let width = [16, 8, 4, 2].into_iter().find(fits).unwrap_or(1);
            let word = bytes.start / 8 * 8;
            let is_vector =
                is_in_registers && !is_passed_as_bytes(self.record) && !has_integer(self.record, 0, word..word + 8);
            let mut ty = match width {
                2 if is_vector => "Swift.Float16".to_owned(),
                4 if is_vector => "Swift.Float".to_owned(),
                8 if is_vector => "Swift.Double".to_owned(),
                _ => format!("Swift.UInt{}", width * 8),
            };
            let mut length = width;
            while !is_in_registers && width == self.alignment && length * 2 <= bytes.len() {
                (ty, length) = (format!("_CPair<{ty}>"), length * 2);
            }
            out.line(format!("  var _filler{}: {ty}", self.count));
            self.count += 1;
            bytes.start += length;
        }
    }
}

/// C passes a small record with a misaligned field or a `long double` in memory, which no Swift struct of its size
/// would be. It crosses to the glue as plain bytes instead.
pub(crate) fn is_passed_as_bytes(ty: Type) -> bool {
    let ty = ty.get_canonical_type();
    ty.get_kind() == TypeKind::Record && ty.get_sizeof().is_ok_and(|size| size <= 16) && is_irregular(ty, 0)
}

/// Whether a function has such a parameter or result.
pub(crate) fn passes_bytes(function: Type) -> bool {
    function.get_argument_types().into_iter().flatten().chain(function.get_result_type()).any(is_passed_as_bytes)
}

fn is_irregular(ty: Type, offset: usize) -> bool {
    let ty = ty.get_canonical_type();
    match ty.get_kind() {
        TypeKind::Record => {
            ty.get_fields().unwrap_or_default().into_iter().filter(|field| !field.is_bit_field()).any(|field| {
                field
                    .get_type()
                    .is_some_and(|ty| is_irregular(ty, offset + field.get_offset_of_field().unwrap_or(0) / 8))
            })
        }
        TypeKind::ConstantArray => ty.get_element_type().is_some_and(|element| is_irregular(element, offset)),
        TypeKind::LongDouble => true,
        _ => ty.get_alignof().is_ok_and(|alignment| !offset.is_multiple_of(alignment)),
    }
}

/// Whether a small value that starts at `offset` has anything but floating point within `bytes`.
fn has_integer(ty: Type, offset: usize, bytes: Range<usize>) -> bool {
    let ty = ty.get_canonical_type();
    let size = ty.get_sizeof().unwrap_or(0);
    match ty.get_kind() {
        _ if offset >= bytes.end || offset + size <= bytes.start => false,
        TypeKind::Float16 | TypeKind::Float | TypeKind::Double => false,
        TypeKind::Record => ty.get_fields().unwrap_or_default().into_iter().any(|field| {
            let start = offset + field.get_offset_of_field().unwrap_or(0) / 8;
            match field.is_bit_field() {
                true => bytes.contains(&start),
                false => field.get_type().is_some_and(|ty| has_integer(ty, start, bytes.clone())),
            }
        }),
        TypeKind::ConstantArray => ty.get_element_type().is_some_and(|element| {
            let count = ty.get_size().unwrap_or(0);
            (0..count).any(|index| has_integer(element, offset + index * (size / count), bytes.clone()))
        }),
        _ => true,
    }
}

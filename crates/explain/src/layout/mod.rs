//! `--layout`: where the bytes of a type go.

mod written_type;

use std::cmp::Reverse;
use std::fmt;

use apus_abi::{EnumTag, Object, RecordBuilder, Representation, WORD};
use apus_irgen::ledger::{self, Counting, Layout, Layouts, Shape};
use apus_sil::{Typing, print_type};
use apus_types::{Context, GenericSignature, Known, ModuleId, Ty, TyKind};
use serde::Serialize;

use crate::Outcome;

/// The fields of the program's own structs are shown within those that hold them, to this depth.
const DEEPEST: usize = 3;
const MOST_DRAWN: u64 = 256;
const DRAWN_IN_A_ROW: usize = 32;
const PADDING: &str = "(padding)";

#[derive(Serialize)]
pub struct Drawing {
    #[serde(rename = "type")]
    name: String,
    size: u64,
    stride: u64,
    alignment: u64,
    /// For a class: the size of what a reference leads to, which is what the fields describe.
    #[serde(skip_serializing_if = "Option::is_none")]
    instance_size: Option<u64>,
    fields: Vec<Row>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    offset: u64,
    size: u64,
    name: String,
    /// How many fields it is within.
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    out_of_line: Option<String>,
}

struct Draughtsman<'a> {
    typing: Typing<'a>,
    layouts: Layouts,
    rows: Vec<Row>,
    notes: Vec<String>,
}

/// A field's name, offset and layout.
type Member = (String, u64, Layout);

pub fn draw(cx: &Context, written: &str) -> Outcome<Drawing> {
    let typing = Typing::new(cx, GenericSignature::EMPTY);
    let ty = typing.lower(written_type::resolve(cx, written)?);
    let mut this = Draughtsman { typing, layouts: Layouts::default(), rows: Vec::new(), notes: Vec::new() };
    let layout = this.layouts.of(typing, ty).ok_or_else(|| format!("'{written}' has no fixed layout"))?;
    let (size, stride, mut instance_size) = (layout.size(), layout.abi.stride() as u64, None);
    match (&layout.shape, this.instance(ty)) {
        (_, Some((header, members, end))) => {
            this.row(0, header, "(header: class, counts and flags)", 0, None);
            this.record(&members, header, end.next_multiple_of(Object::ALIGNMENT as u64), 0);
            instance_size = Some(end);
        }
        (Shape::Record(_), _) => {
            this.record(&this.members(layout, 0), 0, if size == 0 { 0 } else { stride }, 0);
            this.notes
                .extend(this.out_of_line(layout).filter(|_| is_library(ty)).map(|it| format!("Out of line: {it}.")));
        }
        (Shape::Enum { tag, payloads }, _) => this.cases(layout, *tag, payloads),
        _ => this.words(layout),
    }
    let (name, Draughtsman { rows: fields, notes, .. }) = (print_type(typing, ty), this);
    Ok(Drawing { name, size, stride, alignment: layout.alignment(), instance_size, fields, notes })
}

fn is_library(ty: Ty) -> bool {
    ty.nominal_decl().is_some_and(|decl| decl.module == ModuleId::SWIFT)
}

impl Draughtsman<'_> {
    fn row(&mut self, offset: u64, size: u64, name: &str, depth: usize, out_of_line: Option<String>) {
        self.rows.push(Row { offset, size, name: name.to_owned(), depth, out_of_line });
    }

    fn members(&self, layout: Layout, start: u64) -> Vec<Member> {
        let (cx, ty) = (self.typing.cx, layout.ty);
        let name = |index: usize| match ty.nominal_decl() {
            Some(decl) => cx.decl(cx.stored_properties(decl)[index]).name.to_string(),
            None => ty.as_tuple().and_then(|it| it[index].label).map_or(index.to_string(), |label| label.to_string()),
        };
        layout.fields().iter().enumerate().map(|(index, it)| (name(index), start + it.offset, it.layout)).collect()
    }

    /// The size of a class's header, its properties, and where they end.
    fn instance(&self, class: Ty) -> Option<(u64, Vec<Member>, u64)> {
        let (cx, decl) = (self.typing.cx, class.nominal_decl().filter(|&decl| self.typing.cx.is_class(decl))?);
        let instance = self.layouts.instance(self.typing, class, decl);
        let members =
            instance.properties.iter().map(|(&it, &(offset, layout))| (cx.decl(it).name.to_string(), offset, layout));
        Some((instance.header, members.collect(), instance.size?))
    }

    /// Fields that lie from `start` to `end`, and the padding between them.
    fn record(&mut self, members: &[Member], start: u64, end: u64, depth: usize) {
        let mut used = start;
        for &(ref name, offset, layout) in members {
            self.pad(used, offset, depth);
            let opens = depth < DEEPEST && !layout.fields().is_empty() && !is_library(layout.ty);
            let out_of_line = self.out_of_line(layout).filter(|_| !opens);
            self.row(
                offset,
                layout.size(),
                &format!("{name}: {}", print_type(self.typing, layout.ty)),
                depth,
                out_of_line,
            );
            used = offset + layout.size();
            if opens {
                self.record(&self.members(layout, offset), offset, used, depth + 1);
            }
        }
        self.pad(used, end, depth);
        if depth == 0 {
            self.suggest_order(members, start, end);
        }
    }

    fn pad(&mut self, from: u64, to: u64, depth: usize) {
        if from < to {
            self.row(from, to - from, PADDING, depth, None);
        }
    }

    fn suggest_order(&mut self, members: &[Member], start: u64, end: u64) {
        let mut sorted: Vec<&Member> = members.iter().collect();
        sorted.sort_by_key(|(.., layout)| (Reverse(layout.alignment()), layout.abi.stride() as u64 - layout.size()));
        let mut record = if start == 0 { RecordBuilder::default() } else { RecordBuilder::instance(start as usize) };
        sorted.iter().for_each(|(.., layout)| _ = record.push(&layout.abi));
        let packed = record.finish();
        let room = if start == 0 { packed.stride() } else { packed.size.next_multiple_of(Object::ALIGNMENT) };
        if (room as u64) < end {
            let names: Vec<&str> = sorted.iter().map(|(name, ..)| name.as_str()).collect();
            self.notes
                .push(format!("fix: in the order {}, each takes {room} bytes rather than {end}.", names.join(", ")));
        }
    }

    fn cases(&mut self, layout: Layout, tag: EnumTag, payloads: &[Option<Layout>]) {
        let cx = self.typing.cx;
        let room = payloads.iter().flatten().map(|payload| payload.size()).max().unwrap_or_default();
        if room > 0 {
            self.row(0, room, "(payload)", 0, None);
        }
        for (&case, payload) in
            layout.ty.nominal_decl().map_or(&[][..], |decl| cx.enum_cases(decl)).iter().zip(payloads)
        {
            if let Some(payload) = *payload {
                let name = format!("case {}: {}", cx.decl(case).name, print_type(self.typing, payload.ty));
                self.row(0, payload.size(), &name, 1, self.out_of_line(payload));
            }
        }
        match ledger::tag_scalar(tag) {
            Some(place) if place.offset >= room => self.row(place.offset, place.bytes, "(which case)", 0, None),
            Some(place) => self.notes.push(format!(
                "The case takes no room: it is in bit patterns that no payload has, in the {} bytes at {}.",
                place.bytes, place.offset
            )),
            None => {}
        }
        self.pad(layout.size(), layout.size().next_multiple_of(layout.alignment()), 0);
    }

    /// A type that has no fields of its own.
    fn words(&mut self, layout: Layout) {
        let word = WORD as u64;
        let parts: &[(&str, u64)] = match layout.ty.kind() {
            TyKind::Existential(_) => match ledger::representation(self.typing, layout.ty) {
                Representation::Opaque => &[("(the value, or a reference to its box)", 3 * word), ("(its type)", word)],
                Representation::Class | Representation::Error => &[("(reference)", word)],
            },
            TyKind::Function(_) if layout.size() > word => &[("(code)", word), ("(reference to the captures)", word)],
            _ => &[("(value)", layout.size())],
        };
        let mut offset = 0;
        for &(name, size) in parts {
            self.row(offset, size, name, 0, None);
            offset += size;
        }
        (offset..layout.size()).step_by(WORD).for_each(|offset| self.row(offset, word, "(witness table)", 0, None));
        self.notes.extend(self.out_of_line(layout).map(|storage| format!("Out of line: {storage}.")));
    }

    /// What a value keeps on the heap.
    fn out_of_line(&self, layout: Layout) -> Option<String> {
        let (cx, ty) = (self.typing.cx, layout.ty.optional_payload().unwrap_or(layout.ty));
        let size_of = |ty| self.layouts.of(self.typing, ty).map_or(0, |layout| layout.abi.stride());
        if let Some((.., size)) = self.instance(ty) {
            return Some(format!("an object of at least {size} bytes"));
        }
        Some(match (ty.kind(), ty.array_element()) {
            _ if matches!(layout.counting, Counting::Trivial) => return None,
            (_, Some(element)) => format!("the elements, {} bytes each", size_of(element)),
            _ if ty.nominal_decl().is_some_and(|it| cx.is_known(it, Known::String)) => {
                "text of more than 15 bytes".into()
            }
            (&TyKind::Box(content), _) => format!("a box of {} bytes", Object::SIZE + size_of(content)),
            (TyKind::Function(_), _) => "the captures, if it has any".into(),
            _ if layout.counting == Counting::OpaqueExistential => "a value of more than 24 bytes".into(),
            _ if layout.counting == Counting::Weak => "an object that it does not keep alive".into(),
            _ => "storage that is counted".into(),
        })
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Drawing { name, size, stride, alignment, .. } = self;
        writeln!(f, "{name}: size {size}, stride {stride}, alignment {alignment}")?;
        if let Some(size) = self.instance_size {
            writeln!(f, "It is a reference to an object of {size} bytes:")?;
        }
        writeln!(f, "\n    offset  size")?;
        let (mut bytes, mut letters) = (Vec::new(), ('a'..='z').cycle());
        for Row { offset, size, name, depth, out_of_line } in &self.fields {
            let letter = match depth {
                0 if name == PADDING => '.',
                0 => letters.next().unwrap_or_default(),
                _ => ' ',
            };
            if *depth == 0 || name == PADDING {
                let (start, end) = (*offset.min(&MOST_DRAWN) as usize, MOST_DRAWN.min(offset + size) as usize);
                bytes.resize(end.max(bytes.len()), '.');
                bytes[start..end].fill(if *depth == 0 { letter } else { '.' });
            }
            let storage = out_of_line.as_ref().map(|storage| format!("  -> {storage}")).unwrap_or_default();
            writeln!(f, "  {letter}{offset:7}{size:6}  {}{name}{storage}", "  ".repeat(*depth))?;
        }
        writeln!(f)?;
        for (number, row) in bytes.chunks(DRAWN_IN_A_ROW).enumerate() {
            let words: Vec<String> = row.chunks(WORD).map(String::from_iter).collect();
            writeln!(f, "{:10}  |{}|", number * DRAWN_IN_A_ROW, words.join("|"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

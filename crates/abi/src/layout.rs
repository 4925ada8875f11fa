//! Where the parts of a value go. The sizes are swiftc's; the bit patterns of enums are not.

use crate::{Representation, WORD};

/// No object or code is at an address below this.
const LOWEST_ADDRESS: u64 = 4096;
/// Spare bits are looked for in this many leading bytes.
const SPARE_BYTES: usize = 64;

/// Bit patterns that no value has: the integer of `bytes` bytes at `offset` is never in `start..start + count`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Niche {
    pub offset: usize,
    pub bytes: usize,
    pub start: u64,
    pub count: u64,
}

impl Niche {
    const NONE: Self = Self { offset: 0, bytes: 0, start: 0, count: 0 };

    const fn address(offset: usize, count: u64) -> Self {
        Self { offset, bytes: WORD, start: 0, count }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Layout {
    pub size: usize,
    pub alignment: usize,
    /// Whether copying only copies bits and destroying does nothing.
    pub is_trivial: bool,
    pub niche: Niche,
    /// For each byte, how many of its high bits are padding or always zero. Bytes past `size` count as 8.
    spare: [u8; SPARE_BYTES],
}

impl Layout {
    pub const EMPTY: Self = Self::plain(0, 1);
    pub const BOOL: Self =
        Self::scalar(1).with_niche(Niche { offset: 0, bytes: 1, start: 2, count: 254 }).sparing(0, 7);
    pub const RAW_POINTER: Self = Self::scalar(WORD).with_niche(Niche::address(0, 1));
    pub const METATYPE: Self = Self::scalar(WORD).with_niche(Niche::address(0, LOWEST_ADDRESS)).sparing(WORD - 1, 8);
    /// A class instance, box or `any Error`.
    pub const REFERENCE: Self = Self::METATYPE.trivial(false);
    pub const TAGGED_REFERENCE: Self = Self::REFERENCE.sparing(WORD - 1, 0);
    pub const FUNCTION: Self = Self::words(2).with_niche(Niche::address(0, LOWEST_ADDRESS));

    /// An integer or floating-point number.
    pub const fn scalar(bytes: usize) -> Self {
        Self::plain(bytes, bytes)
    }

    /// Trivial bytes of which every pattern is a value.
    pub const fn plain(size: usize, alignment: usize) -> Self {
        let mut spare = [8; SPARE_BYTES];
        let mut index = 0;
        while index < size && index < SPARE_BYTES {
            spare[index] = 0;
            index += 1;
        }
        Self { size, alignment, is_trivial: true, niche: Niche::NONE, spare }
    }

    pub const fn existential(representation: Representation, tables: usize) -> Self {
        match representation {
            Representation::Opaque => Self::words(4 + tables).with_niche(Niche::address(3 * WORD, LOWEST_ADDRESS)),
            Representation::Class => Self::existential_metatype(tables).trivial(false),
            Representation::Error => Self::REFERENCE,
        }
    }

    pub const fn existential_metatype(tables: usize) -> Self {
        Self::words(1 + tables).with_niche(Self::METATYPE.niche).sparing(WORD - 1, 8).trivial(true)
    }

    /// Weak storage for an optional reference laid out as `self`. Unowned storage is laid out as `self` itself.
    pub const fn weak(&self) -> Self {
        Self::words(self.size / WORD)
    }

    /// `unowned(unsafe)` storage for a reference laid out as `self`.
    pub const fn unmanaged(&self) -> Self {
        self.trivial(true)
    }

    /// `count` values in a row. As in C, even none are aligned.
    pub const fn repeated(&self, count: usize) -> Self {
        if count == 0 {
            return Self::plain(0, self.alignment);
        }
        Self::plain(self.stride() * count, self.alignment).with_niche(self.niche).trivial(self.is_trivial)
    }

    pub const fn stride(&self) -> usize {
        if self.size == 0 { 1 } else { self.size.next_multiple_of(self.alignment) }
    }

    /// Where a value goes that follows `bytes` of something else.
    pub const fn offset_after(&self, bytes: usize) -> usize {
        bytes.next_multiple_of(self.alignment)
    }

    /// Whether an existential holds a value in its own buffer.
    pub const fn fits_inline(&self) -> bool {
        Self::fits_buffer(self.size, self.alignment)
    }

    pub const fn fits_buffer(size: usize, alignment: usize) -> bool {
        size <= 3 * WORD && alignment <= WORD
    }

    pub const fn trivial(mut self, is_trivial: bool) -> Self {
        self.is_trivial = is_trivial;
        self
    }

    const fn words(count: usize) -> Self {
        Self::plain(count * WORD, WORD).trivial(false)
    }

    const fn with_niche(mut self, niche: Niche) -> Self {
        self.niche = niche;
        self
    }

    const fn sparing(mut self, byte: usize, bits: u8) -> Self {
        if byte < SPARE_BYTES {
            self.spare[byte] = bits;
        }
        self
    }
}

/// Lays out a struct, tuple or class instance: fields in order, each free to use the tail padding of the one before.
#[derive(Clone)]
pub struct RecordBuilder(Layout);

impl Default for RecordBuilder {
    fn default() -> Self {
        Self(Layout::EMPTY)
    }
}

impl RecordBuilder {
    /// Continues an object whose header and inherited fields take `size` bytes.
    pub const fn instance(size: usize) -> Self {
        Self(Layout::plain(size, WORD))
    }

    /// Adds a field and returns its offset.
    pub fn push(&mut self, field: &Layout) -> usize {
        let record = &mut self.0;
        let offset = field.offset_after(record.size);
        record.size = offset + field.size;
        record.alignment = record.alignment.max(field.alignment);
        record.is_trivial &= field.is_trivial;
        if field.niche.count > record.niche.count {
            record.niche = Niche { offset: offset + field.niche.offset, ..field.niche };
        }
        for (spare, bits) in record.spare.iter_mut().skip(offset).zip(field.spare) {
            *spare = bits;
        }
        offset
    }

    pub const fn finish(self) -> Layout {
        self.0
    }
}

/// How an enum records its case. Cases are numbered in declaration order, and every payload is at offset zero.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EnumTag {
    /// There is at most one case.
    None,
    /// The integer of `bytes` bytes at `offset`, shifted right by `shift`, is the case.
    ///
    /// Unless the enum `is_dependent`, this may lie inside a payload. Its bits are then set after the payload is
    /// stored and cleared before it is used, and the low `shift` bits belong to the payload.
    Field { offset: usize, bytes: usize, shift: u32 },
    /// The integer of `bytes` bytes at `offset` is `start + n` for the `n`th of the `empty_cases` other cases, and
    /// anything else for `payload_case`.
    Niche { offset: usize, bytes: usize, start: u64, empty_cases: usize, payload_case: usize },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct EnumLayout {
    pub layout: Layout,
    pub tag: EnumTag,
}

impl EnumLayout {
    /// `cases` holds each payload, which is `Layout::REFERENCE` for an indirect case. `is_dependent` says whether the
    /// layout of any payload, as declared, depends on generic arguments.
    pub fn new(cases: &[Option<Layout>], is_dependent: bool) -> Self {
        if let [] | [_] = cases {
            return Self { layout: cases.first().copied().flatten().unwrap_or(Layout::EMPTY), tag: EnumTag::None };
        }
        let payloads = cases.iter().enumerate().filter_map(|(index, case)| Some((index, case.as_ref()?)));
        let mut sized = payloads.clone().filter(|(_, payload)| is_dependent || payload.size > 0);
        let union = payloads.fold(Layout::EMPTY, |union, (_, payload)| overlay(union, payload));
        match (sized.next(), sized.next()) {
            (Some((index, payload)), None) => Self::single_payload(union, index, payload.niche, cases.len()),
            (Some(_), Some(_)) if !is_dependent => {
                Self::in_spare_bits(union, cases.len()).unwrap_or_else(|| Self::appending_tag(union, cases.len()))
            }
            _ => Self::appending_tag(union, cases.len()),
        }
    }

    fn single_payload(union: Layout, payload_case: usize, niche: Niche, cases: usize) -> Self {
        let opaque = Layout::plain(union.size, union.alignment).trivial(union.is_trivial);
        let empty_cases = cases - 1;
        let Some(count) = niche.count.checked_sub(empty_cases as u64) else {
            let tagged = Self::appending_tag(opaque, cases);
            return Self { layout: tagged.layout.with_niche(Niche::NONE), ..tagged };
        };
        let Niche { offset, bytes, start, .. } = niche;
        Self {
            layout: opaque.with_niche(Niche { offset, bytes, start: start + empty_cases as u64, count }),
            tag: EnumTag::Niche { offset, bytes, start, empty_cases, payload_case },
        }
    }

    fn in_spare_bits(union: Layout, cases: usize) -> Option<Self> {
        let (offset, &bits) = union.spare.iter().enumerate().take(union.size).max_by_key(|&(_, bits)| bits)?;
        (cases <= 1 << bits).then(|| Self::with_field(union, offset, 1, 8 - u32::from(bits), cases))
    }

    fn appending_tag(union: Layout, cases: usize) -> Self {
        let bytes = match cases {
            ..=0x100 => 1,
            0x101..=0x1_0000 => 2,
            _ => 4,
        };
        let alignment = if union.size == 0 { union.alignment.max(bytes) } else { union.alignment };
        let layout = Layout::plain(union.size + bytes, alignment).trivial(union.is_trivial);
        Self::with_field(layout, union.size, bytes, 0, cases)
    }

    fn with_field(layout: Layout, offset: usize, bytes: usize, shift: u32, cases: usize) -> Self {
        let start = (cases as u64) << shift;
        let niche = Niche { offset, bytes, start, count: (1 << (8 * bytes)) - start };
        let highest_byte = ((start - 1) >> (8 * (bytes - 1))) as u8;
        Self {
            layout: layout.with_niche(niche).sparing(offset + bytes - 1, highest_byte.leading_zeros() as u8),
            tag: EnumTag::Field { offset, bytes, shift },
        }
    }
}

/// Room for either of two values.
fn overlay(mut union: Layout, payload: &Layout) -> Layout {
    union.size = union.size.max(payload.size);
    union.alignment = union.alignment.max(payload.alignment);
    union.is_trivial &= payload.is_trivial;
    for (spare, bits) in union.spare.iter_mut().zip(payload.spare) {
        *spare = bits.min(*spare);
    }
    union
}

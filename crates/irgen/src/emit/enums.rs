//! Making enums, telling their cases apart and taking out their payloads.

use apus_abi::{Entry, EnumTag};
use apus_machine::{Block, IntPredicate, Value};
use apus_types::Ty;

use super::{Access, Emitter, Val};
use crate::layout::{Layout, Scalar, ScalarKind, tag_scalar};

/// The bits that mark a case: those of `mask`, in the integer `place`.
#[derive(Clone, Copy)]
struct Mark {
    place: Scalar,
    mask: u128,
    bits: u128,
}

/// Where a switch goes.
#[derive(Clone, Copy)]
pub struct Arms<'s> {
    pub listed: &'s [(usize, Block)],
    /// For all other cases, if there are any.
    pub rest: Option<Block>,
}

/// The number in an enum's tag for `case`. None when any other number means it.
pub(super) fn tag_number(tag: EnumTag, case: usize) -> Option<u128> {
    match tag {
        EnumTag::None => None,
        EnumTag::Field { .. } => Some(case as u128),
        EnumTag::Niche { payload_case, .. } if case == payload_case => None,
        EnumTag::Niche { start, payload_case, .. } => {
            Some(u128::from(start) + (case - usize::from(case > payload_case)) as u128)
        }
    }
}

fn mark(tag: EnumTag, case: usize) -> Option<Mark> {
    let place = tag_scalar(tag)?;
    let shift = if let EnumTag::Field { shift, .. } = tag { shift } else { 0 };
    let mask = (u128::MAX >> (128 - 8 * place.bytes)) >> shift << shift;
    Some(Mark { place, mask, bits: tag_number(tag, case)? << shift })
}

impl Emitter<'_, '_> {
    /// Builds an enum from the bits of its payload.
    pub fn make_enum(&mut self, ty: Ty, case: u32, payload: Option<&Val>) -> Val {
        let Some(layout) = self.direct(ty) else {
            let slot = self.slot(ty);
            if let (Some(payload), Some(payload_type)) = (payload, self.typing.payload(ty, case)) {
                self.store(payload, payload_type, slot, Access::default());
            }
            self.set_case(slot, ty, case);
            return Val::Memory(slot);
        };
        let (tag, payloads) = layout.cases();
        let mut values = match payload.zip(payloads[case as usize]) {
            Some((payload, own)) => {
                let values = self.scalars(payload, own);
                self.repack(own.scalars(), &values, layout.scalars())
            }
            None => self.repack(&[], &[], layout.scalars()),
        };
        if let Some(mark) = mark(tag, case as usize) {
            self.mark_scalars(layout, &mut values, mark);
        }
        Val::Scalars(layout, values)
    }

    /// Makes an enum of memory that already holds the case's payload, if it has one.
    pub fn set_case(&mut self, address: Value, ty: Ty, case: u32) {
        match self.layout(ty) {
            Some(layout) => {
                mark(layout.cases().0, case as usize).into_iter().for_each(|mark| self.mark_memory(address, mark))
            }
            None => {
                let metadata = self.metadata(ty);
                self.runtime(Entry::SetEnumCase, &[address, self.module.word(case.into()), metadata]);
            }
        }
    }

    fn mark_scalars(&self, layout: Layout, values: &mut [Value], mark: Mark) {
        for (scalar, value) in layout.scalars().iter().zip(values).filter(|(scalar, _)| scalar.overlaps(mark.place)) {
            let shift = 8 * (mark.place.offset - scalar.offset);
            let integer = scalar.integer_type(self.module);
            let kept = self.b.and(self.b.reinterpret(*value, integer), integer.constant(!(mark.mask << shift)));
            *value = self.b.reinterpret(self.b.or(kept, integer.constant(mark.bits << shift)), value.ty());
        }
    }

    fn mark_memory(&self, address: Value, mark: Mark) {
        let (integer, address) = (mark.place.integer_type(self.module), self.b.offset(address, mark.place.offset));
        let shares_bytes = mark.mask & 1 == 0;
        let kept = match shares_bytes {
            true => self.b.and(self.b.load(integer, address, 1), integer.constant(!mark.mask)),
            false => integer.zero(),
        };
        self.b.store(self.b.or(kept, integer.constant(mark.bits)), address, 1);
    }

    /// The payload of the case that an enum is known to hold.
    pub fn payload(&mut self, val: &Val, ty: Ty, case: u32) -> Val {
        match self.layout(ty) {
            Some(layout) => self.fixed_payload(val, layout, case as usize),
            None => val.clone(),
        }
    }

    pub fn fixed_payload(&mut self, val: &Val, layout: Layout, case: usize) -> Val {
        let (tag, payloads) = layout.cases();
        let payload = payloads[case].expect("the case has a payload");
        let inner_mark = mark(tag, case).filter(|mark| mark.bits != 0 && mark.place.offset < payload.size());
        let clear = inner_mark.map(|mark| Mark { bits: 0, ..mark });
        match (val, clear) {
            (Val::Memory(_), None) => val.clone(),
            (Val::Memory(address), Some(clear)) => {
                let slot = self.fixed_slot(payload);
                self.b.copy_bytes(slot, *address, self.module.word(payload.size()), payload.alignment());
                self.mark_memory(slot, clear);
                Val::Memory(slot)
            }
            _ => {
                let mut values = self.scalars(val, layout);
                if let Some(clear) = clear {
                    self.mark_scalars(layout, &mut values, clear);
                }
                Val::Scalars(payload, self.repack(layout.scalars(), &values, payload.scalars()))
            }
        }
    }

    /// The number that `tag_number` gives for each case. It stays a pointer when it is one.
    fn read_tag(&mut self, val: &Val, layout: Layout, access: Access) -> Option<Value> {
        let tag = layout.cases().0;
        let mut place = tag_scalar(tag)?;
        if layout
            .scalars
            .iter()
            .flatten()
            .any(|scalar| scalar.kind == ScalarKind::Pointer && scalar.has_bytes_of(place))
        {
            place.kind = ScalarKind::Pointer;
        }
        let number = self.part(val, place);
        if let Val::Memory(_) = val {
            self.tag(number, access.tag);
        }
        Some(if let EnumTag::Field { shift, .. } = tag { self.b.shift_right(number, shift.into()) } else { number })
    }

    pub fn case_index(&mut self, val: &Val, ty: Ty, access: Access) -> Value {
        let Some(layout) = self.layout(ty) else {
            let metadata = self.metadata(ty);
            return self.runtime(Entry::EnumCase, &[val.address(), metadata]);
        };
        let word = |number: usize| self.module.word(number as u64);
        let Some(number) = self.read_tag(val, layout, access) else { return word(0) };
        let number = self.b.reinterpret(number, self.module.integer(64));
        let EnumTag::Niche { start, empty_cases, payload_case, .. } = layout.cases().0 else { return number };
        let nth = self.b.sub(number, self.module.word(start));
        let is_later = self.b.compare(IntPredicate::AboveOrEqual, nth, word(payload_case));
        let empty_case = self.b.add(nth, self.b.resize(is_later, nth.ty(), false));
        self.b.select(self.b.below(nth, word(empty_cases)), empty_case, word(payload_case))
    }

    /// Ends the block with a jump to the arm of the enum's case.
    pub fn switch_enum(&mut self, val: &Val, ty: Ty, arms: Arms<'_>, access: Access) {
        match self.layout(ty) {
            Some(layout) => self.switch_fixed(val, layout, arms, access),
            None => {
                let case = self.case_index(val, ty, access);
                self.switch_on(Some(case), arms, |case| Some(case as u128));
            }
        }
    }

    pub fn switch_fixed(&mut self, val: &Val, layout: Layout, arms: Arms<'_>, access: Access) {
        let (number, tag) = (self.read_tag(val, layout, access), layout.cases().0);
        // The case with a niche's payload has no number, so it must be the default, and the others must be listed.
        if let (EnumTag::Niche { payload_case, empty_cases, .. }, Some(rest)) = (tag, arms.rest)
            && arms.listed.iter().any(|&(case, _)| case == payload_case)
        {
            let mut all: Vec<(usize, Block)> = (0..=empty_cases).map(|case| (case, rest)).collect();
            arms.listed.iter().for_each(|&arm| all[arm.0] = arm);
            return self.switch_on(number, Arms { listed: &all, rest: None }, |case| tag_number(tag, case));
        }
        self.switch_on(number, arms, |case| tag_number(tag, case));
    }

    fn switch_on(&mut self, number: Option<Value>, arms: Arms<'_>, number_of: impl Fn(usize) -> Option<u128>) {
        let Some(last) = arms.rest.or(arms.listed.last().map(|arm| arm.1)) else { return self.b.unreachable() };
        let Some(number) = number else { return self.b.jump(last) };
        let unnumbered = arms.listed.iter().find(|arm| number_of(arm.0).is_none()).map(|arm| arm.1);
        // A switch that lists every case needs no range check before its jump table.
        let is_table = arms.listed.len() > 3 && self.optimizes();
        let default = unnumbered.or(arms.rest).unwrap_or_else(|| if is_table { self.dead_end() } else { last });
        let integer = self.module.integer(number.ty().bits());
        let others = arms.listed.iter().filter(|arm| arm.1 != default);
        let cases: Vec<(Value, Block)> =
            others.filter_map(|&(case, target)| Some((integer.constant(number_of(case)?), target))).collect();
        match cases[..] {
            [] => self.b.jump(default),
            [(case, target)] => {
                _ = self.b.branch(self.b.equal(number, self.b.reinterpret(case, number.ty())), target, default)
            }
            _ => self.b.switch(self.b.reinterpret(number, integer), &cases, default),
        }
    }

    /// A block that is never reached.
    pub fn dead_end(&self) -> Block {
        let (current, block) = (self.b.block(), self.module.add_block(self.function));
        self.b.enter(block);
        self.b.unreachable();
        self.b.enter(current);
        block
    }
}

//! Yield-once coroutines, as two functions.
//!
//! The first half keeps its slots in a frame that the caller provides. At the yield it saves there what the rest of
//! the body needs, with a pointer to a function made of that rest, and returns the address of the yielded value.

use std::mem::offset_of;

use apus_sil::{self as sil, Call};
use cranelift_entity::EntitySet;
use smallvec::smallvec;

use super::Translator;
use crate::convention::{Abi, Passing};

use crate::emit::{Emitter, Fact, Frame, Outputs, Returned, Val};
use crate::llvm::{Linkage, Value};

impl Translator<'_, '_, '_> {
    fn resume_abi(&self) -> Abi {
        Abi::procedure(&self.e.unit.layouts, self.e.typing, vec![Passing::ADDRESS])
    }

    pub(super) fn begin_apply(&mut self, call: &Call, args: &[sil::Value], yielded: sil::Value, token: sil::Value) {
        let frame = self.e.buffer(Frame::SIZE, Frame::ALIGNMENT);
        let address = match self.prepare(call, args) {
            Some(call) => {
                let outputs = Outputs { frame: Some(frame), ..Outputs::default() };
                self.e.call(call.pointer, &call.abi, &call.args, &call.hidden, outputs).scalars[0]
            }
            None => frame,
        };
        self.bind_borrowed(yielded, Val::Memory(address));
        self.values[token] = Some(Val::Memory(frame));
    }

    pub(super) fn end_apply(&mut self, token: sil::Value) {
        let frame = self.val(token);
        let resume = self.e.load_pointer(frame.address(), offset_of!(Frame, resume));
        self.e.call(resume, &self.resume_abi(), &[frame], &[], Outputs::default());
    }

    /// Ends the first half at the yield that is instruction `index` of `block`.
    pub(super) fn suspend(&mut self, block: sil::Block, index: usize) {
        let frame = self.outputs.frame.expect("only a coroutine yields");
        let yielded = self.e.spill(&self.val(self.body.blocks[block].insts[index].args[0]));
        let mut live: Vec<(sil::Value, Val)> =
            self.live_after(block, index).into_iter().map(|value| (value, self.val(value))).collect();
        let mut known = self.e.facts.clone();

        let saved: Vec<Value> = variable_scalars(&mut live, &mut known).map(|value| *value).collect();
        let size = |value: Value| u64::from(value.ty().bits()).div_ceil(64) * 8;
        let area = self.e.buffer(saved.iter().map(|value| size(*value)).sum(), 8);
        self.e.store_word(area, frame, offset_of!(Frame, saved));

        let (module, abi) = (self.e.module, self.resume_abi());
        let name = format!("resume {}", apus_sil::function_name(self.e.unit.cx, self.function.id));
        let resume = self.e.unit.add_function(&name, &abi, Linkage::Internal);
        let mut offset = 0;
        let mut offsets = Vec::new();
        for value in &saved {
            self.e.b.store(*value, self.e.b.offset(area, offset), 8);
            offsets.push(offset);
            offset += size(*value);
        }
        self.e.store_word(resume, frame, offset_of!(Frame, resume));
        self.e.return_with(self.abi, Returned { scalars: smallvec![yielded], threw: module.int(1, 0) });

        let (function, flow) = (self.function, self.flow);
        Emitter::define(self.e.unit, resume, function.signature.generics, |e| {
            let frame = resume.parameter(0);
            let area = e.load_pointer(frame, offset_of!(Frame, saved));
            for (value, offset) in variable_scalars(&mut live, &mut known).zip(offsets) {
                *value = e.b.load(value.ty(), e.b.offset(area, offset), 8);
            }
            e.facts = known;
            let mut rest =
                Translator::new(e, function, flow, &abi, Outputs { frame: Some(frame), ..Outputs::default() });
            for (value, val) in live {
                rest.values[value] = Some(val);
            }
            rest.run_from(block, index + 1);
        });
    }

    /// The values that are defined before an instruction and used after it.
    fn live_after(&self, start: sil::Block, index: usize) -> Vec<sil::Value> {
        let (mut used, mut defined) = (Vec::new(), EntitySet::new());
        let (mut pending, mut seen) = (vec![(start, index + 1)], EntitySet::new());
        while let Some((block, first)) = pending.pop() {
            let data = &self.body.blocks[block];
            for inst in &data.insts[first..] {
                used.extend(inst.args.iter().copied());
                defined.extend(inst.results.iter().copied());
            }
            used.extend(data.terminator.args.iter().copied());
            for &next in data.terminator.targets.iter().filter(|&&next| seen.insert(next)) {
                defined.extend(self.body.blocks[next].params.iter().copied());
                pending.push((next, 0));
            }
        }
        used.retain(|&value| defined.insert(value));
        used
    }
}

/// Every scalar among values and facts that is not a constant.
fn variable_scalars<'v>(
    live: &'v mut [(sil::Value, Val)],
    known: &'v mut [(Fact, Value)],
) -> impl Iterator<Item = &'v mut Value> {
    let scalars = live.iter_mut().flat_map(|(_, val)| match val {
        Val::Scalars(_, scalars) => &mut scalars[..],
        Val::Memory(address) => std::slice::from_mut(address),
        Val::Metatype(_) => &mut [],
    });
    scalars.chain(known.iter_mut().map(|(_, value)| value)).filter(|value| !value.is_constant())
}

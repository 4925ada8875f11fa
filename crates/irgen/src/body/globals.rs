//! Lazy globals. One whose initializer only stores constants starts with them instead, and is never checked.

use apus_abi::Entry;
use apus_sil::{self as sil, Exit, FunctionId, Op};

use super::{Flow, Translator};
use crate::emit::{Odds, Outputs, Val};
use crate::layout::{Layout, ScalarKind};
use crate::llvm::Value;
use crate::unit::Region;

/// The value of a token whose initializer has run.
const DONE: u64 = 1;

/// Whether an initializer only computes values and stores them in globals.
fn is_straightforward(body: &sil::Body) -> bool {
    let entry = &body.blocks[sil::Body::ENTRY];
    let is_simple = |inst: &sil::Inst| match inst.op {
        Op::Builtin(op, _) => op.is_pure(),
        Op::Integer(_) | Op::Float(_) | Op::Bytes(_) | Op::Aggregate(_) | Op::Enum(..) => true,
        Op::Field(_) | Op::Destructure | Op::GlobalAddr(_) | Op::Store(sil::StoreMode::Initialize) => true,
        _ => false,
    };
    entry.terminator.exit == Exit::Return && entry.insts.iter().all(is_simple)
}

impl Translator<'_, '_, '_> {
    pub(super) fn once(&mut self, initializer: FunctionId) {
        if self.is_static(initializer) {
            return;
        }
        let e = &mut *self.e;
        let Some(function) = e.unit.function(initializer) else { return e.trap_missing(initializer) };
        let token = e.unit.once_token(initializer);
        let state = e.tagged(e.b.load(e.module.integer(64), token, 8), Region::Once);
        let is_pending = e.b.not(e.b.equal(state, e.module.word(DONE)));
        e.when(is_pending, Odds::Rare, |e| _ = e.runtime(Entry::Once, &[token, function.pointer]));
    }

    fn is_static(&mut self, initializer: FunctionId) -> bool {
        if let Some(&known) = self.e.unit.records.static_initializers.get(&initializer) {
            return known;
        }
        let function = self.e.unit.program.function(initializer).filter(|function| is_straightforward(&function.body));
        let stores = function.and_then(|function| self.constant_stores(&function));
        for (global, layout, values) in stores.iter().flatten() {
            for (scalar, &value) in layout.scalars().iter().zip(values) {
                let stored = if scalar.kind == ScalarKind::Bit { self.e.module.integer(8) } else { value.ty() };
                self.e.unit.records.put(*global, scalar.offset as usize, self.e.b.reinterpret(value, stored));
            }
        }
        self.e.unit.records.static_initializers.insert(initializer, stores.is_some());
        stores.is_some()
    }

    /// Translates an initializer in place. What does not fold to a constant is left behind as dead code.
    fn constant_stores(&mut self, function: &sil::Function) -> Option<Vec<(Value, Layout, Vec<Value>)>> {
        let flow = Flow::new(&function.body);
        let mut inner = Translator::new(self.e, function, &flow, self.abi, Outputs::default());
        let mut stores = Vec::new();
        for inst in &function.body.blocks[sil::Body::ENTRY].insts {
            if !matches!(inst.op, Op::Store(_)) {
                inner.instruction(inst);
                continue;
            }
            let Val::Scalars(layout, values) = inner.val(inst.args[0]) else { return None };
            values.iter().all(|value| value.is_constant()).then_some(())?;
            stores.push((inner.address(inst.args[1]), layout, values.to_vec()));
        }
        Some(stores)
    }
}

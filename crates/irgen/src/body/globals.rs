//! Lazy globals. One whose initializer only stores constants starts with them instead, and is never checked.

use apus_abi::Entry;
use apus_lto::Reference;
use apus_machine::Value;
use apus_sil::{self as sil, BuiltinOp, Exit, FunctionId, Op};

use super::{Flow, Translator};
use crate::emit::{Odds, Outputs, Val};
use crate::unit::Region;

/// The value of a token whose initializer has run.
const DONE: u64 = 1;

/// Whether an initializer only computes values and stores them in globals.
fn is_straightforward(body: &sil::Body) -> bool {
    let entry = &body.blocks[sil::Body::ENTRY];
    let is_simple = |inst: &sil::Inst| match inst.op {
        Op::Builtin(op, _) => op.is_pure() || op == BuiltinOp::StaticObject,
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
        let stores = function.as_ref().and_then(|function| self.constant_stores(function));
        function.inspect(|function| self.e.unit.linking.note_source(function));
        if stores.is_some() {
            self.e.unit.linking.note(Reference::StaticInitializer(initializer));
        }
        for &(global, offset, value) in stores.iter().flatten() {
            self.e.unit.records.put(global, offset, value);
        }
        self.e.unit.records.static_initializers.insert(initializer, stores.is_some());
        stores.is_some()
    }

    /// Translates an initializer in place. What does not fold to a constant is left behind as dead code.
    fn constant_stores(&mut self, function: &sil::Function) -> Option<Vec<(Value, usize, Value)>> {
        let flow = Flow::new(&function.body);
        let mut inner = Translator::new(self.e, function, &flow, self.abi, Outputs::default());
        let mut stores = Vec::new();
        for inst in &function.body.blocks[sil::Body::ENTRY].insts {
            match inst.op {
                Op::Store(_) => {
                    let (global, parts) =
                        (inner.address(inst.args[1]), inner.e.constant_parts(&inner.val(inst.args[0]), 0)?);
                    stores.extend(parts.into_iter().map(|(offset, value)| (global, offset, value)));
                }
                Op::Builtin(BuiltinOp::StaticObject, types) => {
                    let object = inner.e.static_object(&types, &inner.vals(&inst.args))?;
                    inner.bind(inst.result(), Val::one(inner.e.fixed(types[0]), object));
                }
                _ => inner.instruction(inst),
            }
        }
        Some(stores)
    }
}

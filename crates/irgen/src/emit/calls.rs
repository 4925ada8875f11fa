//! Calls and returns, by the rules of `convention`.

use std::mem::offset_of;
use std::rc::Rc;

use apus_abi::{ClassMetadata, Tally, WORD, WitnessTable};
use apus_machine::Value;
use apus_sil::{Callee, FunctionId};
use apus_types::{Callable, Substitutions, Ty};

use super::{Access, Continuation, Emitter, Val, Values};
use crate::convention::{Abi, Passing};
use crate::unit::ledger::{Event, replaces_storage};

/// Where a call puts what does not come back in registers. A call that is known not to throw needs no `error`.
#[derive(Clone, Copy, Default)]
pub struct Outputs {
    pub result: Option<Value>,
    pub error: Option<Value>,
    pub buffer: Option<Value>,
    /// Who is resumed when an async function finishes.
    pub continuation: Option<Continuation>,
}

/// A function's parameters.
pub struct Incoming {
    pub args: Vec<Val>,
    pub hidden: Values,
    pub outputs: Outputs,
}

/// What comes back in registers.
pub struct Returned {
    /// A direct result, or the address of what a coroutine yields.
    pub scalars: Values,
    pub threw: Value,
}

/// A call that lacks only its outputs.
pub struct Prepared {
    pub pointer: Value,
    pub abi: Rc<Abi>,
    pub args: Vec<Val>,
    pub hidden: Values,
}

impl Emitter<'_, '_> {
    pub fn incoming(&self, abi: &Abi) -> Incoming {
        let mut indices = 0..;
        let mut next = || self.function.parameter(indices.next().unwrap_or_default());
        let continuation = abi.is_async.then(|| Continuation { frame: next(), task: next() });
        let leading = abi.has_leading_result().then(&mut next);
        let take = |passing: &Passing| match *passing {
            Passing::Direct(layout) => Val::Scalars(layout, layout.scalars().iter().map(|_| next()).collect()),
            _ => Val::Memory(next()),
        };
        let args = abi.params.iter().map(take).collect();
        let hidden = (0..abi.hidden).map(|_| next()).collect();
        let [result, error, buffer] = [abi.result.is_indirect() && leading.is_none(), abi.throws, abi.is_coroutine]
            .map(|present| present.then(&mut next));
        Incoming { args, hidden, outputs: Outputs { result: result.or(leading), error, buffer, continuation } }
    }

    pub(super) fn arguments(&mut self, abi: &Abi, args: &[Val], hidden: &[Value], outputs: Outputs) -> Vec<Value> {
        assert_eq!(args.len(), abi.params.len(), "a call has the wrong number of arguments");
        let mut arguments = Vec::new();
        if abi.is_async {
            let Continuation { frame, task } = outputs.continuation.expect("a call of an async function is awaited");
            arguments.extend([frame, task]);
        }
        for (val, passing) in args.iter().zip(&abi.params) {
            match *passing {
                Passing::Direct(layout) => arguments.extend(self.scalars(val, layout)),
                _ => arguments.push(self.spill(val)),
            }
        }
        arguments.extend_from_slice(hidden);
        let wanted = [
            (abi.result.is_indirect(), outputs.result),
            (abi.throws, outputs.error),
            (abi.is_coroutine, outputs.buffer),
        ];
        arguments.extend(
            wanted.iter().filter(|(present, _)| *present).map(|(_, output)| output.unwrap_or(self.module.null())),
        );
        arguments.rotate_right(abi.has_leading_result().into());
        arguments
    }

    pub fn call(&mut self, pointer: Value, abi: &Abi, args: &[Val], hidden: &[Value], outputs: Outputs) -> Returned {
        let arguments = self.arguments(abi, args, hidden, outputs);
        let call = self.b.call(abi.callee(self.module, pointer), &arguments);
        self.unit.annotate(call, abi);
        let mut scalars: Values = match abi.returned_types(self.module).len() {
            1 => [call].into_iter().collect(),
            count => (0..count).map(|index| self.b.extract(call, index)).collect(),
        };
        let threw = abi.throws.then(|| scalars.pop()).flatten().unwrap_or(self.module.int(1, 0));
        Returned { scalars, threw }
    }

    pub fn return_with(&self, abi: &Abi, Returned { mut scalars, threw }: Returned) {
        scalars.extend(abi.throws.then_some(threw));
        self.b.return_values(&scalars);
    }

    /// Makes a call, and returns what it gives from the current function, whose convention is `outer`.
    pub fn forward(&mut self, outer: &Abi, mut outputs: Outputs, call: &Prepared) {
        if outer.is_async {
            return self.call_and_continue(call, outputs);
        }
        if let (Passing::Direct(layout), Passing::Indirect(_)) = (outer.result, call.abi.result) {
            outputs.result = Some(self.fixed_slot(layout));
        }
        let mut returned = self.call(call.pointer, &call.abi, &call.args, &call.hidden, outputs);
        match (outer.result, call.abi.result, outputs.result) {
            (Passing::Direct(layout), Passing::Indirect(_), Some(slot)) => {
                returned.scalars = self.load_scalars(slot, layout, Access::default());
            }
            (Passing::Indirect(_), Passing::Direct(layout), Some(result)) => {
                self.store_scalars(&std::mem::take(&mut returned.scalars), result, layout, Access::default());
            }
            (Passing::Direct(wanted), Passing::Direct(given), _) if outer.result != call.abi.result => {
                returned.scalars = self.repack(given.scalars(), &returned.scalars, wanted.scalars());
            }
            _ => {}
        }
        self.return_with(outer, returned);
    }

    /// Makes a call whose result is a `result`, and gives that and whether it threw.
    pub fn apply(&mut self, call: &Prepared, result: Ty, error: Option<Value>) -> (Val, Value) {
        let slot = (call.abi.result.is_indirect()).then(|| self.slot(result));
        let outputs = Outputs { result: slot, error, ..Outputs::default() };
        let Returned { scalars, threw } = self.call(call.pointer, &call.abi, &call.args, &call.hidden, outputs);
        match (call.abi.result, slot) {
            (Passing::Direct(layout), _) => (Val::Scalars(layout, scalars), threw),
            (_, slot) => (Val::Memory(slot.expect("an indirect result has a slot")), threw),
        }
    }

    pub(super) fn apply_for_effect(&mut self, callee: &Callee, argument: &Val) {
        if let Some(call) = self.prepare(callee, vec![argument.clone()], Ty::void()) {
            self.apply(&call, Ty::void(), None);
        }
    }

    /// Finds the code to call. `last` is the type of the last operand. Traps, and gives None, if the program lacks it.
    pub fn prepare(&mut self, callee: &Callee, mut args: Vec<Val>, last: Ty) -> Option<Prepared> {
        match *callee {
            Callee::Function(id, substitutions) => self.prepare_function(id, substitutions, args),
            Callee::Witness(slot, substitutions) => match apus_sil::dispatch::witness(self.typing, slot, substitutions)
            {
                Some((id, substitutions)) => self.prepare_function(id, substitutions, args),
                None => Some(self.prepare_witness(slot, substitutions, args)),
            },
            Callee::Method(slot, substitutions) => Some(self.prepare_method(slot, substitutions, args, last)),
            Callee::Value => {
                let function = args.pop().expect("the function value is the last operand");
                Some(self.prepare_value(&function, last, args))
            }
        }
    }

    fn prepare_function(&mut self, id: FunctionId, substitutions: Substitutions, args: Vec<Val>) -> Option<Prepared> {
        let Some(function) = self.unit.function(id) else {
            self.trap_missing(id);
            return None;
        };
        let hidden = self.metadata_list(&substitutions[..function.abi.hidden]);
        self.note(Event::Call(id));
        if !hidden.is_empty() {
            self.note(Event::Unspecialized);
            substitutions.iter().for_each(|&ty| self.describe_dynamic_type(ty));
        }
        let is_outermost = |e: &mut Self| e.unit.emitted().is_some_and(|caller| !replaces_storage(&caller.sil));
        if replaces_storage(&function.sil) && is_outermost(self) {
            self.tally(Tally::Copies);
        }
        if function.sil.loc.file.is_none() {
            self.note_call_site();
        }
        Some(Prepared { pointer: function.pointer, abi: function.abi.clone(), args, hidden })
    }

    pub fn trap_missing(&mut self, id: FunctionId) {
        self.trap(&format!("'{}' has no implementation", apus_sil::function_name(self.unit.cx, id)));
    }

    /// A witness takes the metadata of `Self`, then that of the requirement's own generic arguments.
    fn prepare_witness(&mut self, slot: Callable, substitutions: Substitutions, args: Vec<Val>) -> Prepared {
        let called = self.unit.call_slot(slot);
        self.note(Event::DynamicCall);
        let table = self.witness_table(substitutions[0], called.owner);
        let pointer = self.invariant(self.load_pointer(table, offset_of!(WitnessTable, slots) + called.index * WORD));
        self.note_call_site();
        Prepared { pointer, abi: called.abi.clone(), args, hidden: self.metadata_list(&substitutions) }
    }

    /// A method takes only its own generic arguments, and finds its class's in `self`.
    fn prepare_method(
        &mut self,
        slot: Callable,
        substitutions: Substitutions,
        args: Vec<Val>,
        receiver: Ty,
    ) -> Prepared {
        let called = self.unit.call_slot(slot);
        self.note(Event::DynamicCall);
        let class = self.receiver_class(args.last().expect("a method has a receiver"), receiver);
        let pointer = self.invariant(self.load_pointer(class, offset_of!(ClassMetadata, vtable) + called.index * WORD));
        let hidden = self.metadata_list(&substitutions[substitutions.len() - called.abi.hidden..]);
        Prepared { pointer, abi: called.abi.clone(), args, hidden }
    }

    /// The dynamic class of the `self` of a method, which is an object or a metatype.
    pub fn receiver_class(&mut self, receiver: &Val, ty: Ty) -> Value {
        let word = self.first(receiver);
        if ty.metatype_instance().is_some() { word } else { self.class_of(word) }
    }
}

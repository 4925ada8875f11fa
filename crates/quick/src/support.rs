//! What this back end leaves to LLVM: chiefly floats of 16 and 80 bits, and integers of odd widths above 64.

use apus_machine::{
    Attribute, Body, Convention, Function, Inst, Intrinsic, Note, Op, Program, Signature, Symbol, Type,
};
use cranelift_entity::EntitySet;

use crate::convention::{STACK_ALIGNMENT, WIDE, result_registers};

pub fn unsupported_functions(program: &Program) -> EntitySet<Symbol> {
    let has_gap = |function: &Function| !function.body.is_empty() && !supports_function(function);
    let mut functions = EntitySet::new();
    functions.extend(program.globals.keys().filter(|&symbol| program.globals[symbol].function().is_some_and(has_gap)));
    functions
}

fn supports_function(function: &Function) -> bool {
    let body = &function.body;
    supports_signature(function.signature, function.convention)
        && function.attributes.iter().all(|&(_, attribute)| supports_attribute(attribute))
        && body.used_values().all(|value| supports_type(value.ty()))
        && body.instructions.keys().all(|inst| supports_instruction(body, inst))
}

fn supports_type(ty: Type) -> bool {
    !matches!(ty, Type::Float(16 | 80) | Type::Integer(65..=127 | 129..))
}

fn supports_signature(signature: Signature, convention: Convention) -> bool {
    signature.parameters().iter().chain(signature.results()).all(|&ty| supports_type(ty))
        && (convention == Convention::Swift || result_registers(signature, convention).is_some())
}

fn supports_attribute(attribute: Attribute) -> bool {
    !matches!(attribute, Attribute::ByValue { alignment, .. } if alignment > STACK_ALIGNMENT.into())
}

fn supports_instruction(body: &Body, inst: Inst) -> bool {
    let instruction = &body.instructions[inst];
    let operand = || body.operands(inst)[0].ty();
    supports_type(instruction.ty)
        && match instruction.op {
            Op::Slot { alignment, .. } | Op::DynamicSlot { alignment } => alignment <= STACK_ALIGNMENT,
            Op::Call { signature, convention, .. } => {
                let is_supported = |note: &Note| !matches!(*note, Note::Attribute(_, it) if !supports_attribute(it));
                supports_signature(signature, convention) && body.notes(inst).iter().all(is_supported)
            }
            Op::Switch => operand() != WIDE,
            Op::Intrinsic(Intrinsic::Overflowing { .. }) => matches!(operand().bits(), 1..=32 | 64 | 128),
            _ => true,
        }
}

//! The System V convention for x86-64, for types that C can have.
//!
//! A struct of up to two eightbytes travels in one register for each: a vector register if it holds only floats, and
//! otherwise an integer register. A larger one, or one for which too few registers remain, is copied to the stack.
//! Other types, which only the runtime sees, keep Swift's convention.

use apus_machine::{Attribute, Convention, Module, Position, Value};

use super::{Abi, Passing};
use crate::layout::{Counting, Fixed, Layout, Scalar, ScalarKind, Shape};

const EIGHTBYTE: u64 = 8;
const INTEGER_REGISTERS: usize = 6;
const VECTOR_REGISTERS: usize = 8;

/// Whether every scalar among some bytes of a value is a float.
fn holds_only_floats(layout: Layout, start: u64, bytes: Scalar) -> bool {
    match &layout.scalars {
        Some(scalars) => {
            let mut within =
                scalars.iter().filter(|scalar| Scalar { offset: start + scalar.offset, ..**scalar }.overlaps(bytes));
            within.all(|scalar| scalar.kind == ScalarKind::Float)
        }
        None => match layout.shape {
            Shape::Row { count, element } => {
                (0..count).all(|index| holds_only_floats(element, start + (index * element.abi.stride()) as u64, bytes))
            }
            _ => layout.fields().iter().all(|field| holds_only_floats(field.layout, start + field.offset, bytes)),
        },
    }
}

/// The same bytes in the registers that C uses, or None if it uses memory.
fn in_registers(layout: Layout) -> Option<Layout> {
    let size = layout.size();
    if layout.scalars.as_ref().is_some_and(|scalars| scalars.len() <= 1) {
        return Some(layout);
    }
    let eightbyte = |offset| {
        let bytes = Scalar { offset, bytes: EIGHTBYTE.min(size - offset), kind: ScalarKind::Integer };
        let is_float = bytes.bytes.is_power_of_two() && holds_only_floats(layout, 0, bytes);
        let own = layout.scalars.iter().flatten().copied().find(|scalar| scalar.has_bytes_of(bytes));
        own.unwrap_or(if is_float { Scalar { kind: ScalarKind::Float, ..bytes } } else { bytes })
    };
    (size <= 2 * EIGHTBYTE).then(|| {
        let scalars = Some((0..size).step_by(EIGHTBYTE as usize).map(eightbyte).collect());
        &*Box::leak(Box::new(Fixed { scalars, shape: Shape::Leaf, ..*layout }))
    })
}

fn c_layout(passing: Passing) -> Option<Layout> {
    match passing {
        Passing::Direct(layout) | Passing::Indirect(Some(layout)) => {
            Some(layout).filter(|layout| layout.counting == Counting::Trivial)
        }
        _ => None,
    }
}

impl Abi {
    pub fn for_c(self) -> Abi {
        let result = c_layout(self.result)
            .map_or(self.result, |layout| in_registers(layout).map_or(Passing::ADDRESS, Passing::Direct));
        let mut free = (INTEGER_REGISTERS - usize::from(result.is_indirect()), VECTOR_REGISTERS);
        let pass = |passing: Passing| {
            let layout = c_layout(passing);
            let direct = layout.map_or(Some(passing), |layout| in_registers(layout).map(Passing::Direct));
            let scalars = direct.and_then(Passing::scalars).unwrap_or_default();
            let floats = || scalars.iter().filter(|scalar| scalar.kind == ScalarKind::Float);
            // A `long double` takes no register.
            let vectors = floats().filter(|float| float.bytes <= EIGHTBYTE).count();
            let integers = direct.map_or(0, Passing::width) - floats().count();
            let fits = integers <= free.0 && vectors <= free.1;
            if fits {
                free = (free.0 - integers, free.1 - vectors);
            }
            // LLVM puts a lone scalar on the stack itself.
            match layout {
                Some(layout) if direct.is_none() || (!fits && scalars.len() > 1) => Passing::OnStack(layout),
                _ => direct.unwrap_or(passing),
            }
        };
        let params = self.params.iter().copied().map(pass).collect();
        Abi { params, result, hidden: 0, throws: false, convention: Convention::C, ..self }
    }

    /// Whether the address for the result comes before the arguments.
    pub fn has_leading_result(&self) -> bool {
        self.convention == Convention::C && self.result.is_indirect() && !self.is_async
    }

    /// Adds what the convention needs to a function or a call. `is_signed` is asked of narrow integers.
    pub fn annotate(&self, module: &Module, target: Value, is_signed: impl Fn(Layout) -> bool) {
        if self.convention != Convention::C {
            module.set_convention(target, self.machine_convention(module));
            return;
        }
        let extend = |position, passing| {
            if let Passing::Direct(layout) = passing
                && matches!(layout.scalars(), [only] if only.bytes < 4 && only.kind != ScalarKind::Float)
            {
                module.add_attribute(
                    target,
                    position,
                    if is_signed(layout) { Attribute::SignExtend } else { Attribute::ZeroExtend },
                );
            }
        };
        let mut index = usize::from(self.has_leading_result()) + 2 * usize::from(self.is_async);
        if self.has_leading_result() {
            module.add_attribute(target, Position::Parameter(0), Attribute::StructReturn);
        }
        for &passing in &self.params {
            extend(Position::Parameter(index), passing);
            if let Passing::OnStack(layout) = passing {
                let attribute = Attribute::ByValue { size: layout.size(), alignment: layout.alignment() };
                module.add_attribute(target, Position::Parameter(index), attribute);
            }
            index += passing.width();
        }
    }
}

//! Operations on constants. Each gives None when its result is not a constant, or is not defined.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};

use crate::{Cast, FloatPredicate, IntPredicate, Intrinsic, Op, Opcode, Type, Value};

/// Evaluates `$code` with `$float` as the arithmetic of a floating-point type.
macro_rules! with_float {
    ($ty:expr, $float:ident => $code:expr) => {
        match $ty.bits() {
            16 => with_float!(@ Half, $float => $code),
            32 => with_float!(@ Single, $float => $code),
            64 => with_float!(@ Double, $float => $code),
            _ => with_float!(@ X87DoubleExtended, $float => $code),
        }
    };
    (@ $format:ty, $float:ident => $code:expr) => {{
        type $float = $format;
        $code
    }};
}

pub fn convert_float(bits: u128, from: Type, to: Type) -> u128 {
    with_float!(from, Old => with_float!(to, New => {
        FloatConvert::<New>::convert(Old::from_bits(bits), &mut false).value.to_bits()
    }))
}

/// An undefined operand may be anything, so it is zero.
fn bits(value: Value) -> Option<u128> {
    value.as_bits().or(value.is_undefined().then_some(0)).filter(|_| value.ty().bits() <= 128)
}

fn signed(bits: u128, ty: Type) -> i128 {
    let unused = 128 - ty.bits();
    (bits << unused) as i128 >> unused
}

pub fn fold(op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if !operands.first()?.is_constant() {
        return None;
    }
    match (op, operands) {
        (Op::Select, &[condition, then, otherwise]) => Some(if bits(condition)? != 0 { then } else { otherwise }),
        (Op::Cast(kind), &[value]) => cast(kind, value, ty),
        (Op::Index { stride, .. }, &[base, index]) => {
            advance(base, (signed(bits(index)?, index.ty()) as i64).wrapping_mul(stride as i64))
        }
        (Op::Binary(Opcode::Add), &[a, b] | &[b, a]) if a.as_address().is_some() => advance(a, bits(b)? as i64),
        (Op::Binary(Opcode::Sub), &[a, b]) if a.as_address().is_some() => advance(a, (bits(b)? as i64).wrapping_neg()),
        (Op::Binary(opcode), &[a, b]) if ty.is_float() => {
            Some(ty.constant(with_float!(ty, F => float_binary::<F>(opcode, bits(a)?, bits(b)?))?))
        }
        (Op::Binary(opcode), &[a, b]) => Some(ty.constant(binary(opcode, bits(a)?, bits(b)?, ty)?)),
        (Op::Compare(predicate), &[a, b]) => Some(ty.constant(compare(predicate, bits(a)?, bits(b)?, a.ty()).into())),
        (Op::CompareFloats(predicate), &[a, b]) => {
            let order = with_float!(a.ty(), F => F::from_bits(bits(a)?).partial_cmp(&F::from_bits(bits(b)?)));
            let holds = order.is_some_and(match predicate {
                FloatPredicate::Equal => Ordering::is_eq,
                FloatPredicate::Less => Ordering::is_lt,
                FloatPredicate::LessOrEqual => Ordering::is_le,
            });
            Some(ty.constant(holds.into()))
        }
        (Op::Intrinsic(Intrinsic::NegateFloat), &[a]) => Some(ty.constant(bits(a)? ^ (1 << (ty.bits() - 1)))),
        _ => None,
    }
}

fn advance(base: Value, distance: i64) -> Option<Value> {
    match base.as_address() {
        Some((symbol, offset)) => {
            Some(Value::Address { symbol, offset: offset.wrapping_add(distance), is_pointer: base.ty().is_pointer() })
        }
        None if base.is_undefined() => Some(base),
        None => Some(base.ty().constant(bits(base)?.wrapping_add(distance as u128))),
    }
}

fn binary(opcode: Opcode, a: u128, b: u128, ty: Type) -> Option<u128> {
    let shift = (b < ty.bits().into()).then_some(b as u32);
    Some(match opcode {
        Opcode::Add => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::SDiv => signed(a, ty).checked_div(signed(b, ty))? as u128,
        Opcode::SRem => signed(a, ty).checked_rem(signed(b, ty))? as u128,
        Opcode::UDiv => a.checked_div(b)?,
        Opcode::URem => a.checked_rem(b)?,
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a << shift?,
        Opcode::LShr => a >> shift?,
        Opcode::AShr => (signed(a, ty) >> shift?) as u128,
        _ => return None,
    })
}

fn float_binary<F: Float>(opcode: Opcode, a: u128, b: u128) -> Option<u128> {
    let (a, b) = (F::from_bits(a), F::from_bits(b));
    let result = match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        Opcode::FRem => a % b,
        _ => return None,
    };
    Some(result.value.to_bits())
}

fn compare(predicate: IntPredicate, a: u128, b: u128, ty: Type) -> bool {
    let order = if predicate.is_signed() { signed(a, ty).cmp(&signed(b, ty)) } else { a.cmp(&b) };
    match predicate {
        IntPredicate::Equal => order.is_eq(),
        IntPredicate::NotEqual => order.is_ne(),
        IntPredicate::Less | IntPredicate::Below => order.is_lt(),
        IntPredicate::LessOrEqual | IntPredicate::BelowOrEqual => order.is_le(),
        IntPredicate::Greater | IntPredicate::Above => order.is_gt(),
        IntPredicate::GreaterOrEqual | IntPredicate::AboveOrEqual => order.is_ge(),
    }
}

fn cast(kind: Cast, value: Value, to: Type) -> Option<Value> {
    if let Some((symbol, offset)) = value.as_address() {
        let is_whole = kind == Cast::Bits && !to.is_float();
        return is_whole.then_some(Value::Address { symbol, offset, is_pointer: to.is_pointer() });
    }
    if value.is_undefined() && matches!(kind, Cast::Truncate | Cast::Bits) {
        return Some(to.undefined());
    }
    let (from, bits, width) = (value.ty(), bits(value)?, to.bits() as usize);
    let valid =
        |result: rustc_apfloat::StatusAnd<u128>| (!result.status.contains(Status::INVALID_OP)).then_some(result.value);
    Some(to.constant(match kind {
        Cast::Truncate | Cast::ZeroExtend | Cast::Bits => bits,
        Cast::SignExtend if width > 128 => return None,
        Cast::SignExtend => signed(bits, from) as u128,
        Cast::ResizeFloat => convert_float(bits, from, to),
        Cast::SignedToFloat => with_float!(to, F => F::from_i128(signed(bits, from)).value.to_bits()),
        Cast::UnsignedToFloat => with_float!(to, F => F::from_u128(bits).value.to_bits()),
        Cast::FloatToSigned => valid(with_float!(from, F => F::from_bits(bits).to_i128(width).map(|it| it as u128)))?,
        Cast::FloatToUnsigned => valid(with_float!(from, F => F::from_bits(bits).to_u128(width)))?,
    }))
}

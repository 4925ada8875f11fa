//! Calls of the library's `Builtin` functions.

use apus_sil::{BuiltinOp, LoadMode, Op, StoreMode, Value};
use apus_typed::{Call, Expr, ExprKind, Literal};
use apus_types::{BuiltinType, List, Substitutions, Ty};

use super::Emitter;
use super::cleanup::Managed;

impl<'a> Emitter<'a> {
    pub(super) fn builtin(&mut self, expr: &'a Expr, call: &'a Call, types: Substitutions) -> Managed {
        let name = self.cx.decl(call.callee).name;
        if matches!(name.as_str(), "failIf" | "_precondition" | "_preconditionFailure") {
            return self.check(expr, name.as_str(), &call.arguments);
        }
        let result = self.lower(expr.ty);
        let arguments = self.call_arguments(expr, call, types);
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        let value = match name.as_str() {
            "load" | "take" => {
                let address = self.pointee(values[0], result);
                self.b.load(address, if name == "load" { LoadMode::Copy } else { LoadMode::Take })
            }
            "initialize" | "assign" => {
                let (address, value) = (self.pointee(values[0], types[0]), self.forward(arguments[1]));
                self.b.store(value, address, if name == "assign" { StoreMode::Assign } else { StoreMode::Initialize });
                self.b.unit()
            }
            "addressOf" => self.b.owned(Op::AddressToPointer, &values, result),
            "allocateStack" => {
                let address = self.b.address(Op::AllocStack, &[], types[0]);
                self.b.owned(Op::AddressToPointer, &[address], result)
            }
            "unreachable" => {
                self.unreachable();
                self.b.undefined(result)
            }
            "forget" => {
                let value = self.forward(arguments[0]);
                self.b.builtin(BuiltinOp::Forget, types, &[value], result)
            }
            _ => match name.parse() {
                Ok(op) => self.b.builtin(op, types, &values, result),
                Err(_) => {
                    self.error(format!("'{name}' is not a built-in operation that can be called this way"));
                    self.b.undefined(result)
                }
            },
        };
        self.manage(value)
    }

    pub(super) fn pointee(&mut self, pointer: Value, ty: Ty) -> Value {
        self.b.address(Op::PointerToAddress, &[pointer], ty)
    }

    /// The checks whose message is part of the instruction.
    fn check(&mut self, expr: &Expr, name: &str, arguments: &'a [Expr]) -> Managed {
        let mut fails = match arguments {
            [condition, _] => self.condition(condition),
            _ => self.b.integer(1, BuiltinType::Int1),
        };
        if name == "_precondition" {
            let (bit, set) = (self.b.ty(fails), self.b.integer(1, BuiltinType::Int1));
            fails = self.b.builtin(BuiltinOp::Xor, List::new(&[bit]), &[fails, set], bit);
        }
        self.at(expr.span);
        match arguments.last().map(|message| &message.kind) {
            Some(ExprKind::Literal(Literal::String(text) | Literal::Grapheme(text))) => {
                self.b.effect(Op::FailIf((**text).into()), &[fails])
            }
            _ => self.error(format!("the message of '{name}' must be a string literal")),
        }
        if expr.ty.is_never() {
            self.unreachable();
        }
        self.b.undefined(expr.ty).into()
    }
}

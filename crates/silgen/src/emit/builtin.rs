//! Calls of the library's `Builtin` functions.

use apus_sil::{BuiltinOp, LoadMode, Op, StoreMode, Value};
use apus_typed::{Call, Expr, ExprKind, Literal};
use apus_types::{Substitutions, Ty};

use super::Emitter;
use super::cleanup::Managed;

impl<'a> Emitter<'a> {
    pub(super) fn builtin(&mut self, expr: &'a Expr, call: &'a Call, types: Substitutions) -> Managed {
        let name = self.cx.decl(call.callee).name;
        if name == "failIf" {
            return self.fail_if(expr, call);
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

    fn fail_if(&mut self, expr: &Expr, call: &'a Call) -> Managed {
        let condition = self.value(&call.arguments[0]).value;
        self.at(expr.span);
        match &call.arguments[1].kind {
            ExprKind::Literal(Literal::String(text) | Literal::Grapheme(text)) => {
                self.b.effect(Op::FailIf((**text).into()), &[condition]);
            }
            _ => self.error("the message of 'failIf' must be a string literal"),
        }
        self.b.unit().into()
    }
}

//! Uses the value of a class's `let` property where it is read, when its declaration gives every instance the same.
//!
//! ```text
//! %1 = property_addr width %0     =>     %2 = integer 640
//! %2 = load [copy] %1
//! ```

use apus_sil::analysis::{Definitions, Place, Root};
use apus_sil::{Body, Inst, LoadMode, Op, Ownership, Typing};
use apus_types::DeclId;
use rustc_hash::FxHashMap;

use crate::Optimizer;
use crate::support::{Constant, Edits};

pub fn fold_properties(typing: Typing<'_>, body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let mut constants = FxHashMap::<DeclId, Option<Constant>>::default();
    for inst in body.insts() {
        if let Op::PropertyAddr(property) = inst.op
            && typing.cx.decl(property).storage.is_let
        {
            constants
                .entry(property)
                .or_insert_with(|| Constant::returned_by(&optimizer.initial_value(property)?.body));
        }
    }
    if constants.values().all(Option::is_none) {
        return false;
    }
    let (definitions, mut loads) = (Definitions::new(body), Vec::new());
    for (at, inst) in body.positioned_insts() {
        if matches!(inst.op, Op::Load(LoadMode::Copy | LoadMode::Borrow))
            && let Place { root: Root::Property { property, .. }, path } = Place::of(body, &definitions, inst.args[0])
            && let Some(Some(constant)) = constants.get(&property)
            && path.iter().try_fold(constant.ty(), |ty, &field| typing.fields(ty).get(field as usize).copied())
                == Some(body.ty(inst.result()))
        {
            loads.push((at, inst.clone(), constant, path));
        }
    }
    let mut edits = Edits::default();
    for (at, load, constant, path) in loads {
        let mut value = constant.emit(body, load.loc, |inst| edits.insert_before(at, inst));
        for field in path {
            let part = body.new_value(typing.fields(body.ty(value))[field as usize], Ownership::Trivial);
            edits.insert_before(at, Inst::new(Op::Field(field), [value], [part], load.loc));
            value = part;
        }
        edits.replace(load.result(), value);
        edits.remove(at);
    }
    edits.apply(body)
}

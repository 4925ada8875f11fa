//! Makes a key path literal a static object, and copies a function for the one that it is passed.
//!
//! ```text
//! %1 = alloc_object
//! store [init] %0, (getter of %1)     =>     %1 = builtin staticObject %0
//! apply sum %2, %1                           apply sum.variant1 %2
//! ```
//!
//! `simplify` reads the properties of a static object, so the accessors become direct calls and are inlined.

use apus_sil::analysis::{Cfg, Definitions, Position};
use apus_sil::{Body, BuiltinOp, Callee, Inst, Op, StoreMode, Typing, Value};
use apus_types::{Context, DeclId, Known, Substitutions, Ty};

use crate::Optimizer;
use crate::support::{Constant, Edits, Uses, call_at, calls};
use crate::variants::Change;

/// Key paths never change, and no program can rely on two of them being distinct objects.
fn key_path_class(cx: &Context, ty: Ty) -> Option<DeclId> {
    let is_key_path = |&class: &DeclId| cx.class_chain(class).any(|class| cx.is_known(class, Known::AnyKeyPath));
    ty.nominal_decl().filter(|&decl| ty.is_concrete() && cx.is_class(decl)).filter(is_key_path)
}

pub fn freeze_key_paths(typing: Typing<'_>, body: &mut Body) -> bool {
    let allocations = body.insts().filter(|inst| inst.op == Op::AllocObject && inst.args.is_empty());
    let literals: Vec<(Inst, DeclId)> =
        allocations.filter_map(|it| Some((it.clone(), key_path_class(typing.cx, body.ty(it.result()))?))).collect();
    if literals.is_empty() {
        return false;
    }
    let (definitions, uses) = (Definitions::new(body), Uses::new(body));
    let mut edits = Edits::default();
    for (allocation, class) in literals {
        let (object, mut stores) = (allocation.result(), Vec::new());
        collect_stores(body, &uses, object, &mut stores);
        let stored = |property: DeclId| {
            let mut found = stores.iter().filter(|store| store.0 == property);
            Constant::of(body, &definitions, found.next().filter(|_| found.next().is_none())?.2)
        };
        let constants: Option<Vec<Constant>> = typing.instance_properties(class).into_iter().map(stored).collect();
        let (Some(constants), Some(at)) = (constants, definitions.position(object)) else { continue };
        let loc = allocation.loc;
        let operands: Vec<Value> =
            constants.iter().map(|it| it.emit(body, loc, |inst| edits.insert_before(at, inst))).collect();
        let op = Op::Builtin(BuiltinOp::StaticObject, Substitutions::new(&[body.ty(object), Ty::void()]));
        edits.insert_before(at, Inst::new(op, operands, [object], loc));
        edits.remove(at);
        for (_, store, value) in stores {
            edits.insert_before(store, Inst::new(Op::Destroy, [value], [], loc));
            edits.remove(store);
        }
    }
    edits.apply(body)
}

fn collect_stores(body: &Body, uses: &Uses, object: Value, stores: &mut Vec<(DeclId, Position, Value)>) {
    for user in uses.of(object).iter().filter_map(|used| used.at.inst(body)) {
        match user.op {
            Op::Convert(_) | Op::Copy => collect_stores(body, uses, user.result(), stores),
            Op::PropertyAddr(property) => stores.extend(uses.of(user.result()).iter().filter_map(|used| {
                let store = used.at.inst(body).filter(|inst| inst.op == Op::Store(StoreMode::Initialize))?;
                Some((property, used.at, store.args[0]))
            })),
            _ => {}
        }
    }
}

pub fn specialize_key_paths(body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let cx = optimizer.cx;
    let is_literal = |inst: &Inst| matches!(inst.op, Op::Builtin(BuiltinOp::StaticObject, types) if key_path_class(cx, types[0]).is_some());
    if !body.insts().any(is_literal) {
        return false;
    }
    let (definitions, failing) = (Definitions::new(body), Cfg::new(body).failing_blocks(body));
    let literal = |arg: Value| {
        let passes_on = |inst: &&Inst| matches!(inst.op, Op::Convert(_) | Op::Copy);
        let sources = std::iter::successors(definitions.inst(body, arg), |inst| {
            definitions.inst(body, Some(*inst).filter(passes_on)?.args[0])
        });
        Constant::of(body, &definitions, sources.last().filter(|inst| is_literal(inst))?.result())
    };
    let mut rewrites = Vec::new();
    for (at, call, args) in calls(body).filter(|(at, ..)| !failing.contains(at.block)) {
        let mut borrowed = args.iter().enumerate().filter(|(index, _)| !call.consumes(*index));
        if let Some((index, constant)) = borrowed.find_map(|(index, &arg)| Some((index, literal(arg)?)))
            && let Some(original) = optimizer.changeable_callee(call)
        {
            rewrites.push((at, index, optimizer.variants.add(original, Change::Constant { index, constant })));
        }
    }
    for &(at, index, callee) in &rewrites {
        let (call, args) = call_at(body, at);
        args.remove(index);
        call.consumes.remove(index);
        call.callee = Callee::Function(callee, Substitutions::EMPTY);
    }
    !rewrites.is_empty()
}

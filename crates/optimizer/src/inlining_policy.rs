//! Which calls are worth inlining. LLVM inlines again later, so this aims at what LLVM cannot do: exposing copies,
//! closures, allocations and coroutines to the other passes.

use apus_sil::analysis::{Cfg, Definitions, Dominators, natural_loops};
use apus_sil::{Block, Body, Exit, Function, Inlining, Op, Value};
use apus_types::TyKind;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::Level;
use crate::passes::inline::Site;
use crate::passes::specialize_closures::known_closure;

/// No bigger than the call itself.
pub const TINY: usize = 4;
const SMALL: usize = 30;
const IN_LOOP: usize = 90;
/// For closures, their callers and coroutines, where the call costs much more than usual.
const REVEALING: usize = 250;
const LARGEST_CALLER: usize = 6000;

pub struct InliningPolicy {
    level: Level,
    in_loop: FxHashSet<Block>,
    failing: EntitySet<Block>,
    closures: FxHashSet<Value>,
    caller_size: usize,
}

impl InliningPolicy {
    pub fn new(caller: &Body, level: Level) -> Self {
        let (cfg, definitions) = (Cfg::new(caller), Definitions::new(caller));
        let in_loop = natural_loops(&cfg, &Dominators::new(&cfg)).into_iter().flat_map(|found| found.blocks).collect();
        let is_closure = |&value: &Value| {
            caller.ty(value).as_function().is_some() && known_closure(caller, &definitions, value).is_some()
        };
        let closures = caller.values.keys().filter(is_closure).collect();
        Self { level, in_loop, failing: cfg.failing_blocks(caller), closures, caller_size: size(caller) }
    }

    pub fn accepts(&mut self, site: &Site<'_>, callee: &Function, callee_size: usize) -> bool {
        let is_revealing = callee.id.closure != 0
            || callee.signature.yields.is_some()
            || site.args.iter().any(|&arg| self.closures.contains(&arg));
        let limit = match callee.attributes.inlining {
            Inlining::Never => return false,
            // Specializing it was refused, and inlining would be specializing by other means.
            _ if !site.substitutions.is_empty() && site.substitutions.iter().all(|ty| ty.is_concrete()) => {
                return false;
            }
            Inlining::Transparent | Inlining::Always => usize::MAX,
            Inlining::Default if self.failing.contains(site.block) || self.caller_size > LARGEST_CALLER => TINY,
            Inlining::Default if self.level == Level::Size => {
                if is_revealing {
                    SMALL
                } else {
                    TINY
                }
            }
            Inlining::Default if is_revealing => REVEALING,
            // Left as a call, it can be specialized for the likely types.
            Inlining::Default if matches!(site.substitutions[..], [only] if matches!(only.kind(), TyKind::Opened { .. })) => {
                TINY
            }
            Inlining::Default if self.in_loop.contains(&site.block) => IN_LOOP,
            Inlining::Default => SMALL,
        };
        let accepted = callee_size <= limit;
        self.caller_size += if accepted { callee_size } else { 0 };
        accepted
    }
}

/// Roughly the number of machine instructions.
pub fn size(body: &Body) -> usize {
    let inst_size = |op: &Op| match op {
        Op::Integer(_)
        | Op::Float(_)
        | Op::Bytes(_)
        | Op::Metatype
        | Op::Undefined
        | Op::AllocStack
        | Op::CheckAccess(_) => 0,
        Op::Aggregate(_) | Op::Field(_) | Op::Destructure | Op::Enum(..) | Op::Payload(..) | Op::Convert(_) => 0,
        Op::ProjectBox | Op::GlobalAddr(_) | Op::FieldAddr(_) | Op::PayloadAddr(_) | Op::PropertyAddr(_) => 0,
        Op::PointerToAddress | Op::AddressToPointer => 0,
        Op::Apply(_) | Op::BeginApply(_) | Op::MakeClosure(_) | Op::AllocBox | Op::AllocObject => 3,
        _ => 1,
    };
    let exit_size = |exit: &Exit| match exit {
        Exit::Branch | Exit::SwitchEnum(_) => 1,
        Exit::TryApply(_) => 4,
        _ => 0,
    };
    body.blocks
        .values()
        .map(|block| {
            block.insts.iter().map(|inst| inst_size(&inst.op)).sum::<usize>() + exit_size(&block.terminator.exit)
        })
        .sum()
}

//! Jumps between blocks, and the values that go with them.

use apus_machine::{Label, Move, Op, Value};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::Emitter;
use crate::assembler::Reg::{Rax, Rcx, Rdx};
use crate::assembler::{Arithmetic, Condition, Mark};
use crate::convention::WIDE;

/// More cases than this are halved first.
const MOST_CASES_IN_A_ROW: usize = 4;

impl<'a> Emitter<'a> {
    fn moves(&self, from: Label, to: Label) -> impl DoubleEndedIterator<Item = Move> + Clone + use<'a> {
        let body = self.body;
        body.moves(from).iter().copied().filter(move |moved| body.instructions[moved.phi].block == to)
    }

    fn is_next(&self, block: Label) -> bool {
        self.plan.steps.get(self.step as usize + 1).is_some_and(|&next| self.body.instructions[next].block == block)
    }

    pub(super) fn transfer(&mut self, op: Op, block: Label, operands: &[Value]) {
        let mut targets: SmallVec<[Label; 2]> = self.body.targets(block).into();
        let is_swapped = op == Op::Branch && self.is_next(targets[0]);
        if is_swapped {
            targets.reverse();
        }
        let Some(last) = targets.pop() else { return self.asm.trap() };
        // An edge with moves leads to a stub that makes them.
        let mut stubs = Vec::new();
        let mut edge = |&target: &Label| match self.moves(block, target).next() {
            None => Mark(target.index()),
            Some(_) => stubs.push_mut((self.asm.mark(), target)).0,
        };
        let edges: SmallVec<[Mark; 2]> = targets.iter().map(&mut edge).collect();
        match op {
            Op::Branch => {
                let holds = self.flags.take().unwrap_or_else(|| {
                    self.load(Rax, operands[0]);
                    self.asm.test(Rax);
                    Condition::EQUAL.negated()
                });
                self.asm.jump_if(if is_swapped { holds.negated() } else { holds }, edges[0]);
            }
            Op::Switch => self.switch(operands[0], &operands[1..], &edges),
            _ => {}
        }
        self.make_moves(block, last);
        if !stubs.is_empty() || !self.is_next(last) {
            self.asm.jump(Mark(last.index()));
        }
        for (stub, target) in stubs {
            self.asm.place(stub);
            self.make_moves(block, target);
            self.asm.jump(Mark(target.index()));
        }
    }

    /// Falls through when no case matches.
    fn switch(&mut self, value: Value, constants: &[Value], edges: &[Mark]) {
        let numbers = constants.iter().map(|constant| constant.as_integer().expect("a case is an integer"));
        let mut cases: Vec<(u64, Mark)> = numbers.zip(edges.iter().copied()).collect();
        cases.sort_by_key(|case| case.0);
        let default = self.asm.mark();
        self.load(Rax, value);
        self.search(&cases, default);
        self.asm.place(default);
    }

    fn search(&mut self, cases: &[(u64, Mark)], default: Mark) {
        if cases.len() <= MOST_CASES_IN_A_ROW {
            for &(number, edge) in cases {
                self.compare_case(number);
                self.asm.jump_if(Condition::EQUAL, edge);
            }
            return;
        }
        let ((low, high), lower) = (cases.split_at(cases.len() / 2), self.asm.mark());
        self.compare_case(high[0].0);
        self.asm.jump_if(Condition::BELOW, lower);
        self.search(high, default);
        self.asm.jump(default);
        self.asm.place(lower);
        self.search(low, default);
    }

    fn compare_case(&mut self, number: u64) {
        match i32::try_from(number) {
            Ok(number) => self.asm.with_constant(Arithmetic::Compare, Rax, number),
            Err(_) => {
                self.asm.constant(Rcx, number);
                self.asm.arithmetic(Arithmetic::Compare, Rax, Rcx);
            }
        }
    }

    /// The moves happen at once: if one reads a phi that another may write, all go by way of the stack.
    fn make_moves(&mut self, from: Label, to: Label) {
        let moves = self.moves(from, to);
        let reads_phi = moves.clone().any(|moved| {
            matches!(self.plan.resolve(moved.value).root, Value::Result(_, _, source)
                if self.body.instructions[source].op == Op::Phi && self.body.instructions[source].block == to)
        });
        for Move { phi, value } in moves.clone() {
            let home = self.result_home(phi);
            self.load_pair(Rax, Rdx, value);
            if reads_phi {
                [Rdx, Rax].into_iter().for_each(|half| self.asm.push(half));
            } else {
                self.store_words(home, value.ty());
            }
        }
        for Move { phi, value } in moves.rev().filter(|_| reads_phi) {
            let home = self.result_home(phi);
            self.asm.pop(home);
            match value.ty() {
                WIDE => self.asm.pop(home.plus(8)),
                _ => self.asm.pop(Rdx),
            }
        }
    }
}

//! In a debug build, a second thread prepares the functions that code generation is about to ask for.
//!
//! Without optimization, what a function becomes does not depend on which were prepared before it. So each thread has
//! an optimizer of its own, and code generation never waits: it prepares for itself whatever is not ready.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use apus_sil::{Function, FunctionId, Program};
use apus_types::Substitutions;
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

/// `None` for a function that code generation prepared for itself.
type Prepared = DashMap<FunctionId, Option<Arc<Function>>, FxBuildHasher>;

struct Consumer<'a, P> {
    own: P,
    prepared: &'a Prepared,
    expected: Sender<FunctionId>,
}

pub fn with_lookahead<P: Program, T: Send>(
    make: impl Fn() -> P + Sync,
    consume: impl FnOnce(&mut dyn Program) -> T + Send,
) -> T {
    let ((expected, requests), prepared) = (channel(), &*Box::leak(Box::<Prepared>::default()));
    let make = &make;
    let consumer = move || {
        let mut consumer = Consumer { own: make(), prepared, expected };
        let result = consume(&mut consumer);
        // The process is about to end, which frees it far sooner.
        std::mem::forget(consumer.own);
        result
    };
    // If the consumer needs a function that made the helper fail, it reports the same failure itself.
    let helper =
        move || _ = catch_unwind(AssertUnwindSafe(|| prepare(Box::leak(Box::new(make())), prepared, &requests)));
    rayon::join(consumer, helper).0
}

fn prepare(program: &mut dyn Program, prepared: &Prepared, requests: &Receiver<FunctionId>) -> Option<()> {
    let mut queue = VecDeque::new();
    loop {
        match requests.try_recv() {
            Ok(id) => queue.push_back(id),
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) => {
                let id = queue.pop_front().or_else(|| requests.recv().ok())?;
                if let Some(function) = (!prepared.contains_key(&id)).then(|| program.function(id)).flatten() {
                    queue.extend(function.body.referenced_functions());
                    prepared.insert(id, Some(function));
                }
            }
        }
    }
}

impl<P: Program> Program for Consumer<'_, P> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        let ready = self.prepared.entry(id).or_default().clone();
        ready.or_else(|| {
            let function = self.own.function(id)?;
            function.body.referenced_functions().for_each(|callee| self.expect(callee));
            Some(function)
        })
    }

    fn expect(&mut self, id: FunctionId) {
        if !self.prepared.contains_key(&id) {
            _ = self.expected.send(id);
        }
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        self.own.specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.own.exports()
    }
}

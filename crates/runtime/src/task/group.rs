//! Task groups: a scope for children, and a queue of those that have finished.

use super::scope::{self, Record, Scope, Target};
use super::{Task, apus_task_current, apus_task_park, unpark};
use crate::futex::Mutex;
use crate::object::apus_release;
use alloc::boxed::Box;
use apus_abi::{AsyncFrame, Object};
use core::ptr::null_mut;

pub struct Group {
    pub scope: Scope,
    record: Record,
    is_discarding: bool,
    state: Mutex<State>,
}

struct State {
    running: usize,
    oldest: *mut Task,
    newest: *mut Task,
    waiter: *mut Task,
}

impl State {
    fn has_news(&self) -> bool {
        self.running == 0 || !self.oldest.is_null()
    }
}

impl Group {
    pub unsafe fn adopt(&mut self, child: *mut Task) {
        (*child).group = self;
        self.state.with(|state| state.running += 1);
        self.scope.attach(&raw mut (*child).record);
    }

    /// Takes a finished child, with its reference to its body. The group may be gone once the child is counted.
    pub unsafe fn receive(&self, child: *mut Task) {
        let keeps = !self.is_discarding;
        if !keeps {
            apus_release((*child).body);
        }
        let waiter = self.state.with(|state| {
            state.running -= 1;
            if keeps {
                (*child).set_next(null_mut());
                if state.oldest.is_null() {
                    state.oldest = child
                } else {
                    (*state.newest).set_next(child)
                }
                state.newest = child;
            }
            if state.has_news() { core::mem::take(&mut state.waiter) } else { null_mut() }
        });
        if !waiter.is_null() {
            unpark(waiter, true);
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_group_new(is_discarding: bool) -> *mut Group {
    let state = Mutex::new(State { running: 0, oldest: null_mut(), newest: null_mut(), waiter: null_mut() });
    let record = Record::new(Target::Group(null_mut()));
    let group = Box::into_raw(Box::new(Group { scope: Scope::new(), record, is_discarding, state }));
    (*group).record = Record::new(Target::Group(group));
    (*apus_task_current()).scope.attach(&raw mut (*group).record);
    group
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_group_delete(group: *mut Group) {
    scope::detach(&raw mut (*group).record);
    drop(Box::from_raw(group));
}

/// Waits until a finished child is queued or none is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_group_wait(frame: *mut AsyncFrame, task: *mut Task, group: &Group) -> bool {
    let has_news = group.state.with(|state| {
        state.waiter = if state.has_news() { null_mut() } else { task };
        state.has_news()
    });
    has_news || apus_task_park(frame, task)
}

/// The body of the child that finished first, with its reference, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_group_take(group: &Group) -> *mut Object {
    group.state.with(|state| {
        let Some(child) = state.oldest.as_ref() else { return null_mut() };
        state.oldest = child.next();
        child.body
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_group_is_empty(group: &Group) -> bool {
    group.state.with(|state| state.running == 0 && state.oldest.is_null())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_group_cancel(group: &Group) {
    group.scope.cancel();
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_group_is_cancelled(group: &Group) -> bool {
    group.scope.is_cancelled()
}

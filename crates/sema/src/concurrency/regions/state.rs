//! The regions at one point of a function, as a union-find forest.

use apus_diagnostics::Span;
use apus_typed::LocalId;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::checks::flow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Region(usize);

/// In the order in which one overrides another when regions merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Disconnected,
    /// Reachable from the caller, or from the state of an actor.
    Owned,
    Sent(Span),
}

#[derive(Clone, Copy)]
enum Link {
    Root(Status),
    MergedInto(Region),
}

#[derive(Clone, Default)]
pub(super) struct State {
    pub locals: IndexMap<LocalId, Region>,
    regions: Vec<Link>,
    /// The variables of `Sendable` types that a closure which was sent reads, each with that closure.
    pub watched: IndexMap<LocalId, Span>,
}

impl State {
    pub fn fresh(&mut self, status: Status) -> Region {
        self.regions.push(Link::Root(status));
        Region(self.regions.len() - 1)
    }

    fn find(&self, mut region: Region) -> (Region, Status) {
        loop {
            match self.regions[region.0] {
                Link::Root(status) => return (region, status),
                Link::MergedInto(other) => region = other,
            }
        }
    }

    pub fn root(&self, region: Region) -> Region {
        self.find(region).0
    }

    pub fn status(&self, region: Region) -> Status {
        self.find(region).1
    }

    /// Puts a local in a region of its own.
    pub fn disconnect(&mut self, local: LocalId) {
        let region = self.fresh(Status::Disconnected);
        self.locals.insert(local, region);
    }

    pub fn raise(&mut self, region: Region, status: Status) {
        let (root, old) = self.find(region);
        self.regions[root.0] = Link::Root(old.max(status));
    }

    pub fn merge(&mut self, a: Option<Region>, b: Option<Region>) -> Option<Region> {
        let (Some(x), Some(y)) = (a, b) else { return a.or(b) };
        let ((x, _), (y, status)) = (self.find(x), self.find(y));
        if x != y {
            self.regions[y.0] = Link::MergedInto(x);
            self.raise(x, status);
        }
        Some(x)
    }

    /// Takes back what was sent at one place.
    pub fn take_back(&mut self, sent: Span) {
        for link in self.regions.iter_mut().filter(|link| matches!(link, Link::Root(Status::Sent(at)) if *at == sent)) {
            *link = Link::Root(Status::Disconnected);
        }
        self.watched.retain(|_, closure| *closure != sent);
    }
}

impl flow::State for State {
    fn join(&mut self, other: State) -> bool {
        let mut has_changed = false;
        let mut counterparts = FxHashMap::<usize, Region>::default();
        let (known, new): (Vec<_>, Vec<_>) =
            other.locals.iter().partition(|(local, _)| self.locals.contains_key(*local));
        for (&local, &region) in known.into_iter().chain(new) {
            let is_known = self.locals.contains_key(&local);
            let (root, status) = other.find(region);
            let own = self.locals.get(&local).copied().unwrap_or_else(|| self.fresh(status));
            self.locals.insert(local, own);
            let counterpart = *counterparts.entry(root.0).or_insert(own);
            has_changed |= is_known && (self.status(own) < status || self.root(own) != self.root(counterpart));
            self.raise(own, status);
            self.merge(Some(counterpart), Some(own));
        }
        for (local, closure) in other.watched {
            has_changed |= self.watched.insert(local, closure).is_none();
        }
        has_changed
    }
}

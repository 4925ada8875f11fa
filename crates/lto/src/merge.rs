//! The one serial step: a breadth-first search over the rules of all summaries, linear in their size.

use std::collections::VecDeque;

use apus_sil::FunctionId;
use apus_types::DeclId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::summary::{Fact, FactId, Summary};

/// A fact of the whole program.
type Index = u32;

/// Where a summary mentions a fact.
#[derive(Clone, Copy)]
struct Mention {
    summary: u32,
    id: FactId,
}

/// Why a fact holds.
#[derive(Clone, Copy)]
enum Cause {
    Root,
    Implied(Index),
    Entry { owner: Index, slot: Index },
}

/// Lists of items by fact, in two arrays.
struct Groups<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    fn new(count: usize, mut pairs: Vec<(Index, T)>) -> Self {
        pairs.sort_by_key(|&(index, _)| index);
        let mut ends = vec![0; count + 1];
        pairs.iter().for_each(|&(index, _)| ends[index as usize + 1] += 1);
        (1..=count).for_each(|index| ends[index] += ends[index - 1]);
        Self { ends, items: pairs.into_iter().map(|(_, item)| item).collect() }
    }

    fn of(&self, index: Index) -> &[T] {
        &self.items[self.ends[index as usize] as usize..self.ends[index as usize + 1] as usize]
    }
}

/// What holds of a program.
pub struct Liveness<'a> {
    summaries: &'a [Summary],
    indices: FxHashMap<Fact, Index>,
    /// For each summary, the index of each of its facts.
    numbering: Vec<Vec<Index>>,
    mentions: Groups<Mention>,
    causes: Vec<Option<Cause>>,
    /// Whether something besides its cause makes each fact hold.
    has_other_causes: Vec<bool>,
    linkable: FxHashSet<Index>,
}

/// `summaries` are those of every module of the program, the standard library included.
pub fn merge(summaries: &[Summary]) -> Liveness<'_> {
    let mut indices: FxHashMap<Fact, Index> = FxHashMap::default();
    indices.reserve(summaries.iter().map(|summary| summary.facts.len()).sum());
    let (mut numbering, mut mentions, mut entries) = (Vec::new(), Vec::new(), Vec::new());
    let mut linkable = FxHashSet::default();
    for (summary, number) in summaries.iter().zip(0..) {
        let index = |id: FactId| {
            let next = indices.len() as Index;
            let index = *indices.entry(summary.fact(id)).or_insert(next);
            mentions.push((index, Mention { summary: number, id }));
            index
        };
        let own: Vec<Index> = summary.ids().map(index).collect();
        for entry in &summary.entries {
            let entry @ [owner, slot, _] = [entry.owner, entry.slot, entry.function].map(|id| own[id.0 as usize]);
            entries.extend([(owner, entry), (slot, entry)]);
        }
        linkable.extend(summary.linkable.iter().map(|id| own[id.0 as usize]));
        numbering.push(own);
    }
    let count = indices.len();
    let mut liveness = Liveness {
        summaries,
        indices,
        numbering,
        mentions: Groups::new(count, mentions),
        causes: Vec::new(),
        has_other_causes: Vec::new(),
        linkable,
    };
    (liveness.causes, liveness.has_other_causes) = liveness.search(&Groups::new(count, entries));
    liveness
}

impl Liveness<'_> {
    fn index(&self, summary: usize, id: FactId) -> Index {
        self.numbering[summary][id.0 as usize]
    }

    fn search(&self, entries: &Groups<[Index; 3]>) -> (Vec<Option<Cause>>, Vec<bool>) {
        let (mut causes, mut has_other_causes) = (vec![None; self.indices.len()], vec![false; self.indices.len()]);
        let mut queue: VecDeque<(Index, Cause)> = (self.summaries.iter().enumerate())
            .flat_map(|(number, summary)| {
                summary.roots.iter().map(move |&root| (self.index(number, root), Cause::Root))
            })
            .collect();
        while let Some((index, cause)) = queue.pop_front() {
            if causes[index as usize].is_some() {
                has_other_causes[index as usize] = true;
                continue;
            }
            causes[index as usize] = Some(cause);
            for &Mention { summary, id } in self.mentions.of(index) {
                let implied = self.summaries[summary as usize].implied_by(id).iter();
                queue.extend(implied.map(|&implied| (self.index(summary as usize, implied), Cause::Implied(index))));
            }
            for &[owner, slot, function] in entries.of(index) {
                if causes[owner as usize].is_some() && causes[slot as usize].is_some() {
                    queue.push_back((function, Cause::Entry { owner, slot }));
                }
            }
        }
        (causes, has_other_causes)
    }

    fn is_reached(&self, index: Index) -> bool {
        self.causes[index as usize].is_some()
    }

    pub fn holds(&self, fact: Fact) -> bool {
        self.indices.get(&fact).is_some_and(|&index| self.is_reached(index))
    }

    /// A caller that is not linkable does not count, since several objects may have a copy of it.
    fn has_one_caller(&self, index: Index) -> bool {
        let Some(Cause::Implied(user)) = self.causes[index as usize] else { return false };
        !self.has_other_causes[index as usize] && self.linkable.contains(&user)
    }

    /// The live functions that the module at this position can compile for all, in the order of its source, and
    /// whether just one function uses each.
    pub fn linkable_functions(&self, summary: usize) -> Vec<(FunctionId, bool)> {
        let live = self.summaries[summary].linkable.iter().filter(|&&id| self.is_reached(self.index(summary, id)));
        let function = |&id: &FactId| match self.summaries[summary].fact(id) {
            Fact::Function(function) => Some((function, self.has_one_caller(self.index(summary, id)))),
            _ => None,
        };
        live.filter_map(function).collect()
    }

    /// The names of the live functions that the module at this position defines, a line each.
    pub fn live_names(&self, summary: usize) -> String {
        let live = self.summaries[summary].defined.iter().filter(|&&id| self.is_reached(self.index(summary, id)));
        live.flat_map(|&id| [self.summaries[summary].name(id), "\n"]).collect()
    }

    /// The types whose tables some call may go through, sorted.
    pub fn instantiated_types(&self) -> Vec<DeclId> {
        let mut types: Vec<DeclId> = Vec::new();
        let mut dispatched_on_type = FxHashSet::default();
        for (number, summary) in self.summaries.iter().enumerate() {
            for entry in &summary.entries {
                if let Fact::Type(decl) = summary.fact(entry.owner)
                    && self.is_reached(self.index(number, entry.slot))
                {
                    dispatched_on_type.insert(decl);
                }
            }
        }
        for (&fact, _) in self.indices.iter().filter(|&(_, &index)| self.is_reached(index)) {
            match fact {
                Fact::Instance(class) => types.push(class),
                Fact::Type(decl) if self.inherits_any(decl, &dispatched_on_type) => types.push(decl),
                _ => {}
            }
        }
        types.sort_unstable();
        types.dedup();
        types
    }

    /// Whether a type, or a superclass whose conformances it inherits, is among `types`.
    fn inherits_any(&self, decl: DeclId, types: &FxHashSet<DeclId>) -> bool {
        let superclass = |&class: &DeclId| {
            let mentions = self.mentions.of(*self.indices.get(&Fact::Subtype(class))?);
            mentions.iter().find_map(|&Mention { summary, id }| {
                let summary = &self.summaries[summary as usize];
                match summary.fact(*summary.implied_by(id).first()?) {
                    Fact::Subtype(superclass) => Some(superclass),
                    _ => None,
                }
            })
        };
        std::iter::successors(Some(decl), superclass).any(|decl| types.contains(&decl))
    }

    fn describe(&self, index: Index) -> String {
        let Mention { summary, id } = self.mentions.of(index)[0];
        self.summaries[summary as usize].describe(id)
    }

    /// For each function whose name is or contains `name`, the shortest chain of reasons that keeps it.
    pub fn explain(&self, name: &str) -> Vec<String> {
        let name_of = |index: Index| {
            let Mention { summary, id } = self.mentions.of(index)[0];
            let summary = &self.summaries[summary as usize];
            matches!(summary.fact(id), Fact::Function(_)).then(|| summary.name(id))
        };
        let all = 0..self.causes.len() as Index;
        let mut found: Vec<Index> = all.clone().filter(|&index| name_of(index) == Some(name)).collect();
        if found.is_empty() {
            found = all.filter(|&index| name_of(index).is_some_and(|known| known.contains(name))).collect();
        }
        found.into_iter().map(|index| self.chain(index)).collect()
    }

    fn chain(&self, mut index: Index) -> String {
        if !self.is_reached(index) {
            return format!("{} is dead\n", self.describe(index));
        }
        let mut text = format!("{} is live\n", self.describe(index));
        loop {
            match self.causes[index as usize] {
                Some(Cause::Implied(user)) => {
                    text += &format!("  used by {}\n", self.describe(user));
                    index = user;
                }
                Some(Cause::Entry { owner, slot }) => {
                    text += &format!("  fills {} for {}\n", self.describe(slot), self.describe(owner));
                    index = slot;
                }
                Some(Cause::Root) | None => return text + "  which is an entry point\n",
            }
        }
    }
}

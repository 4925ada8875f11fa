//! Where the stored properties of an object are.

use apus_abi::{Object, RecordBuilder};
use apus_sil::Typing;
use apus_types::{DeclId, Ty};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Layout, Layouts};
use crate::declarations;

pub struct Instance {
    pub header: u64,
    /// The offset of each, inherited ones first, up to the first whose size depends on generic arguments.
    pub properties: IndexMap<DeclId, (u64, Layout), FxBuildHasher>,
    /// None unless that is all of them.
    pub size: Option<u64>,
}

impl Layouts {
    /// `decl` is the declaration of `class`.
    pub fn instance(&self, typing: Typing<'_>, class: Ty, decl: DeclId) -> &'static Instance {
        let key = Self::key(typing, class);
        if let Some(known) = self.instances.borrow().get(&key) {
            return known;
        }
        let header = if declarations::is_actor(typing.cx, class) { Object::ACTOR_SIZE } else { Object::SIZE };
        let (mut record, stored) = (RecordBuilder::instance(header), typing.instance_properties(decl));
        let place = |&property: &DeclId| {
            let layout = self.of(typing, typing.property(class, property))?;
            Some((property, (record.push(&layout.abi) as u64, layout)))
        };
        let properties: IndexMap<_, _, _> = stored.iter().map_while(place).collect();
        let size = (properties.len() == stored.len()).then(|| record.finish().size as u64);
        let instance = &*Box::leak(Box::new(Instance { header: header as u64, properties, size }));
        self.instances.borrow_mut().insert(key, instance);
        instance
    }
}

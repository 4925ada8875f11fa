//! What the objects of a program's modules say to the step that links them.
//!
//! Metadata, tables and variables must exist once, and which of them are needed is only known after optimization.
//! So a module's object holds code alone, and lists its [`Reference`]s. Linking adds one object that defines them.

use apus_sil::FunctionId;
use apus_types::{Callable, Conformance, DeclId, GenericSignature, List, Ty};
use serde::{Deserialize, Serialize};

/// Something that optimized code may turn out to do, and that tables must then provide for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Demand {
    /// Calls through a slot of a witness table or vtable.
    Slot(Callable),
    /// Asks a witness table for an associated type.
    AssociatedType(DeclId),
    /// Looks for a conformance to a protocol.
    Protocol(DeclId),
    /// Uses a generic type that has no specialized tables.
    Unspecialized(DeclId),
    /// Casts to a type that may be an array, set or dictionary.
    ContainerCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reference {
    Demand(Demand),
    Metadata(Ty),
    /// The recipe for a type, whose parameters stand for `parameters`.
    Pattern {
        ty: Ty,
        parameters: List<Ty>,
        generics: GenericSignature,
    },
    Protocol(DeclId),
    /// A witness table, perhaps specialized for one type.
    Table(Conformance, Option<Ty>),
    Variable(DeclId, Ty),
    OnceToken(FunctionId),
    /// The code counts on the variables of this initializer starting with their values.
    StaticInitializer(FunctionId),
}

impl Reference {
    pub fn symbol(&self) -> String {
        format!("apus.{}", digest(self))
    }
}

/// Tells a function's symbol from those of its overloads, in every compilation alike.
pub fn function_suffix(id: FunctionId) -> String {
    digest(&id)
}

fn digest(value: &impl Serialize) -> String {
    let encoded = postcard::to_stdvec(value).expect("encoding to memory cannot fail");
    blake3::hash(&encoded).to_hex()[..20].to_owned()
}

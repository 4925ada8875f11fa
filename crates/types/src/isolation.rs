//! Where code runs.

use serde::{Deserialize, Serialize};

use crate::{DeclId, FunctionParam, FunctionType};

/// The actor that a declaration belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum Isolation {
    /// Runs wherever it is called: it is synchronous and not isolated, or `nonisolated(nonsending)`.
    #[default]
    Inherited,
    /// Asynchronous and not isolated, so it leaves the caller's actor.
    Concurrent,
    /// The actor that is its `self`.
    Instance,
    /// The actor, perhaps optional, that is passed for the parameter at this position.
    Parameter(u16),
    /// A type marked `@globalActor`.
    Global(DeclId),
}

/// What a function type says about where its values run. An `isolated` parameter says so itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum FunctionIsolation {
    #[default]
    None,
    Global(DeclId),
    /// `nonisolated(nonsending)`.
    Caller,
}

impl Isolation {
    pub fn is_actor(self) -> bool {
        !matches!(self, Self::Inherited | Self::Concurrent)
    }
}

impl FunctionType {
    /// The same type without what only the checking of concurrency cares about.
    pub fn without_concurrency(self) -> Self {
        Self {
            params: self.params.map(|param| FunctionParam { is_isolated: false, is_sending: false, ..param }),
            isolation: FunctionIsolation::None,
            is_sendable: false,
            has_sending_result: false,
            ..self
        }
    }

    pub fn isolated_param(&self) -> Option<usize> {
        self.params.iter().position(|param| param.is_isolated)
    }
}

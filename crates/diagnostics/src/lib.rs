//! Source files, positions in them, and the messages reported about them.

mod render;
mod sink;
mod source;

pub use sink::{Diagnostic, Diagnostics, Note, Severity, WarningPolicy};
pub use source::{FileId, Location, SourceFile, Span};

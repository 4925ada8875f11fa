//! Compiling a module's sources to SIL, and module files. Whatever decides the contents of a module file is in this
//! folder, since the library's cache key covers it.

mod front_end;
mod library;
mod store;

pub use front_end::FrontEnd;
pub use library::library;
pub use store::Functions;

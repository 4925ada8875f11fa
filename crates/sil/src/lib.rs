//! The Swift intermediate language.

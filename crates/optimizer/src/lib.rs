//! SIL passes.

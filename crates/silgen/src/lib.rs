//! Typed tree to SIL, and the flow checks.

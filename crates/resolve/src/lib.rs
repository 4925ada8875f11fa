//! Declarations from syntax: lookup, type resolution, conformance checking.

//! Type checking of bodies.

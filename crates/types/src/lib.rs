//! Declarations, interned types, generic signatures, substitution and conformances.

//! Tokens and the syntax tree.

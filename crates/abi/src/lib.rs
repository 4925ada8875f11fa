//! Layout rules and runtime structures, shared by compiler and runtime.

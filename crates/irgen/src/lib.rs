//! SIL to LLVM IR to objects.

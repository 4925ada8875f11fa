//! The two executables.

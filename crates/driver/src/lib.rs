//! Flags, module files, the cache and linking.

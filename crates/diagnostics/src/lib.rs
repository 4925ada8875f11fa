//! Source files, spans, messages and their rendering.

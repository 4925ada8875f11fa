//! The typed tree: function bodies with every conversion explicit.

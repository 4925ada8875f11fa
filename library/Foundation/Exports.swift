@_exported import Dispatch
@_exported import Glibc

/// Stops at a use of something that this Foundation leaves out, rather than give a wrong answer.
func unsupported(_ what: String) -> Never { fatalError("Foundation does not support \(what)") }

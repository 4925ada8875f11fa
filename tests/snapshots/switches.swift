// flags: -emit-silgen -parse-as-library
// The caller switches executor, and only when the callee's differs from its own.
func leaf() async {}
@MainActor func draw() {}
func elsewhere() async { await leaf(); await draw() }
@MainActor func onMain() async { draw(); await leaf() }

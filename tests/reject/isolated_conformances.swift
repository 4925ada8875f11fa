// flags: -swift-version 6

final class Buffer { func use() {} }
protocol Drawable { func draw() }
protocol Shared: Sendable { func draw() }
@MainActor final class Screen: @MainActor Drawable, @MainActor Equatable {
  func draw() {}
  static func == (left: Screen, right: Screen) -> Bool { true }
}
func draw(_ value: some Drawable) {}
func send(_ value: some Drawable & Sendable) {}

@MainActor func inside(_ screen: Screen) -> any Drawable { draw(screen); return screen }
func outside(_ screen: Screen) { draw(screen) } // error: cannot be used outside it
func erased(_ screen: Screen) -> any Drawable { screen } // error: cannot be used outside it
func nested(_ screens: [Screen]) -> Bool { screens == screens } // error: cannot be used outside it
@MainActor func sent(_ screen: Screen) { send(screen) } // error: 'Sendable' generic parameter
@MainActor final class Window: @MainActor Shared { func draw() {} } // error: cannot be isolated

protocol Loader { func load(_ buffer: Buffer) async }
actor Cache: Loader {
  var count = 0
  nonisolated let buffer = Buffer() // error: not 'Sendable'
  func load(_ buffer: Buffer) async {} // error: cannot pass between
  func bump() async { await increment(&count) } // error: cannot have it 'inout'
}
func increment(_ count: inout Int) async {}
struct Box<Content: Sendable> {}
func boxed(_ box: Box<Buffer>) {} // error: be 'Sendable'
func shares(_ buffer: Buffer) { @Sendable func local() { buffer.use() } } // error: cannot capture 'buffer'
@available(*, noasync) func block() {}
func blocks() async { block() } // error: unavailable in 'async' code
@concurrent func synchronous() {} // error: only what is 'async'
@MainActor nonisolated func undecided() {} // error: both isolated
class Plain { isolated deinit {} } // error: needs a class that is isolated

@preconcurrency func older(_ body: @Sendable () -> Void) {}
func excused(_ buffer: Buffer) { older { buffer.use() } }
enum Failure: Error { case holding(Buffer) }

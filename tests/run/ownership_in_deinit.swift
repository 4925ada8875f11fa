final class Noisy {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("freed", name) }
}
struct Handle: ~Copyable {
  var noisy: Noisy
  consuming func dispose() { print("disposing", noisy.name) }
}
struct Pair: ~Copyable {
  var first: Handle
  var second: Handle
  let disposes: Bool
  deinit {
    print("pair ends")
    if disposes { first.dispose() }
  }
}
struct Holder<Value: ~Copyable>: ~Copyable {
  var value: Value
  deinit { print("holder ends") }
}
struct Empty: ~Copyable { deinit { print("empty ends") } }
struct Number: ~Copyable {
  var value: Int
  deinit { print("number", value) }
}
protocol Named: ~Copyable { var name: String { get } }
extension Handle: Named { var name: String { noisy.name } }

func replace(_ handle: inout Handle) {
  func run(_ body: () -> Void) { body() }
  run {
    handle.dispose()
    handle = Handle(noisy: Noisy("new"))
  }
}
func finish(_ handle: consuming Handle?) { handle?.dispose() }
func describe(_ named: borrowing any Named & ~Copyable) { print(named.name) }

func main() {
  for disposes in [false, true] {
    _ = Pair(first: Handle(noisy: Noisy("a")), second: Handle(noisy: Noisy("b")), disposes: disposes)
  }
  _ = Holder(value: Noisy("held"))
  _ = Holder(value: Holder(value: Number(value: 1)))
  _ = Empty()
  var handle = Handle(noisy: Noisy("old"))
  replace(&handle)
  finish(handle)
  finish(nil)
  let named: any Named & ~Copyable = Handle(noisy: Noisy("boxed"))
  describe(named)
}
main()

enum State: ~Copyable { case idle, waiting(Handle), running(Handle), failed(Noisy) }
struct Machine: ~Copyable {
  var state: State
  mutating func rename() {
    switch consume self.state {
    case .waiting(var handle):
      handle.noisy = Noisy("renamed")
      self = Machine(state: .running(handle))
    default: self = Machine(state: .idle)
    }
  }
  mutating func stop() {
    switch consume self.state {
    case .running(let handle):
      handle.dispose()
      self = Machine(state: .failed(Noisy("reason")))
    default: self = Machine(state: .idle)
    }
  }
}
func runMachine() {
  var machine = Machine(state: .waiting(Handle(noisy: Noisy("first"))))
  machine.rename()
  machine.stop()
  machine.stop()
  print("stopped")
}
runMachine()

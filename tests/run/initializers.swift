// Partly built values are taken apart exactly once, whichever path an initializer or a scope leaves by.
final class Token {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("free", name) }
}
struct Refused: Error {}

func conditional(_ first: Bool, _ second: Bool) {
  var token: Token
  if first { token = Token("first") }
  if second { token = Token("second"); print(token.name) }
  print("end", first, second)
}
for first in [false, true] { for second in [false, true] { conditional(first, second) } }

func deferredInLoop() {
  for round in 0..<3 {
    let pair: (Token, Int)
    if round == 1 { continue }
    pair.0 = Token("round \(round)")
    if round == 2 { break }
    pair.1 = round
    print(pair.0.name, pair.1)
  }
}
deferredInLoop()

func boxed(_ set: Bool) -> (() -> String)? {
  var token: Token
  guard set else { return nil }
  token = Token("boxed")
  return { token = Token(token.name + "!"); return token.name }
}
print(boxed(false)?() as Any)
print(boxed(true)?() as Any)

struct Halves {
  let left: Token
  var right: Token
  init?(stop: Int) {
    if stop == 0 { return nil }
    left = Token("left \(stop)")
    if stop == 1 { return nil }
    right = Token("right \(stop)")
  }
}
for stop in 0...1 { print(Halves(stop: stop) == nil) }

class Base {
  let own: Token
  init(stop: Int) throws {
    if stop == 1 { throw Refused() }
    own = Token("base \(stop)")
  }
  deinit { print("Base.deinit") }
}
final class Derived: Base {
  var extra: Token { didSet { print("observed") } }
  override init(stop: Int) throws {
    extra = Token("derived \(stop)")
    if stop == 0 { throw Refused() }
    try super.init(stop: stop)
    if stop == 2 { throw Refused() }
  }
  convenience init() {
    try! self.init(stop: 3)
    extra = Token("replaced")
  }
  deinit { print("Derived.deinit") }
}
for stop in 0...2 { print((try? Derived(stop: stop)) == nil) }
_ = Derived()

@propertyWrapper struct Logged {
  var wrappedValue: Int { didSet { print("set", wrappedValue) } }
  init(wrappedValue: Int) { self.wrappedValue = wrappedValue; print("wrap", wrappedValue) }
}
struct Gauge {
  @Logged var level: Int
  var name: String
}
extension Gauge {
  init(twice level: Int) {
    self.level = level
    name = "twice"
    self.level = level * 2
  }
}
print(Gauge(level: 1, name: "once").level, Gauge(twice: 2).level)

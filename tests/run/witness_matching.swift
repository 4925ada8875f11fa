protocol Named { var name: String { get } }
protocol Titled: Named {}
extension Named { var name: String { "named" } }
extension Titled { var name: String { "titled" } }
extension Titled where Self: Equatable { var name: String { "titled and equatable" } }
struct A: Named {}
struct B: Titled {}
struct C: Titled, Equatable {}
struct D: Titled { let name = "own" }
struct Box<T>: Named {}
extension Box where T == Int { var name: String { "not a witness: the conformance is unconditional" } }
for named in [A(), B(), C(), D(), Box<Int>()] as [any Named] { print(named.name) }

// Enum cases, and witnesses that promise more than the requirement asks.
protocol Token {
  static var end: Self { get }
  static func number(_ value: Int) -> Self
  init?(text: String) throws
  mutating func visit(_ body: @escaping (Int) -> Void) throws
  func repeated(_ items: [Int]) -> [Int]
}
enum Lexeme: Token {
  case end
  case number(Int)
  init(text: String) { self = .number(text.count) }
  func visit(_ body: (Int) -> Void) { body(1) }
  func repeated<T>(_ items: [T]) -> [T] { items + items }
}
func exercise<T: Token>(_: T.Type) throws {
  var token = try T(text: "four")!
  try token.visit { print($0) }
  print(T.end, T.number(2), token, token.repeated([1]))
}
try exercise(Lexeme.self)

// A global operator, and one declared for a whole family.
struct Parity: Equatable { var value: Int }
func == (a: Parity, b: Parity) -> Bool { a.value % 2 == b.value % 2 }
protocol Ranked: Comparable { var rank: Int { get } }
func < <T: Ranked>(a: T, b: T) -> Bool { a.rank < b.rank }
enum Medal: Ranked {
  case gold, silver
  var rank: Int { self == .gold ? 2 : 1 }
}
print([Parity(value: 1)].contains(Parity(value: 3)), [Medal.gold, .silver].sorted())

// A subclass inherits the conformance, and a default sees the subclass as Self.
protocol Shape { init(); static func kind() -> String; func sides() -> Int }
extension Shape { static func kind() -> String { "\(Self.self)" } }
class Polygon: Shape {
  required init() {}
  func sides() -> Int { 0 }
}
class Square: Polygon { override func sides() -> Int { 4 } }
func report<T: Shape>(_: T.Type) { print(T.kind(), T().sides()) }
report(Polygon.self)
report(Square.self)

// Derived members, conditional ones included.
enum Suit: String, CaseIterable { case clubs, hearts = "H" }
enum Level: Comparable { case low, high(Int) }
struct Tagged<T> { var value: T }
extension Tagged: Equatable where T: Equatable {}
extension Tagged: Hashable where T: Hashable {}
print(Suit.allCases.map { $0.rawValue }, Suit(rawValue: "H") == .hearts, Level.low < .high(0), Level.high(2) < .high(1))
print(Set([Tagged(value: [1]), Tagged(value: [1]), Tagged(value: [2])]).count)

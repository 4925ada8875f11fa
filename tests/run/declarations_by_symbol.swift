@_silgen_name("greeting") func makeGreeting(_ name: String) -> [String] { ["hello", name] }
@_silgen_name("greeting") func greet(_ name: String) -> [String]
@_silgen_name("twice") func double(_ number: Int32) -> Int32 { number * 2 }
@_silgen_name("twice") func twice(_ number: Int32) -> Int32
print(greet("you"), twice(21), double(4))

struct Failure: Error {}
func fail() throws { throw Failure() }
switch greet("").count {
case 2:
  do { try fail() } catch { fallthrough }
case 3: print("fell through")
default: break
}

protocol Section { associatedtype Collection: Swift.Collection; var items: Collection { get } }
struct ArraySection: Section {
  var items: [Int]
  init<C: Collection>(_ items: C) where C.Element == Int { self.items = Array(items) }
}
typealias Pair<T> = (T, T)
typealias Twin = Pair
let twin: Twin<Int> = (1, 2)
print(ArraySection(1...3).items, twin)

struct Kind {
  var name: String
  static let function = Kind(name: "func")
  static let `init` = Kind(name: "init")
}
let kinds: [Kind] = [.function, .`init`]
print(kinds.map(\.name))

class Unit { class func base() -> Self { fatalError() } }
final class Length: Unit { override class func base() -> Length { Length() } }
let unit: Unit.Type = Length.self
print(type(of: unit.base()))

protocol Index {}
extension Array: Index {}
typealias Keyed<Element: Hashable> = Array<Element>
extension Keyed { var distinct: Int { Set(self).count } }
class Table { init(name: String) { print(name) } }
class Typed<Row>: Table { init(name: String) where Row == Int { super.init(name: name + "!") } }
print([1, 1].distinct, [1] as any Index, type(of: Typed(name: "typed")))

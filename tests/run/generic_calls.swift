protocol Filter<Sample> {
  associatedtype Sample
  func apply(_ sample: Sample) -> Sample
}
struct Map<Sample>: Filter {
  let change: (Sample) -> Sample
  func apply(_ sample: Sample) -> Sample { change(sample) }
}

// Operators open existentials too.
infix operator >>>: AdditionPrecedence
func >>> <T>(first: some Filter<T>, second: some Filter<T>) -> some Filter<T> { Map { second.apply(first.apply($0)) } }
func ~= (filter: some Filter<Int>, value: Int) -> Bool { filter.apply(value) == value }
var stack: any Filter<Int> = Map { $0 + 1 }
for factor in 2...3 { stack = stack >>> Map<Int> { $0 * factor } }
let numbers: any Sequence<Int> = 3...4
print(stack.apply(1), stack ~= 1, [1, 2] + numbers)

// What an opaque type says of its associated types helps to infer its own arguments.
func constant<T>(_ value: T) -> some Filter<T> { Map { _ in value } }
func run(_ filter: some Filter<String?>) -> String? { filter.apply("text") }
print(run(constant(nil)) as Any)

extension Filter {
  func twice() -> some Filter<Sample> { Map { apply(apply($0)) } }
  func fourTimes() -> some Filter<Sample> { twice().twice() }
}
extension Filter where Self == Map<Int> {
  static var increment: Self { Map { $0 + 1 } }
  static func adding(_ amount: Int) -> Self { Map { $0 + amount } }
}
let filters: [any Filter<Int>] = [.adding(7), .increment.fourTimes(), .increment]
print(filters.map { $0.apply(0) })

// An override may require less.
class Exporter {
  func scalar<T: LosslessStringConvertible>(_ value: T) -> String { value.description }
  func object<T: AnyObject>(_ value: T) -> String { "object" }
  func list<S: Sequence>(_ values: S) -> Int where S.Element: Hashable { Set(values).count }
}
final class Quoting: Exporter {
  override func scalar<U>(_ value: U) -> String { "'\(value)'" }
  override func object<U>(_ value: U) -> String { "\(type(of: value))" }
  override func list<S: Sequence>(_ values: S) -> Int { Array(values).count }
}
for exporter in [Exporter(), Quoting()] { print(exporter.scalar(1.5), exporter.object(exporter), exporter.list([1, 1])) }

// The constraints of an opaque result help to infer it.
func doubling<T: Numeric>() -> some Filter<T> { Map { $0 * 2 } }
func whole() -> some BinaryFloatingPoint { 1 }
print(run(constant("fixed")) as Any, doubling().apply(4), whole())

// A closure converts to a function type of unknown arity.
func arity<each A, R>(of body: @escaping (repeat each A) throws -> R?) -> Int {
  var count = 0
  for _ in repeat (each A).self { count += 1 }
  return count
}
print(arity { "none" }, arity { (a: Int, b: String) in a + b.count }, arity(of: Int.signum(3)))

// What only a conditional conformance requires does not decide an associated type.
protocol Rule { associatedtype Subject; func test(_ subject: Subject) -> Bool }
protocol TextRule: Rule where Subject == String {}
struct Check<S>: Rule { func test(_ subject: S) -> Bool { true } }
extension Check: TextRule where S == String {}
print(Check<Int>.Subject.self, Check<String>() as Any is any TextRule)

// A single parameter is a better match than a pack.
func wrap<T>(_ value: T) -> String { "one" }
func wrap<each T>(_ value: repeat each T) -> String { "pack" }
print(wrap(1), wrap(1, 2), wrap())

// A type that forwards members keeps its own subscripts.
@dynamicMemberLookup struct Tree<Value> {
  var value: Value
  subscript<T>(dynamicMember path: KeyPath<Value, T>) -> T { value[keyPath: path] }
  subscript(depth: Int) -> Tree { self }
}
print(Tree(value: "leaf")[1].count, Tree(value: ["k": 2])[1]["k"] as Any, Tree(value: [7, 8])[0][0..<1].count)

// An unavailable initializer need not be overridden for the convenience ones to be inherited.
class View {
  let width: Int
  init(width: Int) { self.width = width }
  convenience init() { self.init(width: 20) }
  @available(*, unavailable) init(archive: [UInt8]) { fatalError() }
}
final class Cell: View { override init(width: Int) { super.init(width: width + 1) } }
print(Cell().width)

// A superclass's `Self` is the type inside an existential.
class Node {
  required init() {}
  func me() -> Self? { self }
  class func make() -> Self { Self() }
}
protocol Weighted: Node { var weight: Int { get } }
final class Leaf: Node, Weighted, CustomStringConvertible { var weight = 3, description = "leaf" }
let node: any Weighted = Leaf(), described: any Node & CustomStringConvertible = Leaf()
print(type(of: node).init().weight, type(of: node).make().weight, node.me()!.weight)
print(type(of: described).init().description)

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

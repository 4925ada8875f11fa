struct Failure: Error {}
final class Noisy {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("deinit", name) }
}

func describe<each T>(_ values: repeat each T) -> [String] {
  var all: [String] = []
  for value in repeat each values { all.append("\(value): \(type(of: value))") }
  return all
}
print(describe(), describe(1), describe("a", 2.5, [true]))

func pairs<each A, each B>(_ first: repeat each A, with second: repeat each B) -> (repeat (each A, each B)) {
  (repeat (each first, each second))
}
print(pairs(1, "x", with: true, 0.5))

func allEqual<each T: Equatable>(_ a: (repeat each T), _ b: (repeat each T)) -> Bool {
  for (x, y) in repeat (each a, each b) { if x != y { return false } }
  return true
}
print(allEqual((1, "a"), (1, "a")), allEqual((1, "a"), (1, "b")))

// A closure made in one turn keeps that turn's element type.
func deferred<each T>(_ values: repeat each T) -> [() -> String] {
  var actions: [() -> String] = []
  for value in repeat each values { actions.append { "\(type(of: value)) \([value])" } }
  return actions
}
print(deferred(Int8(1), "two").map { $0() })

// The elements made before an error are destroyed.
func checked<T>(_ value: T) throws -> Noisy {
  if value is Bool { throw Failure() }
  return Noisy("\(value)")
}
func wrap<each T>(_ values: repeat each T) throws -> (repeat (each T, Noisy)) { (repeat (each values, try checked(each values))) }
print((try? wrap(1, false, 3)) == nil ? "failed" : "made")

func curry<First, each Rest, Result>(_ f: @escaping (First, repeat each Rest) -> Result, _ first: First) -> (repeat each Rest) -> Result {
  { (rest: repeat each Rest) in f(first, repeat each rest) }
}
func join(_ a: Int, _ b: String, _ c: Double) -> String { "\(a)\(b)\(c)" }
let joined: (String, Double) -> String = curry(join, 1)
print(joined("-", 2.5))

func firsts<each C: Collection>(_ collections: repeat each C) -> (repeat (each C).Element?) { (repeat (each collections).first) }
print(firsts([1, 2], "hi", 0..<0))

protocol Logger { func log<each T>(_ values: repeat each T) }
struct Printer: Logger { func log<each T>(_ values: repeat each T) { print(describe("start", repeat each values)) } }
(Printer() as any Logger).log(1, 2)

struct Record<each Field> { var fields: (repeat each Field) }
extension Record: CustomStringConvertible where repeat each Field: BinaryInteger {
  var description: String {
    var sum = 0
    repeat sum += Int(each fields)
    return "sum \(sum)"
  }
}
print(Record(fields: (1, UInt8(2))), (Record(fields: (1, "a")) as Any) is CustomStringConvertible)

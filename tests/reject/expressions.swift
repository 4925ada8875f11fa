// Each fault is reported once, at the operand that has it, however long the expression.
struct Point { var x = 0; static var origin = 1; func move(by: Int, label: String = "") {} }
struct File: ~Copyable {}
class Base { init() {} }
func identity<T>(_ value: T) {}
func twin(_: Int, _: Any) {}
func twin(_: Any, _: Int) {}
func keep(_ body: @escaping () -> Void) {}

func faults(i: Int, d: Double, s: String, o: Int?, xs: [Int], p: Point, name: String?, body: () -> Void) {
  _ = "a" + s + ", " + s + ": " + i + " of " + s + "; " + s + "." // error: operands of type 'String' and 'Int'
  _ = 1 + 2 * 3 - 4 / 5 + i * 2 + 3 * 4 - 1 + d * 2 + 7 * 8 + 1 // error: operands of type 'Int' and 'Double'
  _ = [1 * 2, 3 * 4, 5 * 6, 7 * 8, 1 * 2, 3 * 4, 5 * 6, 7 * 8, s * 2] // error: binary operator '*'
  _ = (1...9).flatMap { a in (a...9).filter { b in a * a + b * b == a * b + s } } // error: 'Int' and 'String'
  _ = xs.map { x in let y = x + s; return y } // error: 'Int' and 'String'
  _ = o + 1 // error: must be unwrapped
  _ = name.count // error: must be unwrapped to refer to member 'count'
  _ = xs.map { $0.size } // error: has no member 'size'
  _ = xs.filter { $0 } // error: closure result type 'Bool'
  _ = xs.map { a, b in a } // error: expected to take 1 argument
  p.move(1) // error: missing argument label 'by:'
  p.move(by: 1, to: 2) // error: extra argument 'to'
  p.move(by: s) // error: to expected argument type 'Int'
  _ = p.origin // error: static member 'origin'
  _ = Point.x // error: instance member 'x'
  _ = xs["a"] // error: no subscript of '[Int]'
  _ = [p].sorted() // error: conform to 'Comparable'
  _ = i! // error: cannot force unwrap
  _ = i(2) // error: non-function type 'Int'
  _ = i ? 1 : 2 // error: condition type 'Bool'
  let _: Double = i // error: to specified type 'Double'
  let _: UInt8 = 256 // error: overflows
  let _: Point = .zero // error: has no member 'zero'
  let nothing = nil // error: requires a contextual type
  let mixed = [1, "a"] // error: needs its type written
  let open = { $0 } // error: cannot infer the type of a closure parameter
  twin(i, i) // error: ambiguous use of 'twin'
  _ = type(of: Base()).init() // error: 'required' initializer
  _ = type(of: p)() // error: write '.init'
  print(&i) // error: which is not inout
  keep(body) // error: non-escaping function
  identity(File()) // error: be copyable
}

struct Boxed<T> {}
let listTaker: Boxed<([Int]) -> Void> = Boxed<(Int...) -> Void>() // error: cannot convert
func changing(_ change: (inout Int) -> Void) {}
func unchanged() { changing { (value: Int) in print(value) } } // error: cannot convert
func compound(x: Int) { print(x(a:)) } // error: cannot find 'x'
final class Modest {
  var selfish = 1, superb = 2
  func first() -> () -> Int { { selfish } } // error: captures 'self'
  func second() -> () -> Int { { superb } } // error: captures 'self'
}

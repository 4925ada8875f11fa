@propertyWrapper struct Plain<T> { var wrappedValue: T }
protocol Shape {}
func kind<T>(_: T.Type) {}

func wrappers() {
  @Plain var (a, b) = (1, 2) // error: a single variable
  print(a, b)
}
func bound<each T>(_ values: repeat each T) {
  let all = repeat each values // error: a 'repeat' can only be
}
func listed<each T>(_ values: repeat each T) {
  _ = [repeat each values] // error: a 'repeat' can only be
}
func types<each T>(_ values: repeat each T) {
  _ = (each T).self // error: inside a 'repeat'
  _ = (repeat each values).0 // error: has no element '0'
}
func nested<each T>(_ values: repeat each T) {
  for outer in repeat each values {
    for inner in repeat each values { print(outer, inner) } // error: is not supported
  }
}
func branches(flag: Bool) {
  print(if flag { 1 } else { 2 }) // error: can only give a value to
  let maybe = if flag { 1 } else { nil } // error: 'nil'
}
func metatypes(any: Any.Type, shape: any Shape.Type) {
  kind(any) // error: cannot convert
  kind(shape) // error: cannot convert
}
func values(half: Double, function: @escaping (Int) -> Int) {
  let make = Int.init // error: ambiguous use of 'init'
  let add = (+) // error: ambiguous use of '+'
  let mixed = [half, 1 + 2] // error: needs its type written
  let single = (a: 1) // error: cannot have a label
  let large = 340282366920938463463374607431768211456000 // error: overflows
  let pointer: @convention(c) (Int) -> Int = function // error: C function pointer
  let twice = { [half, half] in half } // error: captured twice
  let weak = { [weak half] in half } // error: must be of a class type
}
func availability() {
  if #unavailable() {} // error: expected a platform
}

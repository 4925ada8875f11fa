// A wrapper whose initializers each suit only some types of value.
protocol EF {}
@propertyWrapper struct Flag<Value> {
  var stored: Value?
  init(_stored: Value?) { stored = _stored }
  @available(*, unavailable) init() { fatalError() }
  var wrappedValue: Value { get { stored! } set { stored = newValue } }
}
extension Flag where Value == Int { init(name: String = "") { self.init(_stored: 0) } }
extension Flag where Value == Bool? { init(name: String = "", inversion: Int) { self.init(_stored: .some(nil)) } }
extension Flag where Value == Bool { init(wrappedValue: Bool, name: String = "", inversion: Int) { self.init(_stored: wrappedValue) } }
extension Flag where Value: EF { init(wrappedValue: Value, name: String = "") { self.init(_stored: wrappedValue) } }
extension Flag { init<E: EF>(name: String = "") where Value == E? { self.init(_stored: .some(nil)) } }
extension Flag { init<T>(wrappedValue: _OptionalNilComparisonType, flag: T) where Value == T? { self.init(_stored: .some(nil)) } }
enum Color: EF { case red }
struct S {
  @Flag var counter: Int
  @Flag var color: Color?
  @Flag(inversion: 1) var maybe: Bool?
  @Flag(flag: "x") var path: String? = nil
}
print(S().counter, S().color as Any, S().maybe as Any, S().path as Any)

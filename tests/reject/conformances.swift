protocol Counter {
  var count: Int { get set }
  func peek() -> Int
}
struct Missing: Counter {} // error: type 'Missing' does not conform to protocol 'Counter'
struct Constant: Counter { // error: type 'Constant' does not conform to protocol 'Counter'
  let count = 0
  func peek() -> Int { count }
}
struct Mutating: Counter { // error: type 'Mutating' does not conform to protocol 'Counter'
  var count = 0
  mutating func peek() -> Int { count }
}
struct Throwing: Counter { // error: type 'Throwing' does not conform to protocol 'Counter'
  var count = 0
  func peek() throws -> Int { count }
}
struct Hidden: Counter {
  var count = 0
  private func peek() -> Int { count } // error: must be as accessible as its enclosing type
}

protocol Keyed { associatedtype Key: Hashable }
struct Keyless: Keyed {} // error: type 'Keyless' does not conform to protocol 'Keyed'
struct BadKey: Keyed { typealias Key = () -> Void } // error: type 'BadKey' does not conform to protocol 'Keyed'

struct Callback: Equatable { var run: () -> Void } // error: type 'Callback' does not conform to protocol 'Equatable'
enum Tree: CaseIterable { case leaf(Int) } // error: type 'Tree' does not conform to protocol 'CaseIterable'

protocol Delegate: AnyObject {}
struct Value: Delegate {} // error: non-class type 'Value' cannot conform to class protocol 'Delegate'

protocol Factory {
  init()
  func copy() -> Self
}
class Open: Factory {
  init() {} // error: can only be satisfied by a 'required' initializer in non-final class 'Open'
  func copy() -> Open { self } // error: must return 'Self' to conform to protocol 'Factory'
}

protocol Marked {}
struct Twice: Marked {}
extension Twice: Marked {} // error: redundant conformance of 'Twice' to protocol 'Marked'

protocol Writer { func write(_ text: String, to path: String) }
struct Mislabeled: Writer {
  func write(_ text: String, at path: String) {} // error: has other argument labels than 'write(_:to:)'
}

protocol Parsed { init(text: String) }
struct Port: Parsed {
  init?(text: String) {} // error: is failable, unlike 'init(text:)'
}

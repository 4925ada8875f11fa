@resultBuilder struct Builder { func buildBlock() {} } // error: needs a static method
@dynamicMemberLookup struct Members { subscript(dynamicMember index: Int) -> Int { 0 } } // error: a string or a key path
@dynamicCallable struct Callable { func dynamicallyCall(withArguments: Int) {} } // error: needs a method
@propertyWrapper struct Shared { static var wrappedValue = 1 } // error: needs a property
@propertyWrapper public struct Shown { var wrappedValue = 1 } // error: as accessible as the type
@_marker protocol Marker { func run() } // error: without requirements
@_cdecl("takes") func takes(text: String) {} // error: that C has types for
func callback(_ body: @convention(c) ([Int]) -> Void) {} // error: that C has types for

struct Legacy {
  @available(*, unavailable) var stored = 1 // error: cannot make a stored property unavailable
  var computed: Int { get { 0 } @available(*, unavailable) set {} }
}
@available(swift, obsoleted: 4.0) extension Legacy { func old() {} }
func call(_ legacy: Legacy) { legacy.old() } // error: is unavailable
func set(_ legacy: inout Legacy) { legacy.computed = 1 } // error: the setter of 'computed' is unavailable
@available(*, unavailable) struct Gone {}
extension Gone {} // error: is unavailable
class Old { @available(*, unavailable) func run() {} }
class New: Old { override func run() {} } // error: cannot override what is unavailable

protocol Runs { func run() }
protocol Walks {}
protocol Swims {}
extension Walks { func run() {} }
extension Swims { func run() {} }
struct Athlete: Runs, Walks, Swims {} // error: does not conform
protocol Sink { associatedtype Input; func take(_: Input) }
struct Either: Sink { func take(_: Int) {}; func take(_: String) {} } // error: does not conform
protocol Sprints: Runs {}
struct Team<Member> {}
extension Team: Sprints where Member: Runs { func run() {} } // error: does not imply
struct Twice: Walks, Walks {} // error: already in the inheritance clause

struct Stranger { static func == (left: Int, right: Int) -> Bool { true } } // error: must take one
class Summable { class func + (left: Summable, right: Summable) -> Int { 0 } } // error: cannot be overridable
actor Heir: Old {} // error: cannot inherit from a class
protocol Observer { weak var target: Old? { get } } // error: on a protocol requirement
class Lazy { var value: Int { mutating get { 1 } } } // error: 'mutating' applies only
func unwrapped(_ values: [Int!]) {} // error: '!' applies only
func unchecked(_ value: @unchecked Sendable) {} // error: only in an inheritance clause
enum Empty { case nothing() } // error: has no parentheses
struct Meta { struct Type {} } // error: cannot be named 'Type'
func cleanUp() async { defer { await cleanUp() }; print() } // error: 'async' call

struct Plain: BitwiseCopyable { var text: String } // error: not 'BitwiseCopyable'
func copyBits(_ value: some BitwiseCopyable) {}
func copyText() { copyBits((1, 2.0)); copyBits("") } // error: be 'BitwiseCopyable'
func test(_ value: Any) -> Bool { value is Sendable } // error: a cast cannot test

@resultBuilder enum Words { static func buildBlock(_ words: String...) -> [String] { words } }
func sentence(@Words _ words: [String]) {} // error: must be a function
@resultBuilder enum Half { static func buildPartialBlock(first: Int) -> Int { first } } // error: both forms
@Words func guarded(_ name: String?) -> [String] {
  guard let name else { fatalError() } // error: cannot be used with result builder
  name
}
var watched: Int {
  get { 1 }
  didSet {} // error: cannot also have observers
}

@available(*, deprecated, message: "old") @available(*, unavailable, message: "gone") func retired() {}
func callRetired() { retired() } // error: is unavailable: gone

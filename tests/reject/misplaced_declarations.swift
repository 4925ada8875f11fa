struct Value {
    class func make() {} // error: use 'static'
    final func fixed() {} // error: only to classes
    override func again() {} // error: members of a class
    convenience init(a: Int) { fatalError() } // error: initializers of a class
    required init(b: Int) { fatalError() } // error: declaration of a class
    static mutating func change() {} // error: instance methods
    deinit {} // error: a deinitializer belongs
    func empty() // error: needs a body
    case first // error: belongs in the declaration of an enum
    associatedtype Item // error: belongs in a protocol
    func + (a: Value, b: Value) -> Value { a } // error: must be 'static'
    lazy let early = 1 // error: cannot be 'lazy'
    lazy var unset: Int // error: needs an initial value
    static var shared: Int // error: needs an initial value
    var writeOnly: Int { set {} } // error: needs a getter
    let computed: Int { 1 } // error: cannot be computed
    weak var number: Int? // error: only to classes
    weak var certain: Object // error: can become nil
    private(set) let constant = 1 // error: something that can be set
    public private var twice = 1 // error: cannot follow
}
class Object {
    mutating func change() {} // error: cannot be used in a class
    class var stored = 1 // error: use 'static'
    func compare(_ other: Self) {} // error: 'Self' cannot be
}
extension Object {
    var added = 1 // error: cannot add a stored property
    init(size: Int) {} // error: must be 'convenience'
}
struct Box<Content> {
    static var count = 0 // error: static stored property
    protocol Lid {} // error: nested in a generic context
}
extension Box where Content == Int { static let zero = 0 }
enum Choice {
    var stored = 1 // error: cannot have a stored property
    indirect case plain // error: associated values
    case numbered = 1 // error: has a raw type
}
protocol Rules {
    func body() {} // error: cannot have a body
    var bare: Int // error: needs '{ get }'
    let constant: Int // error: not with 'let'
    func defaulted(_ x: Int = 1) // error: default arguments
    private func secret() // error: cannot be used in a protocol
    struct Nested {} // error: cannot be nested in a protocol
}
static func global() {} // error: of a type
func <+> (a: Int, b: Int) -> Int { a } // error: no declaration 'infix operator <+>'
func - (a: Value) -> Value { a } // error: 'prefix' or 'postfix'
func sameName(a: Int, a: Int) {} // error: already declared
func afterVariadic(_ a: Int..., _ b: Int) {} // error: needs a label
func nothingToRethrow(_ f: () -> Void) rethrows {} // error: take a function that throws
@Sparkly func decorated() {} // error: unknown attribute
func local() {
    private func inner() {} // error: local scope
    extension Value {} // error: only valid at file scope
}

enum Repeated: Int { case a = 1, b = 0, c } // error: already belongs to 'a'
enum Mistyped: Int { case a = "a" } // error: is not of type 'Int'
enum Uncounted: Double { case a = 1.5, b } // error: needs a raw value
enum Computed: Int { case a = 1 + 1 } // error: must be a literal
enum Late: Equatable, Int { case a } // error: must come first

@resultBuilder struct Builder {} // error: 'buildBlock'
@dynamicMemberLookup struct Proxy {} // error: 'subscript(dynamicMember:)'
@dynamicCallable struct Callable {} // error: 'dynamicallyCall'
@propertyWrapper struct Wrapper {} // error: 'wrappedValue'

@propertyWrapper struct Plain { var wrappedValue: Int }
func wrappedLocals() {
  @Plain let constant = 1  // error: a wrapped property must be a 'var'
  @Plain var computed: Int { 2 }  // error: a computed property cannot have a wrapper
  @Plain var fine = 3
}

func enclosing() {
  @inlinable func inner() {}  // error: does not apply to local declarations
}

@requires_stored_property_inits class AllGiven { var value = 1, missing: Int? }
@requires_stored_property_inits class NotAllGiven {  // error: needs an initial value for every stored property
  var value: Int
  init() { value = 0 }
}

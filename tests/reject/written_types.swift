protocol Shape { associatedtype Unit }
protocol Plain {}
struct Point {}
class Base {}
class Other {}
struct Pair<First, Second: Equatable> {}
struct Outer { private struct Hidden {} }

func unknown(_ x: Pont) {} // error: cannot find type 'Pont'
func unknownMember(_ x: Outer.Missing) {} // error: not a member type
func hiddenMember(_ x: Outer.Hidden) {} // error: not accessible
func unknownInModule(_ x: Swift.Point) {} // error: has no type
func unknownAssociated<S: Shape>(_ x: S, _ y: S.Size) {} // error: not a member type
func bare(_ x: Pair) {} // error: needs arguments
func tooFew(_ x: Pair<Int>) {} // error: takes 2 generic arguments
func notGeneric(_ x: Point<Int>) {} // error: takes no generic arguments
func unmet(_ x: Pair<Int, Point>) {} // error: conform to 'Equatable'
func unmetKey(_ x: [Point: Int]) {} // error: conform to 'Hashable'
func inferred<T>(_ x: Pair<Int, T>, _ y: Set<[T]>) {}
func unmetInside<T>(_ x: T) { typealias Keys = Set<T> } // error: conform to 'Hashable'
func placeholder(_ x: [_]) {} // error: cannot stand for a type
func anyStruct(_ x: any Point) {} // error: applies only to a protocol
func mixed(_ x: any Plain & Point) {} // error: neither a protocol nor a class
func twoClasses(_ x: Base & Other) {} // error: only one class
func throughProtocol(_ x: Shape.Unit) {} // error: concrete type or a generic parameter
func escapingInt(_ x: @escaping Int) {} // error: only to function types
func escapingOptional(_ x: @escaping (() -> Void)?) {} // error: already escapes
func escapingResult() -> @escaping () -> Void { {} } // error: type of a parameter
func autoclosureArgument(_ x: @autoclosure (Int) -> Int) {} // error: cannot take arguments
func repeatedLabel(_ x: (a: Int, a: Int)) {} // error: already has an element
func thrownString() throws(String) {} // error: does not conform to 'Error'
func selfOutside() -> Self { fatalError() } // error: only available inside a type
typealias Vague = some Plain // error: 'some' is only allowed

func structBound<T: Point>(_ x: T) {} // error: cannot be a constraint
func unused<T>() {} // error: not used in the signature
func conflict<T: Sequence>(_ x: T) where T.Element == Int, T.Element == String {} // error: no type can be both
func nothingToConstrain() where Int: Plain {} // error: needs generic parameters
protocol Container<Item> { associatedtype Element } // error: no associated type 'Item'
protocol Maker { func make() -> some Plain } // error: use an associated type
extension Missing {} // error: cannot find type 'Missing'
extension (Int) -> Int {} // error: cannot be extended
extension Plain: Equatable {} // error: cannot add a conformance

func opaqueInput(_ f: (some Plain) -> Void) {} // error: parameter of a function type
@available(*, unavailable, renamed: "Point") struct Dot {}
@available(swift, obsoleted: 5) struct Spot {}
@available(swift 4.2) struct Mark {}
func renamed(_ x: Dot) {} // error: 'Dot' is unavailable: use 'Point'
func obsolete(_ x: Spot) {} // error: 'Spot' is unavailable
func current(_ x: Mark) {}
@available(*, unavailable) func retired(_ x: Dot) {}

private protocol AnySet: BridgedCollection {}
extension Set: AnySet {}

open class NSSet: NSObject, NSCopying, NSMutableCopying, _Bridged, NestedDescription, Sequence {
  var members: [NSObject: Any] = [:]

  public override init() {}
  public init(array: [Any]) { members = Dictionary(array.map { (boxed($0), $0) }) { first, _ in first } }
  public convenience init(set: Set<AnyHashable>) { self.init(array: set.map { $0.base }) }
  public convenience init(object: Any) { self.init(array: [object]) }

  public static func _bridging(_ value: Any) -> AnyObject? { value is any AnySet ? (value as? Set<AnyHashable>).map { NSSet(set: $0) } : nil }
  public func _bridged<T>(to type: T.Type) -> T? { (type as? any AnySet.Type)?.converting(Set(members.map { $1 as? AnyHashable ?? AnyHashable($0) })) }
  open func copy(with zone: NSZone?) -> Any { NSSet(array: allObjects) }
  open func mutableCopy(with zone: NSZone?) -> Any { NSMutableSet(array: allObjects) }

  open var count: Int { members.count }
  open var allObjects: [Any] { Array(members.values) }
  open func anyObject() -> Any? { members.first?.value }
  open func member(_ object: Any) -> Any? { members[boxed(object)] }
  open func contains(_ object: Any) -> Bool { member(object) != nil }
  open func intersects(_ other: Set<AnyHashable>) -> Bool { other.contains { contains($0.base) } }
  open func isSubset(of other: Set<AnyHashable>) -> Bool { other.count { contains($0.base) } == count }
  open func isEqual(to other: Set<AnyHashable>) -> Bool { isEqual(NSSet(set: other)) }
  open func objectEnumerator() -> NSEnumerator { NSEnumerator(allObjects) }
  public func makeIterator() -> IndexingIterator<[Any]> { allObjects.makeIterator() }

  open override func isEqual(_ object: Any?) -> Bool { (object as? NSSet).map { Set($0.members.keys) == Set(members.keys) } ?? false }
  open override var hash: Int { count }
  open override var description: String { nestedDescription(of: self, depth: 0) }

  func lines(depth: Int) -> (open: String, items: [String], separator: String, close: String) {
    ("{(", members.values.map { nestedDescription(of: $0, depth: depth) }, ",", ")}")
  }
}

open class NSMutableSet: NSSet {
  public convenience init(capacity: Int) { self.init() }

  open func add(_ object: Any) { if !contains(object) { members[boxed(object)] = (object as? AnyHashable)?.base ?? object } }
  open func addObjects(from objects: [Any]) { for object in objects { add(object) } }
  open func union(_ other: Set<AnyHashable>) { for object in other { add(object.base) } }
  open func minus(_ other: Set<AnyHashable>) { for object in other { remove(object.base) } }
  open func remove(_ object: Any) { members[boxed(object)] = nil }
  open func removeAllObjects() { members = [:] }
}

open class NSCountedSet: NSMutableSet {
  private var counts: [NSObject: Int] = [:]

  public override init() { super.init() }

  public override init(array: [Any]) {
    super.init()
    addObjects(from: array)
  }

  open func count(for object: Any) -> Int { counts[boxed(object)] ?? 0 }

  open override func add(_ object: Any) {
    counts[boxed(object), default: 0] += 1
    super.add(object)
  }

  open override func remove(_ object: Any) {
    let left = count(for: object) - 1
    counts[boxed(object)] = left > 0 ? left : nil
    if left == 0 { super.remove(object) }
  }

  open override func removeAllObjects() { (counts, members) = ([:], [:]) }
}

open class NSOrderedSet: NSObject, Sequence {
  public fileprivate(set) var array: [Any] = []
  fileprivate var members = Set<NSObject>()

  public override init() {}

  public init(array: [Any]) {
    var seen = Set<NSObject>()
    self.array = array.filter { seen.insert(boxed($0)).inserted }
    members = seen
  }

  open var count: Int { array.count }
  public var firstObject: Any? { array.first }
  public var lastObject: Any? { array.last }
  open subscript(position: Int) -> Any { array[position] }
  open func object(at position: Int) -> Any { array[position] }
  open func contains(_ object: Any) -> Bool { members.contains(boxed(object)) }
  open func index(of object: Any) -> Int { NSArray(array: array).index(of: object) }
  public func makeIterator() -> IndexingIterator<[Any]> { array.makeIterator() }
  open override func isEqual(_ object: Any?) -> Bool { (object as? NSOrderedSet).map { NSArray(array: array).isEqual(to: $0.array) } ?? false }
  open override var hash: Int { count }
}

open class NSMutableOrderedSet: NSOrderedSet {
  open func add(_ object: Any) { insert(object, at: count) }
  open func addObjects(from objects: [Any]) { for object in objects { add(object) } }
  open func insert(_ object: Any, at position: Int) { if members.insert(boxed(object)).inserted { array.insert(object, at: position) } }
  open func remove(_ object: Any) { if contains(object) { removeObject(at: index(of: object)) } }
  open func removeObject(at position: Int) { members.remove(boxed(array.remove(at: position))) }
  open func removeAllObjects() { (array, members) = ([], []) }
}

private protocol AnyArray: BridgedCollection {}
extension Array: AnyArray {}

open class NSArray: NSObject, NSCopying, NSMutableCopying, _Bridged, NestedDescription, Sequence, ExpressibleByArrayLiteral {
  var elements: [Any]

  public override init() { elements = [] }
  public init(array: [Any]) { elements = array }
  public required init(arrayLiteral elements: Any...) { self.elements = elements }
  public convenience init(object: Any) { self.init(array: [object]) }
  public convenience init(objects: Any...) { self.init(array: objects) }
  public convenience init(objects: UnsafePointer<AnyObject>?, count: Int) {
    self.init(array: UnsafeBufferPointer(start: objects, count: count).map { $0 })
  }
  @_disfavoredOverload public convenience init(array: NSArray) { self.init(array: array.elements) }

  public static func _bridging(_ value: Any) -> AnyObject? { value is any AnyArray ? (value as? [Any]).map { NSArray(array: $0) } : nil }
  public func _bridged<T>(to type: T.Type) -> T? { (type as? any AnyArray.Type)?.converting(elements) }
  open func copy(with zone: NSZone?) -> Any { NSArray(array: elements) }
  open func mutableCopy(with zone: NSZone?) -> Any { NSMutableArray(array: elements) }

  open var count: Int { elements.count }
  open var firstObject: Any? { elements.first }
  open var lastObject: Any? { elements.last }
  open subscript(position: Int) -> Any { elements[position] }
  open func object(at position: Int) -> Any { elements[position] }
  open func contains(_ object: Any) -> Bool { index(of: object) != NSNotFound }
  open func adding(_ object: Any) -> [Any] { elements + [object] }
  open func addingObjects(from others: [Any]) -> [Any] { elements + others }
  open func subarray(with range: NSRange) -> [Any] { Array(elements[range.lowerBound..<range.upperBound]) }
  open func componentsJoined(by separator: String) -> String { elements.map { String(describing: $0) }.joined(separator: separator) }
  open func objectEnumerator() -> NSEnumerator { NSEnumerator(elements) }
  open func reverseObjectEnumerator() -> NSEnumerator { NSEnumerator(elements.reversed()) }
  open func sortedArray(comparator: (Any, Any) -> ComparisonResult) -> [Any] { elements.sorted { comparator($0, $1) == .orderedAscending } }
  public func makeIterator() -> IndexingIterator<[Any]> { elements.makeIterator() }

  open func index(of object: Any) -> Int {
    let wanted = boxed(object)
    return elements.firstIndex { boxed($0) == wanted } ?? NSNotFound
  }

  open func isEqual(to other: [Any]) -> Bool { elements.elementsEqual(other) { boxed($0) == boxed($1) } }
  open override func isEqual(_ object: Any?) -> Bool { (object as? NSArray).map { isEqual(to: $0.elements) } ?? false }
  open override var hash: Int { count }
  open override var description: String { nestedDescription(of: self, depth: 0) }

  func lines(depth: Int) -> (open: String, items: [String], separator: String, close: String) {
    ("(", elements.map { nestedDescription(of: $0, depth: depth) }, ",", ")")
  }
}

open class NSMutableArray: NSArray {
  public convenience init(capacity: Int) { self.init() }

  open override subscript(position: Int) -> Any {
    get { elements[position] }
    set { if position == count { add(newValue) } else { elements[position] = newValue } }
  }

  open func add(_ object: Any) { elements.append(object) }
  open func addObjects(from others: [Any]) { elements += others }
  open func insert(_ object: Any, at position: Int) { elements.insert(object, at: position) }
  open func replaceObject(at position: Int, with object: Any) { elements[position] = object }
  open func exchangeObject(at a: Int, withObjectAt b: Int) { elements.swapAt(a, b) }
  open func setArray(_ others: [Any]) { elements = others }
  open func removeObject(at position: Int) { elements.remove(at: position) }
  open func removeLastObject() { _ = elements.popLast() }
  open func removeAllObjects() { elements = [] }
  open func sort(comparator: (Any, Any) -> ComparisonResult) { elements = sortedArray(comparator: comparator) }

  open func remove(_ object: Any) {
    let unwanted = boxed(object)
    elements.removeAll { boxed($0) == unwanted }
  }
}

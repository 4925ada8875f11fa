/// Every array is contiguous here, so this one only forwards.
public struct ContiguousArray<Element> {
  var _array: [Element]

  public init() { _array = [Element]() }
  public init(arrayLiteral elements: Element...) { _array = elements }
  public init(repeating repeatedValue: Element, count: Int) { _array = [Element](repeating: repeatedValue, count: count) }
  public init<S: Sequence>(_ elements: S) where S.Element == Element { _array = elements._copyToArray() }

  public init(
    unsafeUninitializedCapacity capacity: Int,
    initializingWith initializer: (inout UnsafeMutableBufferPointer<Element>, inout Int) throws -> Void
  ) rethrows {
    _array = try [Element](unsafeUninitializedCapacity: capacity, initializingWith: initializer)
  }

  public var startIndex: Int { 0 }
  public var endIndex: Int { _array.count }
  public var count: Int { _array.count }
  public var capacity: Int { _array.capacity }
  var _start: UnsafeMutablePointer<Element> { _array._start }

  public subscript(position: Int) -> Element {
    @inline(__always) get { _array[position] }
    @inline(__always) _modify { yield &_array[position] }
  }

  public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
    get { _array[bounds] }
    set { _array[bounds] = newValue }
  }

  mutating func _makeUnique() { _array._makeUnique() }
  public func _advance(_ position: inout Int) -> Element? { _array._advance(&position) }
  public func _copyToArray() -> [Element] { _array }
  public mutating func _customRemoveLast() -> Element? { _array._customRemoveLast() }
  public mutating func swapAt(_ i: Int, _ j: Int) { _array.swapAt(i, j) }
  public mutating func reserveCapacity(_ minimumCapacity: Int) { _array.reserveCapacity(minimumCapacity) }
  public mutating func append(_ newElement: __owned Element) { _array.append(newElement) }
  public mutating func removeAll(keepingCapacity keepCapacity: Bool = false) { _array.removeAll(keepingCapacity: keepCapacity) }

  public mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
    _array.append(contentsOf: newElements)
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
  where C.Element == Element {
    _array.replaceSubrange(subrange, with: newElements)
  }
}

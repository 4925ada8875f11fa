/// A window on an array. Before it changes size or writes to shared storage, it moves to an array of its own.
public struct ArraySlice<Element> {
  var _base: [Element]
  /// The slice's index for the first element of `_base`.
  var _shift: Int
  var _lower: Int
  var _upper: Int
}

extension ArraySlice {
  init(_whole array: [Element]) { self.init(_base: array, _shift: 0, _lower: 0, _upper: array.count) }
  public init() { self.init(_whole: [Element]()) }
  public init(arrayLiteral elements: Element...) { self.init(_whole: elements) }
  public init(repeating repeatedValue: Element, count: Int) { self.init(_whole: [Element](repeating: repeatedValue, count: count)) }
  public init<S: Sequence>(_ elements: S) where S.Element == Element { self.init(_whole: elements._copyToArray()) }

  public var startIndex: Int { _lower }
  public var endIndex: Int { _upper }
  public var count: Int { _upper &- _lower }
  public var capacity: Int { _reachesEnd ? _base.capacity - (_lower - _shift) : count }
  var _start: UnsafeMutablePointer<Element> { _base._start._moved(_lower &- _shift) }
  private var _reachesEnd: Bool { _upper &- _shift == _base.count }

  @inline(__always) private func _slot(_ position: Int) -> UnsafeMutablePointer<Element> {
    _precondition(_lower <= position && position < _upper, "Index out of bounds")
    return _base._storage.slot(position &- _shift)
  }

  /// Whether the slice is these very elements. Writing such a slice back must not copy the whole array for it.
  func _views(_ start: UnsafeMutablePointer<Element>, count: Int) -> Bool { _start == start && self.count == count }

  private func _check(range: Range<Int>) {
    _precondition(_lower <= range.lowerBound && range.upperBound <= _upper, "ArraySlice index is out of range")
  }

  private func _copy(capacity: Int) -> [Element] {
    Array(_storage: _ArrayStorage<Element>.copy(of: _base._storage, from: _lower &- _shift, to: _upper &- _shift, capacity: capacity))
  }

  private mutating func _detach(capacity: Int) {
    _base = _copy(capacity: capacity)
    _shift = _lower
  }

  @inline(__always) mutating func _makeUnique() {
    if _slowPath(!_base._isUnique()) { _detach(capacity: count) }
  }

  /// Makes the slice the end of a unique array with room for `extra` more elements.
  private mutating func _makeRoom(forAnother extra: Int) {
    if _base._isUnique() {
      if !_reachesEnd { _base.removeSubrange(_upper - _shift..<_base.count) }
      if extra <= _base.capacity - _base.count { return }
    }
    _detach(capacity: extra > 0 ? Swift.max(count + extra, 2 * count) : count)
  }

  public subscript(position: Int) -> Element {
    @inline(__always) get { Builtin.load(_slot(position)._rawValue) }
    @inline(__always) _modify {
      _makeUnique()
      let slot = _slot(position)
      yield &slot.pointee
    }
  }

  public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
    get {
      _check(range: bounds)
      return ArraySlice(_base: _base, _shift: _shift, _lower: bounds.lowerBound, _upper: bounds.upperBound)
    }
    set {
      _check(range: bounds)
      if !newValue._views(_start._moved(bounds.lowerBound &- _lower), count: bounds.count) { replaceSubrange(bounds, with: newValue) }
    }
  }

  @inline(__always) public func _advance(_ position: inout Int) -> Element? {
    guard position < _upper else { return nil }
    let element: Element = Builtin.load(_base._storage.slot(position &- _shift)._rawValue)
    position &+= 1
    return element
  }

  public func _copyToArray() -> [Element] { count == _base.count ? _base : _copy(capacity: count) }
  public mutating func reserveCapacity(_ minimumCapacity: Int) { _makeRoom(forAnother: Swift.max(minimumCapacity, count) - count) }

  public mutating func append(_ newElement: __owned Element) {
    _makeRoom(forAnother: 1)
    _base._appendWithinCapacity(newElement)
    _upper += 1
  }

  public mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
    _makeRoom(forAnother: newElements.underestimatedCount)
    _base.append(contentsOf: newElements)
    _upper = _base.count + _shift
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
  where C.Element == Element {
    _check(range: subrange)
    let growth: Int = newElements.count - (subrange.upperBound - subrange.lowerBound)
    _makeRoom(forAnother: growth)
    _base.replaceSubrange(subrange.lowerBound - _shift..<subrange.upperBound - _shift, with: newElements)
    _upper += growth
  }
}

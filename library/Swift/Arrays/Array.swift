public struct Array<Element> {
  var _storage: _ArrayStorage<Element>

  @_transparent init(_storage: __owned _ArrayStorage<Element>) { self._storage = _storage }
  @_transparent public init() { _storage = _ArrayStorage<Element>.empty }
  @_transparent public init(arrayLiteral elements: Element...) { self = elements }
  public init<S: Sequence>(_ elements: S) where S.Element == Element { self = elements._copyToArray() }

  init(_capacity capacity: Int) {
    _storage = capacity > 0 ? _ArrayStorage<Element>.make(capacity: capacity) : _ArrayStorage<Element>.empty
  }

  public init(repeating repeatedValue: Element, count: Int) {
    _precondition(count >= 0, "Can't construct Array with count < 0")
    let storage = _ArrayStorage<Element>.make(capacity: count)
    storage.start.initialize(repeating: repeatedValue, count: count)
    storage.count = count
    _storage = storage
  }

  public init(
    unsafeUninitializedCapacity capacity: Int,
    initializingWith initializer: (inout UnsafeMutableBufferPointer<Element>, inout Int) throws -> Void
  ) rethrows {
    _precondition(capacity >= 0, "Can't construct Array with count < 0")
    let storage = _ArrayStorage<Element>.make(capacity: capacity)
    var buffer = UnsafeMutableBufferPointer<Element>(start: storage.start, count: capacity)
    var initialized = 0
    defer {
      _precondition(initialized >= 0 && initialized <= capacity, "Initialized count set to greater than specified capacity.")
      storage.count = initialized
    }
    try initializer(&buffer, &initialized)
    _storage = storage
  }

  @_transparent public var count: Int { Int(_value: Builtin.assumeNonNegative(_storage.count._value)) }
  @_transparent public var startIndex: Int { 0 }
  @_transparent public var endIndex: Int { count }
  public var capacity: Int { _storage.capacity }
  @_transparent var _start: UnsafeMutablePointer<Element> { _storage.start }

  @_transparent func _check(_ position: Int) {
    Builtin.failIf(Builtin.ule(count._value, position._value), "Index out of range")
  }

  func _check(range: Range<Int>) {
    _precondition(range.lowerBound >= 0 && range.upperBound <= count, "Array index is out of range")
  }

  @_transparent mutating func _isUnique() -> Bool { Bool(_value: Builtin.isUnique(&_storage)) }

  @inline(__always) mutating func _makeUnique() {
    if _slowPath(!_isUnique()) { _storage = _ArrayStorage<Element>.copy(of: _storage) }
  }

  /// Makes the storage unique and large enough for `needed` elements.
  @inline(__always) mutating func _makeRoom(for needed: Int) {
    let isUnique = _isUnique()
    if _slowPath(!isUnique || needed > _storage.capacity) {
      _storage = _ArrayStorage<Element>.regrow(_storage, isUnique: isUnique, needed: needed)
    }
  }

  public subscript(position: Int) -> Element {
    @inline(__always) get {
      _check(position)
      return Builtin.load(_storage.slot(position)._rawValue)
    }
    @inline(__always) _modify {
      _makeUnique()
      _check(position)
      let slot = _storage.slot(position)
      yield &slot.pointee
    }
  }

  public subscript(bounds: Range<Int>) -> ArraySlice<Element> {
    get {
      _check(range: bounds)
      return ArraySlice(_base: self, _shift: 0, _lower: bounds.lowerBound, _upper: bounds.upperBound)
    }
    set {
      _check(range: bounds)
      if !newValue._views(_start._moved(bounds.lowerBound), count: bounds.count) { replaceSubrange(bounds, with: newValue) }
    }
  }

  @inline(__always) public func _advance(_ position: inout Int) -> Element? {
    guard position < count else { return nil }
    let element: Element = Builtin.load(_storage.slot(position)._rawValue)
    position &+= 1
    return element
  }

  @inline(__always) public func _retreat(_ position: inout Int) -> Element? {
    guard position > 0 else { return nil }
    position &-= 1
    let element: Element = Builtin.load(_storage.slot(position)._rawValue)
    return element
  }

  public func _copyToArray() -> [Element] { self }

  public mutating func swapAt(_ i: Int, _ j: Int) {
    _makeUnique()
    _check(i)
    _check(j)
    _storage.slot(i)._exchange(with: _storage.slot(j))
  }

  public mutating func reserveCapacity(_ minimumCapacity: Int) { _makeRoom(for: minimumCapacity) }

  /// The storage must be unique and not full.
  @inline(__always) mutating func _appendWithinCapacity(_ element: __owned Element) {
    let position = count
    _storage.slot(position).initialize(to: element)
    _storage.count = position &+ 1
  }

  @inline(__always) public mutating func append(_ newElement: __owned Element) {
    let position = count
    let isUnique = _isUnique()
    if _slowPath(!isUnique || position == _storage.capacity) {
      _storage = _ArrayStorage<Element>.regrowToAppend(_storage, isUnique: isUnique)
    }
    _storage.slot(position).initialize(to: newElement)
    _storage.count = position &+ 1
  }

  public mutating func append<S: Sequence>(contentsOf newElements: __owned S) where S.Element == Element {
    let promised = newElements.underestimatedCount
    if promised > 0 {
      let oldCount = count
      _makeRoom(for: oldCount + promised)
      if _start._moved(oldCount)._initialize(fromContiguous: newElements, count: promised) {
        _storage.count = oldCount &+ promised
        return
      }
    }
    for element in newElements { append(element) }
  }

  public mutating func insert(_ newElement: __owned Element, at i: Int) {
    let oldCount = count
    _precondition(i >= 0 && i <= oldCount, "Array index is out of range")
    _makeRoom(for: oldCount &+ 1)
    _start._moved(i &+ 1).moveInitialize(from: _start._moved(i), count: oldCount &- i)
    _storage.slot(i).initialize(to: newElement)
    _storage.count = oldCount &+ 1
  }

  @discardableResult public mutating func remove(at index: Int) -> Element {
    _makeUnique()
    _check(index)
    let newCount = count &- 1
    let element = _storage.slot(index).move()
    _start._moved(index).moveInitialize(from: _start._moved(index &+ 1), count: newCount &- index)
    _storage.count = newCount
    return element
  }

  @inline(__always) public mutating func _customRemoveLast() -> Element? {
    _makeUnique()
    let newCount = count &- 1
    _storage.count = newCount
    return .some(_storage.slot(newCount).move())
  }

  public mutating func removeAll(keepingCapacity keepCapacity: Bool = false) {
    if keepCapacity && _isUnique() {
      let oldCount = count
      _storage.count = 0
      _start.deinitialize(count: oldCount)
    } else {
      self = Array(_capacity: keepCapacity ? capacity : 0)
    }
  }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: __owned C)
  where C.Element == Element {
    _check(range: subrange)
    let added = newElements.count
    let removed: Int = subrange.upperBound &- subrange.lowerBound
    let oldCount = count
    let newCount: Int = oldCount - removed + added
    _makeRoom(for: newCount)
    let gap = _start._moved(subrange.lowerBound)
    gap.deinitialize(count: removed)
    if added != removed { gap._moved(added).moveInitialize(from: gap._moved(removed), count: oldCount &- subrange.upperBound) }
    gap._initialize(from: newElements, count: added)
    _storage.count = newCount
  }

  public static func + (lhs: __owned [Element], rhs: [Element]) -> [Element] {
    var result = lhs
    if !result._isUnique() { result._storage = _ArrayStorage<Element>.copy(of: result._storage, from: 0, to: result.count, capacity: result.count + rhs.count) }
    result.append(contentsOf: rhs)
    return result
  }

  public static func += (lhs: inout [Element], rhs: [Element]) { lhs.append(contentsOf: rhs) }
}

/// Storage for the elements of a literal or of a variadic argument, which the caller then initializes.
@inline(__always) public func _allocateUninitializedArray<Element>(_ count: Builtin.Word) -> ([Element], Builtin.RawPointer) {
  let total = Int(_value: count)
  let array = [Element](_capacity: total)
  if total > 0 { array._storage.count = total }
  return (array, array._start._rawValue)
}

public func _arrayUpcast<Source, Target>(_ source: [Source]) -> [Target] {
  var result = [Target](_capacity: source.count)
  for element in source { result._appendWithinCapacity(element as! Target) }
  return result
}

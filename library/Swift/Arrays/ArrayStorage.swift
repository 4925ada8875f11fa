/// The heap object of an array, with the elements in its tail. The shared empty storage has no capacity and is
/// never unique, so nothing writes to it.
final class _ArrayStorage<Element> {
  var count: Int
  var capacity: Int

  private init() { Builtin.unreachable() }

  deinit { start.deinitialize(count: count) }

  @_transparent static var empty: _ArrayStorage<Element> { Builtin.emptyStorage() }

  @inline(__always) static func make(capacity: Int) -> _ArrayStorage<Element> {
    let (bytes, overflow) = capacity.multipliedReportingOverflow(by: MemoryLayout<Element>.stride)
    _precondition(!overflow, "Can't allocate an array this large")
    let storage = Builtin.allocateWithTail(_ArrayStorage<Element>.self, bytes._value, Element.self)
    storage.count = 0
    storage.capacity = capacity
    return storage
  }

  @_transparent var start: UnsafeMutablePointer<Element> {
    UnsafeMutablePointer(_rawValue: Builtin.tailPointer(self, Element.self))
  }

  @_transparent func slot(_ position: Int) -> UnsafeMutablePointer<Element> {
    UnsafeMutablePointer(_rawValue: Builtin.element(Builtin.tailPointer(self, Element.self), position._value, Element.self))
  }

  @_semantics("unique_result") @inline(never)
  static func copy(of old: _ArrayStorage<Element>, from lower: Int, to upper: Int, capacity: Int) -> _ArrayStorage<Element> {
    let new = make(capacity: capacity)
    new.start.initialize(from: UnsafePointer(old.start._moved(lower)), count: upper &- lower)
    new.count = upper &- lower
    return new
  }

  @_semantics("unique_result") @inline(never)
  static func copy(of old: _ArrayStorage<Element>) -> _ArrayStorage<Element> {
    copy(of: old, from: 0, to: old.count, capacity: old.count)
  }

  /// Unique storage for at least `needed` elements, into which those of `old` move if nobody else can see them.
  /// Storage that is outgrown at least doubles, so that appending takes constant time on average.
  @_semantics("unique_result") @inline(never)
  static func regrow(_ old: _ArrayStorage<Element>, isUnique: Bool, needed: Int) -> _ArrayStorage<Element> {
    let capacity = needed > old.capacity ? Swift.max(needed, 2 * old.capacity) : Swift.max(needed, old.count)
    guard isUnique else { return copy(of: old, from: 0, to: old.count, capacity: capacity) }
    let new = make(capacity: capacity)
    new.start.moveInitialize(from: old.start, count: old.count)
    new.count = old.count
    old.count = 0
    return new
  }

  /// Arrays of small elements skip the smallest steps of doubling.
  @_semantics("unique_result") @inline(never)
  static func regrowToAppend(_ old: _ArrayStorage<Element>, isUnique: Bool) -> _ArrayStorage<Element> {
    regrow(old, isUnique: isUnique, needed: Swift.max(old.count + 1, MemoryLayout<Element>.stride <= 16 ? 4 : 1))
  }
}

/// Copies share their position.
public struct AnyIterator<Element>: IteratorProtocol, Sequence {
  let _next: () -> Element?

  public init(_ body: @escaping () -> Element?) { _next = body }

  public init<I: IteratorProtocol>(_ base: I) where I.Element == Element {
    var iterator = base
    _next = { iterator.next() }
  }

  public func next() -> Element? { _next() }
}

public struct AnySequence<Element>: Sequence {
  public typealias Iterator = AnyIterator<Element>

  let _makeIterator: () -> AnyIterator<Element>
  let _underestimatedCount: () -> Int

  public init<I: IteratorProtocol>(_ makeUnderlyingIterator: @escaping () -> I) where I.Element == Element {
    _makeIterator = { AnyIterator<Element>(makeUnderlyingIterator()) }
    _underestimatedCount = { 0 }
  }

  public init<S: Sequence>(_ base: S) where S.Element == Element {
    _makeIterator = { AnyIterator<Element>(base.makeIterator()) }
    _underestimatedCount = { base.underestimatedCount }
  }

  public var underestimatedCount: Int { _underestimatedCount() }
  public func makeIterator() -> AnyIterator<Element> { _makeIterator() }
  public func dropFirst(_ k: Int = 1) -> AnySequence<Element> { AnySequence(DropFirstSequence(self, dropping: k)) }
  public func prefix(_ maxLength: Int = 1) -> AnySequence<Element> { AnySequence(PrefixSequence(self, maxLength: maxLength)) }

  public func drop(while predicate: (Element) throws -> Bool) rethrows -> AnySequence<Element> {
    AnySequence(try makeIterator().drop(while: predicate))
  }
}

protocol _ErasedIndex {
  func equals(_ other: AnyIndex) -> Bool
  func precedes(_ other: AnyIndex) -> Bool
}

struct _IndexBox<Base: Comparable>: _ErasedIndex {
  let base: Base

  func equals(_ other: AnyIndex) -> Bool { base == other._unwrapped(as: Base.self) }
  func precedes(_ other: AnyIndex) -> Bool { base < other._unwrapped(as: Base.self) }
}

public struct AnyIndex: Comparable {
  let _box: any _ErasedIndex

  public init<Base: Comparable>(_ base: Base) { _box = _IndexBox(base: base) }

  func _unwrapped<Base: Comparable>(as type: Base.Type) -> Base {
    guard let box = _box as? _IndexBox<Base> else { _preconditionFailure("Index type mismatch!") }
    return box.base
  }

  public static func == (lhs: AnyIndex, rhs: AnyIndex) -> Bool { lhs._box.equals(rhs) }
  public static func < (lhs: AnyIndex, rhs: AnyIndex) -> Bool { lhs._box.precedes(rhs) }
}

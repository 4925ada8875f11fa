@rethrows
public protocol AsyncIteratorProtocol<Element, Failure> {
  associatedtype Element
  associatedtype Failure: Error = any Error

  mutating func next() async throws(Failure) -> Element?
  mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element?
}

// An iterator implements either one.
extension AsyncIteratorProtocol {
  @inline(__always)
  public mutating func next() async throws(Failure) -> Element? { try await next(isolation: nil) }

  @inline(__always)
  public mutating func next(isolation actor: isolated (any Actor)?) async throws(Failure) -> Element? { try await next() }
}

@rethrows
public protocol AsyncSequence<Element, Failure> {
  associatedtype Element
  associatedtype Failure: Error
  associatedtype AsyncIterator: AsyncIteratorProtocol where AsyncIterator.Element == Element, AsyncIterator.Failure == Failure

  func makeAsyncIterator() -> AsyncIterator
}

extension AsyncSequence {
  public nonisolated(nonsending) func reduce<Result>(
    _ initialResult: Result, _ nextPartialResult: (Result, Element) async throws -> Result
  ) async rethrows -> Result {
    var result = initialResult
    for try await element in self { result = try await nextPartialResult(result, element) }
    return result
  }

  public nonisolated(nonsending) func reduce<Result>(
    into initialResult: __owned Result, _ updateAccumulatingResult: (inout Result, Element) async throws -> Void
  ) async rethrows -> Result {
    var result = initialResult
    for try await element in self { try await updateAccumulatingResult(&result, element) }
    return result
  }

  public nonisolated(nonsending) func first(where predicate: (Element) async throws -> Bool) async rethrows -> Element? {
    for try await element in self {
      if try await predicate(element) { return .some(element) }
    }
    return nil
  }

  public nonisolated(nonsending) func contains(where predicate: (Element) async throws -> Bool) async rethrows -> Bool {
    for try await element in self {
      if try await predicate(element) { return true }
    }
    return false
  }

  public nonisolated(nonsending) func allSatisfy(_ predicate: (Element) async throws -> Bool) async rethrows -> Bool {
    for try await element in self {
      guard try await predicate(element) else { return false }
    }
    return true
  }

  @warn_unqualified_access
  public nonisolated(nonsending) func min(by areInIncreasingOrder: (Element, Element) async throws -> Bool) async rethrows -> Element? {
    var best: Element? = nil
    for try await element in self {
      if let old = best, try await !areInIncreasingOrder(element, old) { continue }
      best = .some(element)
    }
    return best
  }

  @warn_unqualified_access
  public nonisolated(nonsending) func max(by areInIncreasingOrder: (Element, Element) async throws -> Bool) async rethrows -> Element? {
    var best: Element? = nil
    for try await element in self {
      if let old = best, try await !areInIncreasingOrder(old, element) { continue }
      best = .some(element)
    }
    return best
  }
}

extension AsyncSequence where Element: Equatable {
  public nonisolated(nonsending) func contains(_ search: Element) async throws(Failure) -> Bool {
    var iterator = makeAsyncIterator()
    while let element = try await iterator.next(isolation: nil) {
      if element == search { return true }
    }
    return false
  }
}

extension AsyncSequence where Element: Comparable {
  internal nonisolated(nonsending) func _extreme(isHighest: Bool) async throws(Failure) -> Element? {
    var iterator = makeAsyncIterator()
    guard var best = try await iterator.next(isolation: nil) else { return nil }
    while let element = try await iterator.next(isolation: nil) {
      if isHighest ? best < element : element < best { best = element }
    }
    return .some(best)
  }

  @warn_unqualified_access
  public nonisolated(nonsending) func min() async throws(Failure) -> Element? { try await _extreme(isHighest: false) }

  @warn_unqualified_access
  public nonisolated(nonsending) func max() async throws(Failure) -> Element? { try await _extreme(isHighest: true) }
}

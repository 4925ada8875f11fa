/// A stable merge sort of elements in memory. Elements move bitwise and are never copied, and each of them is in
/// the array exactly once afterwards, even when the predicate throws or is not a consistent order.
enum _MergeSort<Element> {
  typealias Pointer = UnsafeMutablePointer<Element>

  /// Runs up to this long are sorted by insertion.
  static var shortRun: Int { 12 }

  static func sort(_ start: Pointer, count: Int, by precedes: (Element, Element) throws -> Bool) rethrows {
    if count < 2 { return }
    let sorted = try orderLeadingRun(start, count: count, by: precedes)
    if count <= shortRun || sorted == count { return try insert(start, sorted: sorted, count: count, by: precedes) }
    let scratch = Pointer.allocate(capacity: count)
    defer { scratch.deallocate() }
    try divide(start, sorted: sorted, count: count, scratch: scratch, by: precedes)
  }

  /// The length of the run at the start, which is turned round if it strictly descends.
  static func orderLeadingRun(_ start: Pointer, count: Int, by precedes: (Element, Element) throws -> Bool) rethrows -> Int {
    let descends = try precedes(start[1], start[0])
    var length = 2
    while length < count, try precedes(start[length], start[length &- 1]) == descends { length &+= 1 }
    if descends {
      for i in 0..<length / 2 { start._moved(i)._exchange(with: start._moved(length &- 1 &- i)) }
    }
    return length
  }

  static func insert(_ start: Pointer, sorted: Int, count: Int, by precedes: (Element, Element) throws -> Bool) rethrows {
    var next = sorted
    while next < count {
      var hole = start._moved(next)
      let element = hole.move()
      defer { hole.initialize(to: element) }
      while hole != start, try precedes(element, hole[-1]) {
        hole.initialize(to: hole._moved(-1).move())
        hole = hole._moved(-1)
      }
      next &+= 1
    }
  }

  static func divide(
    _ start: Pointer, sorted: Int, count: Int, scratch: Pointer, by precedes: (Element, Element) throws -> Bool
  ) rethrows {
    if count <= shortRun || sorted == count { return try insert(start, sorted: sorted, count: count, by: precedes) }
    let half = count / 2
    let middle = start._moved(half)
    if sorted < half { try divide(start, sorted: sorted, count: half, scratch: scratch, by: precedes) }
    // A long half may be a run already. Looking costs two comparisons when it is not.
    var run = Swift.max(sorted &- half, 1)
    if run == 1 && half > 4 &* shortRun { run = try orderLeadingRun(middle, count: count &- half, by: precedes) }
    try divide(middle, sorted: run, count: count &- half, scratch: scratch, by: precedes)
    guard try precedes(middle[0], middle[-1]) else { return }
    if try !mergeFromBothEnds(start, count: count, into: scratch, by: precedes) { return }
    Builtin.memcpy(start._rawValue, scratch._rawValue, (count &* MemoryLayout<Element>.stride)._value)
  }

  /// Merges the halves into a bitwise image, and says whether it holds each element once, as it does for any
  /// consistent order. Working inwards from both ends gives the processor two independent chains of comparisons,
  /// and because the halves are even, neither chain has to test for the end of its input.
  static func mergeFromBothEnds(
    _ start: Pointer, count: Int, into image: Pointer, by precedes: (Element, Element) throws -> Bool
  ) rethrows -> Bool {
    let half = count / 2
    var left = start
    var right = start._moved(half)
    var leftEnd = right
    var rightEnd = start._moved(count)
    for i in 0..<half {
      let takesRight = try precedes(right[0], left[0])
      image._moved(i)._copyBits(from: takesRight ? right : left)
      right = right._moved(takesRight ? 1 : 0)
      left = left._moved(takesRight ? 0 : 1)

      let takesLeft = try precedes(rightEnd[-1], leftEnd[-1])
      image._moved(count &- 1 &- i)._copyBits(from: (takesLeft ? leftEnd : rightEnd)._moved(-1))
      leftEnd = leftEnd._moved(takesLeft ? -1 : 0)
      rightEnd = rightEnd._moved(takesLeft ? 0 : -1)
    }
    if count & 1 == 0 { return left == leftEnd }
    let isLeftOver = left._moved(1) == leftEnd
    image._moved(half)._copyBits(from: isLeftOver ? left : right)
    return isLeftOver || left == leftEnd
  }
}

extension MutableCollection where Self: RandomAccessCollection {
  public mutating func sort(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows {
    let done: Void? = try withContiguousMutableStorageIfAvailable { (buffer: inout UnsafeMutableBufferPointer<Element>) throws -> Void in
      if let start = buffer.baseAddress { try _MergeSort<Element>.sort(start, count: buffer.count, by: areInIncreasingOrder) }
    }
    if done._isNone { _overwrite(_bounds, with: try sorted(by: areInIncreasingOrder)) }
  }
}

extension MutableCollection where Self: RandomAccessCollection, Element: Comparable {
  public mutating func sort() { sort(by: { (a: Element, b: Element) in a < b }) }
}

extension Sequence {
  public func sorted(by areInIncreasingOrder: (Element, Element) throws -> Bool) rethrows -> [Element] {
    var result = _copyToArray()
    result._makeUnique()
    try _MergeSort<Element>.sort(result._start, count: result.count, by: areInIncreasingOrder)
    return result
  }
}

extension Sequence where Element: Comparable {
  public func sorted() -> [Element] { sorted(by: { (a: Element, b: Element) in a < b }) }
}

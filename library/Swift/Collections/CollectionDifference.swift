public struct CollectionDifference<ChangeElement> {
  public enum Change {
    case insert(offset: Int, element: ChangeElement, associatedWith: Int?)
    case remove(offset: Int, element: ChangeElement, associatedWith: Int?)

    var _parts: (offset: Int, element: ChangeElement, partner: Int?) {
      switch self {
      case .insert(let offset, let element, let partner), .remove(let offset, let element, let partner): return (offset, element, partner)
      }
    }

    var _offset: Int { _parts.offset }

    var _inverse: Change {
      let (offset, element, partner) = _parts
      if case .insert = self { return .remove(offset: offset, element: element, associatedWith: partner) }
      return .insert(offset: offset, element: element, associatedWith: partner)
    }
  }

  /// Both lists are in order of offset.
  public let insertions: [Change]
  public let removals: [Change]

  init(_insertions: [Change], removals: [Change]) {
    insertions = _insertions
    self.removals = removals
  }

  public init?<Changes: Collection>(_ changes: Changes) where Changes.Element == Change {
    var inserted = [Int: Change]()
    var removed = [Int: Change]()
    for change in changes {
      if change._offset < 0 { return nil }
      let clash: Change?
      switch change {
      case .insert: clash = inserted.updateValue(change, forKey: change._offset)
      case .remove: clash = removed.updateValue(change, forKey: change._offset)
      }
      guard clash._isNone else { return nil }
    }
    guard Self._areAnswered(inserted, by: removed), Self._areAnswered(removed, by: inserted) else { return nil }
    let precedes = { (a: Change, b: Change) -> Bool in a._offset < b._offset }
    self.init(_insertions: inserted.values.sorted(by: precedes), removals: removed.values.sorted(by: precedes))
  }

  /// Whether every change that names a partner is named by it in turn.
  private static func _areAnswered(_ changes: [Int: Change], by others: [Int: Change]) -> Bool {
    for (offset, change) in changes {
      guard let partner = change._parts.partner else { continue }
      guard let answer = others[partner]?._parts.partner, answer == offset else { return false }
    }
    return true
  }

  public func inverse() -> CollectionDifference<ChangeElement> {
    CollectionDifference(_insertions: removals.map { $0._inverse }, removals: insertions.map { $0._inverse })
  }
}

/// The changes in an order in which they can be applied one by one: removals from the back, then insertions.
extension CollectionDifference: Collection {
  public typealias Element = Change

  public struct Index: Comparable, Hashable {
    let _position: Int

    public static func < (lhs: Index, rhs: Index) -> Bool { lhs._position < rhs._position }
  }

  public var startIndex: Index { Index(_position: 0) }
  public var endIndex: Index { Index(_position: removals.count + insertions.count) }
  public func index(after i: Index) -> Index { index(i, offsetBy: 1) }
  public func index(before i: Index) -> Index { index(i, offsetBy: -1) }
  public func index(_ i: Index, offsetBy distance: Int) -> Index { Index(_position: i._position + distance) }
  public func distance(from start: Index, to end: Index) -> Int { end._position - start._position }

  public subscript(position: Index) -> Change {
    let beyond: Int = position._position - removals.count
    return beyond < 0 ? removals[~beyond] : insertions[beyond]
  }
}

extension CollectionDifference.Change: Equatable where ChangeElement: Equatable {}
extension CollectionDifference.Change: Hashable where ChangeElement: Hashable {}
extension CollectionDifference: Equatable where ChangeElement: Equatable {}
extension CollectionDifference: Hashable where ChangeElement: Hashable {}

extension CollectionDifference where ChangeElement: Hashable {
  /// Pairs the changes of each element that is removed once and inserted once.
  public func inferringMoves() -> CollectionDifference<ChangeElement> {
    let inserted = Dictionary(grouping: insertions, by: { (change: Change) in change._parts.element })
    let removed = Dictionary(grouping: removals, by: { (change: Change) in change._parts.element })
    func pair(_ change: Change) -> Change {
      let element = change._parts.element
      guard let to = inserted[element], let from = removed[element], to.count == 1, from.count == 1 else { return change }
      if case .insert = change { return .insert(offset: change._offset, element: element, associatedWith: from[0]._offset) }
      return .remove(offset: change._offset, element: element, associatedWith: to[0]._offset)
    }
    return CollectionDifference(_insertions: insertions.map(pair), removals: removals.map(pair))
  }
}

extension RangeReplaceableCollection {
  public func applying(_ difference: CollectionDifference<Element>) -> Self? {
    var result = Self()
    var source = makeIterator()
    var read = 0
    var written = 0
    var removals = difference.removals[...]
    var insertions = difference.insertions[...]
    while true {
      if let change = insertions.first, change._offset == written {
        insertions.removeFirst()
        result.append(change._parts.element)
        written += 1
        continue
      }
      guard let element = source.next() else { return removals.isEmpty && insertions.isEmpty ? result : nil }
      if let change = removals.first, change._offset == read {
        removals.removeFirst()
      } else {
        result.append(element)
        written += 1
      }
      read += 1
    }
  }
}

/// Myers's search for a shortest edit. A diagonal is an offset in `old` minus an offset in `new`; round `d` records how
/// far into `old` a path of `d` changes gets on each of the diagonals `-d, -d + 2, ... d`.
private func _shortestEdit<Element>(
  from old: [Element], to new: [Element], by areEquivalent: (Element, Element) -> Bool
) -> CollectionDifference<Element> {
  func arrivesByInsertion(_ slot: Int, after previous: [Int]) -> Bool {
    slot == 0 || (slot < previous.count && previous[slot - 1] < previous[slot])
  }

  var rounds = [[Int]]()
  var slot = 0
  search: while true {
    let changes = rounds.count
    let previous: [Int] = rounds.last ?? [0]
    var reach = [Int](_capacity: changes + 1)
    for candidate in 0...changes {
      var x: Int = arrivesByInsertion(candidate, after: previous) ? previous[candidate] : previous[candidate - 1] + 1
      var y: Int = x + changes - 2 * candidate
      while x < old.count && y < new.count && areEquivalent(old[x], new[y]) {
        x += 1
        y += 1
      }
      slot = candidate
      if x >= old.count && y >= new.count { break search }
      reach.append(x)
    }
    rounds.append(reach)
  }

  var insertions = [CollectionDifference<Element>.Change]()
  var removals = insertions
  while let previous = rounds.popLast() {
    if arrivesByInsertion(slot, after: previous) {
      let y: Int = previous[slot] + rounds.count - 2 * slot
      insertions.append(.insert(offset: y, element: new[y], associatedWith: nil))
    } else {
      slot -= 1
      removals.append(.remove(offset: previous[slot], element: old[previous[slot]], associatedWith: nil))
    }
  }
  insertions.reverse()
  removals.reverse()
  return CollectionDifference(_insertions: insertions, removals: removals)
}

extension BidirectionalCollection {
  public func difference<C: BidirectionalCollection>(
    from other: C, by areEquivalent: (C.Element, Element) -> Bool
  ) -> CollectionDifference<Element> where C.Element == Element {
    _shortestEdit(from: other._copyToArray(), to: _copyToArray(), by: areEquivalent)
  }
}

extension BidirectionalCollection where Element: Equatable {
  public func difference<C: BidirectionalCollection>(from other: C) -> CollectionDifference<Element> where C.Element == Element {
    difference(from: other, by: { (a: Element, b: Element) in a == b })
  }
}

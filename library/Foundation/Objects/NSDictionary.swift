private protocol AnyDictionary: BridgedCollection {}
extension Dictionary: AnyDictionary {}

open class NSDictionary: NSObject, NSCopying, NSMutableCopying, _Bridged, NestedDescription, Sequence, ExpressibleByDictionaryLiteral {
  var entries: [NSObject: (key: Any, value: Any)] = [:]

  public override init() {}
  init(pairs: some Sequence<(Any, Any)>) { entries = NSDictionary.table(pairs) }
  public init(dictionary: [AnyHashable: Any]) { entries = NSDictionary.table(dictionary.map { ($0.base, $1) }) }
  public required init(dictionaryLiteral pairs: (Any, Any)...) { entries = NSDictionary.table(pairs) }
  public convenience init(object: Any, forKey key: any NSCopying) { self.init(pairs: [(key, object)]) }

  public convenience init(objects: [Any], forKeys keys: [NSObject]) {
    precondition(objects.count == keys.count, "There must be as many keys as objects")
    self.init(pairs: zip(keys, objects).map { ($0, $1) })
  }

  private static func table(_ pairs: some Sequence<(Any, Any)>) -> [NSObject: (key: Any, value: Any)] {
    Dictionary(pairs.map { key, value in entry(key, value) }) { $1 }
  }

  /// A key that can change is copied, and a string is kept as Swift's own.
  static func entry(_ key: Any, _ value: Any) -> (NSObject, (key: Any, value: Any)) {
    let kept: Any = (key as? String) ?? (key as? any NSCopying)?.copy(with: nil) ?? key
    return (boxed(kept), (kept, value))
  }

  public static func _bridging(_ value: Any) -> AnyObject? {
    value is any AnyDictionary ? (value as? [AnyHashable: Any]).map { NSDictionary(dictionary: $0) } : nil
  }

  public func _bridged<T>(to type: T.Type) -> T? { (type as? any AnyDictionary.Type)?.converting(dictionary) }
  private var dictionary: [AnyHashable: Any] { Dictionary(entries.map { ($1.key as? AnyHashable ?? AnyHashable($0), $1.value) }) { $1 } }
  open func copy(with zone: NSZone?) -> Any { NSDictionary(dictionary: dictionary) }
  open func mutableCopy(with zone: NSZone?) -> Any { NSMutableDictionary(dictionary: dictionary) }

  open var count: Int { entries.count }
  open var allKeys: [Any] { entries.values.map { $0.key } }
  open var allValues: [Any] { entries.values.map { $0.value } }
  open subscript(key: Any) -> Any? { object(forKey: key) }
  open func object(forKey key: Any) -> Any? { entries[boxed(key)]?.value }
  open func value(forKey key: String) -> Any? { object(forKey: key) }
  open func allKeys(for object: Any) -> [Any] { entries.values.filter { boxed($0.value) == boxed(object) }.map { $0.key } }
  open func keyEnumerator() -> NSEnumerator { NSEnumerator(allKeys) }
  open func objectEnumerator() -> NSEnumerator { NSEnumerator(allValues) }
  public func makeIterator() -> IndexingIterator<[(key: Any, value: Any)]> { Array(entries.values).makeIterator() }

  open func isEqual(to other: [AnyHashable: Any]) -> Bool { isEqual(NSDictionary(dictionary: other)) }
  open override var hash: Int { count }
  open override var description: String { nestedDescription(of: self, depth: 0) }

  open override func isEqual(_ object: Any?) -> Bool {
    guard let other = (object as? NSDictionary)?.entries, other.count == count else { return false }
    return entries.allSatisfy { key, entry in other[key].map { boxed($0.value) } == boxed(entry.value) }
  }

  func lines(depth: Int) -> (open: String, items: [String], separator: String, close: String) {
    ("{", entries.values.map { "\(nestedDescription(of: $0.key, depth: 0)) = \(nestedDescription(of: $0.value, depth: depth));" }.sorted(), "", "}")
  }
}

open class NSMutableDictionary: NSDictionary {
  public convenience init(capacity: Int) { self.init() }

  open override subscript(key: Any) -> Any? {
    get { object(forKey: key) }
    set {
      guard let newValue else { return removeObject(forKey: key) }
      let (slot, entry) = NSDictionary.entry(key, newValue)
      entries[slot] = entry
    }
  }

  open func setObject(_ object: Any, forKey key: AnyHashable) { self[key.base] = .some(object) }
  open func addEntries(from others: [AnyHashable: Any]) { for (key, value) in others { setObject(value, forKey: key) } }
  open func removeObject(forKey key: Any) { entries[boxed(key)] = nil }
  open func removeObjects(forKeys keys: [Any]) { for key in keys { removeObject(forKey: key) } }
  open func removeAllObjects() { entries = [:] }
}

/// Gives up its cheapest entries, the oldest first, when it is over a limit.
open class NSCache<KeyType: AnyObject, ObjectType: AnyObject>: NSObject {
  private struct Entry {
    let key: KeyType
    let object: ObjectType
    let rank: (cost: Int, age: Int)
  }

  private let lock = NSLock()
  private var entries = [AnyHashable: Entry]()
  private var totalCost = 0
  private var insertions = 0
  open var name = ""
  open var countLimit = 0
  open var totalCostLimit = 0

  public override init() {}

  private func slot(_ key: KeyType) -> AnyHashable { (key as? NSObject).map { AnyHashable($0) } ?? AnyHashable(ObjectIdentifier(key)) }
  private func remove(_ slot: AnyHashable) { totalCost -= entries.removeValue(forKey: slot)?.rank.cost ?? 0 }
  open func object(forKey key: KeyType) -> ObjectType? { lock.withLock { entries[slot(key)]?.object } }
  open func setObject(_ object: ObjectType, forKey key: KeyType) { setObject(object, forKey: key, cost: 0) }
  open func removeObject(forKey key: KeyType) { lock.withLock { remove(slot(key)) } }
  open func removeAllObjects() { lock.withLock { (entries, totalCost) = ([:], 0) } }

  open func setObject(_ object: ObjectType, forKey key: KeyType, cost: Int) {
    lock.withLock {
      remove(slot(key))
      entries[slot(key)] = Entry(key: key, object: object, rank: (max(cost, 0), insertions))
      totalCost += max(cost, 0)
      insertions += 1
      while (countLimit > 0 && entries.count > countLimit) || (totalCostLimit > 0 && totalCost > totalCostLimit) {
        remove(entries.min { $0.value.rank < $1.value.rank }!.key)
      }
    }
  }
}

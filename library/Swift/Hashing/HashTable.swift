// The table behind Dictionary and Set: open addressing over groups of 16 buckets, each group searched at once.
//
// Storage is a header, a control byte for each bucket, then the entries. A control byte is 0 when empty, 1 when
// deleted, and otherwise has its top bit set over seven bits of the hash. All zeros is a valid empty table. A table of
// one group fills from its lowest bucket, so it has entries only up to its capacity.

internal struct _TableHeader {
  var count: Int
  /// One less than the number of groups.
  var groupMask: Int
  var capacity: Int
  /// How many more empty buckets may be filled.
  var room: Int
  /// Differs with the size, so that filling one table in another's order does not cluster.
  var seed: UInt64
  /// No bucket before this one is full.
  var lowest: Int
}

/// The header and control bytes, which do not depend on what the table holds.
internal struct _Buckets {
  let start: Builtin.RawPointer

  @inline(__always) var header: UnsafeMutablePointer<_TableHeader> {
    UnsafeMutablePointer<_TableHeader>(_rawValue: Builtin.element(start, (0 as Int)._value, _TableHeader.self))
  }

  @inline(__always) var end: Int { (header.pointee.groupMask &+ 1) &* 16 }
  @inline(__always) func control(_ bucket: Int) -> Builtin.RawPointer { Builtin.advance(start, (48 &+ bucket)._value) }
  @inline(__always) static func tag(_ hash: Int) -> UInt8 { UInt8(truncatingIfNeeded: hash &>> 57) | 0x80 }
  @inline(__always) func full(_ group: Int) -> UInt16 { UInt16(_value: Builtin.topBits(control(group &* 16))) }

  @inline(__always)
  func matches(_ group: Int, _ byte: UInt8) -> UInt16 { UInt16(_value: Builtin.matchBytes(control(group &* 16), byte._value)) }

  @inline(__always)
  func isFull(_ bucket: Int) -> Bool {
    if bucket < 0 || bucket >= end { return false }
    let byte: UInt8 = Builtin.load(control(bucket))
    return byte >= 0x80
  }

  /// The first full bucket from `bucket` on, or `end`.
  func next(from bucket: Int) -> Int {
    var bucket = bucket
    while bucket < end {
      let bits: UInt16 = full(bucket &>> 4) &>> UInt16(truncatingIfNeeded: bucket & 15)
      if bits != 0 { return bucket &+ bits.trailingZeroBitCount }
      bucket = (bucket | 15) &+ 1
    }
    return end
  }

  /// Remembers a long search, or emptying a table from its first element would take quadratic time. Threads that share
  /// the table can only ever write the same number.
  var first: Int {
    let bucket = next(from: header.pointee.lowest)
    if bucket &- header.pointee.lowest > 64 { header.pointee.lowest = bucket }
    return bucket
  }

  /// Marks a free bucket as full. There must be room.
  @inline(__always)
  func claim(_ hash: Int) -> Int {
    let mask = header.pointee.groupMask
    var group = hash & mask
    var step = 0
    while full(group) == 0xFFFF {
      step &+= 1
      group = (group &+ step) & mask
    }
    let bucket: Int = group &* 16 &+ (~full(group)).trailingZeroBitCount
    let old: UInt8 = Builtin.load(control(bucket))
    Builtin.initialize(control(bucket), _Buckets.tag(hash))
    header.pointee.room &-= 1 &- Int(truncatingIfNeeded: old)
    header.pointee.count &+= 1
    if bucket < header.pointee.lowest { header.pointee.lowest = bucket }
    return bucket
  }

  /// A group that has an empty bucket has never sent a search onwards, so it needs no tombstone.
  @inline(__always)
  func vacate(_ bucket: Int) {
    let byte: UInt8 = matches(bucket &>> 4, 0) != 0 ? 0 : 1
    Builtin.initialize(control(bucket), byte)
    header.pointee.room &+= 1 &- Int(truncatingIfNeeded: byte)
    header.pointee.count &-= 1
  }

  func clear() {
    Builtin.memset(control(0), (0 as UInt8)._value, end._value)
    header.pointee.count = 0
    header.pointee.room = header.pointee.capacity
    header.pointee.lowest = end
  }
}

/// Walks the full buckets.
internal struct _BucketCursor {
  var group: Int = -1
  var pending: UInt16 = 0

  /// The next bucket, or -1.
  @inline(__always)
  mutating func next(_ buckets: _Buckets) -> Int {
    while pending == 0 {
      if group >= buckets.header.pointee.groupMask { return -1 }
      group &+= 1
      pending = buckets.full(group)
    }
    let bucket: Int = group &* 16 &+ pending.trailingZeroBitCount
    pending &= pending &- 1
    return bucket
  }
}

internal struct _TableEntry<Key, Value> {
  var key: Key
  var value: Value
}

internal final class _TableStorage<Key, Value> {
  @inline(__always) var buckets: _Buckets { _Buckets(start: Builtin.tailPointer(self, Builtin.Int128.self)) }

  @inline(__always)
  func entry(_ bucket: Int) -> UnsafeMutablePointer<_TableEntry<Key, Value>> {
    UnsafeMutablePointer<_TableEntry<Key, Value>>(
      _rawValue: Builtin.element(buckets.control(buckets.end), bucket._value, _TableEntry<Key, Value>.self))
  }

  func destroyEntries() {
    if Bool(_value: Builtin.isTrivial(_TableEntry<Key, Value>.self)) || buckets.header.pointee.count == 0 { return }
    var cursor = _BucketCursor()
    while true {
      let bucket = cursor.next(buckets)
      if bucket < 0 { return }
      _ = entry(bucket).move()
    }
  }

  deinit { destroyEntries() }
}

internal struct _HashTable<Key: Hashable, Value> {
  typealias Entry = _TableEntry<Key, Value>
  var storage: _TableStorage<Key, Value>

  @inline(__always) init() { storage = Builtin.emptyStorage() }

  /// A unique, empty table.
  @inline(never)
  init(capacity wanted: Int) {
    var groups = 1
    while groups * 14 < wanted { groups *= 2 }
    let capacity: Int = wanted <= 3 ? 3 : (wanted <= 7 ? 7 : groups * 14)
    let entries: Int = groups == 1 ? capacity : groups * 16
    let bytes: Int = 48 + groups * 16 + entries * MemoryLayout<Entry>.stride
    storage = Builtin.allocateWithTail(_TableStorage<Key, Value>.self, bytes._value, Builtin.Int128.self)
    let seed = _foldedProduct(_runtimeHashSeed() ^ UInt64(_value: groups._value), 0x9E37_79B9_7F4A_7C15)
    buckets.header.initialize(to: _TableHeader(count: 0, groupMask: groups - 1, capacity: capacity, room: 0, seed: seed, lowest: 0))
    buckets.clear()
  }

  @inline(__always) var buckets: _Buckets { storage.buckets }
  @inline(__always) var count: Int { buckets.header.pointee.count }
  @inline(__always) var capacity: Int { buckets.header.pointee.capacity }
  @inline(__always) func entry(_ bucket: Int) -> UnsafeMutablePointer<Entry> { storage.entry(bucket) }

  @inline(__always)
  func check(_ bucket: Int) {
    _precondition(buckets.isFull(bucket), "Attempting to access elements using an invalid index")
  }

  func bucket(after bucket: Int) -> Int {
    check(bucket)
    return buckets.next(from: bucket &+ 1)
  }

  @inline(__always)
  func hash(_ key: Key) -> Int { key._rawHashValue(seed: Int(_value: (buckets.header.pointee.seed | 1)._value)) }

  /// The key's bucket, or -1.
  @inline(__always)
  func find(_ key: Key, _ hash: Int) -> Int {
    let buckets = self.buckets
    let mask = buckets.header.pointee.groupMask
    var group = hash & mask
    var step = 0
    while true {
      var candidates = buckets.matches(group, _Buckets.tag(hash))
      while candidates != 0 {
        let bucket: Int = group &* 16 &+ candidates.trailingZeroBitCount
        if _fastPath(entry(bucket).pointee.key == key) { return bucket }
        candidates &= candidates &- 1
      }
      if _fastPath(buckets.matches(group, 0) != 0) { return -1 }
      step &+= 1
      group = (group &+ step) & mask
    }
  }

  @inline(__always) func find(_ key: Key) -> Int { find(key, hash(key)) }

  /// Makes the table unique and looks for the key. The hash is for `insert`.
  @inline(__always)
  mutating func locate(_ key: Key) -> (bucket: Int, hash: Int) {
    makeUnique()
    let hash = self.hash(key)
    return (bucket: find(key, hash), hash: hash)
  }

  /// Adds an absent key to a unique table.
  @discardableResult
  mutating func insert(_ key: __owned Key, _ value: __owned Value, _ hash: Int) -> Int {
    var hash = hash
    if _slowPath(buckets.header.pointee.room == 0) {
      // When tombstones took the room, rebuilding at the same size recovers it.
      storage = moved(count &* 2 < capacity ? capacity : capacity &+ 1)
      hash = self.hash(key)
    }
    let bucket = buckets.claim(hash)
    entry(bucket).initialize(to: Entry(key: key, value: value))
    return bucket
  }

  /// Takes an entry out. Buckets keep their numbers when the table is made unique.
  @inline(__always)
  mutating func remove(_ bucket: Int) -> Entry {
    makeUnique()
    buckets.vacate(bucket)
    return entry(bucket).move()
  }

  mutating func removeFirst() -> Entry {
    makeUnique()
    let bucket = buckets.first
    buckets.header.pointee.lowest = bucket
    return remove(bucket)
  }

  mutating func removeAll(keepingCapacity: Bool) {
    if !keepingCapacity || capacity == 0 {
      self = _HashTable<Key, Value>()
    } else if Bool(_value: Builtin.isUnique(&storage)) {
      storage.destroyEntries()
      buckets.clear()
    } else {
      self = _HashTable<Key, Value>(capacity: capacity)
    }
  }

  mutating func reserve(_ wanted: Int) {
    if wanted <= capacity { return }
    if capacity == 0 { self = _HashTable<Key, Value>(capacity: wanted); return }
    makeUnique()
    storage = moved(wanted)
  }

  @inline(__always)
  mutating func makeUnique() {
    if _slowPath(!Bool(_value: Builtin.isUnique(&storage))) { storage = copy() }
  }

  @inline(never) @_semantics("unique_result")
  func copy() -> _TableStorage<Key, Value> { mapValues { (value: Value) -> Value in value }.storage }

  /// A unique table with every key in the same bucket.
  func mapValues<T>(_ transform: (Value) throws -> T) rethrows -> _HashTable<Key, T> {
    let result = _HashTable<Key, T>(capacity: capacity)
    if capacity == 0 { return result }
    var cursor = _BucketCursor()
    while true {
      let bucket = cursor.next(buckets)
      if bucket < 0 { break }
      let value: T = try transform(entry(bucket).pointee.value)
      result.entry(bucket).initialize(to: _TableEntry<Key, T>(key: entry(bucket).pointee.key, value: value))
      // Enough for the entries so far to be destroyed if a later transform throws.
      Builtin.initialize(result.buckets.control(bucket), 0x80 as UInt8)
      result.buckets.header.pointee.count = 1
    }
    Builtin.memcpy(result.buckets.control(0), buckets.control(0), buckets.end._value)
    result.buckets.header.pointee = buckets.header.pointee
    return result
  }

  /// Hashes no key more than once, and none if most are kept.
  func filter(_ isIncluded: (UnsafeMutablePointer<Entry>) throws -> Bool) rethrows -> _HashTable<Key, Value> {
    defer { Builtin.fixLifetime(storage) }
    // The buckets to keep fill this from the front, and the others from the back.
    return try withUnsafeTemporaryAllocation(of: Int.self, capacity: count) { (sorted: UnsafeMutableBufferPointer<Int>) throws -> _HashTable<Key, Value> in
      var (kept, dropped) = (0, count)
      var cursor = _BucketCursor()
      while kept < dropped {
        let bucket = cursor.next(buckets)
        let keeps: Bool = try isIncluded(entry(bucket))
        if keeps { kept &+= 1 } else { dropped &-= 1 }
        sorted[keeps ? kept &- 1 : dropped] = bucket
      }
      var result = self
      if 2 &* kept >= count {
        for place in kept..<count { _ = result.remove(sorted[place]) }
        return result
      }
      result = kept == 0 ? _HashTable<Key, Value>() : _HashTable<Key, Value>(capacity: kept)
      for place in 0..<kept {
        let source = entry(sorted[place])
        result.entry(result.buckets.claim(result.hash(source.pointee.key))).initialize(to: source.pointee)
      }
      return result
    }
  }

  /// Moves the entries of a unique table to new storage.
  @inline(never) @_semantics("unique_result")
  func moved(_ wanted: Int) -> _TableStorage<Key, Value> {
    let result = _HashTable<Key, Value>(capacity: wanted)
    var cursor = _BucketCursor()
    while true {
      let bucket = cursor.next(buckets)
      if bucket < 0 { break }
      let taken: Entry = entry(bucket).move()
      result.entry(result.buckets.claim(result.hash(taken.key))).initialize(to: taken)
    }
    buckets.header.pointee.count = 0
    return result.storage
  }

  /// The same whatever the order of the entries.
  func hashEntries(into hasher: inout Hasher, _ hashValue: (Value, inout Hasher) -> Void) {
    var sum: Int = 0
    var cursor = _BucketCursor()
    while true {
      let bucket = cursor.next(buckets)
      if bucket < 0 { break }
      var single = hasher
      entry(bucket).pointee.key.hash(into: &single)
      hashValue(entry(bucket).pointee.value, &single)
      sum &+= single.finalize()
    }
    hasher._combine(UInt64(_value: sum._value))
  }
}

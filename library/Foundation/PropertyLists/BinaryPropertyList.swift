/// The format `bplist00`: objects that name one another by number, a table of their offsets, and a trailer of sizes.
struct BinaryPropertyList {
  static var magic: [UInt8] { Array("bplist00".utf8) }

  private let bytes: [UInt8]
  private let offsetSize: Int
  private let referenceSize: Int
  private let table: Int
  /// An object that is shared is read once, or a small file could take exponential time.
  private var known = [Int: PropertyList]()

  static func read(_ bytes: [UInt8]) -> PropertyList? {
    guard bytes.count >= 40 else { return nil }
    let trailer = bytes.count - 32
    func field(_ offset: Int) -> Int { Int(clamping: number(bytes[trailer + offset..<trailer + offset + 8])) }
    guard field(24) < trailer else { return nil }
    var reader = BinaryPropertyList(bytes: bytes, offsetSize: Int(bytes[trailer + 6]), referenceSize: Int(bytes[trailer + 7]), table: field(24))
    return reader.offsetSize > 0 && reader.referenceSize > 0 ? reader.object(field(16), depth: 0) : nil
  }

  private static func number(_ bytes: ArraySlice<UInt8>) -> UInt128 { bytes.reduce(0) { $0 &<< 8 | UInt128($1) } }

  private mutating func object(_ index: Int, depth: Int) -> PropertyList? {
    if let found = known[index] { return found }
    guard depth < PropertyList.depthLimit, index < (bytes.count - table) / offsetSize else { return nil }
    let offset = BinaryPropertyList.number(bytes[(table + index * offsetSize)...].prefix(offsetSize))
    let found = parse(bytes.dropFirst(Int(clamping: offset)), depth: depth)
    known[index] = found
    return found
  }

  private mutating func parse(_ text: ArraySlice<UInt8>, depth: Int) -> PropertyList? {
    var rest = text
    func take(_ count: Int, of size: Int = 1) -> ArraySlice<UInt8>? {
      guard count <= rest.count / size else { return nil }
      defer { rest.removeFirst(count * size) }
      return rest.prefix(count * size)
    }
    func number(_ marker: UInt8) -> UInt128? { take(1 << Int(marker & 15)).map(BinaryPropertyList.number) }

    guard let marker = rest.popFirst() else { return nil }
    switch marker {
    case 0x08, 0x09: return .bool(marker == 0x09)
    case 0x10...0x14: return number(marker).map { .integer(marker == 0x13 ? Int128(Int64(truncatingIfNeeded: $0)) : Int128(truncatingIfNeeded: $0)) }
    case 0x22: return number(marker).map { .real(Double(Float(bitPattern: UInt32($0)))) }
    case 0x23: return number(marker).map { .real(Double(bitPattern: UInt64($0))) }
    case 0x33: return number(marker).map { .date(Date(timeIntervalSinceReferenceDate: Double(bitPattern: UInt64($0)))) }
    default: break
    }
    guard let count = marker & 15 < 15 ? Int(marker & 15) : rest.popFirst().flatMap(number).map({ Int(clamping: $0) }) else { return nil }
    switch marker >> 4 {
    case 4: return take(count).map { .data(Data(Array($0))) }
    case 5: return take(count).map { .string(String(decoding: $0, as: UTF8.self)) }
    case 6: return take(count, of: 2).flatMap { String(bytes: Array($0), encoding: .utf16BigEndian) }.map { .string($0) }
    case 10: return take(count, of: referenceSize).flatMap { objects($0, depth: depth) }.map { .array($0) }
    case 13:
      guard let references = take(count, of: 2 * referenceSize), let all = objects(references, depth: depth) else { return nil }
      var members = [String: PropertyList]()
      for (key, value) in zip(all, all[count...]) {
        guard case .string(let name) = key else { return nil }
        members[name] = value
      }
      return .dictionary(members)
    default: return nil
    }
  }

  private mutating func objects(_ references: ArraySlice<UInt8>, depth: Int) -> [PropertyList]? {
    var found = [PropertyList]()
    for start in stride(from: references.startIndex, to: references.endIndex, by: referenceSize) {
      guard let next = object(Int(clamping: BinaryPropertyList.number(references[start..<start + referenceSize])), depth: depth + 1) else { return nil }
      found.append(next)
    }
    return found
  }

  private static func field(_ value: some BinaryInteger, size: Int) -> [UInt8] { (0..<size).reversed().map { UInt8(truncatingIfNeeded: value >> (8 * $0)) } }

  private static func integer(_ value: Int128) -> [UInt8] {
    let power = value < 0 ? 3 : value > Int64.max ? 4 : (0..<3).first { value >> (8 << $0) == 0 } ?? 3
    return [0x10 + UInt8(power)] + field(value, size: 1 << power)
  }

  static func write(_ root: PropertyList) -> Data {
    var (output, objects, offsets) = (magic, [root], [Int]())
    func header(_ kind: UInt8, _ count: Int) { output += count < 15 ? [kind << 4 | UInt8(count)] : [kind << 4 | 15] + integer(Int128(count)) }
    func refer(to children: [PropertyList]) {
      for child in children {
        output += field(objects.count, size: 4)
        objects.append(child)
      }
    }

    while offsets.count < objects.count {
      offsets.append(output.count)
      switch objects[offsets.count - 1] {
      case .bool(let flag): output.append(flag ? 0x09 : 0x08)
      case .integer(let value): output += integer(value)
      case .real(let value): output += [0x23] + field(value.bitPattern, size: 8)
      case .date(let date): output += [0x33] + field(date.timeIntervalSinceReferenceDate.bitPattern, size: 8)
      case .data(let data):
        header(4, data.count)
        output += data
      case .string(let text):
        header(text.isASCII ? 5 : 6, text.utf16.count)
        output += text.data(using: text.isASCII ? .utf8 : .utf16BigEndian)!
      case .array(let items):
        header(10, items.count)
        refer(to: items)
      case .dictionary(let members):
        let keys = members.keys.sorted()
        header(13, keys.count)
        refer(to: keys.map { .string($0) })
        refer(to: keys.map { members[$0]! })
      }
    }
    let trailer = [0x0404, objects.count, 0, output.count]
    for offset in offsets { output += field(offset, size: 4) }
    for value in trailer { output += field(value, size: 8) }
    return Data(output)
  }
}

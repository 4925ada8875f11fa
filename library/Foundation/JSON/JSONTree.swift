/// JSON that is being built in any order. The text of each key and leaf is final as soon as it is added.
final class JSONTree {
  enum Kind: UInt8 { case unset, leaf, array, object }

  struct Node {
    var kind = Kind.unset
    var parent: Int32
    var next: Int32 = 0
    var keyStart: Int32 = 0
    var keyEnd: Int32 = 0
    /// The first and last child, or the bounds of a leaf's text. Node 0 is the root, so no link to it is ever needed.
    var first: Int32 = 0
    var last: Int32 = 0
    var count: Int32 = 0
  }

  private(set) var nodes = [Node(parent: 0)]
  private var text = [UInt8]()
  private let options: JSONEncoder.OutputFormatting

  init(options: JSONEncoder.OutputFormatting) { self.options = options }

  func addChild(to parent: Int, key: String? = nil) -> Int {
    let child = Int32(nodes.count)
    var node = Node(parent: Int32(truncatingIfNeeded: parent), keyStart: Int32(text.count))
    if let key { appendQuoted(key) }
    node.keyEnd = Int32(text.count)
    nodes.append(node)
    if nodes[parent].count == 0 { nodes[parent].first = child } else { nodes[Int(nodes[parent].last)].next = child }
    nodes[parent].last = child
    nodes[parent].count &+= 1
    return Int(child)
  }

  func children(of parent: Int) -> [Int] {
    var child = Int(nodes[parent].first)
    return (0..<nodes[parent].count).map { _ in
      defer { child = Int(nodes[child].next) }
      return child
    }
  }

  private func key(of node: Int) -> ArraySlice<UInt8> { text[Int(nodes[node].keyStart)..<Int(nodes[node].keyEnd)] }
  func name(of node: Int) -> String { (try? JSONDocument(Data(key(of: node))).string(0)) ?? "" }

  /// The member of an object with this key, which is added if there is none.
  func member(of parent: Int, key name: String) -> Int {
    let start = text.count
    appendQuoted(name)
    let found = children(of: parent).last { key(of: $0) == text[start...] }
    text.removeLast(text.count - start)
    return found ?? addChild(to: parent, key: name)
  }

  func open(_ node: Int, as kind: Kind) {
    precondition(nodes[node].kind == .unset || nodes[node].kind == kind, "A value was already encoded here with another kind of container")
    nodes[node].kind = kind
  }

  @inline(__always) private func setLeaf(_ node: Int, _ write: () -> Void) {
    let start = text.count
    write()
    (nodes[node].kind, nodes[node].first, nodes[node].last, nodes[node].count) = (.leaf, Int32(start), Int32(text.count), 0)
  }

  func set(_ node: Int, literal: String) { setLeaf(node) { text.append(contentsOf: literal.utf8) } }
  func set(_ node: Int, string: String) { setLeaf(node) { appendQuoted(string) } }

  /// A finite number, without a fraction when it is whole.
  func set(_ node: Int, real description: String) {
    setLeaf(node) {
      text.append(contentsOf: description.utf8)
      if text[text.count - 2] == UInt8(ascii: ".") && text[text.count - 1] == UInt8(ascii: "0") { text.removeLast(2) }
    }
  }

  private func appendQuoted(_ string: String) {
    let slash = options.contains(.withoutEscapingSlashes) ? 0 : UInt8(ascii: "/")
    var string = string
    text.append(UInt8(ascii: "\""))
    string.withUTF8 { bytes in
      var copied = 0
      for position in 0..<bytes.count {
        let byte = bytes[position]
        guard byte < 32 || byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") || byte == slash else { continue }
        text.append(contentsOf: bytes.extracting(copied..<position))
        appendEscape(byte)
        copied = position &+ 1
      }
      text.append(contentsOf: bytes.extracting(copied..<bytes.count))
    }
    text.append(UInt8(ascii: "\""))
  }

  @inline(never) private func appendEscape(_ byte: UInt8) {
    text.append(UInt8(ascii: "\\"))
    switch byte {
    case 32...: text.append(byte)
    case 8, 9, 10, 12, 13: text.append("btn fr".utf8.dropFirst(Int(byte) - 8).first!)
    default: text += "u00".utf8 + [hexDigit(byte >> 4), hexDigit(byte & 15) | 32]
    }
  }

  func serialize() -> Data {
    var output = [UInt8]()
    output.reserveCapacity(text.count + 3 * nodes.count)
    text.withUnsafeBufferPointer { write(0, depth: 0, text: $0, to: &output) }
    return Data(output)
  }

  /// Whether an object may have two members with one key, of which only the later counts.
  private func mayRepeatKeys(_ object: Node, text: UnsafeBufferPointer<UInt8>) -> Bool {
    var seen: (UInt128, UInt128) = (0, 0)
    var child = Int(object.first)
    while child != 0 {
      var hash: UInt32 = 0
      for position in Int(nodes[child].keyStart)..<Int(nodes[child].keyEnd) { hash = (hash ^ UInt32(text[position])) &* 0x9E37_79B1 }
      let bits: (UInt128, UInt128) = (1 &<< UInt128(hash >> 25), 1 &<< UInt128(hash >> 18 & 127))
      if seen.0 & bits.0 != 0 && seen.1 & bits.1 != 0 { return true }
      seen = (seen.0 | bits.0, seen.1 | bits.1)
      child = Int(nodes[child].next)
    }
    return false
  }

  /// Relinks an object's members in the order of their keys, without those that were replaced.
  @inline(never) private func sortMembers(of object: Int, text: UnsafeBufferPointer<UInt8>) {
    func bytes(_ node: Int) -> UnsafeBufferPointer<UInt8> { text.extracting(Int(nodes[node].keyStart)..<Int(nodes[node].keyEnd) - 1) }
    var following = 0
    for child in children(of: object).sorted(by: { bytes($0).lexicographicallyPrecedes(bytes($1)) }).reversed() {
      if following != 0 && bytes(child).elementsEqual(bytes(following)) { continue }
      nodes[child].next = Int32(following)
      following = child
    }
    nodes[object].first = Int32(following)
  }

  private func write(_ position: Int, depth: Int, text: UnsafeBufferPointer<UInt8>, to output: inout [UInt8]) {
    let node = nodes[position]
    if node.kind == .leaf { return output.append(contentsOf: text.extracting(Int(node.first)..<Int(node.last))) }
    let isObject = node.kind != .array
    let isPretty = options.contains(.prettyPrinted)
    if isObject && node.count > 1 && (options.contains(.sortedKeys) || mayRepeatKeys(node, text: text)) { sortMembers(of: position, text: text) }
    output.append(UInt8(ascii: isObject ? "{" : "["))
    if isPretty { output.append(10) }
    var child = Int(nodes[position].first)
    while child != 0 {
      if isPretty { output += repeatElement(32, count: 2 * depth + 2) }
      if isObject {
        output.append(contentsOf: text.extracting(Int(nodes[child].keyStart)..<Int(nodes[child].keyEnd)))
        if isPretty { output += " : ".utf8 } else { output.append(UInt8(ascii: ":")) }
      }
      write(child, depth: depth &+ 1, text: text, to: &output)
      child = Int(nodes[child].next)
      if child != 0 { output.append(UInt8(ascii: ",")) }
      if child != 0 && isPretty { output.append(10) }
    }
    if isPretty {
      output.append(10)
      output += repeatElement(32, count: 2 * depth)
    }
    output.append(UInt8(ascii: isObject ? "}" : "]"))
  }
}

/// The little of XML that property lists use.
struct XMLPropertyList {
  private var rest: Substring

  private static var entities: [(name: String, text: String)] { [("amp", "&"), ("lt", "<"), ("gt", ">"), ("quot", "\""), ("apos", "'")] }

  static func read(_ data: Data) -> PropertyList? {
    guard let text = String(data: data, encoding: .utf8) else { return nil }
    var reader = XMLPropertyList(rest: text[...])
    var first = reader.tag()
    if first == "plist" { first = reader.tag() }
    return first.flatMap { reader.value($0, depth: 0) }
  }

  private mutating func take(upTo end: String) -> Substring? {
    guard let found = rest.find(end[...], .literal) else { return nil }
    defer { rest = rest.part(found.upperBound..<rest.endIndex) }
    return rest.part(rest.startIndex..<found.lowerBound)
  }

  /// The next tag's name, with a slash before it if it closes an element or after it if the element is empty.
  private mutating func tag() -> String? {
    while take(upTo: "<")?.allSatisfy({ $0.isWhitespace }) == true, let inside = take(upTo: rest.hasPrefix("!--") ? "-->" : ">") {
      if inside.first == "!" || inside.first == "?" { continue }
      let name = inside.prefix { !$0.isWhitespace }
      return name + (inside.last == "/" && name.last != "/" ? "/" : "")
    }
    return nil
  }

  private mutating func text(of element: String) -> String? {
    if element.hasSuffix("/") { return "" }
    var text = ""
    while let run = take(upTo: "<") {
      let parts = run.pieces(between: "&", .literal)
      text += parts[0]
      for part in parts.dropFirst() {
        var entity = XMLPropertyList(rest: part)
        guard let character = entity.take(upTo: ";").flatMap(XMLPropertyList.character) else { return nil }
        text += character + entity.rest
      }
      guard rest.utf8.starts(with: "![CDATA[".utf8) else { return take(upTo: ">")?.trimmingCharacters(in: .whitespaces) == "/" + element ? text : nil }
      _ = take(upTo: "![CDATA[")
      guard let literal = take(upTo: "]]>") else { return nil }
      text += literal
    }
    return nil
  }

  private static func character(named name: Substring) -> String? {
    guard name.hasPrefix("#") else { return entities.first { $0.name == name }?.text }
    let value = name.hasPrefix("#x") ? UInt32(name.dropFirst(2), radix: 16) : UInt32(name.dropFirst())
    return value.flatMap { Unicode.Scalar($0) }.map { String($0) }
  }

  private mutating func value(_ element: String, depth: Int) -> PropertyList? {
    guard depth < PropertyList.depthLimit else { return nil }
    let isEmpty = element.hasSuffix("/")
    switch element.dropLast(isEmpty ? 1 : 0) {
    case "true", "false": return text(of: element).map { _ in .bool(element.hasPrefix("t")) }
    case "string": return text(of: element).map { .string($0) }
    case "integer": return text(of: element).flatMap { Int128($0.trimmingCharacters(in: .whitespacesAndNewlines)) }.map { .integer($0) }
    case "real": return text(of: element).flatMap { Double($0.trimmingCharacters(in: .whitespacesAndNewlines)) }.map { .real($0) }
    case "date": return text(of: element).flatMap { ISO8601Layout.internet.parse($0, isFractionOptional: true) }.map { .date($0.date) }
    case "data": return text(of: element).flatMap { Data(base64Encoded: $0, options: .ignoreUnknownCharacters) }.map { .data($0) }
    case "array":
      var items = [PropertyList]()
      while !isEmpty, case let next = tag(), next != "/array" {
        guard let next, let item = value(next, depth: depth + 1) else { return nil }
        items.append(item)
      }
      return .array(items)
    case "dict":
      var members = [String: PropertyList]()
      while !isEmpty, case let key = tag(), key != "/dict" {
        guard let key, key == "key" || key == "key/", let name = text(of: key), let next = tag(), let member = value(next, depth: depth + 1) else { return nil }
        members[name] = member
      }
      return .dictionary(members)
    default: return nil
    }
  }

  static func write(_ root: PropertyList) -> Data {
    var output = """
      <?xml version="1.0" encoding="UTF-8"?>
      <!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
      <plist version="1.0">

      """
    write(root, margin: "", to: &output)
    return Data((output + "</plist>\n").utf8)
  }

  private static func write(_ value: PropertyList, margin: String, to output: inout String) {
    func element(_ name: String, _ text: String) -> String {
      let escaped = entities.prefix(3).reduce(text) { $0.replacingOccurrences(of: $1.text, with: "&\($1.name);", options: .literal) }
      return "<\(name)>\(escaped)</\(name)>\n"
    }

    output += margin
    switch value {
    case .bool(let flag): output += "<\(flag)/>\n"
    case .integer(let integer): output += element("integer", integer.description)
    case .real(let real): output += element("real", real.isInfinite ? (real < 0 ? "-infinity" : "+infinity") : String(real.description.dropLast(real.description.hasSuffix(".0") ? 2 : 0)))
    case .string(let text): output += element("string", text)
    case .date(let date): output += element("date", ISO8601Layout.internet.format(date))
    case .data(let data): output += element("data", "\n\(margin)\(data.base64EncodedString())\n\(margin)")
    case .array(let items):
      output += items.isEmpty ? "<array/>\n" : "<array>\n"
      for item in items { write(item, margin: margin + "\t", to: &output) }
      if !items.isEmpty { output += margin + "</array>\n" }
    case .dictionary(let members):
      output += members.isEmpty ? "<dict/>\n" : "<dict>\n"
      for (key, member) in members.sorted(by: { $0.key < $1.key }) {
        output += margin + "\t" + element("key", key)
        write(member, margin: margin + "\t", to: &output)
      }
      if !members.isEmpty { output += margin + "</dict>\n" }
    }
  }
}

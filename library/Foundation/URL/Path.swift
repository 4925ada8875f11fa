/// Operations on the text of a file's path. Only `resolved` looks at the file system.
struct Path {
  let text: String

  init(_ text: String) { self.text = text }
  private init(isAbsolute: Bool, _ names: some Sequence<String>) { text = (isAbsolute ? "/" : "") + names.joined(separator: "/") }

  var isAbsolute: Bool { text.utf8.first == UInt8(ascii: "/") }
  var names: [String] { text.utf8.split(separator: UInt8(ascii: "/")).map { String(Substring($0)) } }
  var components: [String] { (isAbsolute ? ["/"] : []) + names }
  var lastComponent: String { components.last ?? "" }
  var parent: Path { Path(isAbsolute: isAbsolute, names.dropLast()) }

  func appending(_ component: String) -> Path {
    Path(isAbsolute: text.isEmpty ? Path(component).isAbsolute : isAbsolute, names + Path(component).names)
  }

  var `extension`: String {
    let name = lastComponent.drop { $0 == "." }
    guard let dot = name.lastIndex(of: "."), !name[dot...].contains(" ") else { return "" }
    return String(name[dot...].dropFirst())
  }

  var withoutExtension: Path { Path(String(appending("").text.dropLast(self.extension.isEmpty ? 0 : self.extension.count + 1))) }

  var expandingTilde: Path {
    guard text.hasPrefix("~"), let home = NSHomeDirectoryForUser(names[0] == "~" ? nil : String(names[0].dropFirst())) else { return self }
    return Path(isAbsolute: true, Path(home).names + names.dropFirst())
  }

  var standardized: Path {
    let tidy = Path(isAbsolute: isAbsolute, names.filter { $0 != "." })
    return isAbsolute ? Path(tidy.withoutDotSegments).appending("") : tidy
  }

  /// Follows the links in as much of the path as exists.
  var resolved: Path {
    guard let real = realpath(text, nil) else { return names.isEmpty ? self : parent.resolved.appending(lastComponent).standardized }
    defer { free(real) }
    return Path(String(cString: real))
  }

  /// RFC 3986, section 5.2.4.
  var withoutDotSegments: String {
    let segments = text.split(separator: "/", omittingEmptySubsequences: false).dropFirst(isAbsolute ? 1 : 0)
    var kept = [Substring]()
    for segment in segments where segment != "." {
      if segment == ".." { _ = kept.popLast() } else { kept.append(segment) }
    }
    if segments.last == "." || segments.last == ".." { kept.append("") }
    return (isAbsolute ? "/" : "") + kept.joined(separator: "/")
  }
}

// A manifest is a program. It is given the file to write its package to, and the package's folder.

@_extern(c, "atexit") func atexit(_ handler: @convention(c) () -> Void) -> Int32
@_extern(c, "fopen") func fopen(_ path: UnsafePointer<CChar>, _ mode: UnsafePointer<CChar>) -> OpaquePointer?
@_extern(c, "fputs") func fputs(_ text: UnsafePointer<CChar>, _ file: OpaquePointer) -> Int32
@_extern(c, "fclose") func fclose(_ file: OpaquePointer) -> Int32

/// What a manifest can know about where it runs.
public struct Context: Sendable {
  public static var packageDirectory: String { CommandLine.arguments.last ?? "" }

  public static var gitInformation: GitInformation? { nil }

  public static var environment: [String: String] {
    var variables: [String: String] = [:]
    // The environment follows the arguments and their terminator.
    var next = CommandLine.unsafeArgv + Int(CommandLine.argc) + 1
    while let entry = next.pointee {
      let parts = String(cString: entry).split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
      variables[String(parts[0])] = parts.count > 1 ? String(parts[1]) : ""
      next += 1
    }
    return variables
  }
}

public struct GitInformation: Sendable {
  public let currentTag: String?
  public let currentCommit: String
  public let hasUncommittedChanges: Bool
}

nonisolated(unsafe) var reported: Package?

/// A manifest goes on changing its package after creating it, so it is written out last of all.
func reportAtExit(_ package: Package) {
  if reported == nil {
    _ = atexit {
      guard let package = reported, CommandLine.argc == 3, let file = fopen(CommandLine.arguments[1], "w") else { return }
      _ = fputs(package.json.text, file)
      _ = fclose(file)
    }
  }
  reported = package
}

protocol JSONValue {
  var text: String { get }
}

struct JSON: JSONValue {
  let text: String

  /// Leaves out the fields that have no value.
  static func object(_ fields: [(String, (any JSONValue)?)]) -> JSON {
    let present = fields.compactMap { name, value in value.map { "\(name.text):\($0.text)" } }
    return JSON(text: "{\(present.joined(separator: ","))}")
  }

  /// A case of an enum, with its payload.
  static func variant(_ name: String, _ fields: [(String, (any JSONValue)?)] = []) -> JSON { object([(name, object(fields))]) }
}

extension String: JSONValue {
  var text: String {
    var quoted = "\""
    for scalar in unicodeScalars {
      if scalar.value < 0x20 || scalar == "\"" || scalar == "\\" {
        quoted += (scalar.value < 0x10 ? "\\u000" : "\\u00") + String(scalar.value, radix: 16)
      } else {
        quoted.unicodeScalars.append(scalar)
      }
    }
    return quoted + "\""
  }
}

extension Array: JSONValue where Element: JSONValue {
  var text: String { "[\(map(\.text).joined(separator: ","))]" }
}

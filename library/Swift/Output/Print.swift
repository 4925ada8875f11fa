@_extern(c, "apus_print") internal func _runtimePrint(_ low: UInt64, _ object: _TextObject)
@_extern(c, "apus_lock_output") internal func _runtimeLockOutput()
@_extern(c, "apus_unlock_output") internal func _runtimeUnlockOutput()
@_extern(c, "apus_read_line") internal func _runtimeReadLine(_ target: Builtin.RawPointer, _ strippingNewline: Bool) -> Bool
@_extern(c, "apus_argument_count") internal func _runtimeArgumentCount() -> Int
@_extern(c, "apus_arguments") internal func _runtimeArguments() -> Builtin.RawPointer

internal struct _StandardOutput: TextOutputStream {
  mutating func write(_ string: String) { _runtimePrint(string._low, string._object) }
}

/// Each piece is written as soon as it is described, since a description may itself print.
@inline(never)
internal func _print<Target: TextOutputStream>(
  _ items: [Any], _ separator: String, _ terminator: String, debug: Bool, to output: inout Target
) {
  var index = 0
  while index < items.count {
    if index > 0 { output.write(separator) }
    var text = String()
    _describe(items[index], into: &text, debug: debug)
    output.write(text)
    index &+= 1
  }
  output.write(terminator)
}

@inline(never)
internal func _print(_ items: [Any], _ separator: String, _ terminator: String, debug: Bool) {
  var output = _StandardOutput()
  _runtimeLockOutput()
  _print(items, separator, terminator, debug: debug, to: &output)
  _runtimeUnlockOutput()
}

public func print(_ items: Any..., separator: String = " ", terminator: String = "\n") {
  _print(items, separator, terminator, debug: false)
}

public func debugPrint(_ items: Any..., separator: String = " ", terminator: String = "\n") {
  _print(items, separator, terminator, debug: true)
}

public func print<Target: TextOutputStream>(
  _ items: Any..., separator: String = " ", terminator: String = "\n", to output: inout Target
) {
  _print(items, separator, terminator, debug: false, to: &output)
}

public func debugPrint<Target: TextOutputStream>(
  _ items: Any..., separator: String = " ", terminator: String = "\n", to output: inout Target
) {
  _print(items, separator, terminator, debug: true, to: &output)
}

public func readLine(strippingNewline: Bool = true) -> String? {
  var line = String()
  if !_runtimeReadLine(Builtin.addressOf(&line), strippingNewline) { return nil }
  return line
}

public enum CommandLine {
  public static var argc: Int32 { Int32(truncatingIfNeeded: _runtimeArgumentCount()) }

  public static var unsafeArgv: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?> {
    UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>(_rawValue: _runtimeArguments())
  }

  public static var arguments: [String] = CommandLine._readArguments()

  internal static func _readArguments() -> [String] {
    var arguments: [String] = []
    while let argument = unsafeArgv[arguments.count] {
      arguments.append(String(_repairing: argument._rawValue, count: _cStringLength(argument._rawValue)))
    }
    return arguments
  }
}

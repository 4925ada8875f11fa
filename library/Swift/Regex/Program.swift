// The engine in crates/runtime/regex-engine. Its functions that lend text write the length to `count`.
@_extern(c, "apus_regex_new") internal func _regexNew(_ source: Builtin.RawPointer, _ count: Int, _ options: UInt32) -> OpaquePointer
@_extern(c, "apus_regex_free") internal func _regexFree(_ program: OpaquePointer)
/// Empty when the pattern is valid.
@_extern(c, "apus_regex_error") internal func _regexError(_ program: OpaquePointer, _ count: Builtin.RawPointer) -> Builtin.RawPointer
@_extern(c, "apus_regex_capture_count") internal func _regexCaptureCount(_ program: OpaquePointer) -> Int
@_extern(c, "apus_regex_capture_name")
internal func _regexCaptureName(_ program: OpaquePointer, _ index: Int, _ count: Builtin.RawPointer) -> Builtin.RawPointer
@_extern(c, "apus_regex_capture_is_optional") internal func _regexCaptureIsOptional(_ program: OpaquePointer, _ index: Int) -> Bool
/// Prepares text, which must outlive the result.
@_extern(c, "apus_regex_subject")
internal func _regexSubject(_ program: OpaquePointer, _ start: Builtin.RawPointer, _ count: Int) -> OpaquePointer
@_extern(c, "apus_regex_free_subject") internal func _regexFreeSubject(_ subject: OpaquePointer)
/// 1 after writing two offsets (or -1) for the match and each capture, 0 if there is no match, -1 on failure.
@_extern(c, "apus_regex_match")
internal func _regexMatch(_ program: OpaquePointer, _ subject: OpaquePointer, _ from: Int, _ variant: Int, _ bounds: Builtin.RawPointer) -> Int

/// The values of `apus_regex::options`.
internal enum _RegexOption: UInt32 {
  case ignoresCase = 1, dotMatchesNewlines = 2, multiline = 4, asciiDigits = 8, asciiSpaces = 16, asciiWords = 32
  case asciiClasses = 64, reluctant = 128, possessive = 256, simpleBoundaries = 512, scalars = 1024, extended = 2048
  case verbatim = 8192
}

internal enum _RegexExtent: Int {
  case anywhere, prefix, whole
}

internal struct _RegexError: Error, CustomStringConvertible {
  let description: String
}

public struct _RegexCapture {
  public var name: String?
  public var isOptional: Bool
  /// Whether a typed output leaves it out.
  public var isHidden: Bool = false
  /// Gives the capture's value, or nil to reject the match.
  public var transform: ((Substring) throws -> Any?)? = nil

  public init(name: String?, isOptional: Bool) {
    self.name = name
    self.isOptional = isOptional
  }
}

/// A pattern, compiled when it is first needed.
internal final class _RegexProgram {
  let source: String
  let options: UInt32
  /// Whether RegexBuilder made it, so that it can join others without a group of its own.
  var isComposed: Bool = false
  let compiled = _Guarded<OpaquePointer?>(nil)
  /// The whole match comes first.
  var captures: [_RegexCapture]

  init(_ source: String, options: UInt32, captures: [_RegexCapture]) {
    self.source = source
    self.options = options
    self.captures = captures
  }

  convenience init(_ source: String, options: UInt32) {
    self.init(source, options: options, captures: [_RegexCapture(name: nil, isOptional: false)])
    for index in 0..<_regexCaptureCount(handle) {
      var count = 0
      let start = _regexCaptureName(handle, index, Builtin.addressOf(&count))
      let name: String? = count == 0 ? nil : String(_repairing: start, count: count)
      captures.append(_RegexCapture(name: name, isOptional: _regexCaptureIsOptional(handle, index)))
    }
  }

  deinit {
    if let handle = compiled.withLock({ (handle: inout OpaquePointer?) -> OpaquePointer? in handle }) { _regexFree(handle) }
  }

  var handle: OpaquePointer {
    compiled.withLock { (handle: inout OpaquePointer?) -> OpaquePointer in
      if let known = handle { return known }
      handle = self.source._withBytes { (bytes: UnsafeBufferPointer<UInt8>) -> OpaquePointer in
        _regexNew(bytes.baseAddress!._rawValue, bytes.count, self.options)
      }
      return handle!
    }
  }

  func checked() throws -> _RegexProgram {
    var count = 0
    let start = _regexError(handle, Builtin.addressOf(&count))
    if count > 0 { throw _RegexError(description: String(_repairing: start, count: count)) }
    return self
  }

  /// Lends a function that finds the first match from an index on.
  func matching<R>(
    _ text: Substring, _ extent: _RegexExtent, _ body: ((String.Index) throws -> AnyRegexOutput?) throws -> R
  ) rethrows -> R {
    try text._withUTF8 { (bytes: UnsafeBufferPointer<UInt8>) throws -> R in
      let subject = _regexSubject(self.handle, bytes.baseAddress!._rawValue, bytes.count)
      defer { _regexFreeSubject(subject) }
      return try body { (from: String.Index) throws -> AnyRegexOutput? in
        var start = from
        while var output = try self.match(subject, text, start, extent) {
          if try output._applyTransforms() { return output }
          start = output[0].range!.lowerBound
          if extent != _RegexExtent.anywhere || start >= text.endIndex { break }
          start = text.index(after: start)
        }
        return nil
      }
    }
  }

  func match(_ subject: OpaquePointer, _ text: Substring, _ from: String.Index, _ extent: _RegexExtent) throws -> AnyRegexOutput? {
    var bounds = [Int](repeating: 0, count: 2 * captures.count)
    let status: Int = bounds.withUnsafeMutableBufferPointer { (buffer: inout UnsafeMutableBufferPointer<Int>) -> Int in
      _regexMatch(self.handle, subject, from._offset - text._start, extent.rawValue, buffer.baseAddress!._rawValue)
    }
    if status < 0 { _ = try checked() }
    if status < 0 { throw _RegexError(description: "the regex is too complex to match") }
    return status == 0 ? nil : AnyRegexOutput(_text: text, _bounds: bounds, _captures: captures)
  }
}

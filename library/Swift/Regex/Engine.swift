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
/// Sees the subject from `floor` on. Returns 1 after writing two offsets (or -1) for the match and each capture, 0 if
/// there is no match, -1 on failure.
@_extern(c, "apus_regex_match")
internal func _regexMatch(
  _ program: OpaquePointer, _ subject: OpaquePointer, _ floor: Int, _ from: Int, _ variant: Int,
  _ review: _RegexReview?, _ context: UnsafeRawPointer?, _ bounds: Builtin.RawPointer
) -> Int

/// Is given a capture and its bounds as it ends. Returns where it does end, or -1 to reject it, or -2 to give up.
internal typealias _RegexReview = @convention(c) (UnsafeRawPointer, Int, Int, Int) -> Int

/// Text as the engine sees it.
internal final class _RegexSubject {
  let text: Substring
  let handle: OpaquePointer
  private let bytes: _TextOwner

  init(_ text: Substring, for program: OpaquePointer) {
    self.text = text
    bytes = _TextOwner(text._base)
    handle = _regexSubject(program, Builtin.advance(bytes.text._bytes, text._start._value), text._end &- text._start)
  }

  deinit { _regexFreeSubject(handle) }
}

/// A compiled pattern.
internal final class _RegexEngine {
  private struct Key: Hashable {
    let source: [UInt8]
    let options: UInt32
  }

  /// A literal in a loop must not be compiled on each turn.
  private static let recent = _Guarded<[Key: _RegexEngine]>([:])

  let handle: OpaquePointer
  private let lastSubject = _Guarded<_RegexSubject?>(nil)

  private init(_ key: Key) {
    handle = _regexNew(key.source._start._rawValue, key.source.count, key.options)
    Builtin.fixLifetime(key)
  }

  deinit { _regexFree(handle) }

  static func compiled(_ source: String, options: UInt32) -> _RegexEngine {
    let key = Key(source: [UInt8](source.utf8), options: options)
    if let known = recent.withLock({ (all: inout [Key: _RegexEngine]) -> _RegexEngine? in all[key] }) { return known }
    let engine = _RegexEngine(key)
    recent.withLock { (all: inout [Key: _RegexEngine]) -> Void in
      if all.count >= 256 { all.removeAll() }
      all[key] = engine
    }
    return engine
  }

  /// A subject that ends with the text. A tokenizer matches ever shorter suffixes of a string, which must not each be
  /// prepared anew, so a long suffix is remembered.
  func subject(_ text: Substring) -> _RegexSubject {
    if text._start == 0 || text._end &- text._start < 256 { return _RegexSubject(text, for: handle) }
    return lastSubject.withLock { (last: inout _RegexSubject?) -> _RegexSubject in
      if let known = last, known.text._base._isIdentical(to: text._base), known.text._end == text._end, known.text._start <= text._start {
        return known
      }
      last = _RegexSubject(text, for: handle)
      return last!
    }
  }
}

import Glibc

/// A new process of this executable that calls one function and exits.
///
/// A function that captures nothing is only the address of its code, so the child finds it by its distance from another.
public struct ChildProcess {
  public typealias Body = @Sendable () async throws -> Void
  private typealias Words = (code: Int, context: Int)

  /// As `waitpid` gives it.
  public private(set) var status: Int32 = 0
  public let output: [UInt8]
  public let errors: [UInt8]

  private static let landmark: Body = {}
  private static var origin: Int { unsafeBitCast(landmark, to: Words.self).code }

  static func body(at distance: Int) -> Body { unsafeBitCast((code: origin + distance, context: 0) as Words, to: Body.self) }

  /// Waits for the child, and fails the current test with the issues that it recorded.
  public init?(running body: @escaping Body) {
    let words = unsafeBitCast(body, to: Words.self)
    let files = (0..<3).compactMap { _ in tmpfile() }
    defer { for file in files { fclose(file) } }
    guard words.context == 0, files.count == 3 else { return nil }

    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    for (file, descriptor) in zip(files, [STDOUT_FILENO, STDERR_FILENO]) { posix_spawn_file_actions_adddup2(&actions, fileno(file), descriptor) }
    let command = [CommandLine.arguments[0], "call", "\(words.code - ChildProcess.origin)", "/dev/fd/\(fileno(files[2]))"]
    let arguments: [UnsafeMutablePointer<CChar>?] = command.map { strdup($0) }
    defer { for argument in arguments { free(argument) } }
    var child: pid_t = 0
    guard posix_spawn(&child, "/proc/self/exe", &actions, nil, arguments + [nil], environ) == 0 else { return nil }
    while waitpid(child, &status, 0) < 0 && errno == EINTR {}

    let contents: [[UInt8]] = files.map { file in
      rewind(file)
      return Array(AnyIterator { UInt8(exactly: fgetc(file)) })
    }
    (output, errors) = (contents[0], contents[1])
    for entry in contents[2].split(separator: 0) {
      TestRegistry.recordIssue(String(decoding: entry.dropFirst("issue ".utf8.count), as: UTF8.self), at: "exit test")
    }
  }
}

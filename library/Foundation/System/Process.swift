@_extern(c, "posix_spawn_file_actions_addchdir_np")
private func addChangeOfDirectory(_ actions: UnsafeMutablePointer<posix_spawn_file_actions_t>, _ path: UnsafePointer<CChar>) -> Int32

open class Process: NSObject, @unchecked Sendable {
  public enum TerminationReason: Int, Sendable { case exit, uncaughtSignal }

  open var executableURL: URL?
  open var currentDirectoryURL: URL?
  open var arguments: [String]?
  open var environment: [String: String]?
  /// Each is a `FileHandle` or a `Pipe`.
  open var standardInput: Any? = FileHandle.standardInput
  open var standardOutput: Any? = FileHandle.standardOutput
  open var standardError: Any? = FileHandle.standardError
  public private(set) var processIdentifier: Int32 = 0

  private let state = NSCondition()
  private var status: Int32?
  private var handler: (@Sendable (Process) -> Void)?

  public override init() {}

  open var terminationHandler: (@Sendable (Process) -> Void)? {
    get { state.withLock { handler } }
    set { state.withLock { handler = newValue } }
  }

  open var launchPath: String? {
    get { executableURL?.path }
    set { executableURL = newValue.map { URL(fileURLWithPath: $0) } }
  }

  open var currentDirectoryPath: String {
    get { currentDirectoryURL?.path ?? FileManager.default.currentDirectoryPath }
    set { currentDirectoryURL = URL(fileURLWithPath: newValue) }
  }

  open var isRunning: Bool { state.withLock { processIdentifier != 0 && status == nil } }

  private var finalStatus: Int32 {
    guard let status = state.withLock({ status }) else { fatalError("The process has not finished") }
    return status
  }

  open var terminationReason: TerminationReason { finalStatus & 0x7F == 0 ? .exit : .uncaughtSignal }
  open var terminationStatus: Int32 { terminationReason == .exit ? finalStatus >> 8 & 0xFF : finalStatus & 0x7F }

  open func launch() { try! run() }

  open func run() throws {
    guard processIdentifier == 0 else { throw CocoaError(.executableLoad) }
    guard let path = executableURL?.path else { throw CocoaError(.fileNoSuchFile) }
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    var childEnds = [FileHandle]()
    for (descriptor, stream) in zip(Int32(0)..., [standardInput, standardOutput, standardError]) {
      let end = (stream as? Pipe).map { descriptor == 0 ? $0.fileHandleForReading : $0.fileHandleForWriting }
      if let end { childEnds.append(end) }
      posix_spawn_file_actions_adddup2(&actions, (end ?? stream as? FileHandle ?? .nullDevice).fileDescriptor, descriptor)
    }
    if let currentDirectoryURL { _ = addChangeOfDirectory(&actions, currentDirectoryURL.path) }

    let words: [UnsafeMutablePointer<CChar>?] = ([path] + (arguments ?? [])).map { strdup($0) }
    let variables: [UnsafeMutablePointer<CChar>?] = (environment ?? ProcessInfo.processInfo.environment).map { strdup("\($0)=\($1)") }
    defer { for text in words + variables { free(text) } }
    let failure = posix_spawn(&processIdentifier, path, &actions, nil, words + [nil], variables + [nil])
    if failure != 0 {
      processIdentifier = 0
      errno = failure
      throw CocoaError(lastCallOn: path, isReading: true)
    }
    for end in childEnds { try? end.close() }
    Thread.detachNewThread { [self] in reap() }
  }

  private func reap() {
    var result: Int32 = 0
    while waitpid(processIdentifier, &result, 0) < 0 && errno == EINTR {}
    let finish: (@Sendable (Process) -> Void)? = state.withLock {
      status = result
      state.broadcast()
      return handler.take()
    }
    finish?(self)
  }

  open func waitUntilExit() {
    state.withLock { while processIdentifier != 0 && status == nil { state.wait() } }
  }

  @discardableResult private func send(_ signal: Int32) -> Bool { isRunning && kill(processIdentifier, signal) == 0 }
  open func terminate() { send(SIGTERM) }
  open func interrupt() { send(SIGINT) }
  open func suspend() -> Bool { send(SIGSTOP) }
  open func resume() -> Bool { send(SIGCONT) }

  @discardableResult open class func run(_ url: URL, arguments: [String], terminationHandler: (@Sendable (Process) -> Void)? = nil) throws -> Process {
    let process = Process()
    (process.executableURL, process.arguments, process.terminationHandler) = (url, arguments, terminationHandler)
    try process.run()
    return process
  }
}

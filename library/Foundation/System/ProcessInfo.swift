/// An entry of the system's list of users.
struct Account {
  let name: String
  let fullName: String
  let home: String

  init?(id: uid_t) { self.init { getpwuid_r(id, $0, $1, $2, $3) } }
  init?(name: String) { self.init { getpwnam_r(name, $0, $1, $2, $3) } }

  private init?(_ find: (UnsafeMutablePointer<passwd>, UnsafeMutablePointer<CChar>, Int, UnsafeMutablePointer<UnsafeMutablePointer<passwd>?>) -> Int32) {
    let buffer = UnsafeMutablePointer<CChar>.allocate(capacity: 16384)
    defer { buffer.deallocate() }
    var entry = passwd()
    var found: UnsafeMutablePointer<passwd>?
    guard find(&entry, buffer, 16384, &found) == 0, found != nil else { return nil }
    name = String(cString: entry.pw_name)
    fullName = String(String(cString: entry.pw_gecos).prefix { $0 != "," })
    home = String(cString: entry.pw_dir)
  }
}

public func NSUserName() -> String { Account(id: geteuid())?.name ?? "" }
public func NSFullUserName() -> String { Account(id: geteuid())?.fullName ?? "" }
public func NSHomeDirectory() -> String { Account(id: geteuid())?.home ?? getenv("HOME").map { String(cString: $0) } ?? "/var/empty" }
public func NSHomeDirectoryForUser(_ user: String?) -> String? { user == nil ? NSHomeDirectory() : Account(name: user!)?.home }
public func NSTemporaryDirectory() -> String { getenv("TMPDIR").map { Path(String(cString: $0)).appending("").text + "/" } ?? "/tmp/" }

public struct OperatingSystemVersion: Hashable, Codable, Sendable {
  public var majorVersion: Int
  public var minorVersion: Int
  public var patchVersion: Int

  public init() { self.init(majorVersion: 0, minorVersion: 0, patchVersion: 0) }

  public init(majorVersion: Int, minorVersion: Int, patchVersion: Int) {
    (self.majorVersion, self.minorVersion, self.patchVersion) = (majorVersion, minorVersion, patchVersion)
  }

  fileprivate var numbers: (Int, Int, Int) { (majorVersion, minorVersion, patchVersion) }
}

public final class ProcessInfo: NSObject, @unchecked Sendable {
  public static let processInfo = ProcessInfo()

  public var processName = Path(CommandLine.arguments.first ?? "").lastComponent
  public var arguments: [String] { [Bundle.executable] + CommandLine.arguments.dropFirst() }
  public var processIdentifier: Int32 { getpid() }
  public var processorCount: Int { sysconf(Int32(_SC_NPROCESSORS_CONF)) }
  public var activeProcessorCount: Int { sysconf(Int32(_SC_NPROCESSORS_ONLN)) }
  public var physicalMemory: UInt64 { UInt64(sysconf(Int32(_SC_PHYS_PAGES)) * sysconf(Int32(_SC_PAGESIZE))) }
  public var userName: String { NSUserName() }
  public var fullUserName: String { NSFullUserName() }
  public var globallyUniqueString: String { "\(UUID())-\(processIdentifier)" }
  public var hostName: String { kernel { $0.nodename } }

  public var environment: [String: String] {
    var variables = [String: String]()
    var entry = environ
    while let text = entry.pointee {
      let sides = String(cString: text).utf8.split(separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
      if sides.count == 2 { variables[String(Substring(sides[0]))] = String(Substring(sides[1])) }
      entry += 1
    }
    return variables
  }

  public var systemUptime: TimeInterval {
    var now = timespec()
    clock_gettime(CLOCK_MONOTONIC, &now)
    return Double(now.tv_sec) + Double(now.tv_nsec) / 1e9
  }

  private func kernel<Field>(_ field: (utsname) -> Field) -> String {
    var names = utsname()
    uname(&names)
    return withUnsafeBytes(of: field(names)) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
  }

  public var operatingSystemVersion: OperatingSystemVersion {
    let numbers = kernel { $0.release }.split { !$0.isNumber }.compactMap { Int($0) } + [0, 0, 0]
    return OperatingSystemVersion(majorVersion: numbers[0], minorVersion: numbers[1], patchVersion: numbers[2])
  }

  public var operatingSystemVersionString: String {
    let lines = ((try? String(contentsOfFile: "/etc/os-release", encoding: .utf8)) ?? "").split(separator: "\n")
    return lines.first { $0.hasPrefix("PRETTY_NAME=") }?.dropFirst(12).trimmingCharacters(in: ["\""]) ?? "Linux \(kernel { $0.release })"
  }

  public func isOperatingSystemAtLeast(_ version: OperatingSystemVersion) -> Bool { operatingSystemVersion.numbers >= version.numbers }
}

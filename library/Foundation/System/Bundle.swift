/// A folder of resources. Every class belongs to the executable's own.
open class Bundle: NSObject, @unchecked Sendable {
  public let bundlePath: String

  public init?(path: String) {
    guard FileStatus(path, followingLinks: true)?.type == .typeDirectory else { return nil }
    bundlePath = Path(path).resolved.text
  }

  public convenience init?(url: URL) { self.init(path: url.path) }
  public convenience init?(identifier: String) { return nil }
  public init(for type: AnyClass) { bundlePath = Path(Bundle.executable).parent.text }

  static var executable: String { Path("/proc/self/exe").resolved.text }
  public static let main = Bundle(for: Bundle.self)
  public static var allBundles: [Bundle] { [main] }
  public static var allFrameworks: [Bundle] { [] }

  open var bundleURL: URL { URL(fileURLWithPath: bundlePath, isDirectory: true) }
  open var resourcePath: String? { bundlePath }
  open var resourceURL: URL? { bundleURL }
  open var executablePath: String? { self == Bundle.main ? Bundle.executable : nil }
  open var executableURL: URL? { executablePath.map { URL(fileURLWithPath: $0) } }
  open var privateFrameworksPath: String? { bundlePath + "/Frameworks" }
  open var sharedFrameworksPath: String? { bundlePath + "/SharedFrameworks" }
  open var bundleIdentifier: String? { nil }
  open var infoDictionary: [String: Any]? { [:] }
  open func object(forInfoDictionaryKey key: String) -> Any? { nil }
  open override func isEqual(_ object: Any?) -> Bool { (object as? Bundle)?.bundlePath == bundlePath }
  open override var hash: Int { bundlePath.hashValue }

  private static func suffix(_ type: String?) -> String { type.map { $0.isEmpty || $0.hasPrefix(".") ? $0 : "." + $0 } ?? "" }

  open func paths(forResourcesOfType type: String?, inDirectory folder: String?) -> [String] {
    let path = Path(bundlePath).appending(folder ?? "")
    let names = (try? FileManager.default.contentsOfDirectory(atPath: path.text)) ?? []
    return names.filter { $0.hasSuffix(Bundle.suffix(type)) }.sorted().map { path.appending($0).text }
  }

  open func path(forResource name: String?, ofType type: String?) -> String? { path(forResource: name, ofType: type, inDirectory: nil) }
  open func url(forResource name: String?, withExtension type: String?) -> URL? { url(forResource: name, withExtension: type, subdirectory: nil) }

  open func path(forResource name: String?, ofType type: String?, inDirectory folder: String?) -> String? {
    guard let name, !name.isEmpty else { return type == nil ? nil : paths(forResourcesOfType: type, inDirectory: folder).first }
    let path = Path(bundlePath).appending(folder ?? "").appending(name + Bundle.suffix(type)).text
    return FileManager.default.fileExists(atPath: path) ? path : nil
  }

  open func url(forResource name: String?, withExtension type: String?, subdirectory: String?) -> URL? {
    path(forResource: name, ofType: type, inDirectory: subdirectory).map { URL(fileURLWithPath: $0) }
  }

  open func urls(forResourcesWithExtension type: String?, subdirectory: String?) -> [URL]? {
    paths(forResourcesOfType: type, inDirectory: subdirectory).map { URL(fileURLWithPath: $0) }
  }
}

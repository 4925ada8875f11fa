import Foundation

let files = FileManager.default
let root = URL(fileURLWithPath: "scratch \(getpid())", isDirectory: true)
try files.createDirectory(at: root.appendingPathComponent("a/b"), withIntermediateDirectories: true)
try "text".write(to: root.appendingPathComponent("a/b/é.txt"), atomically: true, encoding: .utf8)
files.createFile(atPath: root.path + "/.hidden", contents: Data([1]), attributes: [.posixPermissions: 0o600])
try files.createSymbolicLink(atPath: root.path + "/link", withDestinationPath: "a")
try files.copyItem(at: root.appendingPathComponent("a"), to: root.appendingPathComponent("copy"))
try files.moveItem(atPath: root.path + "/copy/b", toPath: root.path + "/copy/c")
print(try files.subpathsOfDirectory(atPath: root.path).sorted(), files.contentsEqual(atPath: root.path + "/a/b", andPath: root.path + "/copy/c"))
print(files.enumerator(at: root, includingPropertiesForKeys: nil, options: .skipsHiddenFiles)!.map { ($0 as! URL).lastPathComponent }.sorted())
let attributes = try files.attributesOfItem(atPath: root.path + "/.hidden")
print(attributes[.size] as! UInt64, (attributes[.posixPermissions] as! NSNumber).intValue, attributes[.type] as? FileAttributeType == .typeRegular)
print(try root.appendingPathComponent("a").resourceValues(forKeys: [.isDirectoryKey]).isDirectory!, root.appendingPathComponent("link/b").resolvingSymlinksInPath().pathComponents.suffix(2))
print(Bundle(url: root)!.url(forResource: "é", withExtension: "txt", subdirectory: "a/b")!.lastPathComponent)
let failures: [() throws -> Void] = [
    { try files.removeItem(atPath: root.path + "/none") }, { _ = try Data(contentsOf: root.appendingPathComponent("none")) },
    { try files.moveItem(atPath: root.path + "/a", toPath: root.path + "/copy") }, { try Data().write(to: root.appendingPathComponent(".hidden"), options: .withoutOverwriting) },
]
for failure in failures { do { try failure() } catch { print((error as NSError).code) } }
try files.removeItem(at: root)
print(files.fileExists(atPath: root.path))

final class Tally: @unchecked Sendable { let condition = NSCondition(); var finished = 0 }
let tally = Tally()
for _ in 0..<4 { Thread.detachNewThread { tally.condition.withLock { tally.finished += Thread.isMainThread ? 100 : 1; tally.condition.signal() } } }
tally.condition.withLock { while tally.finished < 4 { tally.condition.wait() } }
let lock = NSRecursiveLock()
print(tally.finished, lock.withLock { lock.try() }, Thread.current.isMainThread)

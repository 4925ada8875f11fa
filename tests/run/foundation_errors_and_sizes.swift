import Foundation

enum Fault: Error { case first, second }
extension Error { var object: NSError { self as NSError } }
print(Fault.second.object.code, Fault.first.object.domain)
print(type(of: Fault.first as CustomDebugStringConvertible), Fault.first as NSObject is NSError)

for count: Int64 in [0, 1, 999, 1000, 1024, 15_300, 999_999, 1_250_000, 3_456_000_000, 5_000_000_000_000, -2500] {
  print([.file, .memory].map { ByteCountFormatter.string(fromByteCount: count, countStyle: $0) })
}
let limited = ByteCountFormatter()
limited.allowedUnits = [.useKB, .useMB]
print([12, 0, 7_000_000_000].map(limited.string(fromByteCount:)))
limited.allowedUnits = .useBytes
print([0, 5000].map(limited.string(fromByteCount:)))

// A cast from a class that stands for a value type is not folded to a failure.
import Foundation

print((NSNumber(value: 3) as Any) as? Int as Any, (NSNumber(value: 2.5) as Any) as? Double as Any)
print((NSNumber(value: 3) as Any) as? String as Any)

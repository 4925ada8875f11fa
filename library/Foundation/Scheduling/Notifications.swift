open class NSNotification: NSObject {
  public struct Name: RawRepresentable, Hashable, Sendable {
    public let rawValue: String

    public init(_ rawValue: String) { self.rawValue = rawValue }
    public init(rawValue: String) { self.rawValue = rawValue }
  }
}

public struct Notification: CustomStringConvertible {
  public typealias Name = NSNotification.Name

  public var name: Name
  public var object: Any?
  public var userInfo: [AnyHashable: Any]?

  public init(name: Name, object: Any? = nil, userInfo: [AnyHashable: Any]? = nil) { (self.name, self.object, self.userInfo) = (name, object, userInfo) }

  public var description: String { "name = \(name.rawValue), object = \(String(describing: object)), userInfo = \(String(describing: userInfo))" }
}

open class NotificationCenter: NSObject, @unchecked Sendable {
  private final class Observer: NSObject, @unchecked Sendable {
    let name: Notification.Name?
    let sender: ObjectIdentifier?
    let queue: OperationQueue?
    let block: (Notification) -> Void

    init(name: Notification.Name?, sender: ObjectIdentifier?, queue: OperationQueue?, block: @escaping (Notification) -> Void) {
      (self.name, self.sender, self.queue, self.block) = (name, sender, queue, block)
    }
  }

  private let lock = NSLock()
  private var observers = [Observer]()

  private static let shared = NotificationCenter()
  open class var `default`: NotificationCenter { shared }

  public required override init() {}

  private static func identity(_ object: Any?) -> ObjectIdentifier? { object.flatMap { $0 as? AnyObject }.map { ObjectIdentifier($0) } }

  @discardableResult
  open func addObserver(forName name: Notification.Name?, object: Any?, queue: OperationQueue?, using block: @escaping @Sendable (Notification) -> Void) -> any NSObjectProtocol {
    let observer = Observer(name: name, sender: NotificationCenter.identity(object), queue: queue, block: block)
    lock.withLock { observers.append(observer) }
    return observer
  }

  open func removeObserver(_ observer: Any) { removeObserver(observer, name: nil, object: nil) }

  open func removeObserver(_ observer: Any, name: Notification.Name?, object: Any?) {
    let (token, sender) = (observer as? Observer, NotificationCenter.identity(object))
    lock.withLock { observers.removeAll { $0 === token && (name == nil || $0.name == name) && (sender == nil || $0.sender == sender) } }
  }

  open func post(name: Notification.Name, object: Any?, userInfo: [AnyHashable: Any]? = nil) { post(Notification(name: name, object: object, userInfo: userInfo)) }

  open func post(_ notification: Notification) {
    let sender = NotificationCenter.identity(notification.object)
    for observer in lock.withLock({ observers }) where (observer.name ?? notification.name) == notification.name && (observer.sender ?? sender) == sender {
      guard let queue = observer.queue, queue !== OperationQueue.current else {
        observer.block(notification)
        continue
      }
      queue.addOperations([BlockOperation { observer.block(notification) }], waitUntilFinished: true)
    }
  }
}

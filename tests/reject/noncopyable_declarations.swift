struct Handle: ~Copyable {}
struct Owner: ~Copyable { var handle: Handle }
final class Shared { var handle = Handle() }
struct Copied { var handle: Handle } // error: cannot contain the noncopyable
enum Either { case handle(Handle) } // error: cannot contain the noncopyable
struct Box<Content: ~Copyable> { var content: Content } // error: cannot contain the noncopyable
class Unique: ~Copyable {} // error: a class cannot be

protocol Plain {}
protocol Movable: ~Copyable {}
struct Token: ~Copyable, Movable {}
struct Ticket: ~Copyable, Plain {} // error: requires 'Copyable'

func peek(_ handle: borrowing Handle) {}
func vague(_ handle: Handle) {} // error: must say 'borrowing'
func gather(_ handles: [Handle]) {} // error: be copyable

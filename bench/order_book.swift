// An exchange: orders wait at price levels, and listeners hear of each trade.
// args: 2000000

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

enum Side { case buy, sell }

final class Order {
    let id: Int, trader: String, side: Side, price: Int
    var quantity: Int

    init(id: Int, trader: String, side: Side, price: Int, quantity: Int) {
        (self.id, self.trader, self.side, self.price, self.quantity) = (id, trader, side, price, quantity)
    }
}

struct Trade {
    let buyer: Order, seller: Order, price: Int, quantity: Int
}

protocol Listener: AnyObject {
    func traded(_ trade: Trade)
}

final class Positions: Listener {
    var shares: [String: Int] = [:]

    func traded(_ trade: Trade) {
        shares[trade.buyer.trader, default: 0] += trade.quantity
        shares[trade.seller.trader, default: 0] -= trade.quantity
    }
}

final class Ticker: Listener {
    var volume = 0, turnover = 0

    func traded(_ trade: Trade) {
        volume += trade.quantity
        turnover += trade.quantity * trade.price
    }
}

struct Level {
    let price: Int
    var orders: [Order]
}

final class Book {
    private var levels: [Side: [Level]] = [.buy: [], .sell: []]
    private var open: [Int: Order] = [:]
    var listeners: [any Listener] = []

    func submit(_ order: Order) {
        let other: Side = order.side == .buy ? .sell : .buy
        while order.quantity > 0, let best = levels[other]!.last,
            order.side == .buy ? best.price <= order.price : best.price >= order.price
        {
            let waiting = best.orders[0]
            let quantity = min(waiting.quantity, order.quantity)
            waiting.quantity -= quantity
            order.quantity -= quantity
            let (buyer, seller) = order.side == .buy ? (order, waiting) : (waiting, order)
            for listener in listeners { listener.traded(Trade(buyer: buyer, seller: seller, price: best.price, quantity: quantity)) }
            if waiting.quantity == 0 { cancel(waiting.id) }
        }
        guard order.quantity > 0 else { return }
        open[order.id] = order
        let place = levels[order.side]!.lastIndex { order.side == .buy ? $0.price <= order.price : $0.price >= order.price }
        if let place, levels[order.side]![place].price == order.price {
            levels[order.side]![place].orders.append(order)
        } else {
            levels[order.side]!.insert(Level(price: order.price, orders: [order]), at: place.map { $0 + 1 } ?? 0)
        }
    }

    func cancel(_ id: Int) {
        guard let order = open.removeValue(forKey: id),
            let place = levels[order.side]!.lastIndex(where: { $0.price == order.price })
        else { return }
        levels[order.side]![place].orders.removeAll { $0 === order }
        if levels[order.side]![place].orders.isEmpty { levels[order.side]!.remove(at: place) }
    }
}

func run(_ count: Int) {
    var random = Random(state: 2)
    let (book, positions, ticker) = (Book(), Positions(), Ticker())
    book.listeners = [positions, ticker]
    let traders = (0..<40).map { "trader-\($0)" }
    for id in 0..<count {
        let side: Side = random.next(below: 2) == 0 ? .buy : .sell
        let price = 1000 + random.next(below: 24) + (side == .buy ? -4 : 4)
        book.submit(Order(id: id, trader: traders[random.next(below: 40)], side: side, price: price, quantity: 1 + random.next(below: 50)))
        book.cancel(id - 200)
    }
    print(ticker.volume, ticker.turnover, positions.shares.values.max()!)
}

run(Int(CommandLine.arguments[1])!)

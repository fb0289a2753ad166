package readers

import "sync"

// A file is due while its blocks are being handed to the workers. The open files after it are ahead (ahead.go).
//
// A scan bounds its memory with two accounts:
//
//	account          bounds                                        charged until
//	aheadAccount     the files opened ahead, and their blocks      the file is due, or the block is handed to a worker
//	inFlightAccount  the batches that were handed to the workers   the consumer has had the batch
//
// The accounts are separate because a file ahead frees nothing until the file that is due has been read. In a shared account,
// the files ahead would take all the room, and the workers would have to read the due file one block at a time.
//
// A batch that the consumer retains for longer is in neither account.

// These are the bytes that each account may always hold. Beyond that, it may hold a quarter of the unused budget.
const (
	aheadBaseLimit    = 12 << 20
	inFlightBaseLimit = 16 << 20
)

// account is what the two accounts have in common: a count of bytes, with a limit to wait on.
type account struct {
	baseLimit   int64
	spareMemory func() int64

	mutex     sync.Mutex // guards the rest, and the fields of the type that embeds the account
	changed   sync.Cond
	held      int64
	isStopped bool
}

func newAccount(baseLimit int64, spareMemory func() int64) *account {
	a := &account{baseLimit: baseLimit, spareMemory: spareMemory}
	a.changed.L = &a.mutex
	return a
}

// limit is how many bytes the account may hold just now.
func (a *account) limit() int64 { return a.baseLimit + a.spareMemory()/4 }

// add changes the bytes held, and wakes the waiters if that makes room. The caller holds the mutex.
func (a *account) add(bytes int64) {
	a.held += bytes
	if bytes < 0 {
		a.changed.Broadcast()
	}
}

// stop ends all waiting.
func (a *account) stop() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.isStopped = true
	a.changed.Broadcast()
}

// aheadAccount bounds the files that are opened ahead. Its methods may be called concurrently.
type aheadAccount struct {
	*account
	duePart int // the index of the file that is due
}

func newAheadAccount(spareMemory func() int64) *aheadAccount {
	return &aheadAccount{account: newAccount(aheadBaseLimit, spareMemory)}
}

// tryCharge charges bytes if they fit, and reports whether it did.
func (a *aheadAccount) tryCharge(bytes int64) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isStopped || a.held+bytes > a.limit() {
		return false
	}
	a.add(bytes)
	return true
}

// charge charges bytes whether or not they fit.
func (a *aheadAccount) charge(bytes int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.add(bytes)
}

func (a *aheadAccount) refund(bytes int64) { a.charge(-bytes) }

// awaitRoom waits until there is room for another block of a file that is ahead, and returns true.
// It returns false once that file is due or the scan has stopped.
func (a *aheadAccount) awaitRoom(partIndex int) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for partIndex > a.duePart && !a.isStopped {
		if a.held < a.limit() {
			return true
		}
		a.changed.Wait()
	}
	return false
}

// markDue records that a part's file is due, which ends its wait in awaitRoom.
func (a *aheadAccount) markDue(partIndex int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.duePart = partIndex
	a.changed.Broadcast()
}

// inFlightAccount bounds the batches in flight, whatever the number of workers. The batch whose turn is next
// never waits, so the scan always makes headway. Its methods may be called concurrently.
//
// A batch calls enter, reserve, correct and leave, in that order.
// The first three charge ever better estimates of the batch's size.
type inFlightAccount struct {
	*account
	latestEstimate int64 // the estimate that was last given to reserve
	entered        int   // how many batches have entered
	departed       int   // how many have left, which is also the number of the one whose turn is next
}

func newInFlightAccount(spareMemory func() int64) *inFlightAccount {
	return &inFlightAccount{account: newAccount(inFlightBaseLimit, spareMemory)}
}

// batchCharge is what one batch holds in an inFlightAccount.
type batchCharge struct {
	number int // in the order of entering
	bytes  int64
}

// enter waits for room for a new batch. The batch has no block yet, so it is taken to be as large as the latest estimate.
// Calls must not overlap.
func (a *inFlightAccount) enter() batchCharge {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	c := batchCharge{number: a.entered}
	a.entered++
	a.awaitResize(&c, a.latestEstimate)
	return c
}

// reserve waits until a batch may hold the bytes that were estimated from its block.
func (a *inFlightAccount) reserve(c *batchCharge, estimate int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.latestEstimate = estimate
	a.awaitResize(c, estimate)
}

// correct records what a filled batch really holds. It never waits, since that memory is taken already.
func (a *inFlightAccount) correct(c *batchCharge, bytes int64) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.resize(c, bytes)
}

// leave gives up a batch's charge. Batches leave in the order in which they entered.
func (a *inFlightAccount) leave(c batchCharge) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.held -= c.bytes
	a.departed++
	a.changed.Broadcast()
}

// The callers of the methods below hold the mutex.

func (a *inFlightAccount) awaitResize(c *batchCharge, bytes int64) {
	for !a.mayResize(c, bytes) {
		a.changed.Wait()
	}
	a.resize(c, bytes)
}

func (a *inFlightAccount) mayResize(c *batchCharge, bytes int64) bool {
	growth := bytes - c.bytes
	isNext := c.number == a.departed
	if growth <= 0 || isNext || a.isStopped {
		return true
	}
	return a.held+growth <= a.limit()
}

func (a *inFlightAccount) resize(c *batchCharge, bytes int64) {
	a.add(bytes - c.bytes)
	c.bytes = bytes
}

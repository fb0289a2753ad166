package readers

import "sync"

// inFlightMemory is what the batches of a scan may hold between their claim and the end of their turn,
// beyond a part of the budget that nobody else is using.
const inFlightMemory = 16 << 20

// inFlight bounds those batches by their bytes, whatever the number of workers. The batch whose turn is next
// never waits, so the scan always makes headway. Its methods may be called concurrently.
type inFlight struct {
	spare func() int64 // of the budget

	mutex     sync.Mutex
	changed   sync.Cond
	held      int64 // bytes
	expected  int64 // what the latest batch asked for
	entered   int   // how many batches have entered
	departed  int   // how many have left, which is also the number of the one whose turn is next
	isStopped bool
}

func newInFlight(spare func() int64) *inFlight {
	f := &inFlight{spare: spare}
	f.changed.L = &f.mutex
	return f
}

// charge is what one batch holds of an inFlight.
type charge struct {
	number int // in the order of entering
	bytes  int64
}

// enter waits until there is room for a batch like the latest. Calls must not overlap.
func (f *inFlight) enter() charge {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	c := charge{number: f.entered}
	f.entered++
	f.awaitRoom(&c, f.expected)
	return c
}

// grow waits until a batch may hold so many bytes in all.
func (f *inFlight) grow(c *charge, bytes int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.expected = bytes
	f.awaitRoom(c, bytes)
}

// awaitRoom waits until a charge may be so many bytes, and sets it to that. The caller holds the mutex.
func (f *inFlight) awaitRoom(c *charge, bytes int64) {
	for !f.mayHold(c, bytes) {
		f.changed.Wait()
	}
	f.set(c, bytes)
}

func (f *inFlight) mayHold(c *charge, bytes int64) bool {
	growth := bytes - c.bytes
	isNext := c.number == f.departed
	if growth <= 0 || isNext || f.isStopped {
		return true
	}
	return f.held+growth <= inFlightMemory+f.spare()/4
}

// settle records what a batch holds now that it is filled.
func (f *inFlight) settle(c *charge, bytes int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.set(c, bytes)
}

// leave ends a charge. Batches leave in the order in which they entered.
func (f *inFlight) leave(c charge) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.held -= c.bytes
	f.departed++
	f.changed.Broadcast()
}

func (f *inFlight) set(c *charge, bytes int64) {
	if bytes < c.bytes {
		f.changed.Broadcast()
	}
	f.held += bytes - c.bytes
	c.bytes = bytes
}

// stop ends all waiting.
func (f *inFlight) stop() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.isStopped = true
	f.changed.Broadcast()
}

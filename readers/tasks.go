package readers

import "sync"

// taskGroup counts the work of a scan that never waits for a pipe, so that the scan can always wait for that work.
// Its methods may be called concurrently.
type taskGroup struct {
	mutex    sync.Mutex // guards isClosed, and orders begin before closeAndWait
	isClosed bool
	running  sync.WaitGroup
}

// begin reports whether a task may start. If so, end must follow.
func (g *taskGroup) begin() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.isClosed {
		g.running.Add(1)
	}
	return !g.isClosed
}

func (g *taskGroup) end() { g.running.Done() }

// closeAndWait lets no more tasks start, and waits for those that have.
func (g *taskGroup) closeAndWait() {
	g.mutex.Lock()
	g.isClosed = true
	g.mutex.Unlock()
	g.running.Wait()
}

package readers

import "sync"

// shutdownGuard keeps the work that is run through it from outlasting a scan. At its end, the scan waits for the work that
// has begun, and lets no more begin. So such work must never block on a pipe. The methods may be called concurrently.
type shutdownGuard struct {
	mutex      sync.Mutex // guards isShutDown, and orders running.Add before running.Wait
	isShutDown bool
	running    sync.WaitGroup
}

// do runs work, unless the scan has shut down.
func (g *shutdownGuard) do(work func()) (didRun bool) {
	if !g.admit() {
		return false
	}
	defer g.running.Done()
	work()
	return true
}

// start runs work on a new goroutine, unless the scan has shut down.
func (g *shutdownGuard) start(work func()) (didStart bool) {
	if !g.admit() {
		return false
	}
	go func() {
		defer g.running.Done()
		work()
	}()
	return true
}

func (g *shutdownGuard) admit() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.isShutDown {
		g.running.Add(1)
	}
	return !g.isShutDown
}

// shutDown lets no more work begin, and waits for the work that is running.
func (g *shutdownGuard) shutDown() {
	g.mutex.Lock()
	g.isShutDown = true
	g.mutex.Unlock()
	g.running.Wait()
}

package disk

import (
	"golang.org/x/sync/errgroup"

	"tsthin/internal/fsys"
)

// writeBehind is a file that starts syncing while it is still being written, so that the final Sync is short.
type writeBehind struct {
	*fsys.File
	unsynced int // the bytes written since the last StartSync
}

func (w *writeBehind) Write(data []byte) (int, error) {
	const syncEvery = 16 << 20
	n, err := w.File.Write(data)
	w.unsynced += n
	if w.unsynced >= syncEvery {
		w.StartSync()
		w.unsynced = 0
	}
	return n, err
}

// newSyncGroup returns a group for syncs in parallel. Each holds a file open, so only a few run at a time.
func newSyncGroup() *errgroup.Group {
	group := new(errgroup.Group)
	group.SetLimit(16)
	return group
}

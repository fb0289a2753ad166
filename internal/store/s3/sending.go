package s3

import (
	"context"

	"golang.org/x/sync/semaphore"

	"tsthin/internal/spill"
)

const (
	// A part takes a share of the budget, within the service's limits. All but the last are equally long, as R2 demands.
	partsPerBudget = 32
	shortestPart   = 5 << 20
	longestPart    = 1 << 30
	// maxPartsSent is how many whole parts are on their way at once, if a quarter of the budget holds them.
	maxPartsSent = 6
)

// sendingRoom bounds the bytes and the number of the buffers that are on their way to the service.
type sendingRoom struct {
	budget   *spill.Budget
	partSize int
	minShare int64
	room     *semaphore.Weighted
}

func newSendingRoom(budget *spill.Budget, concurrency int) *sendingRoom {
	partSize := min(max(budget.Limit/partsPerBudget, shortestPart), longestPart)
	room := partSize * min(max(budget.Limit/4/partSize, 1), maxPartsSent)
	return &sendingRoom{
		budget:   budget,
		partSize: int(partSize),
		minShare: room / int64(concurrency),
		room:     semaphore.NewWeighted(room),
	}
}

// enter waits until there is room for a buffer. The caller must call leave once the buffer is sent.
func (r *sendingRoom) enter(buffer []byte) (leave func()) {
	size := int64(len(buffer))
	share := max(size, r.minShare)
	_ = r.room.Acquire(context.Background(), share) // It cannot fail, and each request that it waits for is bounded.
	r.budget.Occupy(size)
	return func() {
		r.budget.Occupy(-size)
		r.room.Release(share)
	}
}

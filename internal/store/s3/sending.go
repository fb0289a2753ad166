package s3

import (
	"context"

	"golang.org/x/sync/semaphore"

	"tsthin/internal/spill"
)

const (
	// A part of a multipart upload takes a share of the budget, within the service's limits.
	// All parts but the last are equally long, as Cloudflare R2 demands.
	partsPerBudget = 32
	minPartSize    = 5 << 20
	maxPartSize    = 1 << 30
	// maxPartsInFlight is how many whole parts are on their way at once, if a quarter of the budget holds them.
	maxPartsInFlight = 6
)

// sendLimiter bounds the bytes and the number of the buffers that are on their way to the service.
type sendLimiter struct {
	budget    *spill.Budget
	partSize  int
	minWeight int64 // even a small buffer takes this much room, which bounds the number of requests
	room      *semaphore.Weighted
}

func newSendLimiter(budget *spill.Budget, concurrency int) *sendLimiter {
	partSize := min(max(budget.Limit/partsPerBudget, minPartSize), maxPartSize)
	room := partSize * min(max(budget.Limit/4/partSize, 1), maxPartsInFlight)
	return &sendLimiter{
		budget:    budget,
		partSize:  int(partSize),
		minWeight: room / int64(concurrency),
		room:      semaphore.NewWeighted(room),
	}
}

// acquire waits until there is room for a buffer. The caller must call release once the buffer is sent.
func (r *sendLimiter) acquire(buffer []byte) (release func()) {
	size := int64(len(buffer))
	weight := max(size, r.minWeight)
	_ = r.room.Acquire(context.Background(), weight) // It cannot fail, and each request that it waits for is bounded.
	r.budget.Occupy(size)
	return func() {
		r.budget.Occupy(-size)
		r.room.Release(weight)
	}
}

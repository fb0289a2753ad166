package order

import (
	"context"
	"slices"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// MergerOptions describe a merger.
type MergerOptions struct {
	Budget  *spill.Budget
	Threads int
	Lanes   int
	// ReleaseBytes is how many bytes are held before any is released.
	ReleaseBytes      int64
	KeepsTiesTogether bool // results with the same position reach Write in one call
	// HoldsAll releases nothing before Finish.
	HoldsAll bool
	// Write is given the results in order. Its calls do not overlap.
	Write func(*spill.Stretch) error
}

// Merger puts the results of all lanes in the order of their positions. Results that wait go to disk if memory is short.
// Its feeders may be used concurrently, each by one goroutine.
type Merger struct {
	MergerOptions
	sorter *spill.Sorter

	mutex            sync.Mutex
	watermarks       []int64 // by lane
	releasedBelow    int64   // all results below this position have been written
	nextReleaseBytes int64   // the bytes to hold before the next release
}

// NewMerger returns a merger, which must be closed.
func NewMerger(ctx context.Context, options MergerOptions) *Merger {
	sorter := spill.NewSorter(ctx, spill.SorterOptions{
		Budget: options.Budget, Ceiling: options.Budget.Limit / 4, Threads: options.Threads,
		KeepsTiesTogether: options.KeepsTiesTogether, StretchSize: int(max(options.ReleaseBytes/4, 1)),
	})
	watermarks := make([]int64, options.Lanes)
	return &Merger{MergerOptions: options, sorter: sorter, watermarks: watermarks, nextReleaseBytes: options.ReleaseBytes}
}

// advance sets a lane's watermark. If enough results are held, it writes those that lie below all watermarks.
func (m *Merger) advance(lane int, watermark int64) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.watermarks[lane] = watermark
	lowest := slices.Min(m.watermarks)
	hasAdvanced := lowest > m.releasedBelow
	if m.HoldsAll || !hasAdvanced || m.sorter.Held() < m.nextReleaseBytes {
		return nil
	}
	m.releasedBelow = lowest
	stretches := m.sorter.Drain(lowest)
	// Drain takes time in proportion to all that is held. So if much stays behind, the next release waits until that has grown.
	m.nextReleaseBytes = max(m.ReleaseBytes, m.sorter.Held()*3/2)
	return m.write(stretches)
}

func (m *Merger) write(stretches []*spill.Stretch) error {
	for i, stretch := range stretches {
		stretches[i] = nil // Its memory can go as soon as it is written.
		if err := m.Write(stretch); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes all results, once every feeder is flushed.
func (m *Merger) Finish() error { return m.write(m.sorter.Stretches()) }

// Close gives back the memory and the temporary file. No stretch may be read after it.
func (m *Merger) Close() { m.sorter.Close() }

// Feeder gathers the results of one goroutine.
type Feeder struct {
	merger   *Merger
	builder  spill.Builder
	earliest int64 // the least position in builder, or table.NothingPending
}

// NewFeeder returns an empty feeder. It may be called concurrently.
func (m *Merger) NewFeeder() *Feeder { return &Feeder{merger: m, earliest: table.NothingPending} }

// Add copies a result. The major key is its position.
func (f *Feeder) Add(key spill.Key, result []byte) error {
	f.builder.Add(key, result)
	f.earliest = min(f.earliest, key.Major)
	if f.builder.Size() < f.merger.ReleaseBytes/4 {
		return nil
	}
	return f.Flush()
}

// Flush passes the results on to the merger.
func (f *Feeder) Flush() error {
	f.earliest = table.NothingPending
	return f.merger.sorter.Add(f.builder.Segment())
}

// Advance promises that a lane has no more results below a position. It may write the results of all lanes that are final.
func (f *Feeder) Advance(lane int, watermark int64) error {
	// Flushing a few results makes a wastefully small segment. That pays only if they hold up many results in the merger.
	if f.merger.sorter.Held() >= f.merger.ReleaseBytes/2 {
		if err := f.Flush(); err != nil {
			return err
		}
	}
	return f.merger.advance(lane, min(watermark, f.earliest))
}

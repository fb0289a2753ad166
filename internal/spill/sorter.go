package spill

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tsthin/internal/fsys"
)

// SorterOptions say how a sorter may use the machine.
type SorterOptions struct {
	Budget  *Budget
	Ceiling int64 // the most bytes of the budget that it holds
	Threads int
	// KeepsTies puts all records with one key in one stretch. There must then be few of them.
	KeepsTies bool
	// StretchSize is about how many bytes a stretch has. Zero stands for StretchSizeFor the budget.
	StretchSize int
}

// Sorter is a stable external sort. Its methods may be called concurrently.
//
// It holds segments. When they outgrow its share of the budget, it merges them into one on disk, a stretch on each core.
type Sorter struct {
	SorterOptions
	ctx  context.Context
	held atomic.Int64 // of share, for readers that do not lock

	mutex    sync.Mutex
	share    share
	segments []*Segment // oldest first, so those on disk lead
	pinned   int64
	files    [mostMergers]tempFile // one for each goroutine of a merge, since writes to one file take turns
}

// tempFile is made when it is first written to.
type tempFile struct {
	file *fsys.File
	size int64
}

const (
	// widestMerge bounds the segments on disk that one stretch has to read from.
	widestMerge = 32
	// mostMergers bounds the memory of a merge.
	mostMergers = 16
)

// StretchSizeFor returns a size of stretch at which the budget holds those of all cores.
func StretchSizeFor(budget *Budget) int { return int(min(max(budget.Limit/128, 128<<10), 1<<20)) }

// NewSorter returns an empty sorter.
func NewSorter(ctx context.Context, options SorterOptions) *Sorter {
	if options.StretchSize == 0 {
		options.StretchSize = StretchSizeFor(options.Budget)
	}
	return &Sorter{SorterOptions: options, ctx: ctx, share: share{budget: options.Budget, ceiling: options.Ceiling}}
}

// Held returns the bytes that the sorter has in memory.
func (s *Sorter) Held() int64 { return s.held.Load() }

func (s *Sorter) unlock() {
	s.held.Store(s.share.held)
	s.mutex.Unlock()
}

// Add takes a segment over. Of records with equal keys, those of earlier calls come first.
func (s *Sorter) Add(segment *Segment) error {
	if len(segment.blocks) == 0 {
		return nil
	}
	s.mutex.Lock()
	defer s.unlock()
	if !s.share.grow(segment.cost()) {
		if err := s.spill(); err != nil {
			return err
		}
		s.share.force(segment.cost())
	}
	s.segments = append(s.segments, segment)
	return nil
}

// spill moves all segments to disk. Then, like the digits of a counter, each widestMerge
// segments that have been merged equally often become one.
func (s *Sorter) spill() error {
	for merges := 0; ; merges++ {
		first := len(s.segments)
		for first > 0 && s.segments[first-1].merges <= merges {
			first--
		}
		if count := len(s.segments) - first; count == 0 || merges > 0 && count < widestMerge {
			return nil
		}
		merged, err := s.mergeToDisk(s.segments[first:], merges+1)
		if err != nil {
			return err
		}
		s.segments = append(slices.Delete(s.segments, first, len(s.segments)), merged)
		s.share.force(-s.share.held)
	}
}

func (s *Sorter) mergeToDisk(segments []*Segment, merges int) (*Segment, error) {
	stretches := cutStretches(segments, veryEnd, s.StretchSize, true)
	written := make([][]block, len(stretches))
	// Larger blocks keep the list of them short as the file grows.
	blockSize := max(s.StretchSize/16, 1) * merges
	mergers := min(max(s.Threads, 1), mostMergers)
	if slices.ContainsFunc(stretches, (*Stretch).HasLongRecord) {
		mergers = 1
	}
	var next atomic.Int64
	group, ctx := errgroup.WithContext(s.ctx)
	for merger := range mergers {
		group.Go(func() error {
			writer := stretchWriter{budget: s.Budget, temp: &s.files[merger], blockSize: blockSize}
			for i := next.Add(1) - 1; i < int64(len(stretches)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				var err error
				written[i], err = writer.write(stretches[i])
				if err != nil {
					return err
				}
			}
			return context.Cause(s.ctx)
		})
	}
	err := group.Wait()
	return &Segment{blocks: slices.Concat(written...), floor: math.MinInt64, merges: merges}, err
}

// stretchWriter is the buffers of one goroutine of a merge.
type stretchWriter struct {
	budget    *Budget
	temp      *tempFile
	blockSize int
	records   Records
	content   []byte
}

func (w *stretchWriter) write(stretch *Stretch) ([]block, error) {
	if err := stretch.Read(&w.records); err != nil {
		return nil, err
	}
	temp := w.temp
	if temp.file == nil {
		file, err := w.budget.FS.Temp(w.budget.TempDir)
		if err != nil {
			return nil, TempError(err)
		}
		temp.file = file
	}
	packed := pack(&w.records, w.blockSize, w.content)
	w.content = packed.content
	for i := range packed.blocks {
		own := &packed.blocks[i]
		own.content = nil
		own.file = temp.file
		own.offset += temp.size
	}
	_, err := temp.file.WriteAt(packed.content, temp.size)
	temp.size += int64(len(packed.content))
	return packed.blocks, TempError(err)
}

// Drain returns and forgets the records below a major key.
func (s *Sorter) Drain(below int64) []*Stretch {
	s.mutex.Lock()
	defer s.unlock()
	stretches := cutStretches(s.segments, before(Key{Major: below}), s.StretchSize, !s.KeepsTies)
	s.segments = slices.DeleteFunc(s.segments, func(segment *Segment) bool {
		segment.floor = max(segment.floor, below)
		for len(segment.blocks) > 0 && segment.blocks[0].last.Major < below {
			segment.blocks = segment.blocks[1:]
		}
		if len(segment.blocks) > 0 {
			return false
		}
		s.share.force(-segment.cost())
		return true
	})
	return stretches
}

// Stretches returns all records, and keeps them.
func (s *Sorter) Stretches() []*Stretch {
	s.mutex.Lock()
	defer s.unlock()
	return cutStretches(s.segments, veryEnd, s.StretchSize, !s.KeepsTies)
}

// Pin ends the adding, for a sorter that is read while other buffers fill.
// If it holds more than half of the budget, it moves to disk to leave them room.
func (s *Sorter) Pin() error {
	s.mutex.Lock()
	defer s.unlock()
	if s.share.held > s.Budget.Limit/2 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.pinned = s.share.held
	s.Budget.pin(s.pinned)
	return nil
}

// Close gives back the memory and the temporary files.
func (s *Sorter) Close() {
	s.mutex.Lock()
	defer s.unlock()
	s.Budget.pin(-s.pinned)
	s.pinned = 0
	s.share.force(-s.share.held)
	s.segments = nil
	for _, temp := range s.files {
		if temp.file != nil {
			temp.file.Drop()
		}
	}
}

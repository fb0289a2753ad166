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
	// KeepsTiesTogether puts all records with the same key in one stretch. No key may then have very many records.
	KeepsTiesTogether bool
	// StretchSize is about how many bytes a stretch has. Zero stands for StretchSizeFor(Budget).
	StretchSize int
}

// Sorter is a stable external sort. Its methods may be called concurrently.
//
// It holds sorted segments. When they outgrow its share of the budget, it merges the oldest into one segment on disk,
// with each core merging one stretch at a time. The newer segments stay in memory, and are read from there.
type Sorter struct {
	SorterOptions
	ctx  context.Context
	held atomic.Int64 // a copy of share.held, which Held reads without the mutex

	blockMoves sync.RWMutex // Stretch.Read takes a read lock, so that spillPinned moves no block meanwhile

	mutex        sync.Mutex
	share        share
	segments     []*Segment           // oldest first, so those on disk come first
	spilledBytes int64                // the bytes that have left memory
	files        [maxMergers]tempFile // one for each goroutine of a merge, since writes to one file block each other
}

// tempFile is a temporary file of segments. It is created when it is first written to.
type tempFile struct {
	file *fsys.File
	size int64
}

// store moves a segment from memory to the end of the file. If that fails, the segment is as it was.
func (t *tempFile) store(budget *Budget, segment *Segment) error {
	if t.file == nil {
		file, err := budget.FS.Temp(budget.TempDir)
		if err != nil {
			return TempError(err)
		}
		t.file = file
	}
	if _, err := t.file.WriteAt(segment.content, t.size); err != nil {
		return TempError(err)
	}
	for i := range segment.blocks {
		moved := &segment.blocks[i]
		moved.content = nil
		moved.file = t.file
		moved.offset += t.size
	}
	t.size += int64(len(segment.content))
	segment.content = nil
	return nil
}

const (
	// maxMergeWidth is how many equally often merged segments on disk are merged again, so that a stretch has few to read from.
	maxMergeWidth = 40
	// maxMergers bounds the goroutines of a merge, and so its memory.
	maxMergers = 16
)

// StretchSizeFor returns a stretch size that is small enough for the budget to hold a stretch for each core.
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

// unlock updates held, and releases the mutex.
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
	for !s.share.grow(segment.cost()) {
		if err := s.spill(s.spillStep()); err != nil {
			return err
		}
	}
	s.segments = append(s.segments, segment)
	return nil
}

// spillStep returns how many bytes to spill next. The step is small at first, so that little more than the excess goes to disk.
// Once much has been spilled, it matters more to have few segments on disk, so each step spills everything.
func (s *Sorter) spillStep() int64 {
	if s.spilledBytes < s.Ceiling {
		return s.Ceiling/8 + 1
	}
	return math.MaxInt64
}

// spill merges the oldest segments in memory into one on disk.
// It frees the given number of bytes or more, or else all that the sorter holds.
func (s *Sorter) spill(bytes int64) error {
	first := s.startOfMergeLevel(0, len(s.segments))
	end := first
	freed := int64(0)
	for ; end < len(s.segments) && freed < bytes; end++ {
		freed += s.segments[end].cost()
	}
	// The first round merges the segments from memory. Whenever that leaves maxMergeWidth segments that have been merged
	// equally often, another round merges those into one, like a carry in a counter.
	for merges := 1; merges == 1 || end-first >= maxMergeWidth; merges++ {
		merged, err := s.mergeToDisk(s.segments[first:end], merges)
		if err != nil {
			return err
		}
		s.segments = slices.Replace(s.segments, first, end, merged)
		end = first + 1
		first = s.startOfMergeLevel(merges, end)
	}
	s.share.force(-freed)
	s.spilledBytes += freed
	return nil
}

// startOfMergeLevel walks back from end over the segments that have been merged at most the given number of times,
// and returns the index of the first of them. With zero merges, those are the segments in memory.
func (s *Sorter) startOfMergeLevel(merges, end int) int {
	for end > 0 && s.segments[end-1].merges <= merges {
		end--
	}
	return end
}

// mergeToDisk merges some segments into one on disk. merges is the count of merges for the new segment.
func (s *Sorter) mergeToDisk(segments []*Segment, merges int) (*Segment, error) {
	stretches := s.cutStretches(segments, endOfAll, true)
	written := make([][]block, len(stretches))
	// Larger blocks keep the list of them short as the file grows.
	blockSize := max(s.StretchSize/16, 1) * merges
	mergers := min(max(s.Threads, 1), maxMergers)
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
	return &Segment{blocks: slices.Concat(written...), drainedBelow: math.MinInt64, merges: merges}, err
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
	packed := pack(&w.records, w.blockSize, w.content)
	w.content = packed.content
	err := w.temp.store(w.budget, packed)
	return packed.blocks, err
}

// Drain returns and forgets the records below a major key.
func (s *Sorter) Drain(below int64) []*Stretch {
	s.mutex.Lock()
	defer s.unlock()
	stretches := s.cutStretches(s.segments, cutBefore(Key{Major: below}), !s.KeepsTiesTogether)
	s.segments = slices.DeleteFunc(s.segments, func(segment *Segment) bool {
		segment.drainedBelow = max(segment.drainedBelow, below)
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
	return s.cutStretches(s.segments, endOfAll, !s.KeepsTiesTogether)
}

// Close gives back the memory and the temporary files.
func (s *Sorter) Close() {
	s.mutex.Lock()
	defer s.unlock()
	s.Budget.pin(s, 0)
	s.share.force(-s.share.held)
	s.segments = nil
	for _, temp := range s.files {
		if temp.file != nil {
			temp.file.Drop()
		}
	}
}

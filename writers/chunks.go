package writers

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
	"tsthin/writers/commit"
	"tsthin/writers/internal/encode"
	"tsthin/writers/internal/parts"
)

const (
	defaultChunkBytes = 128 << 20
	// sortedBatchBytes is how many bytes of sorted rows are gathered before they are offered to a chunk.
	sortedBatchBytes = 256 << 10
	// timeSize is the size of the time that follows each row in the labelSorter, if the manifest needs times.
	timeSize = 8
)

// chunker is the target that cuts rows into the files of a folder.
// Split rows are first sorted by label, so that only one file is open at a time.
type chunker struct {
	ctx      context.Context
	options  Options
	folder   *commit.Folder
	maxRows  int64 // of a chunk
	maxBytes int64

	// The rest belongs to the current attempt.
	attempt       *Attempt
	labels        *labelTable
	byLabel       *labelSorter // nil unless the output is split
	backlog       backlog
	prefix        string          // what the paths of the current part's chunks have before their number
	nextNumber    int             // of the part's next chunk
	open          *openChunk      // nil between two chunks
	oversizedRows int64           // how many rows exceed maxBytes by themselves
	entries       []manifest.File // of the staged chunks, with their times
	timedRow      []byte          // a row and then its time, on its way to byLabel
}

// openChunk is the chunk that is being filled.
type openChunk struct {
	file   encode.File // writes to staged
	staged *commit.Chunk
	rows   int64
	span   table.Range // of the rows' times
}

func (o *openChunk) widenSpan(times []int64) {
	span := o.span
	for _, time := range times {
		if time != table.NoTime {
			span = span.Union(table.Range{From: time, Last: time})
		}
	}
	o.span = span
}

func openChunker(ctx context.Context, options Options, inputs []Input) (*chunker, error) {
	existing, _ := options.Store.Stat(options.Path) // OpenFolder reports what is wrong with the path.
	if err := commit.RefuseOverlap(options.Store, options.Path, existing, inputs); err != nil {
		return nil, err
	}
	folder, err := commit.OpenFolder(options.Store, options.Path, inputs)
	if err != nil {
		return nil, err
	}
	return &chunker{
		ctx:      ctx,
		options:  options,
		folder:   folder,
		maxRows:  cmp.Or(options.ChunkRows, math.MaxInt64),
		maxBytes: cmp.Or(options.ChunkBytes, defaultChunkBytes),
	}, nil
}

func (c *chunker) canRetract() bool { return true }
func (c *chunker) flush() error     { return nil }

func (c *chunker) begin(a *Attempt) error {
	c.dropAttempt()
	c.attempt = a
	c.startPart(parts.UnsplitPrefix)
	c.oversizedRows = 0
	c.entries = nil
	if c.options.IsSplit() {
		c.labels = newLabelTable(parts.NewNamer(a.planner.rule.SplitBy, a.planner.kept), len(a.SplitBy))
		c.byLabel = newLabelSorter(c.ctx, c.options)
	}
	return c.folder.ClearStage()
}

// dropAttempt closes what the current attempt has open, and forgets its unwritten rows.
func (c *chunker) dropAttempt() {
	if c.open != nil {
		_ = c.open.file.Close()
		c.open.staged.Abandon()
		c.open = nil
	}
	if c.byLabel != nil {
		c.byLabel.close()
		c.byLabel = nil
	}
	c.backlog.clear()
}

func (c *chunker) abort() {
	c.dropAttempt()
	c.folder.Release()
}

func (c *chunker) write(rows, labels Encoded) error {
	if c.byLabel == nil {
		return c.backlog.offer(c, rows)
	}
	for i := range rows.Len() {
		label, err := c.labels.number(labels.Slice(i, i+1).Bytes())
		if err != nil {
			return err
		}
		row := rows.Slice(i, i+1).Bytes()
		if c.attempt.NeedsTimes() {
			c.timedRow = append(table.Reuse(c.timedRow), row...)
			c.timedRow = binary.LittleEndian.AppendUint64(c.timedRow, uint64(rows.Times[i]))
			row = c.timedRow
		}
		if err := c.byLabel.add(label, row); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunker) isEnough(rows Encoded) bool {
	if c.open == nil {
		return true
	}
	fillsChunk := int64(rows.Len()) >= c.maxRows-c.open.rows
	return fillsChunk || len(rows.Bytes()) > c.open.file.WantedBytes()
}

// take writes to the open chunk, and closes the chunk if it is full.
// If no chunk is open, take only opens one, since the new file may want to be offered more rows at once.
func (c *chunker) take(rows Encoded) (int, error) {
	if c.open == nil {
		return 0, c.startChunk()
	}
	offered := min(int64(rows.Len()), c.maxRows-c.open.rows)
	taken, err := c.open.file.Write(rows.Slice(0, int(offered)))
	if err != nil {
		return taken, err
	}
	c.open.rows += int64(taken)
	c.open.widenSpan(rows.Slice(0, taken).Times)
	if taken == 0 || c.open.rows == c.maxRows {
		return taken, c.closeChunk()
	}
	return taken, nil
}

func (c *chunker) startChunk() error {
	staged, err := c.folder.Stage(fmt.Sprintf("%s%06d%s", c.prefix, c.nextNumber, c.attempt.extension))
	if err != nil {
		return err
	}
	c.open = &openChunk{file: c.attempt.format.NewFile(staged, c.maxBytes), staged: staged, span: table.NoTimes}
	c.nextNumber++
	// Writing many sorted parts takes long, so a signal is heeded between chunks.
	return context.Cause(c.ctx)
}

func (c *chunker) closeChunk() error {
	chunk := c.open
	if chunk == nil {
		return nil
	}
	c.open = nil
	if err := chunk.file.Close(); err != nil {
		chunk.staged.Abandon()
		return err
	}
	entry := c.folder.Finish(chunk.staged, chunk.rows)
	if chunk.span != table.NoTimes {
		entry.FirstTime = manifest.TimeOf(c.attempt.schema.AppendTime(nil, chunk.span.From))
		entry.LastTime = manifest.TimeOf(c.attempt.schema.AppendTime(nil, chunk.span.Last))
	}
	entry.HasDecimalComma = c.attempt.schema.Native && c.attempt.schema.Origin.GroupsByPoints
	c.entries = append(c.entries, entry)
	return c.checkSize(entry)
}

// checkSize lets a chunk exceed maxBytes only if it has a single row, and counts such rows.
func (c *chunker) checkSize(entry manifest.File) error {
	if entry.Bytes <= c.maxBytes {
		return nil
	}
	if entry.Rows != 1 {
		return fmt.Errorf("%s came to %d bytes, past --chunk-bytes; this is a fault in tsthin", entry.Path, entry.Bytes)
	}
	c.oversizedRows++
	return nil
}

func (c *chunker) startPart(prefix string) {
	c.prefix = prefix
	c.nextNumber = 0
}

// endPart writes the last rows of the current part, and closes its last chunk.
func (c *chunker) endPart(rows Encoded) error {
	if err := c.backlog.drain(c, rows); err != nil {
		return err
	}
	return c.closeChunk()
}

// writeRest writes the rows that are not yet in a chunk. If the output is split, all rows are still in the sorter,
// and are written part by part.
func (c *chunker) writeRest() error {
	if c.byLabel == nil {
		return c.endPart(Encoded{})
	}
	var batch Encoded
	currentLabel := int64(-1)
	err := c.byLabel.each(func(label int64, row []byte) error {
		if label != currentLabel {
			if err := c.endPart(batch); err != nil {
				return err
			}
			batch.Reset()
			currentLabel = label
			c.startPart(c.labels.prefixes[label])
		} else if len(batch.Data) >= sortedBatchBytes {
			if err := c.backlog.offer(c, batch); err != nil {
				return err
			}
			batch.Reset()
		}
		if c.attempt.NeedsTimes() {
			end := len(row) - timeSize
			batch.Times = append(batch.Times, int64(binary.LittleEndian.Uint64(row[end:])))
			row = row[:end]
		}
		batch.Data = append(batch.Data, row...)
		batch.End()
		return nil
	})
	if err != nil {
		return err
	}
	return c.endPart(batch)
}

func (c *chunker) commit() ([]string, error) {
	if err := c.writeRest(); err != nil {
		return nil, err
	}
	if err := context.Cause(c.ctx); err != nil {
		return nil, err
	}
	var notes []string
	if c.oversizedRows > 0 {
		notes = append(notes, fault.Count(c.oversizedRows, "row")+" too large for --chunk-bytes, each alone in its chunk")
	}
	return notes, c.folder.Commit(func() (parts.Plan, error) { return c.attempt.planner.plan(c.entries) })
}

package writers

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/writers/internal/encode"
	"tsthin/writers/internal/parts"
)

const defaultChunkBytes = 128 << 20

// chunker cuts rows into files. Split rows are first sorted by label, so that only one file is open at a time.
type chunker struct {
	*folder
	feeder
	ctx       context.Context
	options   Options
	attempt   *Attempt
	labels    map[string]int64
	prefixes  []string // by label
	namer     *parts.Namer
	byLabel   *labelSorter
	prefix    string
	number    int
	staged    *stagedFile
	file      encode.File
	oversized int
}

func (c *chunker) canRetract() bool { return true }
func (c *chunker) flush() error     { return nil }

func (c *chunker) begin(a *Attempt) error {
	c.drop()
	c.attempt = a
	c.labels = map[string]int64{}
	c.prefixes = nil
	c.prefix = "part-"
	c.number = 0
	c.oversized = 0
	c.namer = parts.NewNamer(a.succession.rule.SplitBy, a.succession.kept)
	if c.options.IsSplit() {
		c.byLabel = newLabelSorter(c.ctx, c.options)
	}
	return c.clearStage()
}

// drop forgets the work in progress.
func (c *chunker) drop() {
	if c.file != nil {
		_ = c.file.Close()
		c.staged.abandon()
		c.file = nil
	}
	if c.byLabel != nil {
		c.byLabel.close()
		c.byLabel = nil
	}
	c.waiting.Reset()
}

func (c *chunker) Abort() {
	c.drop()
	c.release()
}

func (c *chunker) write(rows, labels Encoded) error {
	if c.byLabel == nil {
		return c.feed(rows, false, c.enough, c.take)
	}
	for i := range rows.Len() {
		label := labels.Slice(i, i+1).Bytes()
		number, known := c.labels[string(label)]
		if !known {
			prefix, err := c.namer.Prefix(c.attempt.openLabel(label))
			if err != nil {
				return err
			}
			number, c.prefixes = int64(len(c.prefixes)), append(c.prefixes, prefix)
			c.labels[string(label)] = number
		}
		if err := c.byLabel.add(number, rows.Slice(i, i+1).Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunker) limit() int64 { return cmp.Or(c.options.ChunkBytes, defaultChunkBytes) }

func (c *chunker) rowsLeft() int64 {
	return cmp.Or(c.options.ChunkRows, math.MaxInt64) - c.staged.entry.Rows
}

func (c *chunker) enough(rows Encoded) bool {
	return c.file == nil || int64(rows.Len()) >= c.rowsLeft() || len(rows.Bytes()) > c.file.Appetite()
}

// take opens a chunk, or writes to the open one and closes that if it is full.
func (c *chunker) take(rows Encoded) (int, error) {
	if c.file == nil {
		var err error
		if c.staged, err = c.stage(fmt.Sprintf("%s%06d%s", c.prefix, c.number, c.attempt.extension)); err != nil {
			return 0, err
		}
		c.file, c.number = c.attempt.format.NewFile(c.staged, c.limit()), c.number+1
		return 0, context.Cause(c.ctx)
	}
	room := c.rowsLeft()
	taken, err := c.file.Write(rows.Slice(0, int(min(room, int64(rows.Len())))))
	if c.staged.entry.Rows += int64(taken); err == nil && (taken == 0 || int64(taken) == room) {
		err = c.closeChunk()
	}
	return taken, err
}

func (c *chunker) closeChunk() error {
	if c.file == nil {
		return nil
	}
	err := c.file.Close()
	if c.file = nil; err != nil {
		c.staged.abandon()
		return err
	}
	c.finish(c.staged)
	return c.checkSize(c.staged.entry)
}

func (c *chunker) checkSize(entry manifest.File) error {
	switch {
	case entry.Bytes <= c.limit():
	case entry.Rows == 1:
		c.oversized++
	default:
		return fmt.Errorf("%s came to %d bytes, past --chunk-bytes; this is a fault in tsthin", entry.Path, entry.Bytes)
	}
	return nil
}

func (c *chunker) endLabel(rows Encoded) error {
	if err := c.feed(rows, true, c.enough, c.take); err != nil {
		return err
	}
	return c.closeChunk()
}

func (c *chunker) writeLabels() error {
	var rows Encoded
	current := int64(-1)
	err := c.byLabel.each(func(label int64, row []byte) (err error) {
		if label != current {
			err = c.endLabel(rows)
			current, c.prefix, c.number = label, c.prefixes[label], 0
			rows.Reset()
		} else if len(rows.Data) >= 256<<10 {
			err = c.feed(rows, false, c.enough, c.take)
			rows.Reset()
		}
		rows.Data = append(rows.Data, row...)
		rows.End()
		return err
	})
	if err != nil {
		return err
	}
	return c.endLabel(rows)
}

func (c *chunker) commit() (notes []string, err error) {
	if c.byLabel != nil {
		err = c.writeLabels()
	} else {
		err = c.endLabel(Encoded{})
	}
	if err = cmp.Or(err, context.Cause(c.ctx)); err != nil {
		return nil, err
	}
	if c.oversized > 0 {
		notes = append(notes, fault.Count(int64(c.oversized), "row")+" too large for --chunk-bytes, each alone in its chunk")
	}
	return notes, c.moveIn(c.attempt.succession.plan)
}

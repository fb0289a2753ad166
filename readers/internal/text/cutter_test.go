package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/source/sourcetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var sourceKinds = map[string]func(testing.TB, string) *source.Source{"file": sourcetest.File, "pipe": sourcetest.Pipe}

func lineCutter(t *testing.T, src *source.Source, blockSize int) *Cutter {
	t.Helper()
	cutter, err := NewCutter(t.Context(), src, Framing{BlockSize: blockSize, WholeRecords: WholeLines}, format.Request{})
	must(t, err)
	t.Cleanup(cutter.Close)
	return cutter
}

func claimAll(t *testing.T, cutter *Cutter) []*Block {
	t.Helper()
	var blocks []*Block
	for {
		block := new(Block)
		err := cutter.Claim(block)
		if errors.Is(err, io.EOF) {
			return blocks
		}
		must(t, err)
		blocks = append(blocks, block)
	}
}

// recordsOf checks what a loaded block promises, and returns its records.
func recordsOf(t *testing.T, block *Block) string {
	t.Helper()
	records := string(block.Data[block.Start:block.End])
	if records == "" {
		return ""
	}
	if last := records[len(records)-1]; last != '\n' && last != '\r' {
		t.Fatalf("a block ends with %q", last)
	}
	if block.Start < Margin || string(block.Data[block.End:][:Margin]) != strings.Repeat("\x00", Margin) {
		t.Fatalf("the block of %.40q lacks a margin", records)
	}
	return records
}

// cutInTurn uses a single block again and again, and returns the records of each load.
func cutInTurn(t *testing.T, cutter *Cutter) []string {
	t.Helper()
	var pieces []string
	var block Block
	for {
		err := cutter.Claim(&block)
		if errors.Is(err, io.EOF) {
			return pieces
		}
		must(t, err)
		must(t, block.Load())
		pieces = append(pieces, recordsOf(t, &block))
	}
}

// cutAtOnce loads all blocks concurrently, starting with the last.
func cutAtOnce(t *testing.T, cutter *Cutter) []string {
	t.Helper()
	blocks := claimAll(t, cutter)
	var group sync.WaitGroup
	for _, block := range slices.Backward(blocks) {
		group.Go(func() {
			if err := block.Load(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	var pieces []string
	for _, block := range blocks {
		pieces = append(pieces, recordsOf(t, block))
	}
	return pieces
}

func TestEveryBlockSizeGivesWholeRecords(t *testing.T) {
	const header = "header\n"
	body := "a\nbb\r\n\r\nccc\rd\n\n" + strings.Repeat("e", 70) + "\r\nlast"
	for kind, newSource := range sourceKinds {
		src := newSource(t, header+body)
		for size := 1; size <= len(body)+1; size++ {
			for _, cut := range []func(*testing.T, *Cutter) []string{cutInTurn, cutAtOnce} {
				framing := Framing{Skip: int64(len(header)), BlockSize: size, WholeRecords: WholeLines}
				cutter, err := NewCutter(t.Context(), src, framing, format.Request{})
				must(t, err)
				pieces := cut(t, cutter)
				cutter.Close()
				joined := strings.Join(pieces, "")
				splitsCRLF := strings.Count(strings.Join(pieces, "|"), "\r\n") != strings.Count(body, "\r\n")
				if joined != body+"\n" || splitsCRLF {
					t.Fatalf("a %s in blocks of %d gives %q", kind, size, pieces)
				}
			}
		}
	}
}

func TestRecordsLongerThanABlock(t *testing.T) {
	var content string
	for _, length := range []int{3, carryRoom - 1, carryRoom + 1, 2, 9 * carryRoom, 5 * carryRoom, 1} {
		content += strings.Repeat("0123456789", length)[:length] + "\n"
	}
	for kind, newSource := range sourceKinds {
		src := newSource(t, content)
		for _, size := range []int{50, 1000, carryRoom, 3 * carryRoom} {
			for _, cut := range []func(*testing.T, *Cutter) []string{cutInTurn, cutAtOnce} {
				if got := strings.Join(cut(t, lineCutter(t, src, size)), ""); got != content {
					t.Errorf("a %s in blocks of %d gives %d other bytes", kind, size, len(got))
				}
			}
		}
	}
}

func TestLongRecordIsSearchedInLinearTime(t *testing.T) {
	const length = 1 << 20
	cutter := lineCutter(t, sourcetest.File(t, strings.Repeat("x", length)+"\n"), 1000)
	searched := 0
	cutter.framing.WholeRecords = func(data []byte) int {
		searched += len(data)
		return WholeLines(data)
	}
	cutInTurn(t, cutter)
	if searched > 4*length {
		t.Errorf("%d bytes were searched", searched)
	}
}

func TestRecordPastTheLimitEndsTheReading(t *testing.T) {
	const limit = 10_000
	for length, wantTooLong := range map[int]bool{limit: false, limit + 1: true} {
		content := "a\n" + strings.Repeat("x", length) + "\nb\n"
		cutter := lineCutter(t, sourcetest.File(t, content), 1000)
		cutter.limit.Length = limit
		var got string
		for _, block := range claimAll(t, cutter) {
			must(t, block.Load())
			got += recordsOf(t, block)
			if block.TooLong {
				got += "too long"
			}
		}
		want := content
		if wantTooLong {
			want = "a\ntoo long"
		}
		if got != want {
			t.Errorf("a record of %d bytes gives %.40q", length, got)
		}
	}
}

func TestLiveRecordIsHandedOverAsSoonAsItEnds(t *testing.T) {
	src, writer := sourcetest.Live(t)
	cutter := lineCutter(t, src, BlockSize)
	long := strings.Repeat("x", 3000)
	for _, step := range []struct{ arrives, want string }{
		{arrives: "a\nb", want: "a\n"},
		{arrives: long},
		{arrives: long},
		{arrives: long},
		{arrives: "\n", want: "b" + long + long + long + "\n"},
	} {
		_, err := writer.WriteString(step.arrives)
		must(t, err)
		var block Block
		must(t, cutter.Claim(&block))
		must(t, block.Load())
		if got := recordsOf(t, &block); got != step.want {
			t.Fatalf("after %.10q the block has %.10q, want %.10q", step.arrives, got, step.want)
		}
	}
}

func TestSkimReadsTheFirstAndLastRecords(t *testing.T) {
	var content strings.Builder
	for i := range 100 {
		fmt.Fprintf(&content, "%03d\n", i)
	}
	cutter := lineCutter(t, sourcetest.File(t, content.String()), 10)
	cutter.skim = true
	if got := cutInTurn(t, cutter); !slices.Equal(got, []string{"000\n001\n", "098\n099\n"}) {
		t.Errorf("the blocks are %q", got)
	}
}

func TestUnendedRecordOfAGrowingFileIsLeftOut(t *testing.T) {
	src := sourcetest.File(t, "1,2\n3,")
	must(t, os.WriteFile(src.Name, []byte("1,2\n3,4\n"), 0o666))
	if got := cutInTurn(t, lineCutter(t, src, 100)); !slices.Equal(got, []string{"1,2\n"}) {
		t.Errorf("the blocks are %q", got)
	}
}

func TestBlocksAfterAFailureAreEmpty(t *testing.T) {
	src := sourcetest.File(t, "a\nb\nc\n")
	blocks := claimAll(t, lineCutter(t, src, 2))
	must(t, blocks[0].Load())
	must(t, os.Truncate(src.Name, 2))
	if err := blocks[1].Load(); err == nil {
		t.Fatal("a block past the end of the file loads")
	}
	must(t, os.WriteFile(src.Name, []byte("a\nb\nc\n"), 0o666))
	must(t, blocks[2].Load())
	if got := recordsOf(t, blocks[2]); got != "" {
		t.Errorf("the block after the failure has %q", got)
	}
}

func TestLoadStopsWaitingWhenTheRunEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cutter := lineCutter(t, sourcetest.File(t, "a\nb\n"), 2)
	cutter.ctx = ctx
	if err := claimAll(t, cutter)[1].Load(); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestLongRecordAfterACarryThatJustFits(t *testing.T) {
	content := strings.Repeat("0123456789", carryRoom) + "\n"
	cutter := lineCutter(t, sourcetest.File(t, content), carryRoom-Margin)
	if got := strings.Join(cutAtOnce(t, cutter), ""); got != content {
		t.Errorf("the record has changed, and has %d zero bytes", strings.Count(got, "\x00"))
	}
}

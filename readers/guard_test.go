package readers

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tsthin/internal/table"
	"tsthin/readers/discover"
)

// pipeInput returns a standard input that holds content, which must fit the buffer of a pipe.
func pipeInput(t *testing.T, content string) discover.Input {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	_, _ = writer.WriteString(content)
	_ = writer.Close()
	info, err := reader.Stat()
	if err != nil {
		t.Fatal(err)
	}
	return discover.Input{Path: "stdin", Info: info, Stdin: reader}
}

func TestNoWorkOnABatchOutlastsTheScanOfAPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inputs := []discover.Input{pipeInput(t, "t,v\n"+strings.Repeat("1,2\n", 500))}
		input := describe(t, inputs, Options{Threads: 2, BlockSize: 100})
		var started, ended atomic.Int32
		prepare := func(*table.Batch) {
			// On the bubble's clock, each call ends after the one before.
			time.Sleep(time.Duration(started.Add(1)) * time.Second)
			ended.Add(1)
		}
		newPreparer := func() table.Preparer { return prepare }
		err := input.Scan(t.Context(), table.ReadPlan{}, newPreparer, func(*table.Batch) error { return table.ErrStop })
		if running := started.Load() - ended.Load(); err != nil || running > 0 {
			t.Errorf("%d batches are still being prepared: %v", running, err)
		}
		time.Sleep(time.Minute)
	})
}

package commands_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"tsthin/internal/fsys"
)

// runWhileChanging changes the input just before the run's n-th file operation, for every n.
func runWhileChanging(t *testing.T, before string, change func(b *bench), judge func(outcome) bool) {
	b := &bench{dir: t.TempDir(), blockSize: 16}
	for n := 1; ; n++ {
		b.write("in.csv", before)
		var mutex sync.Mutex
		count := 0
		b.files = fsys.FS{Before: func(operation, _ string) error {
			if operation == "write" {
				return nil // The input has been read by then.
			}
			mutex.Lock()
			defer mutex.Unlock()
			count++
			if count == n {
				change(b)
			}
			return nil
		}}
		result := b.run("convert --threads 1 @in.csv")
		if !judge(result) {
			t.Fatalf("changed before operation %d: exit %d, %q, %s", n, result.status, result.stdout, result.stderr)
		}
		if count < n {
			return
		}
	}
}

func TestAnInputThatIsReplacedGivesOneVersionOrFails(t *testing.T) {
	before := "t,v\n" + strings.Repeat("1,111\n", 9)
	longer := "t,v\n" + strings.Repeat("22,2222\n", 20)
	for name, change := range map[string]struct {
		after   string
		renames bool
	}{
		"renamed":   {after: longer, renames: true},
		"rewritten": {after: longer},
		"cut":       {after: "t,v\n1,111\n"},
	} {
		t.Run(name, func(t *testing.T) {
			replace := func(b *bench) {
				if change.renames {
					check(os.Rename(b.path("in.csv"), b.path("old.csv")))
				}
				b.write("in.csv", change.after)
			}
			runWhileChanging(t, before, replace, func(result outcome) bool {
				isRefused := result.status == 5 && result.stdout == ""
				isNewRows := strings.HasPrefix(change.after, result.stdout) && strings.HasSuffix(result.stdout, "\n")
				isWhole := result.stdout == before || isNewRows
				return isRefused || result.status == 0 && isWhole
			})
		})
	}
}

func TestAnInputThatGrowsIsReadToAWholeRecord(t *testing.T) {
	whole := "t,v\n" + strings.Repeat("1,111\n", 9)
	grown := false
	grow := func(b *bench) {
		file := must(os.OpenFile(b.path("in.csv"), os.O_APPEND|os.O_WRONLY, 0))
		must(file.WriteString("23\n"))
		check(file.Close())
		grown = true
	}
	runWhileChanging(t, whole+"2,1", grow, func(result outcome) bool {
		defer func() { grown = false }()
		if !grown {
			return result.stdout == whole+"2,1\n"
		}
		return result.status == 0 && (result.stdout == whole || result.stdout == whole+"2,123\n")
	})
}

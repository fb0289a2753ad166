package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tsthin/internal/fault"
	"tsthin/internal/store/disk"
	"tsthin/internal/table"
)

// enterTree makes a folder with the given files, each holding two bytes, and moves into it.
func enterTree(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		write(t, path, "x\n")
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, arguments ...string) Inputs {
	t.Helper()
	inputs, err := Find(disk.Store{}, arguments, nil)
	if err != nil {
		t.Fatalf("%q: %v", arguments, err)
	}
	return inputs
}

func pathsOf(inputs Inputs) string {
	var paths []string
	for _, file := range inputs.Files {
		paths = append(paths, filepath.ToSlash(file.Path))
	}
	return strings.Join(paths, " ")
}

func TestArgumentsBecomeFiles(t *testing.T) {
	enterTree(t, "d/a.csv", "d/b.CSV.gz", "d/c.png", "d/s/e.csv", "d/s.csv",
		"d/.h.csv", "d/_tmp/f.csv", "d/tsthin.json", "[x].csv", "x.csv")
	for arguments, want := range map[string]string{
		"d":              "d/a.csv d/b.CSV.gz d/s.csv d/s/e.csv",
		"./d//":          "./d/a.csv ./d/b.CSV.gz ./d/s.csv ./d/s/e.csv",
		"x.csv d/c.png":  "x.csv d/c.png",
		"d/*.csv":        "d/a.csv d/s.csv",
		"d/?.png":        "d/c.png",
		"d/**/*.csv":     "d/a.csv d/s.csv d/s/e.csv",
		"d/s/**":         "d/s/e.csv",
		"d/[s]":          "d/s/e.csv",
		"d/{s,a,a}.csv":  "d/a.csv d/s.csv",
		"d/.*.csv":       "d/.h.csv",
		"d/_tmp/*.csv":   "d/_tmp/f.csv",
		"[x].csv":        "[x].csv",
		"x.csv d/a* x.*": "x.csv d/a.csv x.csv",
	} {
		if got := pathsOf(find(t, strings.Fields(arguments)...)); got != want {
			t.Errorf("%s gives %s, want %s", arguments, got, want)
		}
	}
	if got := find(t, "d").PassedOver; !slices.Equal(got, []string{filepath.FromSlash("d/c.png")}) {
		t.Errorf("passed over %q", got)
	}
}

func TestArgumentsThatAreRefused(t *testing.T) {
	enterTree(t, "pictures/a.png", "killed/.tsthin-journal", "killed/a.csv",
		"delta/_delta_log/0.json", "delta/k=1/a.parquet", "hudi/.hoodie/x", "hudi/a.parquet",
		"iceberg/metadata/v1.metadata.json", "iceberg/data/k=1/a.parquet")
	for _, c := range []struct {
		argument, message string
		kind              fault.Kind
	}{
		{argument: "none.csv", message: "none.csv: ", kind: fault.KindSystem},
		{argument: "*.none", message: "no file matches", kind: fault.KindSystem},
		{argument: "[a", message: "neither a file nor a valid pattern", kind: fault.KindUsage},
		{argument: "pictures", message: "holds no file that ends in", kind: fault.KindSystem},
		{argument: "killed", message: "is half written", kind: fault.KindData},
		{argument: "delta", message: "a Delta table", kind: fault.KindData},
		{argument: "delta/k=1", message: "a Delta table", kind: fault.KindData},
		{argument: "hudi/*.parquet", message: "a Hudi table", kind: fault.KindData},
		{argument: "iceberg/data/*/*.parquet", message: "an Iceberg table", kind: fault.KindData},
	} {
		_, err := Find(disk.Store{}, []string{c.argument}, nil)
		if err == nil || !strings.Contains(err.Error(), c.message) || fault.KindOf(err) != c.kind {
			t.Errorf("%s gives %v, want %s", c.argument, err, c.message)
		}
	}
	if got := pathsOf(find(t, "delta/k=1/a.parquet")); got != "delta/k=1/a.parquet" {
		t.Errorf("a table's file that is named by itself gives %s", got)
	}
}

func TestStdinIsReadOnce(t *testing.T) {
	inputs, err := Find(disk.Store{}, nil, os.Stdin)
	if err != nil || pathsOf(inputs) != "stdin" || !inputs.Files[0].IsPipe() {
		t.Errorf("no argument gives %v, %v", inputs, err)
	}
	if _, err := Find(disk.Store{}, []string{"-", "-"}, os.Stdin); fault.KindOf(err) != fault.KindUsage {
		t.Errorf("two dashes give %v", err)
	}
}

func TestKeyFoldersBelowTheArgumentArePartitions(t *testing.T) {
	enterTree(t, "a=1/b=x%2Fy/plain/c="+table.NullPartition+"/=5/d=100%/f.csv")
	below := []table.Partition{{Key: "b", Value: "x/y"}, {Key: "c"}, {Key: "d", Value: "100%"}}
	all := append([]table.Partition{{Key: "a", Value: "1"}}, below...)
	for argument, want := range map[string][]table.Partition{".": all, "a=1": below, "a=*": all, "a=1/**/*.csv": below} {
		if got := find(t, argument).Files[0].Partitions; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", argument, got, want)
		}
	}
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	enterTree(t, "d/a.csv", "elsewhere/b.csv")
	for link, target := range map[string]string{"d/loop": ".", "d/more": "../elsewhere", "d/broken": "nowhere"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	if got := pathsOf(find(t, "d")); got != "d/a.csv d/more/b.csv" {
		t.Errorf("got %s", got)
	}
}

func TestChunksAreComparedWithTheirManifest(t *testing.T) {
	for _, c := range []struct{ chunk, damage string }{
		{chunk: `{"path":"a.csv","bytes":2,"sha256":"0"}`},
		{chunk: `{"path":"a.csv","bytes":3,"sha256":"0"}`, damage: "has 2 bytes, not 3"},
		{chunk: `{"path":"b.csv","bytes":2,"sha256":"0"}`, damage: "is missing"},
		{chunk: `"another program's"`},
	} {
		enterTree(t, "d/a.csv")
		write(t, "d/_manifest.json", `{"version":1,"files":[`+c.chunk+`]}`)
		damage := find(t, "d").Damage
		if (damage != nil) != (c.damage != "") || damage != nil && !strings.Contains(damage.Error(), c.damage) {
			t.Errorf("%s gives %v, want %q", c.chunk, damage, c.damage)
		}
	}
	write(t, "empty/_manifest.json", `{"version":1,"files":[]}`)
	if got := pathsOf(find(t, "empty")); got != "" {
		t.Errorf("a folder with no chunks gives %s", got)
	}
}

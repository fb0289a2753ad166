package parts

import (
	"slices"
	"strings"
	"testing"

	"tsthin/internal/manifest"
)

func chunksAt(paths ...string) []manifest.File {
	var chunks []manifest.File
	for _, path := range paths {
		chunks = append(chunks, manifest.File{Path: path})
	}
	return chunks
}

func TestEachKeyHasOneFolderOfItsOwn(t *testing.T) {
	kept := chunksAt("k=%C3%B6l/part-000000.csv", "k=%61/part-000000.csv", "k=A/part-000000.csv")
	namer := NewNamer([]string{"k"}, kept)
	for _, c := range []struct{ value, want string }{
		{value: "öl", want: "%C3%B6l"},
		{value: "a", want: "%61"},
		{value: "A", want: "A"},
		{value: "Zürich", want: "Zürich"},
		{value: "zürich", want: "%7Aü%72%69%63%68"},
		{value: "é", want: "é"},
		{value: "É", want: "%C3%89"},
		{value: "e\u0301", want: "%65\u0301"},
		{value: "東京 °C", want: "東京%20°C"},
		{value: "\xff\u0085\u202e.", want: "%FF%C2%85%E2%80%AE%2E"},
		{value: "Zürich", want: "Zürich"},
	} {
		key := Key{Value: c.value}
		prefix, err := namer.Prefix([]Key{key}, "")
		if err != nil || prefix != "k="+c.want+"/part-" {
			t.Errorf("%q gives %q, %v", c.value, prefix, err)
		}
		if back := Parse(prefix + "000000.csv").Folders[0].Key; back != key {
			t.Errorf("%q reads back as %+v", c.value, back)
		}
	}
}

func TestRecoverKeepsOnlyWholeParts(t *testing.T) {
	result := manifest.Manifest{Files: []manifest.File{
		{Path: "2026-01-01-000000.csv", SHA256: "kept"},
		{Path: "2026-01-02-000000.csv", SHA256: "still the old one"},
		{Path: "2026-01-03-000000.csv", SHA256: "arrived"},
		{Path: "2026-01-03-000001.csv", SHA256: "missing"},
		{Path: "2026-01-04-000000.csv", SHA256: "arrived"},
	}}
	journal := Journal(result, []string{"2026-01-04-000000.csv", "2026-01-05-000000.csv", "2026-01-06-000000.csv"})
	sizes := map[string]int64{
		"2026-01-01-000000.csv": 1, "2026-01-02-000000.csv": 1, "2026-01-03-000000.csv": 1,
		"2026-01-04-000000.csv": 1, "2026-01-06-000000.csv": 1,
	}
	matches := func(chunk manifest.File) (bool, error) { return chunk.SHA256 != "still the old one", nil }
	stored, err := Recover(&journal, sizes, matches)
	if err != nil {
		t.Fatal(err)
	}
	if want := []manifest.File{result.Files[0], result.Files[4]}; !slices.Equal(stored.Chunks, want) {
		t.Errorf("whole: %v", stored.Chunks)
	}
	want := []string{"2026-01-02-000000.csv", "2026-01-03-000000.csv", "2026-01-03-000001.csv", "2026-01-06-000000.csv"}
	if !slices.Equal(stored.Torn, want) {
		t.Errorf("torn: %v", stored.Torn)
	}
}

func TestWhatEachValueOfReplaceDeletes(t *testing.T) {
	const first, second, third = "2026-01-01-000000.csv", "2026-01-02-000000.csv", "2026-01-03-000000.csv"
	layout := manifest.Layout{SplitEvery: "1d"}
	stored := Stored{Chunks: chunksAt(first, second), Sizes: map[string]int64{first: 0, second: 0}, Layout: &layout}
	for _, c := range []struct {
		replace  Replace
		staged   []string
		sameRows bool
		outgoing []string
		refusal  string
	}{
		{staged: []string{first, second, third}, outgoing: []string{first, second}},
		{staged: []string{second}, refusal: "would delete"},
		{replace: All, staged: []string{third}, outgoing: []string{first, second}},
		{replace: Range, outgoing: []string{first}},
		{replace: None, staged: []string{third}},
		{replace: None, staged: []string{second}, sameRows: true},
		{replace: None, staged: []string{second}, refusal: "with other rows"},
	} {
		rule := Rule{Replace: c.replace, From: "2026-01-01", To: "2026-01-02", Extension: ".csv", Layout: layout}
		plan, err := rule.Plan(stored, chunksAt(c.staged...), func([]manifest.File, []int) (bool, error) { return c.sameRows, nil })
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v gives %v", c, err)
			}
			continue
		}
		if err != nil || !slices.Equal(plan.Outgoing, c.outgoing) {
			t.Errorf("%+v deletes %v, %v", c, plan.Outgoing, err)
		}
	}
}

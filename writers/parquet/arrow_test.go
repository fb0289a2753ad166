package parquet

import (
	"bytes"
	"os"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
)

func TestArrowSchemaTakesOtherFields(t *testing.T) {
	content, err := os.ReadFile("../../golden/parquet/arrow.parquet")
	if err != nil {
		t.Fatal(err)
	}
	file, err := library.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	old, _ := file.Lookup(arrowKey)
	changed, ok := withFields(old, []arrowField{{name: "kind"}, {name: "time"}, {"site", String}, {"at", nanos}}, true)
	if !ok {
		t.Fatal("pyarrow's schema is not understood")
	}
	r, schema := openSchema(changed)
	var names []string
	for _, field := range r.tables(schema, 1) {
		names = append(names, r.name(field))
	}
	timestampType := r.member(r.tables(schema, 1)[1], 3)
	if zone := r.member(timestampType, 1); !slices.Equal(names, []string{"kind", "time", "site", "at"}) || !bytes.HasPrefix(r[zone+4:], []byte("Europe/Berlin")) {
		t.Errorf("the fields are %q, and the zone %.16q", names, r[zone+4:])
	}
	if got := categoricals(changed); !slices.Equal(got, []string{"kind"}) {
		t.Errorf("the categorical fields are %q", got)
	}
	for _, damaged := range []string{"", old[:40], "AAAAAAAAAAAAAAAAAAAA"} {
		if _, ok := withFields(damaged, []arrowField{{name: "time"}}, true); ok || categoricals(damaged) != nil {
			t.Errorf("%q is taken for a schema", damaged)
		}
	}
}

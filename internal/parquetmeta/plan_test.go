package parquetmeta

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"tsthin/internal/arrowschema"
	"tsthin/internal/fault"
	"tsthin/internal/parquetrow"
)

var (
	text = format.SchemaElement{
		Type:        thrift.New(format.ByteArray),
		LogicalType: format.LogicalType{Value: new(format.StringType)},
	}
	integer = format.SchemaElement{Type: thrift.New(format.Int64)}
	instant = format.SchemaElement{
		Type: thrift.New(format.Int64),
		LogicalType: format.LogicalType{Value: &format.TimestampType{
			IsAdjustedToUTC: true,
			Unit:            format.TimeUnit{Value: new(format.MilliSeconds)},
		}},
	}
)

// input makes a file of three rows with one column, c.
func input(t testing.TB, stored format.SchemaElement, field arrowschema.Field, items ...format.KeyValue) *Input {
	stored.Name = "c"
	field.Name = "c"
	root, err := parquetrow.Tree([]format.SchemaElement{{NumChildren: thrift.New[int32](1)}, stored})
	if err != nil {
		t.Fatal(err)
	}
	schema := arrowschema.Schema{Fields: []*arrowschema.Field{&field}}
	return NewInput("file", root, append(items, format.KeyValue{Key: arrowschema.Key, Value: schema.Encode()}), 3)
}

func categorical(t testing.TB, ordered bool, values ...string) *Input {
	dictionary := &arrowschema.Dictionary{Index: arrowschema.Integer(8, true), Ordered: ordered}
	in := input(t, text, arrowschema.Field{Type: arrowschema.NewType(arrowschema.Utf8), Dictionary: dictionary})
	in.Name = strings.Join(values, "<")
	in.Dictionaries = func(_ int, visit func([]byte) bool) (bool, error) {
		return all(values, func(value string) bool { return visit([]byte(value)) }), nil
	}
	return in
}

func planCopy(files ...*Input) (*Plan, error) {
	inputs, err := Unite(files)
	if err != nil {
		return nil, err
	}
	node := files[0].Root.Children[0]
	return inputs.Plan(Output{Columns: []Column{{Node: node, FromInputs: true, Source: node}}, CopiesRows: true})
}

func mustPlan(t *testing.T, files ...*Input) *Plan {
	t.Helper()
	p, err := planCopy(files...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOrdersAreMerged(t *testing.T) {
	merged := map[string]string{"ac abc": "abc", "cd ab bc": "abcd", "ab ac": "abc", "b a": "ba", "ab bc ca": "", "ab ba": ""}
	for orders, want := range merged {
		var files []*Input
		for order := range strings.FieldsSeq(orders) {
			files = append(files, categorical(t, true, strings.Split(order, "")...))
		}
		p, err := planCopy(files...)
		switch {
		case want == "" && (fault.KindOf(err) != fault.KindData || strings.Count(err.Error(), "<") != 2):
			t.Errorf("%s: got %v, want a conflict that names two files", orders, err)
		case want != "" && (err != nil || strings.Join(p.Categories()[0].Values, "") != want):
			t.Errorf("%s: got %v, want %s", orders, err, want)
		}
	}
}

func TestUnorderedCategoriesFollowTheOrderedOnes(t *testing.T) {
	got := mustPlan(t, categorical(t, false, "z", "b", "a"), categorical(t, true, "a", "b")).Categories()[0]
	if !got.Ordered || !slices.Equal(got.Values, []string{"a", "b", "z"}) {
		t.Errorf("got %+v", got)
	}
}

func TestIndexHoldsAllCategories(t *testing.T) {
	for count, want := range map[int]int32{127: 8, 128: 16, 40_000: 32, 300_000: 32} {
		values := make([]string, count)
		for i := range values {
			values[i] = fmt.Sprint(i)
		}
		p := mustPlan(t, categorical(t, false, values[:count/2]...), categorical(t, false, values[count/2:]...))
		if got := p.columns[0].field.Dictionary.Index; got != arrowschema.Integer(want, true) {
			t.Errorf("%d categories get %+v", count, got)
		}
	}
}

func TestEnumListsTheUnion(t *testing.T) {
	enum := func(spelled string) *Input {
		in := categorical(t, false)
		in.fields[0].Metadata = arrowschema.Metadata{{Key: enumKeys[0], Value: spelled}}
		return in
	}
	got, _ := mustPlan(t, enum("1;a1;c"), enum("1;a4;b;é1;c")).columns[0].field.Metadata.Lookup(enumKeys[0])
	if got != "1;a4;b;é1;c" {
		t.Errorf("got %q", got)
	}
}

func TestZoneStaysOnlyIfShared(t *testing.T) {
	zoned := func(unit time.Duration, zone string) *Input {
		typed := timestampType(unit, true)
		typed.Zone = zone
		return input(t, instant, arrowschema.Field{Type: typed})
	}
	for other, want := range map[string]string{"Asia/Tokyo": "Asia/Tokyo", "Europe/Berlin": "UTC"} {
		got := mustPlan(t, zoned(time.Second, "Asia/Tokyo"), zoned(time.Millisecond, other)).columns[0].field.Type
		if got.Zone != want || got.Unit() != time.Millisecond {
			t.Errorf("beside %s: got %+v", other, got)
		}
	}
}

func TestMeasures(t *testing.T) {
	duration := arrowschema.Field{Type: arrowschema.NewType(arrowschema.Duration, arrowschema.UnitParameter(time.Microsecond))}
	if got := input(t, integer, duration).Root.Children[0].Measure.Duration; got != time.Microsecond {
		t.Errorf("the unit is %v", got)
	}
	if stale := input(t, text, duration); stale.hasArrow() || stale.Root.Children[0].Measure.Duration != 0 {
		t.Error("text is taken for durations")
	}
	period := func(frequency string) *Input {
		extension := arrowschema.Metadata{{Key: extensionName, Value: "pandas.period"}, {Key: extensionMetadata, Value: frequency}}
		return input(t, integer, arrowschema.Field{Type: arrowschema.Integer(64, true), Metadata: extension})
	}
	if _, err := planCopy(period(`{"freq": "M"}`), period(`{"freq": "D"}`)); fault.KindOf(err) != fault.KindData {
		t.Errorf("months and days give %v", err)
	}
}

func described(t testing.TB, pandas, geo string) *Input {
	items := []format.KeyValue{{Key: pandasKey, Value: pandas}, {Key: geoKey, Value: geo}}
	return input(t, integer, arrowschema.Field{Type: arrowschema.Integer(64, true)}, items...)
}

const (
	somePandas = `{"index_columns": [{"kind": "range", "name": "n", "start": 9, "stop": 4, "step": -2}], "attributes": {"a": NaN},
		"column_indexes": [],
		"columns": [{"name": "c", "field_name": "c", "pandas_type": "int64", "numpy_type": "int64", "metadata": null}]}`
	someGeo = `{"primary_column": "c", "columns": {"c": {"encoding": "WKB", "geometry_types": ["Point"], "bbox": [0, 0, 1, 1]}}}`
)

func TestTrueItemsKeepTheirBytes(t *testing.T) {
	in := described(t, somePandas, someGeo)
	if got := mustPlan(t, in).Items(Written{AllRows: true, InPlace: true}); !reflect.DeepEqual(arrowschema.Metadata(got), in.items) {
		t.Errorf("got %v", got)
	}
}

func TestNullableDtypeWins(t *testing.T) {
	nullable := strings.Replace(somePandas, `"numpy_type": "int64"`, `"numpy_type": "Int64"`, 1)
	p := mustPlan(t, described(t, somePandas, ""), described(t, nullable, ""))
	got := p.spellFrame(Written{LabelColumn: true})
	if !strings.Contains(got, `"Int64"`) || !strings.Contains(got, `"index_columns":["n"]`) {
		t.Errorf("got %s", got)
	}
}

// FuzzItems checks that items of any content give a data error or an Arrow schema that can be read.
func FuzzItems(f *testing.F) {
	f.Add(somePandas, someGeo, "1;a")
	f.Add(`{"index_columns": ["c"], "columns": [{"name": "c"}]}`,
		`{"columns": {"c": {"bbox": [1], "covering": {"bbox": {"xmin": []}}}}}`, "-1;")
	f.Fuzz(func(t *testing.T, pandas, geo, enum string) {
		values, _ := parseEnum(enum)
		if again, sound := parseEnum(spellEnum(values)); !sound || !slices.Equal(values, again) {
			t.Errorf("%q comes back as %q", values, again)
		}
		fuzzed := described(t, pandas, geo)
		for _, files := range [][]*Input{{fuzzed}, {fuzzed, fuzzed}, {fuzzed, described(t, somePandas, someGeo)}} {
			p, err := planCopy(files...)
			if err != nil {
				if fault.KindOf(err) != fault.KindData {
					t.Error(err)
				}
				continue
			}
			items := arrowschema.Metadata(p.Items(Written{AllRows: true, LabelColumn: p.Labelling() != nil}))
			encoded, _ := items.Lookup(arrowschema.Key)
			if _, err := arrowschema.Decode(encoded); err != nil {
				t.Error(err)
			}
		}
	})
}

package csv

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"tsthin/readers/internal/source"
	"tsthin/readers/internal/source/sourcetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func kindOfCell(text []byte) CellKind {
	_, numberErr := strconv.ParseFloat(string(text), 64)
	_, dateErr := time.Parse(time.DateOnly, string(text))
	switch {
	case len(text) == 0:
		return Empty
	case string(text) == "NA" || string(text) == "NaN":
		return NullWord
	case numberErr == nil:
		return Number
	case dateErr == nil:
		return Time
	}
	return Word
}

func newOpener() *Opener { return &Opener{Skip: -1, Kind: kindOfCell, BlockSize: 1 << 16} }

// layoutTest is a file, split where its data should be found to start.
type layoutTest struct {
	above, data string
	names       string // joined by |
	units       int
	options     func(*Opener)
}

func (test layoutTest) run(t *testing.T) {
	opener := newOpener()
	if test.options != nil {
		test.options(opener)
	}
	found, _ := opener.layoutOf([]byte(test.above+test.data), true)
	names := strings.Join(found.names, "|")
	if string(found.above) != test.above || names != test.names || len(found.units) != test.units {
		t.Errorf("the data starts after %q, with the names %q and the units %q", found.above, names, found.units)
	}
}

func noHeader(o *Opener) { o.NoHeader = true }

func skip(lines int) func(*Opener) { return func(o *Opener) { o.Skip = lines } }

func TestHeaderSearch(t *testing.T) {
	const two, three = "1,2\n3,4\n", "1,2,3\n4,5,6\n"
	for name, test := range map[string]layoutTest{
		"plain":                   {above: "a,b\n", data: two, names: "a|b"},
		"byte order mark, quotes": {above: source.BOM + `"a ""x""", b` + "\r\n", data: two, names: `a "x"|b`},
		"no data":                 {above: "a,b\n", names: "a|b"},
		"no header":               {data: two, names: "|"},
		"comments and no header":  {above: "# one\n# it's \"two\n", data: two, names: "|"},
		"title and no header":     {above: "Title\n", data: "\n" + three, names: "||"},
		"pandas":                  {above: ",0,1\n", data: three, names: "|0|1"},
		"numpy":                   {above: "# made today\n# a,b\n", data: two, names: "a|b"},
		"nothing after the #":     {above: "##,\n", data: two, names: "##|"},
		"open quote after #":      {above: "#\"a,b\n", data: two, names: `#"a|b`},
		"column called #":         {above: "#,b\n", data: two, names: "#|b"},
		"comment below header":    {above: "a,b\n# c,d\n", data: two, names: "a|b", units: 1},
		"export details":          {above: "Model,M7\nSaved,2024-01-01\na,b\n", data: two, names: "a|b"},
		"padded title":            {above: "Title,,\na,b,c\n", data: three, names: "a|b|c"},
		"blank line below title":  {above: "one,two\n\na,b\n", data: two, names: "a|b"},
		"name of a time wins":     {above: "one,two\ntime,b\n", data: two, names: "time|b"},
		"duplicates lose":         {above: "group,group\na,b\n", data: two, names: "a|b"},
		"units above":             {above: "[s],[V]\na,b\n", data: two, names: "a|b"},
		"units below":             {above: "a,b\nsec,mV\navg,avg\n", data: two, names: "a|b", units: 2},
		"too many unit rows":      {above: "a,b\n", data: strings.Repeat("off,low\n", 4) + two, names: "a|b"},
		"NaN is no unit":          {above: "a,b\n", data: "off,NaN\n" + two, names: "a|b"},
		"header of wrong width":   {above: "a,b,c,d,e\n", data: three, names: "a|b|c|d|e"},
		"dirty data, no header":   {data: "2024-01-01,err\n2024-01-02,1\n2024-01-03,2\n", names: "|"},
		"only words":              {above: "Title,\na,b\n", data: "x,y\nz,w\n", names: "a|b"},
		"trailing delimiter":      {above: "a,b,\n", data: "1,2,\n3,4,\n", names: "a|b"},
		"last column has no name": {above: "a,b,\n", data: "1,2,\n3,4,5\n", names: "a|b|"},
		"skip is trusted":         {above: "x\none,two\ntime,b\n", data: two, names: "one|two", units: 1, options: skip(1)},
		"told of no header":       {above: "Title\n", data: "a,b,c\n" + three, names: "||", options: noHeader},
	} {
		t.Run(name, test.run)
	}
}

func TestDelimiterSearch(t *testing.T) {
	blanks := func(o *Opener) { o.Delimiter = Blanks }
	for name, test := range map[string]layoutTest{
		"tab":                   {above: "a, b\tc\n", data: "1\t2\n", names: "a, b|c"},
		"bar":                   {above: "a|b\n", data: "1|2\n", names: "a|b"},
		"decimal commas":        {above: "a;b\n", data: "1;2,5\n2;3,5\n", names: "a|b"},
		"semicolons in text":    {above: "a,b;c\n", data: "1,x;y\n2,x;y\n", names: "a|b;c"},
		"quoted delimiter":      {above: "\"a;b\",c\n", data: "\"x;y\",2\n", names: "a;b|c"},
		"one column":            {above: "a\n", data: "1\n2\n", names: "a"},
		"below a long preamble": {above: "x\ny\nz\nw\nv\na;b;c\n", data: "1;2;3\n", names: "a|b|c"},
		"hint":                  {above: "\"SEP=:\"\na:b,c\n", data: "1:2\n", names: "a|b,c"},
		"blanks":                {above: "  a \t b\n", data: " 1   2\n", names: "a|b", options: blanks},
	} {
		t.Run(name, test.run)
	}
}

func TestSniffReadsPastALongPreamble(t *testing.T) {
	const lines = firstHeadSize / 10
	found, err := newOpener().sniff(sourcetest.Pipe(t, strings.Repeat("# a remark on the data\n", lines)+"a,b\n1,2\n"))
	must(t, err)
	if string(found.header) != "a,b" || found.titles != lines || found.headerLine != lines+1 {
		t.Errorf("the header is %q, on line %d below %d titles", found.header, found.headerLine, found.titles)
	}
}

func TestSniffWaitsForTheTableBelowLiveComments(t *testing.T) {
	src, writer := sourcetest.Live(t)
	_, err := writer.WriteString("# one\n# two\n")
	must(t, err)
	// What Identify has read is kept, and makes a read of its own for the sniffing.
	_, err = src.Identify()
	must(t, err)
	_, err = writer.WriteString("a,b\n1,2\n")
	must(t, err)
	found, err := newOpener().sniff(src)
	must(t, err)
	if string(found.header) != "a,b" {
		t.Errorf("the header is %q", found.header)
	}
}

func TestSniffDoesNotWaitForMoreRowsOfALiveSource(t *testing.T) {
	src, writer := sourcetest.Live(t)
	_, err := writer.WriteString("a,b\n1,2\n")
	must(t, err)
	found, err := newOpener().sniff(src)
	must(t, err)
	if string(found.header) != "a,b" {
		t.Errorf("the header is %q", found.header)
	}
}

func TestOpenRefusesWhatHasNoTable(t *testing.T) {
	for content, want := range map[string]string{
		"\n\na,\"b\n1,2\n":                   "in:3: a quote is never closed",
		strings.Repeat("a,", 20_000) + "a\n": "in:1: there are more columns than the limit",
	} {
		_, err := tryOpen(t, newOpener(), content)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", content, err, want)
		}
	}
	if file, err := tryOpen(t, newOpener(), "\n , \n"); file != nil || err != nil {
		t.Errorf("blank lines give %v and %v", file, err)
	}
}

func TestFilesShareWhatTheyHaveInCommon(t *testing.T) {
	opener := newOpener()
	first := open(t, opener, "a,b\n1,2\n")
	alike := open(t, opener, "a,b\n3,4\n")
	withUnits := open(t, opener, "a,b\nsec,mV\n3,4\n")
	other := open(t, opener, "a;b\n1;2\n")
	if alike.preamble != first.preamble {
		t.Error("a file that starts alike was sniffed again")
	}
	if withUnits.Schema() != first.Schema() || withUnits.Dropped() != 1 {
		t.Errorf("a file with units has another schema, or drops %d lines", withUnits.Dropped())
	}
	if other.Schema() == first.Schema() {
		t.Error("two delimiters share a schema")
	}
}

package ndjson

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheAdvisedCommandMakesRows(t *testing.T) {
	for document, want := range map[string]string{
		`{"time":1,"data":[{"v":1},{"v":2}]}`:                           `{"v":1} {"v":2}`,
		`{"lat":5,"by hour":{"time":[1,2],"v":[null,4]}}`:               `{"time":1,"v":null} {"time":2,"v":4}`,
		`{"all":[{"id":"a","times":[1,2],"v":[3,4],"more":{}}]}`:        `{"id":"a","times":1,"v":3} {"id":"a","times":2,"v":4}`,
		`{"all":[{"id":"a","at":[{"t":1}]},{"id":"b","at":[{"t":2}]}]}`: `{"id":"a","t":1} {"id":"b","t":2}`,
		`{"all":[{"id":"a","values":[[1767225600,"3"]]}]}`:              `1767225600,"3","{""id"":""a""}"`,
		`{"columns":["at","v"],"data":[["2026-01-01",3]]}`:              `"at","v" "2026-01-01",3`,
		`{"days":{"2026-01-01":{"v":3},"2026-01-02":{"v":4}}}`:          `{"time":"2026-01-01","v":3} {"time":"2026-01-02","v":4}`,
		`{"days":{"2026-01-01":{"v":"3.5"},"2026-01-02":{"v":"-"}}}`:    `{"time":"2026-01-01","v":3.5} {"time":"2026-01-02","v":"-"}`,
		`{"time":{"0":1,"1":2},"v":{"0":3,"1":4}}`:                      `{"time":1,"v":3} {"time":2,"v":4}`,
		`{"v":{"1767225600":3,"1767225601":4}}`:                         `{"time":1767225600,"v":3} {"time":1767225601,"v":4}`,
	} {
		found, _ := documentOf([]byte(document))
		if !(&File{Document: found}).WrapsRows() {
			t.Errorf("%s is taken for a row", document)
			continue
		}
		followAdvice(t, found.Problem(), document, want)
	}
}

func TestTheAdvisedCommandMakesRowsOfSeries(t *testing.T) {
	for array, want := range map[string]string{
		`[{"id":"a","points":[[3,1767225600]]}]`:                `3,1767225600,"{""id"":""a""}"`,
		`[{"id":"a","at":[{"t":1}]},{"id":"b","at":[{"t":2}]}]`: `{"id":"a","t":1} {"id":"b","t":2}`,
		`[{"id":"a","time":[1,2],"v":[3,4]}]`:                   `{"id":"a","time":1,"v":3} {"id":"a","time":2,"v":4}`,
	} {
		followAdvice(t, seriesAdvice([]byte(array)), array, want)
	}
}

var advisedCommand = regexp.MustCompile(`(jq -[cr] '[^']*') to read that`)

func followAdvice(t *testing.T, advice, document, want string) {
	t.Helper()
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", advisedCommand.FindStringSubmatch(advice)[1])
	command.Stdin = strings.NewReader(document)
	rows, err := command.Output()
	if got := strings.Join(strings.Fields(string(rows)), " "); err != nil || got != want {
		t.Errorf("%s of %s gives %s, %v", command, document, got, err)
	}
}

func TestACutTableInColumnsIsKnown(t *testing.T) {
	found, isSettled := documentOf([]byte(`{"lat":5,"hourly":{"time":["2026-01-01","2026-01-02","2026-`))
	if isSettled || found == nil || !strings.Contains(found.Problem(), ".hourly | range(.time") {
		t.Errorf("got %+v, settled: %t", found, isSettled)
	}
}

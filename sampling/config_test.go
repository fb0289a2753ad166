package sampling

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tsthin/internal/fault"
	"tsthin/windowing"
)

// oneSampler is a configuration whose only sampler is called s.
func oneSampler(kind, properties string) string {
	return `{"tableSamplers": [{"name": "s", "type": "` + kind + `", "properties": {` + properties + `}}]}`
}

func TestConfigsGiveRules(t *testing.T) {
	firstTwo := oneSampler("firstN", `"numSegments": "2"`)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(firstTwo)
	sixHours, _ := windowing.ParsePeriod("bucketHours", "6h")
	want := map[string]Rule{
		oneSampler("randomN", `"numSegments": 3, "seed": " -4"`): {Method: Method{Random: 3, Seed: -4}},
		oneSampler("timeBucket", `"numSegmentsPerHour": 1, "bucketHours": 6, "partitionColumn": "k", "timeFrom": "Name"`): {
			Method: Method{First: 1}, Per: &sixHours, By: []string{"k"}, TimeFromName: true,
		},
	}
	for _, content := range []string{
		firstTwo,
		utf16,
		"\ufeff" + firstTwo,
		`{"offline": ` + firstTwo + `, "REALTIME": ` + firstTwo + `, "note": "\ud800", "table_samplers": 1}`,
		strings.Replace(firstTwo, "tableSamplers", "TableSamplers", 1),
		oneSampler(" FIRSTN", `"numSegments": 9, "numSegments": 2`),
	} {
		want[content] = Rule{Method: Method{First: 2}}
	}
	for content, rule := range want {
		config, err := ParseConfig("c.json", []byte(content))
		if err != nil {
			t.Errorf("%q: %v", content, err)
			continue
		}
		if got, err := config.Find(" S"); err != nil || !reflect.DeepEqual(got, rule) {
			t.Errorf("%q gives %+v, %v", content, got, err)
		}
	}
}

func TestWrongConfigsNameThePlace(t *testing.T) {
	for content, want := range map[string]string{
		"":                                 "c.json:1: unexpected end of JSON input",
		"{\n\"a\": 1\n\"b\": 2}":           `c.json:3: invalid character '"'`,
		`[]`:                               "c.json: the whole cannot be a JSON array",
		`{"tableSamplers": [{"name": 1}]}`: "c.json: tableSamplers.0.name cannot be a JSON number",
		`{"tableSamplers": [{}]}`:          `c.json: sampler 1 (""): it has no name`,

		oneSampler("lastN", ""):                    "there are firstN, randomN, timeBucket",
		oneSampler("firstN", ""):                   "numSegments must be given",
		oneSampler("firstN", `"count": 1`):         `firstN has no property "count"; it has numSegments`,
		oneSampler("firstN", `"numSegments": 1.5`): `numSegments is "1.5", but must be a whole number`,

		oneSampler("timeBucket", `"numSegmentsPerDay": 1, "bucketHours": 1`):     "mixes day and hour properties",
		oneSampler("timeBucket", `"numSegmentsPerDay": 1, "bucketDays": 999999`): "longer than 292 years",
		oneSampler("timeBucket", `"numSegmentsPerDay": 1, "timeFrom": "now"`):    "must be data or name",
	} {
		_, err := ParseConfig("c.json", []byte(content))
		if fault.KindOf(err) != fault.KindUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(oneSampler("timeBucket", `"numSegmentsPerDay": 1`))
	f.Add("{\"OFFLINE\": {\n\"tableSamplers\": [null,")
	f.Fuzz(func(t *testing.T, content string) {
		_, err := ParseConfig("c.json", []byte(content))
		if err != nil && (fault.KindOf(err) != fault.KindUsage || !strings.HasPrefix(err.Error(), "c.json:")) {
			t.Fatalf("%q gives %v", content, err)
		}
	})
}

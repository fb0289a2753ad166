package commands

import (
	"strings"
	"testing"

	"tsthin/internal/fault"
)

func FuzzParseAggregates(f *testing.F) {
	for _, seed := range []string{"mean,p95", "hi=a,b:max", "v=a:wmean(Flow (l/s), raw),n=count", "m{a=max,b=c}:rate", "=:(,", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		specs, err := parseAggregates([]string{list})
		if err != nil {
			if fault.KindOf(err) != fault.KindUsage {
				t.Fatalf("%v is no usage error", err)
			}
			return
		}
		var texts []string
		for _, spec := range specs {
			texts = append(texts, spec.text)
			if spec.functions[0].Weighted == (spec.weight == "") {
				t.Errorf("%q has the weight %q", spec.text, spec.weight)
			}
		}
		if strings.Join(texts, ",") != list {
			t.Errorf("%q was cut into %q", list, texts)
		}
	})
}

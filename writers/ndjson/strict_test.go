package ndjson

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestOnlyBareWordsGetQuotes(t *testing.T) {
	const text = `{"NaN":NaN, "a":[-Infinity,inf ,null],"b":"\" nan"}`
	const want = `{"NaN":"NaN", "a":["-Infinity","inf" ,null],"b":"\" nan"}`
	if got := appendStrict(nil, []byte(text)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func FuzzAppendStrict(f *testing.F) {
	for _, seed := range []string{`{"a":nAn}`, `[+INF]`, `{"nan":"\\","b":[1e5,true]}`, `"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		mustStay := jsontext.Value(text).IsValid() || !mayHoldWord(text)
		if got := appendStrict(nil, text); mustStay && !bytes.Equal(got, text) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

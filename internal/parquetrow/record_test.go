package parquetrow

import (
	"reflect"
	"slices"
	"testing"
)

func TestALeafWalksItsPartOfARecord(t *testing.T) {
	list := Leaf{MaxDefinition: 2, MaxRepetition: 1}
	required := Leaf{Width: 2}
	text := AppendByteArray(nil, []byte("ab"))
	for name, c := range map[string]struct {
		leaf Leaf
		part []byte
		want []Entry
	}{
		"a value":         {leaf: required, part: []byte{0, 7, 8}, want: []Entry{{Plain: []byte{7, 8}}}},
		"an absent value": {leaf: required, part: required.AppendAbsent(nil), want: []Entry{{Definition: 1}}},
		"an absent list":  {leaf: list, part: list.AppendAbsent(nil)},
		"a null list":     {leaf: list, part: list.AppendNullField(nil), want: []Entry{{}}},
		"a text and a null": {
			leaf: list,
			part: slices.Concat([]byte{2, 0, 2}, text, []byte{1, 1}),
			want: []Entry{{Definition: 2, Plain: text}, {Repetition: 1, Definition: 1}},
		},
	} {
		count, rest := c.leaf.Count(append(c.part, "next"...))
		var entries []Entry
		for range count {
			var entry Entry
			entry, rest = c.leaf.Next(rest)
			entries = append(entries, entry)
		}
		if !reflect.DeepEqual(entries, c.want) || string(rest) != "next" {
			t.Errorf("%s: got %v before %q", name, entries, rest)
		}
	}
}

func TestLabelsComeOffTheEnd(t *testing.T) {
	leaves, entry := CutLabel(AppendLabel([]byte("leaves"), -3))
	if label, present := Label(entry); string(leaves) != "leaves" || label != -3 || !present {
		t.Errorf("got %q and %v", leaves, entry)
	}
	leaves, entry = CutLabel(AppendNoLabel([]byte("leaves")))
	if _, present := Label(entry); string(leaves) != "leaves" || len(entry) != 1 || present {
		t.Errorf("got %q and %v", leaves, entry)
	}
}

package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
)

// Arrow's writers store their own schema in the metadata, and only it tells of zones, durations and categories.
// It is a FlatBuffer, whose references all point forward. So a schema with other fields can be put in
// front of the old one, and refer to those of its fields that stay.

// arrowField is a field of the old schema, or else a new one.
type arrowField struct {
	name  string
	typed Type // zero for an old field
}

// flatReader panics on a buffer that is damaged.
type flatReader []byte

func (r flatReader) number(at int) int { return int(int32(binary.LittleEndian.Uint32(r[at:]))) }
func (r flatReader) follow(at int) int { return at + r.number(at) }

// member returns where a table's reference leads, or zero if it has none.
func (r flatReader) member(table, index int) int {
	layout := table - r.number(table)
	if entry := 4 + 2*index; entry < int(binary.LittleEndian.Uint16(r[layout:])) {
		if offset := int(binary.LittleEndian.Uint16(r[layout+entry:])); offset != 0 {
			return r.follow(table + offset)
		}
	}
	return 0
}

// flatBuilder grows toward the front. A place is a distance from the end.
type flatBuilder []byte

// word is a number or, if it is a reference, a place.
type word struct {
	value       int
	isReference bool
}

func reference(place int) word { return word{place, true} }

func (b *flatBuilder) prepend(words ...word) int {
	front, place := make([]byte, 0, 4*len(words)+len(*b)), len(*b)+4*len(words)
	for i, w := range words {
		if w.isReference && w.value != 0 {
			w.value = place - 4*i - w.value
		}
		front = binary.LittleEndian.AppendUint32(front, uint32(w.value))
	}
	*b = append(front, *b...)
	return place
}

func (b *flatBuilder) text(text string) int {
	*b = append(append([]byte(text), make([]byte, 4-len(text)%4)...), *b...)
	return b.prepend(word{value: len(text)})
}

// table gives each member four bytes, and leaves out the references to nothing.
func (b *flatBuilder) table(members ...word) int {
	layout := make([]byte, (4+2*len(members)+3)&^3)
	binary.LittleEndian.PutUint32(layout, uint32(4+2*len(members))|uint32(4+4*len(members))<<16)
	for i, member := range members {
		if member != reference(0) {
			binary.LittleEndian.PutUint16(layout[4+2*i:], uint16(4+4*i))
		}
	}
	place := b.prepend(append([]word{{value: len(layout)}}, members...)...)
	*b = append(layout, *b...)
	return place
}

// field follows Arrow's Schema.fbs. A timestamp's zone is UTC or none.
func (b *flatBuilder) field(f arrowField, utc bool) int {
	kind, details := 5, []word{} // Utf8
	switch f.typed {
	case Int:
		kind, details = 2, []word{{value: 64}, {value: 1}}
	case Float:
		kind, details = 3, []word{{value: 2}}
	case Bool:
		kind = 6
	case micros, nanos:
		if kind, details = 10, []word{{value: map[Type]int{micros: 2, nanos: 3}[f.typed]}}; utc {
			details = append(details, reference(b.text("UTC")))
		}
	}
	name, typed, children := b.text(f.name), b.table(details...), b.prepend(word{})
	return b.table(reference(name), word{value: 1}, word{value: kind}, reference(typed), reference(0), reference(children))
}

// openSchema returns the buffer, padded so that what is put before it leaves it aligned, and the schema's table.
func openSchema(encoded string) (r flatReader, schema int) {
	framed, _ := base64.StdEncoding.DecodeString(encoded)
	r = append(r, framed[8:]...)
	r = append(r, make([]byte, -len(r)&7)...)
	return r, r.member(r.follow(0), 2)
}

// tables returns those in the list that is a member of another.
func (r flatReader) tables(table, index int) (tables []int) {
	for list := r.member(table, index); list != 0 && len(tables) < r.number(list); {
		tables = append(tables, r.follow(list+4+4*len(tables)))
	}
	return tables
}

func (r flatReader) name(field int) string {
	at := r.member(field, 0)
	return string(r[at+4 : at+4+r.number(at)])
}

func (r flatReader) isCategorical(field int) bool {
	return r.member(field, 4) != 0 || slices.ContainsFunc(r.tables(field, 5), func(child int) bool { return child > field && r.isCategorical(child) })
}

// categoricals names the fields that Polars can read only from a dictionary.
func categoricals(encoded string) (names []string) {
	defer func() { _ = recover() }()
	r, schema := openSchema(encoded)
	for _, field := range r.tables(schema, 1) {
		if r.isCategorical(field) {
			names = append(names, r.name(field))
		}
	}
	return names
}

// withFields returns the value of ARROW:schema for other fields. It fails if an old field is not there.
func withFields(encoded string, fields []arrowField, utc bool) (result string, ok bool) {
	defer func() { _ = recover() }()
	old, schema := openSchema(encoded)
	places := map[string]int{}
	for _, field := range old.tables(schema, 1) {
		places[old.name(field)] = len(old) - field
	}
	b, vector := flatBuilder(old), []word{{value: len(fields)}}
	for _, f := range fields {
		if f.typed != 0 {
			places[f.name] = b.field(f, utc)
		} else if places[f.name] == 0 {
			return "", false
		}
		vector = append(vector, reference(places[f.name]))
	}
	metadata := reference(0)
	if at := old.member(schema, 2); at != 0 {
		metadata.value = len(old) - at
	}
	const version5, schemaMessage = 4, 1
	header := b.table(word{}, reference(b.prepend(vector...)), metadata)
	message := b.table(word{value: version5}, word{value: schemaMessage}, reference(header))
	if len(b)%8 == 0 {
		b.prepend(word{})
	}
	b.prepend(reference(message))
	b.prepend(word{value: -1}, word{value: len(b)})
	return base64.StdEncoding.EncodeToString(b), true
}

package arrowschema

import (
	"bytes"
	"encoding/base64"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go/format"
)

// ErrDamaged is the error of Decode.
var ErrDamaged = errors.New("the Arrow schema is damaged, or has an unknown type")

const (
	maxDepth = 256
	// References may share their target, so a few bytes can stand for a huge schema.
	// Decoding stops at this multiple of the message's size.
	maxExpansion = 16
	tableCost    = 64 // what decoding one table takes from the budget
)

// decoder checks the bounds of each read before the FlatBuffers library makes it, because the Go library has no verifier.
// After the first failed check, all members read as absent.
type decoder struct {
	message []byte
	budget  int // how many more bytes may be decoded; see maxExpansion
	damaged bool
}

// table is a FlatBuffers table. An absent one has position zero, and no members.
type table struct {
	flatbuffers.Table
	*decoder
}

// Decode reads the value of the metadata item, in time and memory proportional to its length.
func Decode(encoded string) (*Schema, error) {
	framed, err := base64.StdEncoding.DecodeString(encoded)
	framed = bytes.TrimPrefix(framed, []byte(continuation))
	if err != nil || len(framed) < 2*flatbuffers.SizeUOffsetT {
		return nil, ErrDamaged
	}
	d := &decoder{message: framed[flatbuffers.SizeUint32:], budget: maxExpansion * len(framed)}
	message := d.tableAt(d.follow(0))
	header := message.child(messageHeader)
	if message.scalar(messageKind, parameter{size: 1}) != schemaMessage || header.Pos == 0 {
		return nil, ErrDamaged
	}
	schema := &Schema{Fields: header.fields(schemaFields, 0), Metadata: header.metadata(schemaMetadata)}
	if d.damaged {
		return nil, ErrDamaged
	}
	return schema, nil
}

// require marks the message as damaged unless isValid is true. It reports whether decoding can go on.
func (d *decoder) require(isValid bool) bool {
	d.damaged = d.damaged || !isValid
	return !d.damaged
}

// requireInside requires that a range of bytes lies inside the message.
func (d *decoder) requireInside(position, size int64) bool {
	return d.require(position >= 0 && position+size <= int64(len(d.message)))
}

func (d *decoder) spend(cost int) bool {
	d.budget -= cost
	return d.require(d.budget >= 0)
}

// follow reads the reference at a position, and returns the position that it points to.
func (d *decoder) follow(position int64) int64 {
	return position + int64(flatbuffers.GetUOffsetT(d.message[position:]))
}

func (d *decoder) tableAt(position int64) table {
	absent := table{decoder: d}
	if !d.requireInside(position, flatbuffers.SizeSOffsetT) || !d.spend(tableCost) {
		return absent
	}
	vtable := position - int64(flatbuffers.GetSOffsetT(d.message[position:]))
	if !d.requireInside(vtable, flatbuffers.SizeVOffsetT) {
		return absent
	}
	size := int64(flatbuffers.GetVOffsetT(d.message[vtable:]))
	if !d.require(size%flatbuffers.SizeVOffsetT == 0) || !d.requireInside(vtable, size) {
		return absent
	}
	return table{Table: flatbuffers.Table{Bytes: d.message, Pos: flatbuffers.UOffsetT(position)}, decoder: d}
}

// locate returns the position of a member of the given size.
func (t table) locate(member, size int) (position int64, present bool) {
	if t.Pos == 0 {
		return 0, false
	}
	offset := t.Offset(flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + member) * flatbuffers.SizeVOffsetT))
	position = int64(t.Pos) + int64(offset)
	return position, offset != 0 && t.requireInside(position, int64(size))
}

func (t table) scalar(member int, layout parameter) int32 {
	position, present := t.locate(member, layout.size)
	switch {
	case !present:
		return layout.fallback
	case layout.size == 1:
		return int32(t.message[position])
	case layout.size == 2:
		return int32(flatbuffers.GetInt16(t.message[position:]))
	}
	return flatbuffers.GetInt32(t.message[position:])
}

func (t table) flag(member int) bool { return t.scalar(member, parameter{size: 1}) != 0 }

func (t table) child(member int) table {
	position, present := t.locate(member, flatbuffers.SizeUOffsetT)
	if !present {
		return table{decoder: t.decoder}
	}
	return t.tableAt(t.follow(position))
}

// vector returns the positions at which the elements of a vector member start and end.
func (t table) vector(member int, elementSize int64) (start, end int64) {
	position, present := t.locate(member, flatbuffers.SizeUOffsetT)
	if !present || !t.requireInside(t.follow(position), flatbuffers.SizeUOffsetT) {
		return 0, 0
	}
	start = t.follow(position) + flatbuffers.SizeUOffsetT
	size := elementSize * int64(flatbuffers.GetUOffsetT(t.message[t.follow(position):]))
	if !t.requireInside(start, size) || !t.spend(int(size)) {
		return 0, 0
	}
	return start, start + size
}

func (t table) text(member int) string {
	start, end := t.vector(member, 1)
	return string(t.message[start:end])
}

func (t table) children(member int) (children []table) {
	start, end := t.vector(member, flatbuffers.SizeUOffsetT)
	for position := start; position < end && !t.damaged; position += flatbuffers.SizeUOffsetT {
		children = append(children, t.tableAt(t.follow(position)))
	}
	return children
}

func (t table) metadata(member int) (items Metadata) {
	for _, item := range t.children(member) {
		items = append(items, format.KeyValue{Key: item.text(itemKey), Value: item.text(itemValue)})
	}
	return items
}

func (t table) fields(member, depth int) (fields []*Field) {
	if !t.require(depth < maxDepth) {
		return nil
	}
	for _, field := range t.children(member) {
		fields = append(fields, &Field{
			Name:       field.text(fieldName),
			Nullable:   field.flag(fieldNullable),
			Type:       field.child(fieldType).asType(Kind(field.scalar(fieldKind, parameter{size: 1}))),
			Dictionary: field.child(fieldDictionary).asDictionary(),
			Children:   field.fields(fieldChildren, depth+1),
			Metadata:   field.metadata(fieldMetadata),
		})
	}
	return fields
}

func (t table) asType(kind Kind) Type {
	result := Type{Kind: kind}
	if !t.require(kind >= Null && kind <= lastKind && kind != union) {
		return result
	}
	for member, layout := range parameters[kind] {
		result.Parameters[member] = t.scalar(member, layout)
	}
	if kind == Timestamp {
		result.Zone = t.text(timestampZone)
	}
	t.require(!result.hasUnit() || result.Unit() != 0)
	return result
}

func (t table) asDictionary() *Dictionary {
	if t.Pos == 0 {
		return nil
	}
	dictionary := &Dictionary{Index: Integer(32, true), Ordered: t.flag(dictionaryOrdered)}
	if index := t.child(dictionaryIndex); index.Pos != 0 {
		dictionary.Index = index.asType(Int)
	}
	bits := dictionary.Index.Parameters[0]
	t.require(bits == 8 || bits == 16 || bits == 32 || bits == 64)
	return dictionary
}

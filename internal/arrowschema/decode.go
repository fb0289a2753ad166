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
	deepestNesting = 256
	// References may share their target, so a few bytes can stand for a huge schema.
	// Decoding stops at this multiple of the message's size.
	maxExpansion = 16
	tableCost    = 64
)

// decoder checks each place before the library reads it, as the Go library has no verifier.
// After the first fault, all members read as absent.
type decoder struct {
	message []byte
	budget  int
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

// require reports whether decoding can go on.
func (d *decoder) require(sound bool) bool {
	d.damaged = d.damaged || !sound
	return !d.damaged
}

func (d *decoder) holds(at, size int64) bool {
	return d.require(at >= 0 && at+size <= int64(len(d.message)))
}

func (d *decoder) spend(cost int) bool {
	d.budget -= cost
	return d.require(d.budget >= 0)
}

// follow returns where the reference at a place leads.
func (d *decoder) follow(at int64) int64 {
	return at + int64(flatbuffers.GetUOffsetT(d.message[at:]))
}

func (d *decoder) tableAt(at int64) table {
	absent := table{decoder: d}
	if !d.holds(at, flatbuffers.SizeSOffsetT) || !d.spend(tableCost) {
		return absent
	}
	vtable := at - int64(flatbuffers.GetSOffsetT(d.message[at:]))
	if !d.holds(vtable, flatbuffers.SizeVOffsetT) {
		return absent
	}
	size := int64(flatbuffers.GetVOffsetT(d.message[vtable:]))
	if !d.require(size%flatbuffers.SizeVOffsetT == 0) || !d.holds(vtable, size) {
		return absent
	}
	return table{Table: flatbuffers.Table{Bytes: d.message, Pos: flatbuffers.UOffsetT(at)}, decoder: d}
}

// place returns where a member of the given size lies.
func (t table) place(member, size int) (at int64, present bool) {
	if t.Pos == 0 {
		return 0, false
	}
	offset := t.Offset(flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + member) * flatbuffers.SizeVOffsetT))
	at = int64(t.Pos) + int64(offset)
	return at, offset != 0 && t.holds(at, int64(size))
}

func (t table) scalar(member int, stored parameter) int32 {
	at, present := t.place(member, stored.size)
	switch {
	case !present:
		return stored.fallback
	case stored.size == 1:
		return int32(t.message[at])
	case stored.size == 2:
		return int32(flatbuffers.GetInt16(t.message[at:]))
	}
	return flatbuffers.GetInt32(t.message[at:])
}

func (t table) flag(member int) bool { return t.scalar(member, parameter{size: 1}) != 0 }

func (t table) child(member int) table {
	at, present := t.place(member, flatbuffers.SizeUOffsetT)
	if !present {
		return table{decoder: t.decoder}
	}
	return t.tableAt(t.follow(at))
}

// vector returns the bounds of a member's elements.
func (t table) vector(member int, elementSize int64) (start, end int64) {
	at, present := t.place(member, flatbuffers.SizeUOffsetT)
	if !present || !t.holds(t.follow(at), flatbuffers.SizeUOffsetT) {
		return 0, 0
	}
	start = t.follow(at) + flatbuffers.SizeUOffsetT
	size := elementSize * int64(flatbuffers.GetUOffsetT(t.message[t.follow(at):]))
	if !t.holds(start, size) || !t.spend(int(size)) {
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
	for at := start; at < end && !t.damaged; at += flatbuffers.SizeUOffsetT {
		children = append(children, t.tableAt(t.follow(at)))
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
	if !t.require(depth < deepestNesting) {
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
	for member, stored := range parameters[kind] {
		result.Parameters[member] = t.scalar(member, stored)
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

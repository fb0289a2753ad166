package arrowschema

import (
	"encoding/base64"
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// encoder builds each table after those that it refers to, as FlatBuffers demands.
type encoder struct {
	*flatbuffers.Builder
	dictionaries int64 // how many have been written, which is the ID of the next
}

// Encode returns the value of the metadata item.
func (s *Schema) Encode() string {
	e := &encoder{Builder: flatbuffers.NewBuilder(0)}
	fields := e.fields(s.Fields)
	metadata := e.metadata(s.Metadata)
	e.StartObject(schemaMetadata + 1)
	e.PrependUOffsetTSlot(schemaFields, fields, 0)
	e.PrependUOffsetTSlot(schemaMetadata, metadata, 0)
	header := e.EndObject()

	e.StartObject(messageHeader + 1)
	e.PrependInt16Slot(messageVersion, version5, 0)
	e.PrependByteSlot(messageKind, schemaMessage, 0)
	e.PrependUOffsetTSlot(messageHeader, header, 0)
	e.Finish(e.EndObject())

	message := e.FinishedBytes()
	padding := make([]byte, -len(message)&7) // up to a multiple of 8 bytes
	prefix := binary.LittleEndian.AppendUint32([]byte(continuation), uint32(len(message)+len(padding)))
	return base64.StdEncoding.EncodeToString(slices.Concat(prefix, message, padding))
}

func (e *encoder) metadata(items Metadata) flatbuffers.UOffsetT {
	if len(items) == 0 {
		return 0
	}
	var tables []flatbuffers.UOffsetT
	for _, item := range items {
		key := e.CreateString(item.Key)
		value := e.CreateString(item.Value)
		e.StartObject(itemValue + 1)
		e.PrependUOffsetTSlot(itemKey, key, 0)
		e.PrependUOffsetTSlot(itemValue, value, 0)
		tables = append(tables, e.EndObject())
	}
	return e.CreateVectorOfTables(tables)
}

func (e *encoder) fields(fields []*Field) flatbuffers.UOffsetT {
	var tables []flatbuffers.UOffsetT
	for _, field := range fields {
		name := e.CreateString(field.Name)
		details := e.typeTable(field.Type)
		dictionary := e.dictionary(field.Dictionary)
		children := e.fields(field.Children)
		metadata := e.metadata(field.Metadata)
		e.StartObject(fieldMetadata + 1)
		e.PrependUOffsetTSlot(fieldName, name, 0)
		e.PrependUOffsetTSlot(fieldType, details, 0)
		e.PrependUOffsetTSlot(fieldDictionary, dictionary, 0)
		e.PrependUOffsetTSlot(fieldChildren, children, 0)
		e.PrependUOffsetTSlot(fieldMetadata, metadata, 0)
		e.PrependBoolSlot(fieldNullable, field.Nullable, false)
		e.PrependByteSlot(fieldKind, byte(field.Type.Kind), 0)
		tables = append(tables, e.EndObject())
	}
	return e.CreateVectorOfTables(tables)
}

func (e *encoder) typeTable(t Type) flatbuffers.UOffsetT {
	var zone flatbuffers.UOffsetT
	if t.Zone != "" {
		zone = e.CreateString(t.Zone)
	}
	e.StartObject(len(t.Parameters))
	for member, layout := range parameters[t.Kind] {
		switch value := t.Parameters[member]; layout.size {
		case 1:
			e.PrependByteSlot(member, byte(value), byte(layout.fallback))
		case 2:
			e.PrependInt16Slot(member, int16(value), int16(layout.fallback))
		default:
			e.PrependInt32Slot(member, value, layout.fallback)
		}
	}
	e.PrependUOffsetTSlot(timestampZone, zone, 0)
	return e.EndObject()
}

func (e *encoder) dictionary(d *Dictionary) flatbuffers.UOffsetT {
	if d == nil {
		return 0
	}
	index := e.typeTable(d.Index)
	e.StartObject(dictionaryOrdered + 1)
	e.PrependInt64Slot(dictionaryID, e.dictionaries, 0)
	e.PrependUOffsetTSlot(dictionaryIndex, index, 0)
	e.PrependBoolSlot(dictionaryOrdered, d.Ordered, false)
	e.dictionaries++
	return e.EndObject()
}

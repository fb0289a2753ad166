package arrowschema

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"reflect"
	"testing"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

func pyarrowSchema(t testing.TB) string {
	content, err := os.ReadFile("../../golden/parquet/arrow.parquet")
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := file.Lookup(Key)
	return encoded
}

func TestDecodeReadsWhatPyarrowWrote(t *testing.T) {
	schema, err := Decode(pyarrowSchema(t))
	if err != nil || len(schema.Fields) != 4 {
		t.Fatalf("got %+v, %v", schema, err)
	}
	if got := schema.Fields[0].Type; got.Kind != Timestamp || got.Zone != "Europe/Berlin" {
		t.Errorf("time is %+v", got)
	}
	if got := schema.Fields[1]; got.Name != "kind" || got.Type.Kind != Utf8 || got.Dictionary == nil {
		t.Errorf("kind is %+v", got)
	}
	if got := schema.Fields[2].Leaves(); len(got) != 2 || got[0].Type != NewType(Float, 2) {
		t.Errorf("the leaves of at are %+v", got)
	}
	if got := schema.Fields[3].Type; got.Kind != Duration || got.Unit() != time.Second {
		t.Errorf("wait is %+v", got)
	}
}

// bomb returns a small message whose fields each list one child twice, so that it stands for 2^depth fields.
func bomb(depth int) []byte {
	b := flatbuffers.NewBuilder(0)
	fields := b.CreateVectorOfTables(nil)
	for range depth {
		b.StartObject(fieldChildren + 1)
		b.PrependByteSlot(fieldKind, byte(Struct), 0)
		b.PrependUOffsetTSlot(fieldChildren, fields, 0)
		field := b.EndObject()
		fields = b.CreateVectorOfTables([]flatbuffers.UOffsetT{field, field})
	}
	b.StartObject(schemaFields + 1)
	b.PrependUOffsetTSlot(schemaFields, fields, 0)
	header := b.EndObject()
	b.StartObject(messageHeader + 1)
	b.PrependByteSlot(messageKind, schemaMessage, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.FinishSizePrefixed(b.EndObject())
	return b.FinishedBytes()
}

func TestDecodeRefusesDamage(t *testing.T) {
	if _, err := Decode(base64.StdEncoding.EncodeToString(bomb(2))); err != nil {
		t.Errorf("a little sharing is refused: %v", err)
	}
	huge := base64.StdEncoding.EncodeToString(bomb(100))
	for _, damaged := range []string{"", "?", pyarrowSchema(t)[:80], "AAAAAAAAAAAAAAAAAAAA", huge} {
		if _, err := Decode(damaged); !errors.Is(err, ErrDamaged) {
			t.Errorf("%.20q gives %v", damaged, err)
		}
	}
}

// FuzzDecode checks that nothing panics, and that whatever is decoded survives being encoded.
func FuzzDecode(f *testing.F) {
	message, err := base64.StdEncoding.DecodeString(pyarrowSchema(f))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(message)
	f.Add(bomb(3))
	f.Fuzz(func(t *testing.T, message []byte) {
		schema, err := Decode(base64.StdEncoding.EncodeToString(message))
		if err != nil {
			return
		}
		again, err := Decode(schema.Encode())
		if err != nil || !reflect.DeepEqual(schema, again) {
			t.Errorf("%+v comes back as %+v, %v", schema, again, err)
		}
	})
}

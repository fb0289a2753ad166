package parquet

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"
)

// These types mirror parquet-go's types for the footer, without most of the fields that tsthin never reads.
// A wide file has so many column chunks that the full types would take several times the memory.
// Required numeric fields are kept even if unused, because decoding then fails on a damaged footer that lacks them.

type fileFooter struct {
	Version          int32              `thrift:"1,required"`
	NumRows          int64              `thrift:"3,required"`
	Schema           []pq.SchemaElement `thrift:"2,required"`
	RowGroups        []storedGroup      `thrift:"4,required"`
	KeyValueMetadata []storedItem       `thrift:"5,optional"`
	// Encryption is set in a plain footer whose columns are encrypted.
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

// storedItem is a key of the file's metadata, with its value. The format allows the value to be missing.
type storedItem struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

type storedGroup struct {
	TotalByteSize int64         `thrift:"2,required"`
	Columns       []storedChunk `thrift:"1,required"`
	NumRows       int64         `thrift:"3,required"`
}

type storedChunk struct {
	FileOffset int64         `thrift:"2,required"`
	MetaData   chunkMetaData `thrift:"3,optional"`
}

type chunkMetaData struct {
	Type                  pq.Type                `thrift:"1,required"`
	TotalUncompressedSize int64                  `thrift:"6,required"`
	TotalCompressedSize   int64                  `thrift:"7,required"`
	Codec                 pq.CompressionCodec    `thrift:"4,required"`
	NumValues             int64                  `thrift:"5,required"`
	DataPageOffset        int64                  `thrift:"9,required"`
	DictionaryPageOffset  int64                  `thrift:"11,optional"`
	Statistics            chunkStatistics        `thrift:"12,optional"`
	EncodingStats         []pq.PageEncodingStats `thrift:"13,optional"`
}

type chunkStatistics struct {
	NullCount thrift.Null[int64] `thrift:"3,optional"`
	MaxValue  []byte             `thrift:"5"`
	MinValue  []byte             `thrift:"6"`
}

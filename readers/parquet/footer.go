package parquet

import pq "github.com/parquet-go/parquet-go/format"

// These are parquet-go's types of the footer, less the fields that are never read.
// A wide file describes so many column chunks that the whole types would take several times the memory.

type fileFooter struct {
	Schema           []pq.SchemaElement `thrift:"2,required"`
	RowGroups        []storedGroup      `thrift:"4,required"`
	KeyValueMetadata []pq.KeyValue      `thrift:"5,optional"`
}

type storedGroup struct {
	Columns []storedChunk `thrift:"1,required"`
	NumRows int64         `thrift:"3,required"`
}

type storedChunk struct {
	MetaData chunkMetaData `thrift:"3,optional"`
}

type chunkMetaData struct {
	Codec                pq.CompressionCodec    `thrift:"4,required"`
	NumValues            int64                  `thrift:"5,required"`
	DataPageOffset       int64                  `thrift:"9,required"`
	DictionaryPageOffset int64                  `thrift:"11,optional"`
	Statistics           chunkBounds            `thrift:"12,optional"`
	EncodingStats        []pq.PageEncodingStats `thrift:"13,optional"`
}

type chunkBounds struct {
	MaxValue []byte `thrift:"5"`
	MinValue []byte `thrift:"6"`
}

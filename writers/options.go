// Package writers encodes results and puts them where they belong, whole or not at all.
package writers

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
)

// Options say where and how to write. Zero values follow the path, or else the input.
type Options struct {
	Path        string
	Format      table.Format
	Compression string
	Types       []string // COL=TYPE

	ChunkRows, ChunkBytes int64
	SplitBy               []string
	// Periods lays --split-every over the rows' time axis. It is nil without that flag.
	Periods func(timestamp.Axis) (Periods, error)
	Replace Replace

	Stdout     *os.File
	IsTerminal bool // stdout
	Live       bool
	Threads    int
	FS         fsys.FS
	Budget     *spill.Budget
}

// IsChunked reports whether the output is a folder.
func (o *Options) IsChunked() bool {
	return o.ChunkRows > 0 || o.ChunkBytes > 0 || o.IsSplit() || o.Path != "" && os.IsPathSeparator(o.Path[len(o.Path)-1])
}

// IsSplit reports whether the output is a folder of parts.
func (o *Options) IsSplit() bool { return len(o.SplitBy) > 0 || o.Periods != nil }

// IsStdout reports whether no path is given.
func (o *Options) IsStdout() bool { return o.Path == "" || o.Path == "-" }

var (
	formatsByExtension = map[string]table.Format{
		".csv": table.CSV, ".tsv": table.TSV, ".ndjson": table.NDJSON, ".jsonl": table.NDJSON, ".json": table.NDJSON,
		".parquet": table.Parquet, ".pq": table.Parquet,
	}
	// A file with such a name would be taken for what it is not.
	foreignExtensions       = strings.Fields(".xlsx .xls .ods .png .svg .jpg .pdf .arrow .feather .avro .orc .zip .bz2 .xz")
	compressionsByExtension = map[string]encode.Compression{".gz": encode.Gzip, ".zst": encode.Zstd}
)

// choice is the format that is written.
type choice struct {
	format      table.Format // never TSV
	tabs        bool
	commas      bool // CSV was asked for, so tabs become commas
	compression encode.Compression
}

func (o *Options) choose(input table.Format) (choice, error) {
	name := strings.ToLower(filepath.Base(o.Path))
	implied := compressionsByExtension[filepath.Ext(name)]
	if implied != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	asked := cmp.Or(o.Format, formatsByExtension[filepath.Ext(name)])
	if asked == "" && !o.IsChunked() && slices.Contains(foreignExtensions, filepath.Ext(name)) {
		return choice{}, fault.Usage(fmt.Sprintf("-o %s: rows are written as .csv, .tsv, .ndjson or .parquet, and pictures by tsthin plot; -f overrules the name", o.Path))
	}
	c := choice{format: cmp.Or(asked, input, table.CSV), tabs: asked == table.TSV, commas: asked == table.CSV}
	if c.tabs || c.format == table.Parquet && o.IsStdout() && o.IsTerminal {
		c.format = table.CSV
	}
	c.compression = cmp.Or(encode.Compression(o.Compression), implied, encode.None)
	switch isParquet := c.format == table.Parquet; {
	case isParquet && o.Live:
		return c, fault.Usage("--stream cannot write Parquet, which is of no use until it ends; choose -f csv or -f ndjson")
	case isParquet && implied != "" && !o.IsChunked():
		return c, fault.Usage(fmt.Sprintf("-o %s: Parquet compresses within the file; drop the ending and use --compress, or choose another format with -f", o.Path))
	case isParquet:
		c.compression = cmp.Or(encode.Compression(o.Compression), encode.Zstd)
	case cmp.Or(asked, input) == table.Parquet:
		c.compression = encode.None // It is shown on a terminal.
	case c.compression == encode.Snappy:
		return c, fault.Usage("--compress snappy is for Parquet only; text takes gzip or zstd")
	case len(o.Types) > 0:
		return c, fault.Usage("--type sets the type of a Parquet column, but the output is " + string(c.format))
	case c.compression != encode.None && o.IsStdout() && o.IsTerminal:
		return c, fault.Usage("--compress would put binary data on the terminal; give -o FILE or redirect the output")
	}
	return c, nil
}

func (c choice) delimiter(origin table.Origin) byte {
	switch {
	case c.tabs:
		return '\t'
	case origin.Delimiter == 0 || c.commas && origin.Delimiter == '\t':
		return ','
	}
	return origin.Delimiter
}

func (c choice) extension(origin table.Origin) string {
	extension := "." + string(c.format)
	if c.format == table.CSV && c.delimiter(origin) == '\t' {
		extension = ".tsv"
	}
	for suffix, compression := range compressionsByExtension {
		if compression == c.compression && c.format != table.Parquet {
			extension += suffix
		}
	}
	return extension
}

// Input is a file or folder that the output must not touch.
type Input struct {
	Path string
	Info fs.FileInfo
	// Named is false for stdin.
	Named bool
}

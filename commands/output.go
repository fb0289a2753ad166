package commands

import (
	"slices"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/writers"
)

func outputFlags() []Flag {
	return slices.Concat(grouped("Series",
		Flag{Name: "stream", Help: "for a live pipe: write each result as soon as it is final"},
	), grouped("Output",
		Flag{Name: "output", Short: "o", Value: "PATH", Help: "write to a file, whole or not at all, or to chunks in DIR/"},
		Flag{Name: "format", Short: "f", Value: "csv|tsv|ndjson|parquet", Help: "the output format (default: that of -o, or the input's)"},
		Flag{Name: "compress", Value: "gzip|zstd|snappy|none", Help: "the compression (default: that of -o; zstd for Parquet)"},
		Flag{Name: "type", Value: "COL=TYPE", Repeats: true, Help: "make a Parquet column int, float, bool or string"},
		Flag{Name: "allow-empty", Help: "replace the output even if the input is zero bytes, or all bad rows"},
		Flag{Name: "chunk-rows", Value: "N", Help: "the most rows in a chunk"},
		Flag{Name: "chunk-bytes", Value: "SIZE", Help: "the most bytes in a chunk on disk (default: 128MiB)"},
		Flag{Name: "split-by", Value: "COLS", Repeats: true, Help: "write a COL=VALUE folder of chunks for each value"},
		Flag{Name: "split-every", Value: "DURATION", Help: "write chunks for each period, named by its start"},
	))
}

func (c *call) writeOptions(o *pipeline.Options) *writers.Options {
	w := &writers.Options{
		Path: c.text("output"), Format: table.Format(c.choice("format")), Compression: c.choice("compress"), Types: c.list("type"),
		ChunkRows: c.count("chunk-rows"), ChunkBytes: c.bytes("chunk-bytes"), SplitBy: c.list("split-by"), SplitEvery: c.has("split-every"),
		Stdout: c.Stdout, IsTerminal: isTerminal(c.Stdout), Live: o.Read.Live, Threads: o.Read.Threads, FS: c.FS, Budget: o.Budget,
	}
	if w.SplitEvery {
		shape, err := windowing.ParsePeriod("--split-every", c.text("split-every"))
		c.fail(err)
		o.SplitEvery = &shape
	}
	if w.IsChunked() && w.IsStdout() {
		c.refuse("--chunk-rows, --chunk-bytes, --split-by and --split-every need a folder: give -o DIR")
	}
	return w
}

// deliver writes a small result that is no table, to stdout or in place of a file.
func (c *call) deliver(o pipeline.Options, path string, content []byte) error {
	return writers.Deliver(c.ctx, writers.Options{Path: path, Stdout: c.Stdout, FS: c.FS}, pipeline.Protected(o.Inputs), content)
}

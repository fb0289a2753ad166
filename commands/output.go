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
		Flag{Name: "allow-empty", Help: "replace the output even if there is no row to work on"},
		Flag{Name: "chunk-rows", Value: "N", Help: "the most rows in a chunk"},
		Flag{Name: "chunk-bytes", Value: "SIZE", Help: "the most bytes in a chunk on disk (default: 128MiB)"},
		Flag{Name: "split-by", Value: "COLS", Repeats: true, Help: "write a COL=VALUE folder of chunks for each value"},
		Flag{Name: "split-every", Value: "DURATION", Help: "write chunks for each period, named by its start"},
		Flag{Name: "replace", Value: "all|range|none", Help: "in a split folder: replace all of it, the periods from --from to --to, or nothing (default: refuse to lose a part)"},
	))
}

func (c *call) writeOptions(o *pipeline.Options) *writers.Options {
	w := &writers.Options{
		Path: c.text("output"), Format: table.Format(c.choice("format")), Compression: c.choice("compress"), Types: c.list("type"),
		ChunkRows: c.count("chunk-rows"), ChunkBytes: c.bytes("chunk-bytes"), SplitBy: c.list("split-by"),
		Replace: writers.Replace(c.choice("replace")),
		Stdout:  c.Stdout, IsTerminal: isTerminal(c.Stdout), Live: o.Read.Live, Threads: o.Read.Threads, FS: c.FS, Budget: o.Budget,
	}
	if c.has("split-every") {
		shape, err := windowing.ParsePeriod("--split-every", c.text("split-every"))
		c.fail(err)
		o.SplitEvery = &shape
		w.Periods = o.Periods
	}
	if w.IsChunked() && w.IsStdout() {
		c.refuse("--chunk-rows, --chunk-bytes, --split-by and --split-every need a folder: give -o DIR")
	}
	c.checkReplace(w)
	return w
}

func (c *call) checkReplace(w *writers.Options) {
	switch {
	case w.Replace == "":
	case !w.IsChunked():
		c.refuse("--replace is for a folder of chunks: give -o DIR/")
	case w.Replace == writers.ReplaceRange && !c.has("split-every"):
		c.refuse("--replace range replaces periods, so it goes with --split-every")
	case w.Replace == writers.ReplaceRange && (!c.has("from") || !c.has("to")):
		c.refuse("--replace range needs both --from and --to")
	case w.Replace.Keeps() && !w.IsSplit():
		c.refuse("--replace none adds parts, so it goes with --split-by or --split-every")
	}
}

// deliver writes a small result that is no table, to stdout or in place of a file.
func (c *call) deliver(o pipeline.Options, path string, content []byte) error {
	return writers.Deliver(c.ctx, writers.Options{Path: path, Stdout: c.Stdout, FS: c.FS}, pipeline.Protected(o.Inputs), content)
}

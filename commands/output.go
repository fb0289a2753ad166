package commands

import (
	"tsthin/commands/internal/flags"
	"tsthin/internal/fault"
	"tsthin/writers"
)

// addOutputFlags adds the flags of a command that writes rows.
func (c *call) addOutputFlags() {
	out := &writers.Options{Stdout: c.Stdout, IsTerminal: isTerminal(c.Stdout), FS: c.FS}
	c.shared.Write = out
	c.flags.In(seriesGroup).Add(flags.Flag{
		Name: "stream", Value: flags.Switch(&c.shared.Read.Live),
		Help: "for a live pipe: write each result as soon as it is final",
	})
	group := c.flags.In(outputGroup)
	group.Add(flags.Flag{
		Name: "output", Short: "o", Placeholder: "PATH", Value: flags.Text(&out.Path),
		NotLive: ": its file would be lost with Ctrl-C, so redirect with > instead",
		Help:    "write to a file, whole or not at all, or to chunks in DIR/",
	})
	group.Add(flags.Flag{
		Name: "format", Short: "f", Value: flags.Choice(&out.Format, formats...),
		Help: "the output format; json is one array (default: that of -o, or the input's)",
	})
	group.Add(flags.Flag{
		Name: "select", Placeholder: "COLS", Value: flags.List(&c.shared.Select),
		Help: "write only these columns of the kept rows, in this order",
	})
	group.Add(flags.Flag{
		Name: "output-time", Value: flags.Choice(&out.TimeUnit, "s", "ms", "us", "ns"), UsesTime: true,
		Help: "write times as counts of this unit since 1970",
	})
	group.Add(flags.Flag{
		Name: "compress", Value: flags.Choice(&out.Compression, "gzip", "zstd", "snappy", "none"),
		Help: "the compression (default: that of -o; zstd for Parquet)",
	})
	group.Add(flags.Flag{
		Name: "type", Placeholder: "COL=TYPE", Value: flags.List(&out.Types),
		Help: "make a Parquet column int, float, bool or string",
	})
	group.Add(flags.Flag{
		Name: "allow-empty", Value: flags.Switch(&c.shared.AllowEmpty),
		Help: "replace the output even if there is no row to work on",
	})
	c.addChunkFlags(group, out)
}

func (c *call) addChunkFlags(group flags.Section, out *writers.Options) {
	group.Add(flags.Flag{
		Name: "chunk-rows", Placeholder: "N", Value: flags.AtLeast(&out.ChunkRows, 1),
		Help: "the most rows in a chunk",
	})
	group.Add(flags.Flag{
		Name: "chunk-bytes", Placeholder: "SIZE", Value: flags.Parsed(&out.ChunkBytes, flags.ParseBytes),
		Help: "the most bytes in a chunk on disk (default: 128MiB)",
	})
	group.Add(flags.Flag{
		Name: "split-by", Placeholder: "COLS", Value: flags.List(&out.SplitBy),
		Help: "write a COL=VALUE folder of chunks for each value",
	})
	group.Add(flags.Flag{
		Name: "split-every", Placeholder: "DURATION", Value: flags.Period(&c.shared.SplitEvery),
		Help: "write chunks for each period, named by its start",
	})
	group.Add(flags.Flag{
		Name: "replace", Value: flags.Choice(&out.Replace, "all", writers.ReplaceRange, "none"),
		Help: "in a split folder: replace all of it, the periods from --from to --to, or nothing (default: refuse to lose a part)",
	})
	c.afterParsing = append(c.afterParsing, c.completeChunks)
}

// completeChunks passes --split-every on to the output's options, and checks the flags for chunks against each other.
func (c *call) completeChunks() error {
	o := &c.shared
	out := o.Write
	if o.SplitEvery != nil {
		out.Periods = o.Periods
	}
	switch {
	case out.IsChunked() && out.IsStdout():
		return fault.Usage("--chunk-rows, --chunk-bytes, --split-by and --split-every need a folder: give -o DIR")
	case out.Replace == "":
		return nil
	case !out.IsChunked():
		return fault.Usage("--replace is for a folder of chunks: give -o DIR/")
	case out.Replace == writers.ReplaceRange && o.SplitEvery == nil:
		return fault.Usage("--replace range replaces periods, so it goes with --split-every")
	case out.Replace == writers.ReplaceRange && (o.From == "" || o.To == ""):
		return fault.Usage("--replace range needs both --from and --to")
	case out.Replace.Keeps() && !out.IsSplit():
		return fault.Usage("--replace none adds parts, so it goes with --split-by or --split-every")
	}
	return nil
}

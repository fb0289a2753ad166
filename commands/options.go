package commands

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers"
	"tsthin/readers/discover"
	"tsthin/readers/infer"
	"tsthin/windowing/series"
)

const (
	defaultMemory = 512 << 20
	leastMemory   = 16 << 20
)

// options reads the shared flags. The inputs are left to find.
func (c *call) options() pipeline.Options {
	o := pipeline.Options{
		Read:   c.readOptions(),
		Budget: &spill.Budget{Limit: cmp.Or(c.bytes("memory"), defaultMemory), TempDir: c.text("temp-dir"), FS: c.FS},
		From:   c.text("from"), To: c.text("to"), SkipBad: c.choice("on-bad-row") == "skip",
		Sort: c.has("sort"), Policy: series.Policy(c.choice("on-duplicate")), Shard: c.shard(), AllowEmpty: c.has("allow-empty"),
		ReleaseSize: c.ReleaseSize,
		Stderr:      c.Stderr, IsTerminal: isTerminal(c.Stderr), Verbose: c.has("verbose"), Quiet: c.has("quiet"),
	}
	if o.Budget.Limit < leastMemory {
		c.check("memory", errors.New("must be at least 16MiB"))
	}
	c.needs("by", "shard")
	c.needs("input-tz", "ambiguous")
	c.excludes("no-time", "", "time", "sort", "time-format")
	c.excludes("stream", ", which needs the whole input", "n", "width", "sort")
	c.excludes("stream", ": its file would be lost with Ctrl-C, so redirect with > instead", "output")
	if _, writesRows := c.command.flag("format"); writesRows {
		o.Write = c.writeOptions(&o)
	}
	return o
}

func (c *call) readOptions() readers.Options {
	o := readers.Options{
		Format: table.Format(c.choice("input-format")), Delimiter: c.delimiter(), NoHeader: c.has("no-header"),
		FileColumn: c.text("file-column"),
		Flags: infer.Flags{
			Nulls: c.list("null"), Keys: c.list("by"), Numeric: c.list("values"),
			Decimal: map[string]number.Mark{"point": number.Point, "comma": number.Comma}[c.choice("decimal")],

			Time: c.list("time"), NoTime: c.has("no-time"), TimeUnit: timestamp.Units[c.choice("time-unit")],
			DateOrder: map[string]timestamp.Order{"dmy": timestamp.DayFirst, "mdy": timestamp.MonthFirst, "ymd": timestamp.YearFirst}[c.choice("date-order")],
			InputZone: c.zone("input-tz"), Zone: c.zone("tz"),
		},
		Ambiguous: readers.Ambiguous(c.choice("ambiguous")),

		Live: c.has("stream"), Threads: cmp.Or(int(c.integer("threads", 1, 4096)), runtime.GOMAXPROCS(0)), FS: c.FS, TempDir: c.text("temp-dir"), BlockSize: c.BlockSize,
	}
	for _, name := range []string{"size", "slide", "origin", "per", "split-every", "gap", "heartbeat"} {
		o.TimeFlags = append(o.TimeFlags, c.text(name))
	}
	if c.has("skip") {
		o.Skip = new(int(c.integer("skip", 0, math.MaxInt32)))
	}
	var err error
	if c.has("time-format") {
		o.TimeFormat, err = timestamp.ParseFormat(c.text("time-format"))
		c.check("time-format", err)
	}
	o.Calendar = c.calendar(o.TimeFormat)
	if c.has("encoding") {
		if o.Encoding, err = htmlindex.Get(c.text("encoding")); err != nil {
			c.check("encoding", errors.New("is not known; examples are windows-1252, iso-8859-2, shift_jis, gbk and utf-16le"))
		} else if o.Encoding == unicode.UTF8 {
			o.Encoding = nil // Its decoder would replace the bytes that are not UTF-8.
		}
	}
	return o
}

// calendar reads --start-date, which a format needs just if it has no year.
func (c *call) calendar(format timestamp.Format) timestamp.Calendar {
	calendar := timestamp.Calendar{Cycle: format.Cycle()}
	switch lacksYear := calendar.Cycle != timestamp.NoCycle; {
	case lacksYear && !c.has("start-date"):
		c.check("time-format", errors.New("has no year; give the date of the first row, as in --start-date 2026-01-31"))
	case lacksYear:
		var err error
		calendar.Start, err = timestamp.ParseDate(c.text("start-date"))
		c.check("start-date", err)
	case c.has("start-date"):
		c.refuse("--start-date goes with a --time-format that has no year")
	}
	return calendar
}

func (c *call) delimiter() byte {
	switch text := c.text("delimiter"); {
	case text == "":
		return 0
	case text == `\t` || strings.EqualFold(text, "tab"):
		return '\t'
	case len(text) > 1 || text[0] >= 0x80 || strings.ContainsAny(text, "\"\r\n"):
		c.check("delimiter", errors.New("must be one ASCII character, and no quote or line end"))
	}
	return c.text("delimiter")[0]
}

func (c *call) shard() (s series.Shard) {
	if !c.has("shard") {
		return s
	}
	index, count, _ := strings.Cut(c.text("shard"), "/")
	var indexErr, countErr error
	s.Index, indexErr = strconv.ParseUint(index, 10, 63)
	s.Count, countErr = strconv.ParseUint(count, 10, 63)
	if indexErr != nil || countErr != nil || s.Index >= s.Count {
		c.check("shard", errors.New("must be I/N with I from 0 to N-1, such as 0/4"))
	}
	return s
}

// find lists the files to read, once all flags have proved right.
func (c *call) find(o *pipeline.Options, arguments []string) (err error) {
	switch {
	case c.err != nil:
		return c.err
	case len(arguments) == 0 && isTerminal(c.Stdin):
		return errors.Join(write(c.Stderr, c.command.help()+"\n"), fault.Usage("name an input, or pipe one in"))
	case o.Budget.TempDir != "":
		if info, err := c.FS.Stat(o.Budget.TempDir); err != nil || !info.IsDir() {
			return fmt.Errorf("--temp-dir %s is not a folder", fault.Quote(o.Budget.TempDir))
		}
	}
	o.Inputs, err = discover.Find(c.FS, arguments, c.Stdin)
	if err != nil {
		return err
	}
	if passed := o.Inputs.PassedOver; len(passed) > 0 {
		note := fmt.Sprintf("passed over %s of another kind, the first %s", fault.Count(int64(len(passed)), "file"), passed[0])
		o.Notes = append(slices.Clip(o.Notes), note)
	}
	if c.command.Name == "check" {
		return nil // It reports a damaged folder itself.
	}
	return o.Inputs.Damage
}

// inputs finds the files to read, and leaves out those that a sampler or an index shows to be unwanted.
func (c *call) inputs(o *pipeline.Options, arguments []string) error {
	if err := c.find(o, arguments); err != nil {
		return err
	}
	return c.narrow(o, nil)
}

// runJob runs a job on the command's inputs.
func (c *call) runJob(job pipeline.Job) error {
	o := c.options()
	if err := c.inputs(&o, c.parsed.Args().Slice()); err != nil {
		return err
	}
	return pipeline.Run(c.ctx, o, job)
}

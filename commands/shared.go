package commands

import (
	"errors"
	"strconv"
	"strings"

	"tsthin/commands/internal/flags"
	"tsthin/windowing/series"
)

// The headings of the flags that commands share.
var (
	seriesGroup = flags.Group{Title: "Series", DescribesInput: true}
	timeGroup   = flags.Group{Title: "Time", DescribesInput: true}
	inputGroup  = flags.Group{Title: "Input", DescribesInput: true}
	outputGroup = flags.Group{Title: "Output"}
	runGroup    = flags.Group{Title: "Run"}
)

// addRowFlags adds all shared flags of a command that reads series and writes rows.
func (c *call) addRowFlags() {
	by := c.addKeyFlag()
	c.addOrderFlags("stop (the default), keep one, merge their cells, or keep all")
	c.addShardFlag(by)
	c.addSourceFlags()
	c.addOutputFlags()
	c.addRunFlags()
}

// addSourceFlags adds all flags under the headings Time and Input.
func (c *call) addSourceFlags() {
	c.addTimeReadingFlags()
	c.addTimelessFlags()
	c.addRangeFlags()
	c.addFormatFlags()
	c.addBadRowFlag()
	c.addFileFlags()
}

func (c *call) addKeyFlag() *flags.Flag {
	return c.flags.In(seriesGroup).Add(flags.Flag{
		Name: "by", Short: "g", Placeholder: "COLS", Value: flags.List(&c.shared.Read.Keys),
		Help: "the columns that tell series apart",
	})
}

// addOrderFlags adds --on-duplicate and --sort. policiesHelp ends the help of the former, and names the command's default.
func (c *call) addOrderFlags(policiesHelp string) {
	group := c.flags.In(seriesGroup)
	group.Add(flags.Flag{
		Name:  "on-duplicate",
		Value: flags.Choice(&c.shared.Policy, series.Refuse, series.KeepFirst, series.KeepLast, series.Merge, series.KeepAll),
		Help:  "for rows of a series with one time: " + policiesHelp,
	})
	group.Add(flags.Flag{
		Name: "sort", Value: flags.Switch(&c.shared.Sort), UsesTime: true, NotLive: flags.NeedsWholeInput,
		Help: "sort by time first, whether or not a series steps back",
	})
}

func (c *call) addShardFlag(by *flags.Flag) {
	c.flags.In(seriesGroup).Add(flags.Flag{
		Name: "shard", Placeholder: "I/N", Value: flags.Parsed(&c.shared.Shard, parseShard), Needs: by,
		Help: "take only part I of N of the series, counting from 0",
	})
}

func parseShard(text string) (series.Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(indexText, 10, 63)
	count, countErr := strconv.ParseUint(countText, 10, 63)
	if indexErr != nil || countErr != nil || index >= count {
		return series.Shard{}, errors.New("must be I/N with I from 0 to N-1, such as 0/4")
	}
	return series.Shard{Index: index, Count: count}, nil
}

func (c *call) addRunFlags() {
	const maxThreads = 4096
	group := c.flags.In(runGroup)
	group.Add(flags.Flag{
		Name: "memory", Placeholder: "SIZE", Value: flags.Parsed(&c.memory, parseMemory),
		Help: "the budget for buffered rows (default: 512MiB)",
	})
	group.Add(flags.Flag{
		Name: "temp-dir", Placeholder: "DIR", Value: flags.Text(&c.shared.Read.TempDir),
		Help: "where rows past the budget and copies of pipes go (default: $TMPDIR)",
	})
	group.Add(flags.Flag{
		Name: "threads", Placeholder: "N", Value: flags.Between(&c.shared.Read.Threads, 1, maxThreads),
		Help: "how many workers read and encode (default: all processors)",
	})
	group.Add(flags.Flag{
		Name: "anonymous", Value: flags.Switch(&c.isAnonymous),
		Help: "read s3:// inputs without credentials, as a public bucket allows",
	})
	group.Add(flags.Flag{
		Name: "verbose", Short: "v", Value: flags.Switch(&c.shared.Verbose),
		Help: "print the closing line even when stderr is no terminal",
	})
	group.Add(flags.Flag{Name: "quiet", Short: "q", Value: flags.Switch(&c.shared.Quiet), Help: "print nothing but errors"})
	group.AddHelp()
}

func parseMemory(text string) (int64, error) {
	const minMemory = 16 << 20
	size, err := flags.ParseBytes(text)
	if err == nil && size < minMemory {
		return 0, errors.New("must be at least 16MiB")
	}
	return size, err
}

package commands

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tsthin/commands/internal/flags"
	"tsthin/internal/condition"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers"
)

// The shared flags that say how the input is read, and the words that some of them take.

var (
	formats = []table.Format{table.CSV, table.TSV, table.NDJSON, table.JSONArray, table.Parquet}

	decimalMarks  = []flags.Option[number.Mark]{{Word: "point", Value: number.Point}, {Word: "comma", Value: number.Comma}}
	badRowActions = []flags.Option[bool]{{Word: "error", Value: false}, {Word: "skip", Value: true}}
	dateOrders    = []flags.Option[timestamp.Order]{
		{Word: "dmy", Value: timestamp.DayFirst},
		{Word: "mdy", Value: timestamp.MonthFirst},
		{Word: "ymd", Value: timestamp.YearFirst},
	}
)

func timeUnits() []flags.Option[time.Duration] {
	var units []flags.Option[time.Duration]
	for _, word := range []string{"s", "ms", "us", "ns"} {
		units = append(units, flags.Option[time.Duration]{Word: word, Value: timestamp.Units[word]})
	}
	return units
}

// addTimeReadingFlags adds the flags that say how times are read.
func (c *call) addTimeReadingFlags() {
	group := c.flags.In(timeGroup)
	read := &c.shared.Read
	group.Add(flags.Flag{
		Name: "time", Short: "t", Placeholder: "COL", Value: flags.List(&read.Time), UsesTime: true, ShapesFacts: true,
		Help: "the time column, Date,Time to join two, or Year,Month,Day and up to three more",
	})
	format := group.Add(flags.Flag{
		Name: "time-format", Placeholder: "FORMAT", Value: flags.Parsed(&read.TimeFormat, timestamp.ParseFormat),
		UsesTime: true, ShapesFacts: true,
		Help: "how times are spelled, in strftime codes, or excel for serial days",
	})
	startDate := group.Add(flags.Flag{
		Name: "start-date", Placeholder: "DATE", Value: flags.Parsed(&read.Calendar.Start, timestamp.ParseDate), ShapesFacts: true,
		Help: "the date of the first row, for a --time-format that has no year",
	})
	group.Add(flags.Flag{
		Name: "date-order", Value: flags.Options(&read.DateOrder, dateOrders), ShapesFacts: true,
		Help: "the order in dates such as 01/02/2026 and 26-01-02, if none shows it",
	})
	group.Add(flags.Flag{
		Name: "time-unit", Value: flags.Options(&read.TimeUnit, timeUnits()), ShapesFacts: true,
		Help: "the unit of numeric time",
	})
	inputZone := group.Add(flags.Flag{
		Name: "input-tz", Placeholder: "ZONE", Value: flags.Parsed(&read.InputZone, timestamp.LoadZone), ShapesFacts: true,
		Help: "the zone of times that have no offset",
	})
	group.Add(flags.Flag{
		Name: "ambiguous", Value: flags.Choice(&read.Ambiguous, readers.Earlier, readers.Later), Needs: inputZone, ShapesFacts: true,
		Help: "which instant a clock reading that occurs twice means",
	})
	c.afterParsing = append(c.afterParsing, func() error { return c.completeCalendar(format, startDate) })
}

// completeCalendar notes whether --time-format lacks a year. It requires --start-date in that case, and refuses it otherwise.
func (c *call) completeCalendar(format, startDate *flags.Flag) error {
	read := &c.shared.Read
	read.Calendar.Cycle = read.TimeFormat.Cycle()
	lacksYear := read.Calendar.Cycle != timestamp.NoCycle
	switch {
	case lacksYear && !startDate.IsGiven():
		return format.Refuse(errors.New("has no year; give the date of the first row, as in --start-date 2026-01-31"))
	case !lacksYear && startDate.IsGiven():
		return fault.Usage("--start-date goes with a --time-format that has no year")
	}
	return nil
}

// addTimelessFlags adds --no-time and --rate, the flags for an input that has no time column.
func (c *call) addTimelessFlags() {
	group := c.flags.In(timeGroup)
	group.Add(flags.Flag{
		Name: "rate", Placeholder: "HZ", Value: flags.Parsed(&c.shared.Read.Rate, timestamp.ParseRate),
		Help: "add a column time, in seconds, for so many rows a second, such as 25.6k",
	})
	group.Add(flags.Flag{
		Name: "no-time", Value: flags.Switch(&c.shared.Read.NoTime),
		Help: "take rows as they come, numbered from 0 in each series",
	})
	c.afterParsing = append(c.afterParsing, c.completeRate)
}

// completeRate applies --rate, which computes the time from the row numbers. It refuses the flags that
// give another source of the time, reads no column as the time, and converts --from and --to to seconds.
func (c *call) completeRate() error {
	read := &c.shared.Read
	if read.Rate == nil {
		return nil
	}
	for _, f := range c.flags.Given() {
		if slices.Contains([]string{"no-time", "time", "time-format", "time-unit"}, f.Name) {
			return fault.Usage("--rate cannot go with " + f.String() + ": it makes the time, in seconds, from the order of the rows")
		}
	}
	read.NoTime = true
	c.shared.From = inSeconds(c.shared.From)
	c.shared.To = inSeconds(c.shared.To)
	return nil
}

// inSeconds turns a duration such as 1m30s into a number of seconds. Any other text stays as it is.
func inSeconds(bound string) string {
	const unitLetters = "numshdw"
	if amount := strings.TrimRight(bound, unitLetters); amount == "0" {
		return amount // ParseDuration would refuse a zero, such as 0s.
	}
	duration, err := timestamp.ParseDuration(bound)
	if err != nil || duration.Months != 0 {
		return bound
	}
	return string(number.AppendFixed(nil, int64(duration.Span), timestamp.PlacesOfNanosecond(time.Second)))
}

// addRangeFlags adds the flags that choose rows, and the zone that their times are read in.
func (c *call) addRangeFlags() {
	group := c.flags.In(timeGroup)
	group.Add(flags.Flag{
		Name: "tz", Placeholder: "ZONE", Value: flags.Parsed(&c.shared.Read.Zone, timestamp.LoadZone),
		Help: "the zone of windows and of times in flags (default: --input-tz)",
	})
	group.Add(flags.Flag{
		Name: "from", Placeholder: "TIME", Value: flags.Text(&c.shared.From),
		Help: "keep the rows at or after this time",
	})
	group.Add(flags.Flag{
		Name: "to", Placeholder: "TIME", Value: flags.Text(&c.shared.To),
		Help: "keep the rows before this time",
	})
	group.Add(flags.Flag{
		Name: "hours", Placeholder: "FROM-TO", Value: flags.Parsed(&c.shared.Read.Hours, condition.ParseHours), UsesTime: true,
		Help: "keep the rows in this part of each day, such as 09:30-16:00",
	})
	parseWhere := func(texts []string) ([]condition.Condition, error) { return condition.ParseAll("--where", texts) }
	c.flags.In(inputGroup).Add(flags.Flag{
		Name: "where", Placeholder: "COND", Value: flags.ParsedList(&c.shared.Read.Where, parseWhere),
		Help: "keep the rows that meet COL OP VALUE, with = != < <= > >= ~ !~; may repeat",
	})
}

// addFormatFlags adds the flags that say how bytes become cells.
func (c *call) addFormatFlags() {
	group := c.flags.In(inputGroup)
	read := &c.shared.Read
	group.Add(flags.Flag{
		Name: "input-format", Value: flags.Choice(&read.Format, formats...), ShapesFacts: true,
		Help: "the format, if the content misleads",
	})
	group.Add(flags.Flag{
		Name: "delimiter", Short: "d", Placeholder: "CHAR", Value: flags.Parsed(&read.Delimiter, parseDelimiter), ShapesFacts: true,
		Help: `the CSV delimiter; '\t' is a tab, and ' ' any run of blanks`,
	})
	group.Add(flags.Flag{
		Name: "skip", Placeholder: "N", Value: flags.Parsed(&read.Skip, parseSkip), ShapesFacts: true,
		Help: "the number of lines above the CSV header",
	})
	group.Add(flags.Flag{
		Name: "no-header", Value: flags.Switch(&read.NoHeader), ShapesFacts: true,
		Help: "the first CSV row is data; columns are c1, c2...",
	})
	group.Add(flags.Flag{
		Name: "encoding", Placeholder: "NAME", Value: flags.Parsed(&read.Encoding, parseEncoding), ShapesFacts: true,
		Help: "the encoding of text that is not UTF-8, such as windows-1252",
	})
	group.Add(flags.Flag{
		Name: "decimal", Value: flags.Options(&read.Decimal, decimalMarks), ShapesFacts: true,
		Help: "the decimal mark, if the numbers do not show it",
	})
	group.Add(flags.Flag{
		Name: "null", Placeholder: "TOKEN", Value: flags.List(&read.Nulls), ShapesFacts: true,
		Help: "another cell that means missing, such as -9999",
	})
}

func parseDelimiter(text string) (byte, error) {
	switch {
	case text == `\t` || strings.EqualFold(text, "tab"):
		return '\t', nil
	case len(text) > 1 || text[0] >= utf8.RuneSelf || strings.ContainsAny(text, "\"\r\n"):
		return 0, errors.New("must be one ASCII character, and no quote or line end")
	}
	return text[0], nil
}

func parseSkip(text string) (*int, error) {
	lines, err := flags.ParseInteger(text, 0, math.MaxInt32)
	return new(int(lines)), err
}

func (c *call) addBadRowFlag() {
	c.flags.In(inputGroup).Add(flags.Flag{
		Name: "on-bad-row", Value: flags.Options(&c.shared.SkipBad, badRowActions),
		Help: "stop at a row that cannot be read (the default), or drop and count it",
	})
}

// addFileFlags adds the flags for an input of many files.
func (c *call) addFileFlags() {
	group := c.flags.In(inputGroup)
	group.Add(flags.Flag{
		Name: "file-column", Placeholder: "NAME", Value: flags.Text(&c.shared.Read.FileColumn),
		Help: "add a column that holds each row's file",
	})
	group.Add(flags.Flag{
		Name: "sampler", Placeholder: "NAME", Value: flags.Text(&c.sampler),
		Help: "read only the files that this named sampler chooses",
	})
	c.addConfigFlag()
}

func (c *call) addConfigFlag() {
	c.flags.In(inputGroup).Add(flags.Flag{
		Name: "config", Placeholder: "FILE", Value: flags.Text(&c.config),
		Help: "the file that defines the samplers (default: tsthin.json)",
	})
}

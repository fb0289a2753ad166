package parts

import (
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Key is the value of one --split-by column.
type Key struct {
	Value  string
	IsNull bool
}

// Folder is one COL=VALUE step of a path.
type Folder struct {
	Column string
	Key    Key
	name   string // as it is spelled on disk
}

// Part is what a chunk's path says about the chunk, apart from its number.
type Part struct {
	Folders   []Folder
	Period    string // empty without --split-every
	Extension string
}

// noPeriod starts the name of a chunk that has no period.
const noPeriod = "part"

// UnsplitPrefix is what the chunks of a folder that is not split have before their number.
const UnsplitPrefix = noPeriod + "-"

// chunkName matches PERIOD-NUMBER.EXTENSION.
var chunkName = regexp.MustCompile(`^(.+)-\d{6,}(\.[a-z.]+)$`)

// Parse parses a chunk's path, which is relative to the output folder and has forward slashes.
func Parse(chunk string) Part {
	var p Part
	dir, name := path.Split(chunk)
	for step := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		column, value, _ := strings.Cut(step, "=")
		key := Key{IsNull: true}
		if value != table.NullPartition {
			key = Key{Value: unescape(value)}
		}
		p.Folders = append(p.Folders, Folder{Column: unescape(column), Key: key, name: step})
	}
	if match := chunkName.FindStringSubmatch(name); match != nil {
		p.Extension = match[2]
		if match[1] != noPeriod {
			p.Period = match[1]
		}
	}
	return p
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// String names the part for a message.
func (p Part) String() string {
	var steps []string
	for _, folder := range p.Folders {
		steps = append(steps, folder.name)
	}
	return path.Join(append(steps, p.Period)...)
}

// id is the same for all chunks of a part, however its folders are escaped.
// It is empty in a folder that is not split.
func (p Part) id() string {
	var id []byte
	for _, folder := range p.Folders {
		id = strconv.AppendQuote(id, folder.Column)
		id = strconv.AppendQuote(id, folder.Key.Value)
		id = strconv.AppendBool(id, folder.Key.IsNull)
	}
	return string(id) + p.Period
}

// isSplit reports whether the part has a key or a period.
func (p Part) isSplit() bool { return p.id() != "" }

func (p Part) columns() []string {
	var columns []string
	for _, folder := range p.Folders {
		columns = append(columns, folder.Column)
	}
	return columns
}

// The layouts of a period's name.
const (
	dayLayout    = "2006-01-02"
	minuteLayout = "2006-01-02T1504"
	secondLayout = "2006-01-02T150405.999999999"
)

// PeriodName spells the start of a --split-every window, as finely as windows of that size need.
// The name has no UTC offset. So when the clock repeats an hour, both passes share their names and their parts.
func PeriodName(start time.Time, size timestamp.Duration) string {
	isWholeDays := size.Span%(24*time.Hour) == 0
	startsWithDay := size.Days || start.Hour()+start.Minute() == 0
	switch {
	case size.Months != 0, isWholeDays && startsWithDay:
		return start.Format(dayLayout)
	case size.Span%time.Minute == 0:
		return start.Format(minuteLayout)
	}
	return start.Format(secondLayout)
}

// PeriodStart returns the clock reading that a period's name spells, as a time in UTC.
func PeriodStart(name string) (time.Time, bool) {
	for _, layout := range []string{dayLayout, minuteLayout, secondLayout} {
		if reading, err := time.Parse(layout, name); err == nil {
			return reading, true
		}
	}
	return time.Time{}, false
}

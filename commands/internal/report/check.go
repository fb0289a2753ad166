package report

import (
	"math"
	"slices"
	"strings"
	"time"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Gates are the values of --fail-on. The first four are the default.
var Gates = []string{"duplicates", "order", "gaps", "bad-rows", "nulls"}

// Check is the report of check.
type Check struct {
	TimeColumn Value `json:"time_column"`
	Rows       int64 `json:"rows"`
	Series     int64 `json:"series"`
	FirstTime  Value `json:"first_time"`
	LastTime   Value `json:"last_time"`
	UsualStep  Value `json:"usual_step"`

	Duplicates int64 `json:"duplicates"`
	Conflicts  int64 `json:"conflicting_duplicates"`
	Backward   int64 `json:"backward_steps"`
	Gaps       int64 `json:"gaps"`
	BadRows    int64 `json:"bad_rows"`

	Columns    []Column `json:"columns"`
	Cases      Cases    `json:"cases"`
	Mismatches []string `json:"manifest_mismatches"`
	Failed     []string `json:"failed"`

	Empty        bool   `json:"-"`
	Arguments    string `json:"-"` // that a mending command has to repeat
	filled       bool
	looksForGaps bool
	likelyKey    string
	filesClash   bool // a conflict is between two files
}

// Column is what one column holds.
type Column struct {
	Name     string     `json:"name"`
	Type     table.Kind `json:"type"`
	Nulls    int64      `json:"nulls"`
	Least    Value      `json:"min"`
	Greatest Value      `json:"max"`
	NullHint Value      `json:"null_hint,omitzero"`
}

// Cases are the first few of each finding.
type Cases struct {
	Duplicates []Case `json:"duplicates"`
	Conflicts  []Case `json:"conflicting_duplicates"`
	Backward   []Case `json:"backward_steps"`
	Gaps       []Case `json:"gaps"`
	BadRows    []Case `json:"bad_rows"`
}

// Case is a row, and what is wrong with it or the earlier row that it is measured against.
type Case struct {
	Place     string `json:"at"`
	Problem   string `json:"problem,omitzero"`
	Series    string `json:"series,omitzero"`
	Time      Value  `json:"time,omitzero"`
	Other     string `json:"after,omitzero"`
	OtherTime Value  `json:"after_time,omitzero"`
	Length    Value  `json:"length,omitzero"`
}

// BadRows counts the bad rows and keeps the first.
type BadRows struct {
	count int64
	first []Case
}

// Add takes the next one.
func (b *BadRows) Add(s *pipeline.Setting, row table.BadRow) {
	if b.count++; b.count <= windowing.FewCases {
		b.first = append(b.first, Case{Place: s.Where(row.Place), Problem: row.Problem})
	}
}

func timeValue(axis timestamp.Axis, t int64) Value {
	return Value{Text: axis.Format(t), IsNumber: axis.Numeric, IsSet: true}
}

// lengthValue is spelled as --gap takes it.
func lengthValue(axis timestamp.Axis, ticks uint64) Value {
	length := int64(min(ticks, math.MaxInt64))
	if axis.Numeric {
		return timeValue(axis, length)
	}
	return textValue(timestamp.SpellDuration(time.Duration(length)))
}

func cases(s *pipeline.Setting, finding windowing.Finding) []Case {
	list := []Case{}
	for _, c := range finding.First {
		own := Case{Place: s.Where(c.Place), Series: s.SeriesName(c.Series), Time: timeValue(s.Axis, c.Time), Other: s.Where(c.Other)}
		if c.Time != c.OtherTime {
			own.OtherTime, own.Length = timeValue(s.Axis, c.OtherTime), lengthValue(s.Axis, uint64(max(c.Time, c.OtherTime)-min(c.Time, c.OtherTime)))
		}
		list = append(list, own)
	}
	return list
}

// Fill takes the results of a run over the given columns.
func (r *Check) Fill(s *pipeline.Setting, check *algo.Check, checked []int, bad BadRows) {
	audit := check.Audit
	r.filled, r.looksForGaps, r.Rows, r.Series, r.BadRows = true, check.Gap >= 0, check.Rows, check.Series, bad.count
	r.Duplicates, r.Conflicts, r.Backward, r.Gaps = audit.Duplicates.Count, audit.Conflicts.Count, check.Backward.Count, audit.Gaps.Count
	r.Cases = Cases{cases(s, audit.Duplicates), cases(s, audit.Conflicts), cases(s, check.Backward), cases(s, audit.Gaps), append([]Case{}, bad.first...)}
	r.filesClash = len(s.Keys) == 0 && slices.ContainsFunc(audit.Conflicts.First, func(c windowing.Case) bool { return c.Place.Part != c.Other.Part })
	if len(s.TimeColumns) > 0 {
		r.TimeColumn = textValue(strings.Join(s.Names(s.TimeColumns), ","))
	}
	if r.Rows > 0 {
		r.FirstTime, r.LastTime = timeValue(s.Axis, check.Span.From), timeValue(s.Axis, check.Span.Last)
	}
	if step := audit.UsualStep(); step > 0 {
		r.UsualStep = lengthValue(s.Axis, step)
	}
	for column, own := range s.Columns {
		c := Column{Name: own.Name, Type: own.Kind, Least: r.FirstTime, Greatest: r.LastTime}
		if i := slices.Index(checked, column); i >= 0 {
			c = describe(own, &check.Ranges[i])
			if r.likelyKey == "" && own.Kind == table.TextColumn && c.Least != c.Greatest && len(s.Keys) == 0 {
				r.likelyKey = own.Name
			}
		}
		r.Columns = append(r.Columns, c)
	}
}

func describe(own table.Column, found *algo.Range) Column {
	c := Column{Name: own.Name, Type: own.Kind, Nulls: found.Nulls}
	switch {
	case !found.Found:
	case own.Kind == table.NumberColumn:
		c.Least, c.Greatest = numberValue(found.Least.Append(nil)), numberValue(found.Greatest.Append(nil))
	default:
		c.Least, c.Greatest = textValue(found.LeastText), textValue(found.GreatestText)
	}
	if standIn, ok := found.StandIn(); ok {
		c.NullHint = numberValue(number.AppendFloat(nil, standIn, 64))
	}
	return c
}

// Judge returns what the report fails on.
func (r *Check) Judge(gates []string) []string {
	hasNulls := slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Nulls > 0 })
	r.Failed, r.Mismatches = []string{}, append([]string{}, r.Mismatches...)
	for i, found := range []bool{r.Duplicates > 0, r.Backward > 0, r.Gaps > 0, r.BadRows > 0, hasNulls} {
		if found && slices.Contains(gates, Gates[i]) {
			r.Failed = append(r.Failed, Gates[i])
		}
	}
	if len(r.Mismatches) > 0 && (len(gates) > 0 || !r.filled) {
		r.Failed = append(r.Failed, "manifest")
	}
	if r.Empty {
		r.Failed = append(r.Failed, "empty")
	}
	return r.Failed
}

// JSON returns the report for programs.
func (r *Check) JSON() []byte { return encode(r) }

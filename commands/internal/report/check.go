package report

import (
	"math"
	"slices"
	"strings"
	"time"

	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/explain"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// DefaultGates are what check fails on without --fail-on.
var DefaultGates = []string{"duplicates", "order", "gaps", "bad-rows", "empty"}

// Gates are the values of --fail-on.
var Gates = slices.Concat(DefaultGates, []string{"nulls", "non-finite"})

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
	NonFinite  int64 `json:"non_finite"`
	Empty      bool  `json:"empty"`

	Columns    []Column `json:"columns"`
	Cases      Cases    `json:"cases"`
	Mismatches []string `json:"manifest_mismatches"`
	Failed     []string `json:"failed"`

	Remedies     []explain.Remedy `json:"-"`
	Arguments    string           `json:"-"` // that a mending command has to repeat
	filled       bool
	looksForGaps bool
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
	NonFinite  []Case `json:"non_finite"`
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
func (b *BadRows) Add(s *pipeline.Input, row table.BadRow) {
	if b.count++; b.count <= series.FewCases {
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

func cases(s *pipeline.Input, finding series.Finding) []Case {
	list := []Case{}
	for _, c := range finding.First {
		own := Case{Place: s.Where(c.Place), Series: s.NameOf(c.Key), Time: timeValue(s.Axis, c.Time)}
		if c.Other != c.Place {
			own.Other = s.Where(c.Other)
		}
		if c.Time != c.OtherTime {
			own.OtherTime, own.Length = timeValue(s.Axis, c.OtherTime), lengthValue(s.Axis, uint64(max(c.Time, c.OtherTime)-min(c.Time, c.OtherTime)))
		}
		list = append(list, own)
	}
	return list
}

// Fill takes the results of a run over the given columns.
func (r *Check) Fill(s *pipeline.Input, check *measure.Check, checked []int, bad BadRows) {
	audit := check.Audit
	r.filled = true
	r.looksForGaps = check.Gap >= 0
	r.Rows = check.Rows
	r.Series = check.Series
	r.BadRows = bad.count
	r.Duplicates = audit.Duplicates.Count
	r.Conflicts = audit.Conflicts.Count
	r.Backward = check.Backward.Count
	r.Gaps = audit.Gaps.Count
	r.Cases = Cases{
		Duplicates: cases(s, audit.Duplicates),
		Conflicts:  cases(s, audit.Conflicts),
		Backward:   cases(s, check.Backward),
		Gaps:       cases(s, audit.Gaps),
		BadRows:    append([]Case{}, bad.first...),
	}
	r.NonFinite, r.Cases.NonFinite = nonFinite(s, check.NonFinite, checked)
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
		}
		r.Columns = append(r.Columns, c)
	}
}

// nonFinite counts the NaN and infinities of all columns, and lists the first.
func nonFinite(s *pipeline.Input, findings []series.Finding, checked []int) (count int64, first []Case) {
	type cell struct {
		series.Case
		column string
	}
	var cells []cell
	for i, finding := range findings {
		count += finding.Count
		for _, c := range finding.First {
			cells = append(cells, cell{Case: c, column: s.Columns[checked[i]].Name})
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return series.ComparePlaces(a.Case, b.Case) })
	first = []Case{}
	for _, c := range cells[:min(len(cells), series.FewCases)] {
		problem := "NaN or an infinity in column " + fault.Quote(c.column)
		first = append(first, Case{Place: s.Where(c.Place), Problem: problem, Series: s.NameOf(c.Key), Time: timeValue(s.Axis, c.Time)})
	}
	return count, first
}

func describe(own table.Column, found *measure.Range) Column {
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
	r.Failed = []string{}
	r.Mismatches = append([]string{}, r.Mismatches...)
	found := map[string]bool{
		"duplicates": r.Duplicates > 0,
		"order":      r.Backward > 0,
		"gaps":       r.Gaps > 0,
		"bad-rows":   r.BadRows > 0,
		"nulls":      slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Nulls > 0 }),
		"non-finite": r.NonFinite > 0,
	}
	for _, gate := range Gates {
		if found[gate] && slices.Contains(gates, gate) {
			r.Failed = append(r.Failed, gate)
		}
	}
	// Lost rows would pass every other gate, so these two fail under any of them.
	judges := len(gates) > 0 || !r.filled
	if judges && len(r.Mismatches) > 0 {
		r.Failed = append(r.Failed, "manifest")
	}
	if judges && r.Empty {
		r.Failed = append(r.Failed, "empty")
	}
	return r.Failed
}

// JSON returns the report for programs.
func (r *Check) JSON() []byte { return encode(r) }

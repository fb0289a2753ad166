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
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// DefaultGates are the gates without --fail-on. A gate is a kind of finding that makes check fail.
var DefaultGates = []string{"duplicates", "order", "gaps", "bad-rows", "empty"}

// Gates are all gates that --fail-on can list.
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
	Arguments    string           `json:"-"` // the flags and inputs to append to each suggested command
	filled       bool             // Fill has been called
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

// Cases holds the first few examples of each kind of finding.
type Cases struct {
	Duplicates []Case `json:"duplicates"`
	Conflicts  []Case `json:"conflicting_duplicates"`
	Backward   []Case `json:"backward_steps"`
	Gaps       []Case `json:"gaps"`
	BadRows    []Case `json:"bad_rows"`
	NonFinite  []Case `json:"non_finite"`
}

// Case is one example of a finding: a row, with either its Problem or the earlier row (Other) that it is compared with.
type Case struct {
	Place     string `json:"at"`
	Problem   string `json:"problem,omitzero"`
	Series    string `json:"series,omitzero"`
	Time      Value  `json:"time,omitzero"`
	Other     string `json:"after,omitzero"`
	OtherTime Value  `json:"after_time,omitzero"`
	Length    Value  `json:"length,omitzero"`
}

// Measured is the results of one reading of the input.
type Measured struct {
	Input        *pipeline.Input
	Columns      []int // the input's column for each of the findings' columns
	Findings     *measure.Findings
	BadRows      pipeline.SkippedRows
	LooksForGaps bool
}

// Fill copies the results into the report, with times and places as text.
// Without Fill, a report can only say that the input is empty, or that files do not match their manifests.
func (r *Check) Fill(m Measured) {
	found := m.Findings
	r.filled = true
	r.looksForGaps = m.LooksForGaps
	r.Rows = found.Rows
	r.Series = found.Series
	r.BadRows = m.BadRows.Count
	r.Duplicates = found.Duplicates.Count
	r.Conflicts = found.Conflicts.Count
	r.Backward = found.Backward.Count
	r.Gaps = found.Gaps.Count
	for _, finding := range found.NonFinite {
		r.NonFinite += finding.Count
	}
	r.Cases = Cases{
		Duplicates: m.timeCases(found.Duplicates),
		Conflicts:  m.timeCases(found.Conflicts),
		Backward:   m.timeCases(found.Backward),
		Gaps:       m.timeCases(found.Gaps),
		BadRows:    m.badRowCases(),
		NonFinite:  m.nonFiniteCases(),
	}
	r.fillTimes(m.Input, found)
	for index, column := range m.Input.Columns {
		if i := slices.Index(m.Columns, index); i >= 0 {
			r.Columns = append(r.Columns, describeColumn(column, &found.Ranges[i]))
		} else {
			// Only the columns of the time are not measured.
			r.Columns = append(r.Columns, Column{Name: column.Name, Type: column.Kind, Least: r.FirstTime, Greatest: r.LastTime})
		}
	}
}

func (r *Check) fillTimes(input *pipeline.Input, found *measure.Findings) {
	if len(input.TimeColumns) > 0 {
		r.TimeColumn = textValue(strings.Join(input.Names(input.TimeColumns), ","))
	}
	if found.Rows > 0 {
		r.FirstTime = timeValue(input.Axis, found.Span.From)
		r.LastTime = timeValue(input.Axis, found.Span.Last)
	}
	if step := found.UsualStep(); step > 0 {
		r.UsualStep = lengthValue(input.Axis, step)
	}
}

func timeValue(axis timestamp.Axis, t int64) Value {
	return Value{Text: axis.Format(t), IsNumber: axis.Numeric, IsSet: true}
}

// lengthValue spells a length of time as --gap takes it.
func lengthValue(axis timestamp.Axis, ticks uint64) Value {
	length := int64(min(ticks, math.MaxInt64))
	if axis.Numeric {
		return timeValue(axis, length)
	}
	return textValue(timestamp.SpellDuration(time.Duration(length)))
}

// newCase returns a Case with the place, the series and the time of a row.
func (m Measured) newCase(c series.Case) Case {
	return Case{Place: m.Input.SpellPlace(c.Place), Series: m.Input.NameOf(c.Key), Time: timeValue(m.Input.Axis, c.Time)}
}

// timeCases lists the examples of a finding that compares two times, such as a gap.
// Like the other lists of cases, the result is never nil, so that JSON has [] rather than null.
func (m Measured) timeCases(finding measure.Finding) []Case {
	cases := []Case{}
	for _, c := range finding.First {
		spelled := m.newCase(c)
		// A gap may also be measured against --from or --to, which have no place.
		if c.Bound == series.NoBound {
			spelled.Other = m.Input.SpellPlace(c.Other)
		}
		if c.Time != c.OtherTime {
			length := uint64(max(c.Time, c.OtherTime) - min(c.Time, c.OtherTime))
			spelled.OtherTime = timeValue(m.Input.Axis, c.OtherTime)
			spelled.Length = lengthValue(m.Input.Axis, length)
		}
		cases = append(cases, spelled)
	}
	return cases
}

func (m Measured) badRowCases() []Case {
	cases := []Case{}
	first := m.BadRows.First
	for _, row := range first[:min(len(first), measure.MaxCases)] {
		cases = append(cases, Case{Place: m.Input.SpellPlace(row.Place), Problem: row.Problem})
	}
	return cases
}

// nonFiniteCases lists the first NaN and infinities of all columns together.
func (m Measured) nonFiniteCases() []Case {
	type cell struct {
		series.Case
		column string
	}
	var cells []cell
	for i, finding := range m.Findings.NonFinite {
		for _, c := range finding.First {
			cells = append(cells, cell{Case: c, column: m.Input.Columns[m.Columns[i]].Name})
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return measure.ComparePlaces(a.Case, b.Case) })
	cases := []Case{}
	for _, c := range cells[:min(len(cells), measure.MaxCases)] {
		spelled := m.newCase(c.Case)
		spelled.Problem = "NaN or an infinity in column " + fault.Quote(c.column)
		cases = append(cases, spelled)
	}
	return cases
}

func describeColumn(column table.Column, found *measure.Range) Column {
	c := Column{Name: column.Name, Type: column.Kind, Nulls: found.Nulls}
	switch {
	case !found.Found: // The extremes stay null.
	case column.Kind == table.NumberColumn:
		c.Least = numberValue(found.Least.Append(nil))
		c.Greatest = numberValue(found.Greatest.Append(nil))
	default:
		c.Least = textValue(found.LeastText)
		c.Greatest = textValue(found.GreatestText)
	}
	if standIn, ok := found.StandIn(); ok {
		c.NullHint = floatValue(standIn)
	}
	return c
}

// Judge sets Failed to the gates that the input fails, and returns that list. gates is the value of --fail-on.
func (r *Check) Judge(gates []string) []string {
	r.Failed = []string{}
	r.Mismatches = append([]string{}, r.Mismatches...) // JSON must have [] rather than null.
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
	// A damaged folder or an empty input may have lost rows, which no other gate would notice. So both fail
	// whichever gates are listed. Only --fail-on none lets them pass, and only if the input could be read.
	failsOnLostRows := len(gates) > 0 || !r.filled
	if failsOnLostRows && len(r.Mismatches) > 0 {
		r.Failed = append(r.Failed, "manifest")
	}
	if failsOnLostRows && r.Empty {
		r.Failed = append(r.Failed, "empty")
	}
	return r.Failed
}

// JSON returns the report for programs.
func (r *Check) JSON() []byte { return encode(r) }

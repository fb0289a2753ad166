package report

import (
	"fmt"
	"strings"

	"tsthin/algo/measure"

	"github.com/dustin/go-humanize"
)

// Figures is what a reduction lost, of one column of one series or of all.
type Figures struct {
	RowsOriginal int64   `json:"rows_original"`
	RowsReduced  int64   `json:"rows_reduced"`
	MaxError     Value   `json:"max_error"`
	RMSError     Value   `json:"rms_error"`
	ExtremesKept bool    `json:"extremes_kept"`
	PixelError   float64 `json:"pixel_error"`

	Deviation        measure.Deviation `json:"-"`
	differing, inked int64
}

// Comparison is the report of compare. Its own figures are the overall ones.
type Comparison struct {
	Figures
	Width   int      `json:"width"`
	Height  int      `json:"height"`
	Details []Detail `json:"columns"`
}

// Detail is the figures of one column of one series.
type Detail struct {
	Series map[string]string `json:"series"`
	Column string            `json:"column"`
	Figures

	name string
}

// NewComparison starts a report for drawings of a size.
func NewComparison(width, height int) Comparison {
	r := Comparison{Figures: Figures{ExtremesKept: true}, Width: width, Height: height, Details: []Detail{}}
	r.conclude()
	return r
}

func (f *Figures) conclude() {
	f.MaxError, f.RMSError, f.PixelError = floatValue(f.Deviation.Max), floatValue(f.Deviation.RMS()), float64(f.differing)/float64(max(f.inked, 1))
}

// AddSeries takes the columns of one series.
func (r *Comparison) AddSeries(keys, values, columns []string, original *measure.Gauged, reduced []measure.Envelope, reducedRows int64) {
	series := map[string]string{}
	for i, key := range keys {
		series[key] = values[i]
	}
	for i, column := range columns {
		f := Figures{RowsOriginal: original.Rows, RowsReduced: reducedRows, Deviation: original.Gauges[i].Deviation}
		least, greatest := original.Envelopes[i].Extremes()
		keptLeast, keptGreatest := reduced[i].Extremes()
		f.ExtremesKept = least == keptLeast && greatest == keptGreatest
		f.differing, f.inked = measure.ComparePixels(&original.Envelopes[i], &reduced[i], r.Width, r.Height)
		f.conclude()
		r.Details = append(r.Details, Detail{series, column, f, strings.Join(values, ", ")})
		r.Deviation.Include(&f.Deviation)
		r.ExtremesKept, r.differing, r.inked = r.ExtremesKept && f.ExtremesKept, r.differing+f.differing, r.inked+f.inked
	}
	r.RowsOriginal, r.RowsReduced = r.RowsOriginal+original.Rows, r.RowsReduced+reducedRows
	r.conclude()
}

// JSON returns the report for programs.
func (r *Comparison) JSON() []byte { return encode(r) }

func (f *Figures) row(series, column string) []string {
	extremes := "lost"
	if f.ExtremesKept {
		extremes = "kept"
	}
	return []string{
		series, column, humanize.Comma(f.RowsOriginal), humanize.Comma(f.RowsReduced),
		fmt.Sprintf("%.4g", f.Deviation.Max), fmt.Sprintf("%.4g", f.Deviation.RMS()), extremes, fmt.Sprintf("%.3g%%", 100*f.PixelError),
	}
}

// Text returns the report for people.
func (r *Comparison) Text() []byte {
	rows := [][]string{{"series", "column", "original", "reduced", "max error", "rms error", "extremes", fmt.Sprintf("pixel error at %dx%d", r.Width, r.Height)}}
	for _, d := range r.Details {
		rows = append(rows, d.row(textValue(d.name).String(), textValue(d.Column).String()))
	}
	if len(r.Details) != 1 {
		rows = append(rows, r.row("", "(all)"))
	}
	if len(r.Details) == 0 || len(r.Details[0].Series) == 0 {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	return []byte(columns(rows))
}

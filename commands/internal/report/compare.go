package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tsthin/algo/measure"
	"tsthin/internal/timestamp"
)

// Figures says what a reduction lost, either in one column of one series or overall.
type Figures struct {
	RowsOriginal int64   `json:"rows_original"`
	RowsReduced  int64   `json:"rows_reduced"`
	MaxError     Value   `json:"max_error"`
	MaxErrorTime Value   `json:"max_error_time"`
	RMSError     Value   `json:"rms_error"`
	ExtremesKept bool    `json:"extremes_kept"`
	PixelError   float64 `json:"pixel_error"`

	Loss measure.Loss `json:"-"`

	maxErrorFloat float64
}

// include adds a loss, and brings the figures that follow from it up to date.
func (f *Figures) include(loss measure.Loss, axis timestamp.Axis) {
	f.Loss.Include(loss)
	f.maxErrorFloat = f.Loss.Deviation.Max()
	f.MaxError = floatValue(f.maxErrorFloat)
	if time, hasPoints := f.Loss.Deviation.MaxTime(); hasPoints {
		f.MaxErrorTime = timeValue(axis, time)
	}
	f.RMSError = floatValue(f.Loss.Deviation.RMS())
	f.ExtremesKept = !f.Loss.LostExtremes
	f.PixelError = f.Loss.PixelError()
}

// Comparison is the report of compare. Its own figures are the overall ones.
type Comparison struct {
	Figures
	Width   int      `json:"width"`
	Height  int      `json:"height"`
	Details []Detail `json:"columns"`

	axis timestamp.Axis
}

// Detail is the figures of one column of one series.
type Detail struct {
	Series map[string]string `json:"series"`
	Column string            `json:"column"`
	Figures

	seriesName string
}

// NewComparison returns an empty report. The pixel error is measured on drawings of the given size. axis is the original's.
func NewComparison(width, height int, axis timestamp.Axis) *Comparison {
	r := &Comparison{Width: width, Height: height, Details: []Detail{}, axis: axis}
	r.include(measure.Loss{}, axis)
	return r
}

// AddSeries adds a Detail for each value column of one series. keyCells are the series' cells in the columns keyNames.
func (r *Comparison) AddSeries(pair *measure.Pair, keyNames, keyCells, valueNames []string) {
	key := map[string]string{}
	for i, name := range keyNames {
		key[name] = keyCells[i]
	}
	for column, name := range valueNames {
		loss := pair.Loss(column, r.Width, r.Height)
		figures := Figures{RowsOriginal: pair.RowsOriginal, RowsReduced: pair.RowsReduced}
		figures.include(loss, r.axis)
		r.Details = append(r.Details, Detail{Series: key, Column: name, Figures: figures, seriesName: strings.Join(keyCells, ", ")})
		r.include(loss, r.axis)
	}
	r.RowsOriginal += pair.RowsOriginal
	r.RowsReduced += pair.RowsReduced
}

// JSON returns the report for programs.
func (r *Comparison) JSON() []byte { return encode(r) }

// Text returns the report for people.
func (r *Comparison) Text() []byte {
	pixelTitle := fmt.Sprintf("pixel error at %dx%d", r.Width, r.Height)
	rows := [][]string{{"series", "column", "original", "reduced", "max error", "at", "rms error", "extremes", pixelTitle}}
	for _, d := range r.Details {
		rows = append(rows, d.row(textValue(d.seriesName).String(), textValue(d.Column).String()))
	}
	if len(r.Details) != 1 {
		rows = append(rows, r.row("", "(all)"))
	}
	hasKeys := len(r.Details) > 0 && len(r.Details[0].Series) > 0
	if !hasKeys {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	return []byte(align(rows))
}

func (f *Figures) row(series, column string) []string {
	extremes := "lost"
	if f.ExtremesKept {
		extremes = "kept"
	}
	return []string{
		series,
		column,
		humanize.Comma(f.RowsOriginal),
		humanize.Comma(f.RowsReduced),
		fmt.Sprintf("%.4g", f.maxErrorFloat),
		cmp.Or(f.MaxErrorTime.Text, "-"),
		fmt.Sprintf("%.4g", f.Loss.Deviation.RMS()),
		extremes,
		fmt.Sprintf("%.3g%%", 100*f.PixelError),
	}
}

package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tsthin/algo/measure"
)

// Figures is what a reduction lost, of one column of one series or of all.
type Figures struct {
	RowsOriginal int64   `json:"rows_original"`
	RowsReduced  int64   `json:"rows_reduced"`
	MaxError     Value   `json:"max_error"`
	RMSError     Value   `json:"rms_error"`
	ExtremesKept bool    `json:"extremes_kept"`
	PixelError   float64 `json:"pixel_error"`

	Loss measure.Loss `json:"-"`
}

// include adds a loss, and brings the figures that follow from it up to date.
func (f *Figures) include(loss measure.Loss) {
	f.Loss.Include(loss)
	f.spell()
}

func (f *Figures) spell() {
	f.MaxError = floatValue(f.Loss.Deviation.Max)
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
}

// Detail is the figures of one column of one series.
type Detail struct {
	Series map[string]string `json:"series"`
	Column string            `json:"column"`
	Figures

	seriesName string
}

// NewComparison starts a report for drawings of a size.
func NewComparison(width, height int) *Comparison {
	r := &Comparison{Width: width, Height: height, Details: []Detail{}}
	r.spell()
	return r
}

// AddSeries takes a pair of series, with the names of the key columns, its cells in those, and the names of the value columns.
func (r *Comparison) AddSeries(pair *measure.Pair, keyNames, keyCells, valueNames []string) {
	key := map[string]string{}
	for i, name := range keyNames {
		key[name] = keyCells[i]
	}
	for column, name := range valueNames {
		loss := pair.Loss(column, r.Width, r.Height)
		figures := Figures{RowsOriginal: pair.RowsOriginal, RowsReduced: pair.RowsReduced, Loss: loss}
		figures.spell()
		r.Details = append(r.Details, Detail{Series: key, Column: name, Figures: figures, seriesName: strings.Join(keyCells, ", ")})
		r.include(loss)
	}
	r.RowsOriginal += pair.RowsOriginal
	r.RowsReduced += pair.RowsReduced
}

// JSON returns the report for programs.
func (r *Comparison) JSON() []byte { return encode(r) }

// Text returns the report for people.
func (r *Comparison) Text() []byte {
	pixelTitle := fmt.Sprintf("pixel error at %dx%d", r.Width, r.Height)
	rows := [][]string{{"series", "column", "original", "reduced", "max error", "rms error", "extremes", pixelTitle}}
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
		fmt.Sprintf("%.4g", f.Loss.Deviation.Max),
		fmt.Sprintf("%.4g", f.Loss.Deviation.RMS()),
		extremes,
		fmt.Sprintf("%.3g%%", 100*f.PixelError),
	}
}

package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing/series"
)

// Remedy is a way to read the input under which rows that seemed to clash are all kept.
// Messages name the remedies before any flag that drops a row.
type Remedy struct {
	If    string // completes "if"
	Flags string
}

// maxKeys is how many columns are offered for --by.
const maxKeys = 3

// fromClues lists what may explain some duplicates or steps back.
func (e *Explainer) fromClues(cases []series.Case, clues []clue) []Remedy {
	var keys, clocks []clue
	for _, c := range clues {
		switch {
		case c.pairsToldApart == 0:
		case c.holdsClock && e.areDays(cases):
			clocks = append(clocks, c)
		case !c.isUnique:
			keys = append(keys, c)
		}
	}
	return slices.Concat(e.byColumn(keys), e.byFile(cases), e.byClock(clocks), e.byZone(cases))
}

// byFlag adds a key to those that were given.
func (e *Explainer) byFlag(key string) string {
	return "--by " + fault.Argument(strings.Join(append(e.Schema.Names(e.Keys), key), ","))
}

// byColumn puts the likeliest key first. An integer column may hold measurements,
// which have more distinct values than a key has.
func (e *Explainer) byColumn(keys []clue) []Remedy {
	if len(keys) == 0 {
		return nil
	}
	slices.SortStableFunc(keys, func(a, b clue) int {
		return cmp.Or(cmp.Compare(b.pairsToldApart, a.pairsToldApart), cmp.Compare(e.keyRank(a.column), e.keyRank(b.column)),
			cmp.Compare(a.distinctValues, b.distinctValues))
	})
	var flags []string
	for _, key := range keys[:min(len(keys), maxKeys)] {
		flags = append(flags, e.byFlag(e.Schema.Columns[key.column].Name))
	}
	return []Remedy{{If: "these are separate series", Flags: strings.Join(flags, " or ")}}
}

func (e *Explainer) keyRank(column int) int {
	if e.Schema.Columns[column].Kind == table.TextColumn {
		return 0
	}
	return 1
}

func (e *Explainer) byFile(cases []series.Case) []Remedy {
	inTwoFiles := func(c series.Case) bool { return e.Input.Path(c.Place) != e.Input.Path(c.Other) }
	if e.HasFileColumn || !slices.ContainsFunc(cases, inTwoFiles) {
		return nil // A file column is offered like any other.
	}
	return []Remedy{{If: "each file is a series", Flags: "--file-column file " + e.byFlag("file")}}
}

// areDays reports whether the time is one column that, in these rows, holds bare dates.
func (e *Explainer) areDays(cases []series.Case) bool {
	if e.Schema.Axis.Numeric || len(e.Schema.TimeColumns) != 1 {
		return false
	}
	zone := cmp.Or(e.InputZone, timestamp.UTC).Location()
	return !slices.ContainsFunc(cases, func(c series.Case) bool {
		return time.Unix(0, c.Time).In(zone).Format(time.TimeOnly) != "00:00:00"
	})
}

func (e *Explainer) byClock(clocks []clue) []Remedy {
	if len(clocks) == 0 {
		return nil
	}
	clock := e.Schema.Columns[clocks[0].column].Name
	return []Remedy{{If: fault.Quote(clock) + " is the time of day", Flags: "-t " + fault.Argument(e.Schema.TimeName()+","+clock)}}
}

// autumnZones stand for the rules by which clocks are set back around the world.
var autumnZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Athens", "Europe/Moscow",
	"America/New_York", "America/Mexico_City", "America/Santiago", "America/Sao_Paulo",
	"America/Asuncion", "Australia/Sydney", "Pacific/Auckland",
	"Asia/Jerusalem", "Asia/Beirut", "Asia/Tehran", "Africa/Cairo", "Africa/Casablanca",
}

// byZone looks for a row that repeats a time, or steps back, into an hour that some zone has twice.
func (e *Explainer) byZone(cases []series.Case) []Remedy {
	if axis := e.Schema.Axis; axis.Numeric || axis.Offsets {
		return nil
	}
	for _, name := range autumnZones {
		zone, err := timestamp.LoadZone(name)
		if err != nil {
			continue
		}
		for _, c := range cases {
			first, last, _ := zone.Instants(timestamp.FloorDiv(c.Time, int64(time.Second)))
			if first != last && uint64(c.OtherTime-c.Time) <= uint64(time.Hour) {
				return []Remedy{{If: fmt.Sprintf("this is local time, whose clocks go back that night (as in %s)", name),
					Flags: "--input-tz ZONE"}}
			}
		}
	}
	return nil
}

// spellRemedies continues an error message.
func spellRemedies(remedies []Remedy) string {
	var text strings.Builder
	for _, remedy := range remedies {
		text.WriteString("; if " + remedy.If + ", give " + remedy.Flags)
	}
	return text.String()
}

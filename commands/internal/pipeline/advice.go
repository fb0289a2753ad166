package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Remedy is a way to read the input under which rows that seemed to clash are all kept.
// Messages name the remedies before any flag that drops a row.
type Remedy struct {
	If    string // completes "if"
	Flags string
}

// mostKeys is how many columns are offered for --by.
const mostKeys = 3

// remedies lists what may explain some duplicates or steps back.
func (r *runner) remedies(cases []windowing.Case, clues []clue) []Remedy {
	var keys, clocks []clue
	for _, c := range clues {
		switch {
		case c.tellsApart == 0:
		case c.holdsClock && r.areDays(cases):
			clocks = append(clocks, c)
		case !c.isUnique:
			keys = append(keys, c)
		}
	}
	return slices.Concat(r.byColumn(keys), r.byFile(cases), r.byClock(clocks), r.byZone(cases))
}

// byFlag adds a key to those that were given.
func (r *runner) byFlag(key string) string {
	return "--by " + fault.Argument(strings.Join(append(r.setting.Names(r.setting.Keys), key), ","))
}

// byColumn puts the likeliest key first. An integer column may as well be a reading, and those have more values than a key.
func (r *runner) byColumn(keys []clue) []Remedy {
	if len(keys) == 0 {
		return nil
	}
	slices.SortStableFunc(keys, func(a, b clue) int {
		return cmp.Or(cmp.Compare(b.tellsApart, a.tellsApart), cmp.Compare(r.keyRank(a.column), r.keyRank(b.column)), cmp.Compare(a.values, b.values))
	})
	var flags []string
	for _, key := range keys[:min(len(keys), mostKeys)] {
		flags = append(flags, r.byFlag(r.setting.Columns[key.column].Name))
	}
	return []Remedy{{If: "these are separate series", Flags: strings.Join(flags, " or ")}}
}

func (r *runner) keyRank(column int) int {
	if r.setting.Columns[column].Kind == table.TextColumn {
		return 0
	}
	return 1
}

func (r *runner) byFile(cases []windowing.Case) []Remedy {
	inTwoFiles := func(c windowing.Case) bool { return r.input.Path(c.Place) != r.input.Path(c.Other) }
	if r.Read.FileColumn != "" || !slices.ContainsFunc(cases, inTwoFiles) {
		return nil // A file column is offered like any other.
	}
	return []Remedy{{If: "each file is a series", Flags: "--file-column file " + r.byFlag("file")}}
}

// areDays reports whether the time is one column that, in these rows, holds bare dates.
func (r *runner) areDays(cases []windowing.Case) bool {
	if r.setting.Axis.Numeric || len(r.setting.TimeColumns) != 1 {
		return false
	}
	zone := cmp.Or(r.Read.InputZone, timestamp.UTC).Location()
	return !slices.ContainsFunc(cases, func(c windowing.Case) bool {
		return time.Unix(0, c.Time).In(zone).Format(time.TimeOnly) != "00:00:00"
	})
}

func (r *runner) byClock(clocks []clue) []Remedy {
	if len(clocks) == 0 {
		return nil
	}
	clock := r.setting.Columns[clocks[0].column].Name
	return []Remedy{{If: fault.Quote(clock) + " is the time of day", Flags: "-t " + fault.Argument(r.setting.TimeName()+","+clock)}}
}

// autumnZones stand for the rules by which clocks are set back around the world.
var autumnZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Athens", "Europe/Moscow", "America/New_York", "America/Mexico_City", "America/Santiago", "America/Sao_Paulo",
	"America/Asuncion", "Australia/Sydney", "Pacific/Auckland", "Asia/Jerusalem", "Asia/Beirut", "Asia/Tehran", "Africa/Cairo", "Africa/Casablanca",
}

// byZone looks for a row that repeats a time, or steps back, into an hour that some zone has twice.
func (r *runner) byZone(cases []windowing.Case) []Remedy {
	if axis := r.setting.Axis; axis.Numeric || axis.Offsets {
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
				return []Remedy{{If: fmt.Sprintf("this is local time, whose clocks go back that night (as in %s)", name), Flags: "--input-tz ZONE"}}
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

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
	If    string // the condition, such as "these are separate series"
	Flags string // what to give in that case, such as "--by site"
}

// maxKeys is how many columns are offered for --by.
const maxKeys = 3

// remediesFromClues returns the remedies that may apply to some duplicates or steps back. clues may be empty.
func (e *Explainer) remediesFromClues(cases []series.Case, clues []clue) []Remedy {
	var keys, clocks []clue
	for _, c := range clues {
		switch {
		case c.pairsToldApart == 0: // The column explains nothing.
		case c.holdsClock && e.holdsBareDates(cases):
			clocks = append(clocks, c)
		case !c.isUnique:
			keys = append(keys, c)
		}
	}
	return slices.Concat(e.suggestKeys(keys), e.suggestFileKey(cases), e.suggestClock(clocks), e.suggestZone(cases))
}

// spellByFlag spells a --by flag with the keys that were given, and one more.
func (e *Explainer) spellByFlag(key string) string {
	return "--by " + fault.Argument(strings.Join(append(e.Schema.Names(e.Keys), key), ","))
}

// suggestKeys offers columns for --by, the likeliest first. It prefers the columns that tell more pairs apart,
// then text to integers, and then fewer distinct values, since an integer column with many values may hold measurements.
func (e *Explainer) suggestKeys(keys []clue) []Remedy {
	if len(keys) == 0 {
		return nil
	}
	slices.SortStableFunc(keys, func(a, b clue) int {
		return cmp.Or(cmp.Compare(b.pairsToldApart, a.pairsToldApart), cmp.Compare(e.keyRank(a.column), e.keyRank(b.column)),
			cmp.Compare(a.distinctValues, b.distinctValues))
	})
	var flags []string
	for _, key := range keys[:min(len(keys), maxKeys)] {
		flags = append(flags, e.spellByFlag(e.Schema.Columns[key.column].Name))
	}
	return []Remedy{{If: "these are separate series", Flags: strings.Join(flags, " or ")}}
}

// keyRank sorts text columns before the others.
func (e *Explainer) keyRank(column int) int {
	if e.Schema.Columns[column].Kind == table.TextColumn {
		return 0
	}
	return 1
}

// suggestFileKey offers to make each file a series, if the two rows of some case lie in different files.
func (e *Explainer) suggestFileKey(cases []series.Case) []Remedy {
	inTwoFiles := func(c series.Case) bool { return e.Input.Path(c.Place) != e.Input.Path(c.Other) }
	if e.HasFileColumn || !slices.ContainsFunc(cases, inTwoFiles) {
		return nil // If there is a file column, suggestKeys offers it like any other.
	}
	return []Remedy{{If: "each file is a series", Flags: "--file-column file " + e.spellByFlag("file")}}
}

// holdsBareDates reports whether the time is one column that, in these rows, holds bare dates.
func (e *Explainer) holdsBareDates(cases []series.Case) bool {
	if e.Schema.Axis.Numeric || len(e.Schema.TimeColumns) != 1 {
		return false
	}
	zone := cmp.Or(e.InputZone, timestamp.UTC).Location()
	return !slices.ContainsFunc(cases, func(c series.Case) bool {
		return time.Unix(0, c.Time).In(zone).Format(time.TimeOnly) != "00:00:00"
	})
}

// suggestClock offers to add a column with times of day to the time.
func (e *Explainer) suggestClock(clocks []clue) []Remedy {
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

// suggestZone offers --input-tz if a row repeats a time, or steps back by at most an hour,
// within an hour that one of the autumnZones has twice.
func (e *Explainer) suggestZone(cases []series.Case) []Remedy {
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

package sampling

import (
	"fmt"

	"tsthin/internal/fault"
	"tsthin/windowing"
)

func init() {
	register(samplerType{
		name:       "timeBucket",
		properties: []string{"numSegmentsPerDay", "bucketDays", "numSegmentsPerHour", "bucketHours", "partitionColumn", "timeFrom"},
		rule:       timeBucketRule,
	})
}

// timeBucketRule keeps the first files of each bucket of time, and of each partition.
func timeBucketRule(p *properties) Rule {
	unit := bucketUnitOf(p)
	var rule Rule
	rule.First = p.count(unit.countProperty)
	rule.Per = bucketWindows(p, unit)
	rule.By = partitionColumns(p)
	rule.TimeFromName = takesTimeFromName(p)
	return rule
}

// bucketUnit is the properties that go with buckets of days, or of hours.
type bucketUnit struct {
	countProperty  string
	lengthProperty string
	suffix         string // the unit's suffix in a duration, as in 2d
}

var (
	dayBuckets  = bucketUnit{countProperty: "numSegmentsPerDay", lengthProperty: "bucketDays", suffix: "d"}
	hourBuckets = bucketUnit{countProperty: "numSegmentsPerHour", lengthProperty: "bucketHours", suffix: "h"}
)

func (u bucketUnit) isUsedIn(p *properties) bool {
	return p.has(u.countProperty) || p.has(u.lengthProperty)
}

func bucketUnitOf(p *properties) bucketUnit {
	if !hourBuckets.isUsedIn(p) {
		return dayBuckets
	}
	if dayBuckets.isUsedIn(p) {
		p.refuse("it mixes day and hour properties; give numSegmentsPerDay and bucketDays, or numSegmentsPerHour and bucketHours")
	}
	return hourBuckets
}

func bucketWindows(p *properties, unit bucketUnit) *windowing.Spec {
	length := int64(1)
	if p.has(unit.lengthProperty) {
		length = p.count(unit.lengthProperty)
	}
	spec, err := windowing.ParsePeriod(unit.lengthProperty, fmt.Sprint(length, unit.suffix))
	if err != nil {
		p.refuse(err.Error())
	}
	return &spec
}

func partitionColumns(p *properties) []string {
	if p.has("partitionColumn") {
		return []string{p.text("partitionColumn")}
	}
	if len(p.tablePartitions) > 1 {
		columns := fault.List(p.tablePartitions)
		p.refuse(fmt.Sprintf("columnPartitionMap has several columns (%s); choose one with partitionColumn", columns))
	}
	return p.tablePartitions
}

func takesTimeFromName(p *properties) bool {
	source := foldName(p.text("timeFrom"))
	if p.has("timeFrom") && source != "name" && source != "data" {
		p.refuse(fmt.Sprintf("timeFrom is %s, but must be data or name", fault.Quote(source)))
	}
	return source == "name"
}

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

func timeBucketRule(p *properties) Rule {
	count, length, unit := "numSegmentsPerDay", "bucketDays", "d"
	if p.has("numSegmentsPerHour") || p.has("bucketHours") {
		if p.has(count) || p.has(length) {
			p.refuse("it mixes day and hour properties; give numSegmentsPerDay and bucketDays, or numSegmentsPerHour and bucketHours")
		}
		count, length, unit = "numSegmentsPerHour", "bucketHours", "h"
	}
	rule, units := Rule{Method: Method{First: p.count(count)}}, int64(1)
	if p.has(length) {
		units = p.count(length)
	}
	shape, err := windowing.ParsePeriod(length, fmt.Sprint(units, unit))
	if rule.Per = &shape; err != nil {
		p.refuse(err.Error())
	}
	switch rule.By = p.partitioned; {
	case p.has("partitionColumn"):
		rule.By = []string{p.text("partitionColumn")}
	case len(rule.By) > 1:
		p.refuse(fmt.Sprintf("columnPartitionMap has several columns (%s); choose one with partitionColumn", fault.List(rule.By)))
	}
	from := normal(p.text("timeFrom"))
	if rule.TimeFromName = from == "name"; p.has("timeFrom") && from != "name" && from != "data" {
		p.refuse(fmt.Sprintf("timeFrom is %s, but must be data or name", fault.Quote(from)))
	}
	return rule
}

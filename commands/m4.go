package commands

func init() {
	register(Command{
		Name:      "m4",
		Summary:   "keep each window's first, last, lowest and highest point",
		Arguments: extremesArguments,
		Examples: []Example{
			{
				Line:   "tsthin m4 --width 1000 --by device fleet.csv -o chart.csv",
				Effect: "Keep all that a chart 1,000 pixels wide can show.",
			},
			{
				Line:   "tsthin m4 --size 1d --tz Europe/Berlin --layout windows sensor.csv",
				Effect: "List the four points of each local day.",
			},
		},
		About: `With one window per pixel column, a line through these points inks the same pixels as a line through all of
			them. No spike is lost. A tie goes to the earliest point, and NaN is never lowest or highest.`,
		Memory:  extremesMemory,
		rank:    20,
		declare: newM4,
	})
}

func newM4(c *call) runner {
	const keepsEnds = true
	return newExtremes(c, keepsEnds)
}

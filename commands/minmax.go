package commands

func init() {
	register(Command{
		Name:      "minmax",
		Summary:   "keep each window's lowest and highest point",
		Arguments: extremesArguments,
		Examples: []Example{
			{
				Line:   "tsthin minmax -n 200 sensor.csv",
				Effect: "Keep at most 200 points of each column, every peak among them.",
			},
			{
				Line:   "tsthin minmax --size 100 --layout long --by device fleet.csv",
				Effect: "Keep the extremes of every 100 rows, one point per line.",
			},
		},
		About: `This keeps the envelope of a signal in half the points of m4. A tie goes to the earliest point. NaN is never
			lowest or highest; a window that holds nothing else keeps its first point.`,
		Memory:  extremesMemory,
		rank:    30,
		declare: newMinmax,
	})
}

func newMinmax(c *call) runner {
	const keepsEnds = false
	return newExtremes(c, keepsEnds)
}

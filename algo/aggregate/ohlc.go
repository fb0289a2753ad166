package aggregate

func init() {
	registerGroup("ohlc",
		price("open", firstFunction), price("high", maxFunction), price("low", minFunction), price("close", lastFunction))
}

// price renames a function. In a window without a trade, all four prices are the one that holds.
func price(name string, f Function) *Function {
	f.Name = name
	f.filling = withHeld
	return &f
}

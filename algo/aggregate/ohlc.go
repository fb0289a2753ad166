package aggregate

func init() {
	registerGroup("ohlc",
		price("open", firstFunction), price("high", maxFunction), price("low", minFunction), price("close", lastFunction))
}

// price returns a copy of a function under the name of a price.
// When holes are filled, all four prices of a window without a trade are the price of the latest trade.
func price(name string, f Function) *Function {
	f.Name = name
	f.filling = withLatest
	return &f
}

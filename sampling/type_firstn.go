package sampling

func init() {
	register(samplerType{
		name:       "firstN",
		properties: []string{"numSegments"},
		rule:       func(p *properties) Rule { return Rule{Method: Method{First: p.count("numSegments")}} },
	})
}

package sampling

func init() {
	register(samplerType{
		name:       "randomN",
		properties: []string{"numSegments", "seed"},
		rule: func(p *properties) Rule {
			return Rule{Method: Method{Random: p.count("numSegments"), Seed: p.integer("seed")}}
		},
	})
}

package commands_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAPictureIsTheSameWithAndWithoutKeys(t *testing.T) {
	b := &bench{dir: t.TempDir()}
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	rows.WriteString("t,key,v\n")
	for row := range 20_000 {
		fmt.Fprintf(&rows, "%d,a,%.3f\n", row, random.NormFloat64())
	}
	b.write("in.csv", rows.String())
	const line = "simplify -n 200 --width 100 @in.csv"
	b.expect(t, line+" --by key", b.output(t, line))
}

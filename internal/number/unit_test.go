package number

import (
	"math/rand/v2"
	"testing"
)

func TestCutUnit(t *testing.T) {
	for text, want := range map[string]string{
		"41.5 W": "41.5|W", "12%": "12|%", "$5": "5|$", "-$5": "-5|$", "$-5": "-5|$", "($5.00)": "-5.00|$",
		"$1,234.50": "1,234.50|$", "R$ 7,5": "7,5|R$", "3,5 °C": "3,5|°C", "1 234,5\u00a0€": "1 234,5|€", "1e3 Hz": "1e3|Hz",
		"5eV": "5|eV", "2 m3/h": "2|m3/h", "9.8 m/s2": "9.8|m/s2", "7 µg/m³": "7|µg/m³", "40 dB(A)": "40|dB(A)", "3 deg C": "3|deg C",
		"5": "", "W": "", "$": "", "1st": "", "5 PM": "", "3 May": "", "0x1F": "", "0xFF": "", "1h30m": "",
		"12 Main Street": "", "-$-5": "", "$NaN": "", "1e5": "", "10:30h": "", "(5 W)": "", "2026-01-31T": "",
	} {
		got := ""
		if bare, unit, found := CutUnit([]byte(text)); found {
			got = string(bare) + "|" + string(unit)
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWithoutUnitMatchesCutUnit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"1", "25", "0", ".", ",", "-", " ", "W", "k", "$", "%", "m3", "e"}
	for range 50_000 {
		var text []byte
		for range 1 + random.IntN(5) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		want, own, _ := CutUnit(text)
		for _, unit := range []string{"W", "kW", "$", "%", "m3"} {
			got, found := WithoutUnit(text, unit)
			if found != (string(own) == unit) || found && string(got) != string(want) {
				t.Fatalf("%q without %s is %q, but it is cut into %q and %q", text, unit, got, want, own)
			}
		}
	}
}

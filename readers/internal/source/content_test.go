package source

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheAdvisedCommandMakesRowsOfAnArray(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	advised := regexp.MustCompile(`(jq -[cr] '[^']*') to read that`)
	for content, want := range map[string]string{
		`[[1767225600000,"2.5",7],[1767225660000,null,8]]`: `1767225600000,"2.5",7 1767225660000,,8`,
		"[\n [\"time\",\"v\"],\n [1,2]\n]\n":               `"time","v" 1,2`,
		"[1,2]\n[3,4]\n":                                   `1,2 3,4`,
		`[1.5,null,3]`:                                     `{"value":1.5} {"value":null} {"value":3}`,
	} {
		_, refusal := new(Source).FormatOf([]byte(content))
		match := advised.FindStringSubmatch(fmt.Sprint(refusal))
		if match == nil {
			t.Fatalf("%s gives %v", content, refusal)
		}
		command := exec.CommandContext(t.Context(), "sh", "-c", match[1])
		command.Stdin = strings.NewReader(content)
		rows, err := command.Output()
		if got := strings.Join(strings.Fields(string(rows)), " "); err != nil || got != want {
			t.Errorf("%s of %s gives %s, %v", command, content, got, err)
		}
	}
}

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport is the table in docs/architecture.md. Each part may also import internal and itself.
var mayImport = map[string][]string{
	"":                           {"commands"},
	"scripts":                    {"commands"},
	"commands":                   {"commands/internal/pipeline", "readers", "windowing", "algo", "sampling", "writers"},
	"commands/internal/pipeline": {"readers", "windowing", "writers"},
	"algo":                       {"windowing"},
	"sampling":                   {"windowing"},
}

func partOf(path string) string {
	path = strings.TrimLeft(strings.TrimPrefix(path, "tsthin"), "/")
	if _, listed := mayImport[path]; !listed {
		path, _, _ = strings.Cut(path, "/")
	}
	return path
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := partOf(paths[0])
		for _, path := range paths[1:] {
			if strings.HasPrefix(path, "tsthin/") && !slices.Contains(append(mayImport[own], "internal", own), partOf(path)) {
				t.Errorf("%s must not import %s", paths[0], path)
			}
		}
	}
}

package flags

// maxEdits is how far a typo may be from the name that is suggested for it.
const maxEdits = 2

// Nearest returns the first of the names that are closest to a mistyped word, or "" if none is close.
func Nearest(word string, names []string) string {
	best := ""
	fewest := maxEdits + 1
	for _, name := range names {
		count := edits([]rune(word), []rune(name))
		// Two edits turn any short word into any other, so half of it has to stay.
		if count < fewest && 2*count <= max(len(word), len(name)) {
			best = name
			fewest = count
		}
	}
	return best
}

// edits is the Levenshtein distance: how many letters must be added, dropped or replaced to turn a into b.
func edits(a, b []rune) int {
	// row[j] is the distance from the letters of a so far to b[:j].
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for _, letter := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			replaced := diagonal
			if letter != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
